"""Linear-frequency cepstra, and the operations on any track of features."""

from functools import cache

import numpy as np

from earmark.features.framing import fft_size, map_blocks, power_spectrum, triangular_filters


def linear_cepstra(frames: np.ndarray, *, count: int = 12, filters: int = 24) -> np.ndarray:
    """(frames, length) -> (frames, count): c[1..count] of evenly spaced triangular filters."""
    window, bank, cosines = _transforms(frames.shape[1], count, filters)
    energies = map_blocks(lambda block: power_spectrum(block, window) @ bank, frames)
    cepstra: np.ndarray = np.log(energies + 1e-12) @ cosines
    return cepstra


def deltas(track: np.ndarray, *, reach: int = 2) -> np.ndarray:
    """(frames, dims) -> the regression slope over `reach` frames each way, edges repeated."""
    positions, last = np.arange(len(track)), len(track) - 1
    slope = np.zeros_like(track)
    for lag in range(1, reach + 1):
        slope += lag * (
            track[np.minimum(positions + lag, last)] - track[np.maximum(positions - lag, 0)]
        )
    slope /= 2 * sum(lag**2 for lag in range(1, reach + 1))
    return slope


def subtract_mean(track: np.ndarray) -> np.ndarray:
    """Cepstral mean subtraction (CMS): centre each dimension of (frames, dims)."""
    centred: np.ndarray = track - track.mean(axis=0)
    return centred


@cache
def _transforms(length: int, count: int, filters: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    bins = fft_size(length) // 2 + 1
    bank = triangular_filters(np.linspace(0, 1, bins), np.linspace(0, 1, filters + 2))
    angles = np.outer(np.arange(filters) + 0.5, np.arange(1, count + 1)) * np.pi / filters
    return np.hamming(length).astype(np.float32), bank, np.cos(angles) * np.sqrt(2 / filters)
