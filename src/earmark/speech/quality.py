"""What can be measured of a recording without knowing who speaks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.speech.bands import EVEN_BAND_HZ

_SPEECH_BANDS = slice(2, 12)
_LIVE_WITHIN_DB = 36
_LIVE_SWING_DB = 5.5
_STEADYING_FRAMES = 4
_NARROW_BELOW_HZ = 5200
_CLEAN_DB = 30


@dataclass(frozen=True, slots=True)
class Quality:
    """`clarity_db` estimates C50, early over late sound: the lower, the more reverberant.

    `clipping` is the share of the speech's samples that sit at its extremes. `voicing` is near 1
    for speech that is said aloud.
    """

    duration_s: float
    speech_s: float
    bandwidth_hz: float = 0.0
    snr_db: float = 0.0
    clarity_db: float = 0.0
    clipping: float = 0.0
    voicing: float = 1.0

    @property
    def narrow(self) -> bool:
        """Whether the speech came through the telephone band, however it was saved."""
        return self.bandwidth_hz < _NARROW_BELOW_HZ

    @property
    def degradation(self) -> float:
        """0 for clean speech, and about 1 where noise and reverberation are both strong."""
        return (max(0, _CLEAN_DB - self.snr_db) + max(0, _CLEAN_DB - self.clarity_db)) / 40

    def values(self) -> list[float]:
        return [getattr(self, name) for name in self.__match_args__]


def pooled(qualities: Sequence[Quality]) -> Quality:
    """Lengths add up; the rest is averaged by the length of speech."""
    table = np.array([quality.values() for quality in qualities])
    means = np.average(table[:, 2:], axis=0, weights=table[:, 1])
    return Quality(*table[:, :2].sum(axis=0).tolist(), *means.tolist())


def bandwidth_hz(band_power: np.ndarray) -> float:
    """From (frames, bands) of EVEN_BAND_HZ each: the top of the highest band that carries speech.

    Such a band is neither far below the rest, nor as steady as hiss added after a narrow line.
    """
    # Over single frames, hiss swings as much as faint speech does.
    count = len(band_power) // _STEADYING_FRAMES
    steadied = band_power[: count * _STEADYING_FRAMES].reshape(count, _STEADYING_FRAMES, -1)
    ranked = np.sort(steadied.sum(axis=1), axis=0)
    quiet, loud = 10 * np.log10(ranked[[len(ranked) // 10, len(ranked) * 97 // 100]] + 1e-20)
    live = (loud > loud[_SPEECH_BANDS].mean() - _LIVE_WITHIN_DB) & (loud - quiet > _LIVE_SWING_DB)
    return float(EVEN_BAND_HZ * (np.flatnonzero(live).max(initial=-1) + 1))


def clipped_share(samples: np.ndarray) -> float:
    top, bottom = samples.max(), samples.min()
    slack = 0.01 * (top - bottom)
    return (
        np.count_nonzero(samples > top - slack) + np.count_nonzero(samples < bottom + slack)
    ) / len(samples)
