"""Where accepting and rejecting begin, for the trials of one pairing of bands."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.decision.terms import TERMS, MeasuredTrials
from earmark.packing import Arrays

RATES = 30


class Placed(NamedTuple):
    margin: np.ndarray
    llr: np.ndarray
    too_low: np.ndarray


@dataclass(frozen=True, eq=False)
class Thresholds:
    """With x as a trial's `terms`, each clipped to its `limits`:

        margin = score - impostor @ x
        accept if margin > margins[rate]
        reject if score < reject @ x and margin < doubtful
        llr = llr[0] @ x + max(llr[1] @ x, 0) * margin

    `impostor` follows the top of impostors' scores, and `reject` the bottom of true speakers': both
    are quantile regressions (Koenker and Bassett, 1978). `margins` has a value for each of RATES
    false-accept rates. `llr` is a logistic regression with quality measures (Mandasari and others,
    2013).
    """

    terms: tuple[str, ...]
    impostor: np.ndarray
    margins: np.ndarray
    reject: np.ndarray
    doubtful: np.ndarray
    llr: np.ndarray
    limits: np.ndarray

    def __post_init__(self) -> None:
        count, shapes = len(self.terms), [part.shape for part in self.arrays().values()]
        if shapes != [(count,), (RATES,), (count,), (), (2, count), (2, count)]:
            raise ValueError("misshapen thresholds")
        if not TERMS.keys() >= set(self.terms):
            raise ValueError("unknown terms")

    def place(self, trials: MeasuredTrials) -> Placed:
        terms = trials.terms(self.terms).clip(*self.limits[..., None])
        margin = trials.score - self.impostor @ terms
        offset, slope = self.llr @ terms
        too_low = (trials.score < self.reject @ terms) & (margin < self.doubtful)
        return Placed(margin, offset + slope.clip(min=0) * margin, too_low)

    def arrays(self) -> Arrays:
        return {name: part for name, part in vars(self).items() if name != "terms"}
