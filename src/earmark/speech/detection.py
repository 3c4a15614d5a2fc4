"""From sound to speech, a chunk at a time. A file is a stream of one chunk."""

import numpy as np

from earmark.audio import MAX_SECONDS, RATE, Audio, Source, describe, load_audio
from earmark.features import activity
from earmark.speech import levels, network
from earmark.speech.bands import EVEN, MEL, STEP_SAMPLES, VOICE, band_power
from earmark.speech.quality import Quality, bandwidth_hz, clipped_share
from earmark.speech.repeats import SEARCHED_FRAMES, repeated_frames
from earmark.speech.speech import Segment, Speech
from earmark.speech.telephone import canonical_call
from earmark.speech.voicing import voicing

# Accuracy stops growing long before this, and memory would not.
MAX_SPEECH_S = 600
_LEVEL = 0.08
_SMOOTHING_FRAMES = 8
_MIN_SPEECH_FRAMES = 5
# Rain or a fire can tip the network for a while, but never makes it sure.
_MIN_MEAN_LOG_ODDS = 1.0
_SURE_LOG_ODDS = 4.0  # breathing and rustling seldom reach this

# All that a frame's marks depend on. Levels come in twice: before the network, and after it.
_REACH_FRAMES = network.REACH_FRAMES + _SMOOTHING_FRAMES
_AHEAD_FRAMES = 2 * levels.FUTURE_FRAMES + _REACH_FRAMES
_BEHIND_FRAMES = 2 * levels.PAST_FRAMES + _REACH_FRAMES - _REACH_FRAMES % -levels.BLOCK_FRAMES
_STRIDE_FRAMES = 1024 * levels.BLOCK_FRAMES  # bounds the network's memory
LOOK_AHEAD_S = (_AHEAD_FRAMES + activity.MARGIN_FRAMES + 1) * activity.STEP_S


class SpeechDetector:
    """Hears 16 kHz samples in chunks of any size. How they are cut up makes no difference.

    Sound that comes more than LOOK_AHEAD_S after a frame cannot change whether it is speech.
    """

    def __init__(self, origin: str = "the recording") -> None:
        self._origin = origin
        self._chunks: list[np.ndarray] = []
        self._unframed = np.zeros(0, np.float32)
        self._power: list[np.ndarray] = []
        self._final_marks = np.zeros((4, 0))

    def hear(self, samples: np.ndarray) -> None:
        self._chunks.append(samples)
        waiting = _joined([self._unframed, samples]) if len(self._unframed) else samples
        self._power.append(power := band_power(Audio(waiting, RATE)))
        self._unframed = waiting[len(power) * STEP_SAMPLES :]

    def speech(self) -> Speech:
        """What is both loud and like speech, as if the recording ended here."""
        if not self._chunks:
            self.hear(self._unframed)
        self._chunks, self._power = [_joined(self._chunks)], [_joined(self._power)]
        audio, power = Audio(self._chunks[0], RATE), self._power[0]
        is_core, log_odds, snr_db, clarity_db = self._marks(power)
        core = is_core > 0
        if core.sum() < _MIN_SPEECH_FRAMES or log_odds[core].mean() < _MIN_MEAN_LOG_ODDS:
            return Speech(audio.cut(0, 0), Quality(audio.seconds, 0.0), self._origin)
        segments = _segments(activity.with_margins(core))
        # A far fainter voice is speech too, but it is in the background, and not the speaker's.
        core &= activity.near_peak(power[:, VOICE], among=core)
        kept = activity.with_margins(core)
        clear = _holding(segments, core & (log_odds > _SURE_LOG_ODDS))
        sampled = _thinned(kept)
        samples, power = activity.keep_frames(audio, sampled).samples, power[sampled]
        new = ~repeated_frames(samples, power[:, MEL])
        if not new.all():
            samples = activity.keep_frames(Audio(samples, RATE), new).samples
        # What was thinned out may repeat too. It counts only where there is plenty that does not.
        unsampled = kept.sum() - len(new) if new.sum() > 2 * SEARCHED_FRAMES else 0
        quality = Quality(
            duration_s=audio.seconds,
            speech_s=round(int(new.sum() + unsampled) * activity.STEP_S, 2),
            bandwidth_hz=bandwidth_hz(power[:, EVEN]),
            snr_db=float(snr_db[core].mean()),
            clarity_db=float(clarity_db[core].mean()),
            clipping=float(clipped_share(samples)),
            voicing=voicing(samples, power[new, VOICE]),
        )
        samples -= samples.mean()
        samples *= _LEVEL / (np.sqrt(samples @ samples / len(samples)) + 1e-20)
        heard = Audio(samples, RATE)
        if quality.narrow:
            return Speech(canonical_call(heard), quality, self._origin, segments, heard, clear)
        return Speech(heard, quality, self._origin, segments, None, clear)

    def _marks(self, power: np.ndarray) -> np.ndarray:
        """Those of every frame. Any that later sound cannot change is worked out only once."""
        while True:
            start = self._final_marks.shape[1]
            behind, end = min(start, _BEHIND_FRAMES), start + _STRIDE_FRAMES + _AHEAD_FRAMES
            recent = _mark_frames(power[start - behind : end])[:, behind:]
            marks = np.hstack([self._final_marks, recent])
            final = max(start, marks.shape[1] - _AHEAD_FRAMES)
            self._final_marks = marks[:, : final - final % levels.BLOCK_FRAMES]
            if end >= len(power):
                return marks


def find_speech(audio: Audio, origin: str = "the recording") -> Speech:
    """The speech in a whole 16 kHz recording."""
    detector = SpeechDetector(origin)
    detector.hear(audio.samples)
    return detector.speech()


def listen(
    source: Source, *, channel: int | None = None, max_seconds: float = MAX_SECONDS
) -> Speech:
    """Find a recording's speech, and measure how well it is heard.

    Args:
        source: A path, bytes, a binary file or an `Audio`.
        channel: The speaker's channel, counted from 1.
        max_seconds: The longest recording that is read.

    Returns:
        The speech: its `segments` with their times, its `quality`, and the `audio` without pauses.

    Raises:
        AudioError: The recording cannot be read.

    Examples:
        >>> earmark.listen(examples.probes("john")[0]).quality.speech_s > 3
        True
    """
    audio = load_audio(source, channel=channel, max_seconds=max_seconds)
    return find_speech(audio, describe(source))


def _mark_frames(power: np.ndarray) -> np.ndarray:
    """(4, frames): whether each is the core of speech, then the network's three outputs."""
    outputs = network.network_output(power)
    speechlike = activity.moving_mean(outputs[0].clip(-4, 4), _SMOOTHING_FRAMES) > 0
    # A bang or a bark must not set the level against which speech counts as loud.
    core = speechlike & levels.loud_frames(power[:, VOICE], among=speechlike)
    return np.vstack([core, outputs])


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)  # a long file is not copied


def _segments(mask: np.ndarray) -> tuple[Segment, ...]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)) * activity.STEP_S
    return tuple(Segment(*pair) for pair in edges.round(2).reshape(-1, 2).tolist())


def _holding(segments: tuple[Segment, ...], mask: np.ndarray) -> tuple[Segment, ...]:
    """Those that hold any frame of the mask."""
    frames = np.rint(np.array(segments) / activity.STEP_S).astype(int).tolist()
    return tuple(each for each, (a, b) in zip(segments, frames, strict=True) if mask[a:b].any())


def _thinned(mask: np.ndarray) -> np.ndarray:
    """Past MAX_SPEECH_S, keep the same share of every minute of speech."""
    share = MAX_SPEECH_S / (np.count_nonzero(mask) * activity.STEP_S)
    if share >= 1:
        return mask
    minute = round(60 / activity.STEP_S)
    thinned: np.ndarray = mask & (np.cumsum(mask) % minute < share * minute)
    return thinned
