"""Log mel spectra, as NVIDIA's NeMo computes them for its speaker models."""

from functools import cache
from typing import Literal

import numpy as np

from earmark.audio import Audio
from earmark.features.framing import (
    fft_size,
    frame,
    map_blocks,
    power_spectrum,
    pre_emphasise,
    triangular_filters,
)

Window = Literal["hann", "hamming"]

_LOG_GUARD = 2.0**-24
# Slaney's mel scale is linear up to 1 kHz, which is 15 mel, and has 27 more for each factor of 6.4.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000, 15, np.log(6.4) / 27


def nemo_mels(
    audio: Audio, *, bins: int, frame_s: float, step_s: float, window: Window
) -> np.ndarray:
    """(frames, bins). A frame is centred on the start of each whole step."""
    length, step = round(frame_s * audio.rate), round(step_s * audio.rate)
    padded = Audio(np.pad(pre_emphasise(audio).samples, (length + 1) // 2), audio.rate)
    frames = frame(padded, length_s=frame_s, step_s=step_s)[: len(audio.samples) // step]
    weights = (np.hanning if window == "hann" else np.hamming)(length).astype(np.float32)
    filters = slaney_filters(bins, fft_size(length), audio.rate)
    energies = map_blocks(lambda block: power_spectrum(block, weights) @ filters, frames)
    return np.asarray(np.log(energies + _LOG_GUARD))


@cache
def slaney_filters(bins: int, size: int, rate: int) -> np.ndarray:
    """(size / 2 + 1, bins): triangles of unit area, from 0 Hz to half the rate."""
    mels = np.linspace(0, _KNEE_MEL + np.log(rate / 2 / _KNEE_HZ) / _LOG_STEP, bins + 2)
    above_knee = np.exp(_LOG_STEP * (mels - _KNEE_MEL))
    edges_hz = _KNEE_HZ * np.where(mels < _KNEE_MEL, mels / _KNEE_MEL, above_knee)
    triangles = triangular_filters(np.fft.rfftfreq(size, 1 / rate), edges_hz)
    return np.asarray(triangles * 2 / (edges_hz[2:] - edges_hz[:-2]), np.float32)
