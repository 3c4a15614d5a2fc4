"""Bring both the recording and PocketSphinx's wideband model down to the telephone's band.

The model as it comes gets most telephone digits wrong. Narrowed, it serves every recording.
"""

from functools import cache

import numpy as np

from earmark.audio import RATE, Audio
from earmark.features import activity

MAX_ANSWER_S = 20

_TOP_HZ = 3600
_LEVEL = 1500  # of 16-bit samples
_FLOOR_DB = -42  # steady hiss: the empty band must be constant, and the model knows no pure silence
_PAUSE_FRAMES = 12  # kept on each side of a sound
_PADDING = round(0.15 * RATE)

# The front end that the model was trained with, as its feat.params gives it.
_LOW_HZ, _HIGH_HZ, _FILTERS, _CEPSTRA, _LIFTER, _STREAMS = 130, 6800, 25, 13, 22, 3
_VARIANCE_SCALE = 1.25


def prepared_pcm(audio: Audio) -> bytes:
    """16 kHz PCM without long pauses. Empty for silence, and past MAX_ANSWER_S of sound.

    Long audio is not cut short: the words must be checked wherever the voice is.
    """
    samples = _without_long_pauses(audio.resampled(RATE))
    if not 0 < len(samples) <= MAX_ANSWER_S * RATE:
        return b""
    padded = np.pad(samples - samples.mean(dtype=np.float64), _PADDING)
    spectrum = np.fft.rfft(padded)
    spectrum[len(padded) * _TOP_HZ // RATE :] = 0
    narrow = np.fft.irfft(spectrum, len(padded))
    hiss = np.random.default_rng(0).normal(0, 10 ** (_FLOOR_DB / 20), len(narrow))
    pcm = _LEVEL * (narrow / (narrow.std() + 1e-20) + hiss)
    return bytes(pcm.clip(-32767, 32767).astype(np.int16).data)


@cache
def model_transform() -> str:
    """An MLLR file that takes the lost filters' share out of every Gaussian's mean.

    A constant filter is zero once the cepstral mean is subtracted, so the change is linear:
    from cepstra back to filters, clear those above the band, and forth again.
    """
    centres = np.geomspace(700 + _LOW_HZ, 700 + _HIGH_HZ, _FILTERS + 2)[1:-1] - 700  # even in mel
    orders = np.arange(_CEPSTRA)
    to_cepstra = np.cos(np.pi * np.outer(orders, np.arange(_FILTERS) + 0.5) / _FILTERS)
    to_cepstra /= np.linalg.norm(to_cepstra, axis=1, keepdims=True)
    to_cepstra *= (1 + _LIFTER / 2 * np.sin(np.pi * orders / _LIFTER))[:, None]
    matrix = (to_cepstra * (centres < _TOP_HZ)) @ np.linalg.pinv(to_cepstra)
    stream = [_CEPSTRA, *matrix.ravel(), *np.zeros(_CEPSTRA), *np.full(_CEPSTRA, _VARIANCE_SCALE)]
    return "\n".join(map(str, [1, _STREAMS, *stream * _STREAMS, ""]))


def _without_long_pauses(audio: Audio) -> np.ndarray:
    """Gentler than the trimming for a voice: a faint "s" may be all that tells a digit."""
    loud = activity.loud_frames(activity.short_spectra(audio, activity.voice_band(RATE))[:, 0])
    samples = activity.keep_frames(audio, activity.moving_mean(loud, _PAUSE_FRAMES) > 0).samples
    # Next to a gate's pure silence, the background within words would pass for more words.
    steps = samples.reshape(-1, round(activity.STEP_S * RATE))
    sounding: np.ndarray = steps[steps.any(axis=1)]
    return sounding.ravel()
