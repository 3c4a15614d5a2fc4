"""Which channel holds the speaker. Channels are never mixed: they may cancel, or be two people."""

import numpy as np

from earmark.errors import AudioError

_BLOCKS_PER_S = 50
_AUDIBLE_DB = 30  # a channel further below the loudest is crosstalk or an open input
_ALIKE_DB = 6
_SPEECH_SWING_DB = 15  # steady hiss or hum swings less
_SAME_SOUND_CORRELATION = 0.6


def block_energy(planes: np.ndarray, rate: int) -> np.ndarray:
    """(channels, samples) -> (channels, blocks) of variance over 20 ms."""
    size = rate // _BLOCKS_PER_S
    count = planes.shape[1] // size
    blocks = np.ascontiguousarray(planes[:, : count * size]).reshape(len(planes), count, size)
    energy: np.ndarray = blocks.var(axis=2)
    return energy


def chosen_channel(planes: np.ndarray, channel: int) -> np.ndarray:
    """(channels, samples) -> the samples of one `channel`, counted from 1."""
    if channel not in range(1, len(planes) + 1):
        raise AudioError(f"there is no channel {channel}: it has {len(planes)}, counted from 1")
    plane: np.ndarray = planes[int(channel) - 1]
    return plane


def speaking_channel(energy: np.ndarray) -> int:
    """The index of the first channel that is about as loud as any that could be speech."""
    if energy.shape[1] < 2:
        return 0
    level = 10 * np.log10(energy.astype(np.float64) + 1e-12)
    peak = level.max(axis=1)
    swings = peak - np.percentile(level, 10, axis=1) > _SPEECH_SWING_DB
    if not swings.any():
        return int(peak.argmax())
    loudest = peak[swings].max()
    live = np.flatnonzero(swings & (peak > loudest - _AUDIBLE_DB))
    if np.min(np.corrcoef(np.sqrt(energy[live]))) < _SAME_SOUND_CORRELATION:
        raise AudioError(
            "its channels hold different sounds, perhaps two people; "
            "choose one with --channel (channel= in the library), counted from 1"
        )
    return int(live[peak[live] > loudest - _ALIKE_DB][0])
