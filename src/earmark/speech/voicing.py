"""Whether the vocal folds vibrate. A whisper leaves out much of what tells voices apart."""

from functools import cache

import numpy as np

from earmark.features.framing import strided
from earmark.speech.bands import STEP_SAMPLES

_FRAMES = 20
_FRAME_SAMPLES = 1024  # four periods of the deepest voices
_BINS, _LOWEST_BIN = 128, 4  # 60 to 2000 Hz
_ENVELOPE_BINS = 21  # wider than the gaps between most voices' harmonics
_PERIODS = slice(16, 135)  # in samples at 8 kHz: pitches from 500 down to 60 Hz


def voicing(samples: np.ndarray, step_power: np.ndarray) -> float:
    """The periodicity of the most periodic frames: about 0.3 for noise, and up to 1.

    It is the peak of the autocorrelation, once the formants have been flattened (Sondhi, 1968).
    `step_power` has a value for each 20 ms of `samples`, and the louder half is looked at.
    """
    steps = np.argsort(step_power[: max(0, (len(samples) - _FRAME_SAMPLES) // STEP_SAMPLES)])
    if not len(steps):
        return 1.0
    chosen = steps[(len(steps) * np.arange(_FRAMES, 2 * _FRAMES)) // (2 * _FRAMES)]
    frames = strided(samples, _FRAME_SAMPLES, STEP_SAMPLES)[chosen]
    window, smoothing, cosines = _constants()
    power = np.abs(np.fft.rfft(frames * window, norm="forward")[:, _LOWEST_BIN:_BINS]) ** 2
    correlation = power / (power @ smoothing + 1e-30) ** 0.9 @ cosines
    peaks = correlation[:, _PERIODS].max(axis=1) / (correlation[:, 0] + 1e-30)
    return float(np.sort(peaks)[-3])


@cache
def _constants() -> tuple[np.ndarray, ...]:
    bins = np.arange(_LOWEST_BIN, _BINS)
    near = np.abs(bins - bins[:, None]) <= _ENVELOPE_BINS // 2
    cosines = np.cos(2 * np.pi * np.outer(bins, np.arange(_PERIODS.stop)) / (_FRAME_SAMPLES // 2))
    # Harmonics blur as they rise, so the higher bins count for less.
    parts = (
        np.hanning(_FRAME_SAMPLES),
        near / near.sum(axis=0),
        cosines * (1 - bins / _BINS)[:, None],
    )
    return tuple(part.astype(np.float32) for part in parts)
