"""Frames, their energy and their spectra."""

from collections.abc import Callable

import numpy as np

from earmark.audio import Audio

# Small enough to stay in the processor's cache, and to bound memory on long recordings.
_FRAMES_PER_BLOCK = 256


def zero_mean(audio: Audio) -> Audio:
    """Subtract the waveform's mean: the sphericity paper's ZeroMean."""
    return Audio(audio.samples - audio.samples.mean(), audio.rate)


def pre_emphasise(audio: Audio, *, coefficient: float = 0.97) -> Audio:
    """y[n] = x[n] - coefficient * x[n - 1]."""
    emphasised = audio.samples.copy()
    emphasised[1:] -= coefficient * audio.samples[:-1]
    return Audio(emphasised, audio.rate)


def frame(audio: Audio, *, length_s: float, step_s: float) -> np.ndarray:
    """A (frames, length) view of whole frames only."""
    return strided(audio.samples, round(length_s * audio.rate), round(step_s * audio.rate))


def strided(values: np.ndarray, length: int, step: int) -> np.ndarray:
    """A (runs, length) view of contiguous values, at less cost than NumPy's sliding window."""
    count, size = max(0, (len(values) - length) // step + 1), values.itemsize
    read_only = values.data.toreadonly()
    return np.ndarray((count, length), values.dtype, read_only, strides=(step * size, size))


def map_blocks(function: Callable[[np.ndarray], np.ndarray], frames: np.ndarray) -> np.ndarray:
    """Apply a row-wise function a block of frames at a time."""
    if len(frames) <= _FRAMES_PER_BLOCK:
        return function(frames)
    starts = range(0, len(frames), _FRAMES_PER_BLOCK)
    return np.concatenate([function(frames[at : at + _FRAMES_PER_BLOCK]) for at in starts])


def log_energy(frames: np.ndarray) -> np.ndarray:
    """(frames, length) -> (frames,): the natural log of the mean square."""
    energy: np.ndarray = np.log(np.vecdot(frames, frames) / frames.shape[1] + 1e-12)
    return energy


def fft_size(length: int) -> int:
    return 1 << (length - 1).bit_length()


def power_spectrum(frames: np.ndarray, window: np.ndarray) -> np.ndarray:
    """(frames, length) -> (frames, fft_size(length) / 2 + 1)."""
    length, size = frames.shape[1], fft_size(frames.shape[1])
    padded = np.empty((len(frames), size), np.float32)
    padded[:, length:] = 0
    np.multiply(frames, window * size, out=padded[:, :length])
    # Unnormalised, NumPy takes its slower float64 loop. The window's factor undoes the scaling.
    parts = np.fft.rfft(padded, norm="forward").view(np.float32).ravel()
    parts *= parts
    power: np.ndarray = (parts[::2] + parts[1::2]).reshape(-1, size // 2 + 1)
    return power


def triangular_filters(positions: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A (positions, edges - 2) bank in which filter i peaks at edges[i + 1]."""
    rising = (positions[:, None] - edges[:-2]) / (edges[1:-1] - edges[:-2])
    falling = (edges[2:] - positions[:, None]) / (edges[2:] - edges[1:-1])
    bank: np.ndarray = np.minimum(rising, falling).clip(min=0).astype(np.float32)
    return bank
