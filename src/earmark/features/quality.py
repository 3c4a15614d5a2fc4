"""What can be measured of a recording without knowing who speaks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

BAND_HZ = 250
_SPEECH_BANDS = slice(2, 12)
_LIVE_WITHIN_DB = 42
_LIVE_SWING_DB = 6


@dataclass(frozen=True, slots=True)
class Quality:
    """`clarity_db` estimates C50, early over late sound: the lower, the more reverberant.

    `clipping` is the share of the speech's samples that sit at its extremes.
    """

    duration_s: float
    speech_s: float
    bandwidth_hz: float = 0.0
    snr_db: float = 0.0
    clarity_db: float = 0.0
    clipping: float = 0.0

    def values(self) -> list[float]:
        return [getattr(self, name) for name in self.__match_args__]


def pooled(qualities: Sequence[Quality]) -> Quality:
    """Lengths add up; the rest is averaged by the length of speech."""
    table = np.array([quality.values() for quality in qualities])
    means = np.average(table[:, 2:], axis=0, weights=table[:, 1])
    return Quality(*table[:, :2].sum(axis=0).tolist(), *means.tolist())


def bandwidth_hz(band_power: np.ndarray) -> float:
    """From (frames, bands) of BAND_HZ each: the top of the highest band that carries speech.

    Such a band is neither far below the rest, nor as steady as hiss added after a narrow line.
    """
    ranked = np.sort(band_power, axis=0)
    quiet, loud = 10 * np.log10(ranked[[len(ranked) // 10, len(ranked) * 97 // 100]] + 1e-20)
    live = (loud > loud[_SPEECH_BANDS].mean() - _LIVE_WITHIN_DB) & (loud - quiet > _LIVE_SWING_DB)
    return float(BAND_HZ * (np.flatnonzero(live).max(initial=-1) + 1))


def clipped_share(samples: np.ndarray) -> float:
    top, bottom = samples.max(), samples.min()
    slack = 0.01 * (top - bottom)
    return (
        np.count_nonzero(samples > top - slack) + np.count_nonzero(samples < bottom + slack)
    ) / len(samples)
