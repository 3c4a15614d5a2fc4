"""Log mel filterbanks, as Kaldi computes them without dither."""

from functools import cache
from typing import Literal

import numpy as np

from earmark.audio import Audio
from earmark.features.framing import (
    fft_size,
    frame,
    map_blocks,
    power_spectrum,
    triangular_filters,
)

Window = Literal["povey", "hamming"]

FRAME_S, STEP_S = 0.025, 0.010
_LOWEST_HZ = 20.0
PRE_EMPHASIS = 0.97


def fbank(
    audio: Audio, *, bins: int = 80, window: Window = "povey", scale: float = 1
) -> np.ndarray:
    """(frames, bins) for 25 ms every 10 ms. `scale` multiplies the samples first."""
    frames = frame(audio, length_s=FRAME_S, step_s=STEP_S)
    weights = taper(window, frames.shape[1]) * np.float32(scale)
    filters = mel_filters(bins, fft_size(frames.shape[1]), audio.rate)

    def filtered(block: np.ndarray) -> np.ndarray:
        centred = block - np.einsum("ij->i", block)[:, None] / block.shape[1]
        # As one long row, which is quicker. Each frame's first sample follows itself.
        firsts, row = centred[:, 0] * (1 - PRE_EMPHASIS), centred.reshape(-1)
        row[1:] -= PRE_EMPHASIS * row[:-1]
        centred[:, 0] = firsts
        energies: np.ndarray = power_spectrum(centred, weights) @ filters
        return energies

    logs: np.ndarray = np.log(map_blocks(filtered, frames).clip(min=np.finfo(np.float32).eps))
    return logs


@cache
def mel_filters(bins: int, size: int, rate: int) -> np.ndarray:
    """(size / 2 + 1, bins): triangles evenly spaced in mel, from 20 Hz to half the rate."""
    low, high = np.log1p(np.array([_LOWEST_HZ, rate / 2]) / 700)
    positions = np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700)
    return triangular_filters(positions, np.linspace(low, high, bins + 2))


@cache
def taper(window: Window, length: int) -> np.ndarray:
    weights = np.hanning(length) ** 0.85 if window == "povey" else np.hamming(length)
    return weights.astype(np.float32)
