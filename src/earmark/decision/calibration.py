"""Thresholds measured on labelled trials."""

from dataclasses import dataclass

import numpy as np

from earmark.packing import Arrays, Header


@dataclass(frozen=True, eq=False)
class Calibration:
    rates: np.ndarray
    thresholds: np.ndarray
    reject_below: np.ndarray
    llr_line: np.ndarray

    @property
    def lowest_far(self) -> float:
        return float(self.rates[0])

    def threshold(self, far: float) -> float:
        return float(np.interp(np.log(far), np.log(self.rates), self.thresholds))

    def parts(self) -> tuple[Header, Arrays]:
        return {}, dict(vars(self))

    @classmethod
    def from_parts(cls, header: Header, arrays: Arrays) -> "Calibration":
        return cls(**arrays)
