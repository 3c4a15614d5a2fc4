"""From a recording to its speech and its quality."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from earmark.audio import RATE, Audio
from earmark.features import activity, detector
from earmark.features.fbank import mel_filters
from earmark.features.quality import BAND_HZ, Quality, bandwidth_hz, clipped_share, pooled

# Accuracy stops growing long before this, and memory would not.
MAX_SPEECH_S = 600
_LEVEL = 0.08
_DETECTOR_REACH = 8
_MIN_SPEECH_FRAMES = 5
# Rain or a fire can tip the detector for a while, but never makes it sure.
_MIN_MEAN_LOG_ODDS = 1.25


@dataclass(frozen=True, eq=False)
class Speech:
    """A recording's speech at one level, without its silences. `origin` names it in messages."""

    audio: Audio
    quality: Quality
    origin: str = "the recording"


def find_speech(audio: Audio, origin: str = "the recording") -> Speech:
    """Cut 16 kHz audio down to what is both loud and like speech."""
    mel_power, voice_power, band_power = analyse_bands(audio)
    log_odds, snr_db, clarity_db = detector.detect(mel_power)
    speechlike = activity.moving_mean(log_odds.clip(-4, 4), _DETECTOR_REACH) > 0
    # A bang or a bark must not set the level against which speech counts as loud.
    core = speechlike & activity.loud_frames(voice_power, among=speechlike)
    if np.count_nonzero(core) < _MIN_SPEECH_FRAMES or log_odds[core].mean() < _MIN_MEAN_LOG_ODDS:
        return Speech(audio.cut(0, 0), Quality(audio.seconds, 0.0), origin)
    kept = activity.with_margins(core)
    samples = activity.keep_frames(audio, _thinned(kept)).samples
    quality = Quality(
        duration_s=audio.seconds,
        speech_s=round(int(kept.sum()) * activity.STEP_S, 2),
        bandwidth_hz=bandwidth_hz(band_power[kept]),
        snr_db=float(snr_db[core].mean()),
        clarity_db=float(clarity_db[core].mean()),
        clipping=float(clipped_share(samples)),
    )
    samples -= samples.mean()
    samples *= _LEVEL / (np.sqrt(samples @ samples / len(samples)) + 1e-20)
    return Speech(Audio(samples, RATE), quality, origin)


def joined(speeches: Sequence[Speech]) -> Speech:
    """Several recordings' speech, end to end."""
    audio = Audio(np.concatenate([speech.audio.samples for speech in speeches]), RATE)
    quality = pooled([speech.quality for speech in speeches])
    return Speech(audio, quality, origin_of(speeches))


def origin_of(speeches: Sequence[Speech]) -> str:
    more = f" and {len(speeches) - 1} more" if len(speeches) > 1 else ""
    return speeches[0].origin + more


def analyse_bands(audio: Audio) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Power per frame, from one pass: in mel bands, in the voice band, and in even bands."""
    power = activity.short_spectra(audio, _filters())
    return power[:, : detector.BANDS], power[:, detector.BANDS], power[:, detector.BANDS + 1 :]


@cache
def _filters() -> np.ndarray:
    size = round(activity.FRAME_S * RATE)
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    even = hertz[:, None] // BAND_HZ == np.arange(RATE // 2 // BAND_HZ)
    bank = np.hstack([mel_filters(detector.BANDS, size, RATE), activity.voice_band(RATE), even])
    bank[:2] = 0  # a DC offset
    return bank


def _thinned(mask: np.ndarray) -> np.ndarray:
    """Past MAX_SPEECH_S, keep the same share of every minute of speech."""
    share = MAX_SPEECH_S / (np.count_nonzero(mask) * activity.STEP_S)
    if share >= 1:
        return mask
    minute = round(60 / activity.STEP_S)
    thinned: np.ndarray = mask & (np.cumsum(mask) % minute < share * minute)
    return thinned
