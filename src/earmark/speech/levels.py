"""How loud the sound is around each frame. A window stands in for the whole recording, so that
later sound cannot change earlier frames."""

import numpy as np

from earmark.features.activity import ABOVE_FLOOR_DB, RANGE_DB
from earmark.features.framing import strided

BLOCK_FRAMES = 16
# Long enough to span a pause in the past, and to see a word coming.
_PAST_BLOCKS, _FUTURE_BLOCKS = 30, 2
PAST_FRAMES, FUTURE_FRAMES = (BLOCK_FRAMES * (1 + n) for n in (_PAST_BLOCKS, _FUTURE_BLOCKS))
_CLICK_FRAMES = 3
_SILENCE_DB = 70  # this far under the peak is digital silence, and no background


def local_peak(power: np.ndarray) -> np.ndarray:
    """(frames,) of power -> (frames,): the top of each frame's window, past any click."""
    tops = _sorted_blocks(power, 0)[:, -1 - _CLICK_FRAMES]
    return np.repeat(_windows(tops, 0).max(axis=1), BLOCK_FRAMES)[: len(power)]


def loud_frames(power: np.ndarray, *, among: np.ndarray) -> np.ndarray:
    """A mask of the frames near the local peak of those `among`, and above the background."""
    peak = local_peak(power * among)
    audible = np.where(power > peak * 10 ** (-_SILENCE_DB / 10), power, np.inf)
    bottoms = _sorted_blocks(audible, np.inf)[:, 1]
    floor = _windows(bottoms, np.inf).min(axis=1).repeat(BLOCK_FRAMES)[: len(power)]
    least = np.maximum(peak * 10 ** (-RANGE_DB / 10), floor * 10 ** (ABOVE_FLOOR_DB / 10))
    return np.asarray(power > least)


def _sorted_blocks(values: np.ndarray, filling: float) -> np.ndarray:
    blocks = np.full((len(values) // BLOCK_FRAMES + 1, BLOCK_FRAMES), filling, np.float32)
    blocks.ravel()[: len(values)] = values
    blocks.sort(axis=1)
    return blocks


def _windows(blocks: np.ndarray, filling: float) -> np.ndarray:
    width = _PAST_BLOCKS + 1 + _FUTURE_BLOCKS
    padded = np.full(len(blocks) + width - 1, filling, np.float32)
    padded[_PAST_BLOCKS:-_FUTURE_BLOCKS] = blocks
    return strided(padded, width, 1)
