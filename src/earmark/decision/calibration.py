"""From raw scores to llrs and verdicts."""

from dataclasses import dataclass

import numpy as np

from earmark.decision.boundaries import RATES, Boundaries
from earmark.decision.normalisation import NORMALISATIONS, Cohort
from earmark.decision.scorer import Scorer
from earmark.decision.side import stacked_sides, unstacked_sides
from earmark.decision.traits import Described
from earmark.methods import Method
from earmark.packing import Arrays, Header, prefixed, within

_HIGHEST_FAR = 0.5


@dataclass(frozen=True, eq=False)
class Calibration:
    """`boundaries` go by how many of a trial's sides are in the telephone band: 0, 1 or 2.

    A pairing that the material lacked has none, and its trials are never settled.
    """

    cohort: Cohort
    boundaries: dict[int, Boundaries]
    lowest_far: float

    def judge(self, trials: Described, far: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trial's llr, whether to accept it, and whether to reject it."""
        llr = np.zeros(len(trials.score))
        accepted, too_low = np.zeros((2, len(llr)), bool)
        for narrow_sides, boundaries in self.boundaries.items():
            if (chosen := trials.narrow_sides == narrow_sides).any():
                margin, llr[chosen], too_low[chosen] = boundaries.place(trials.where(chosen))
                needed = np.interp(np.log(far), log_rates(self.lowest_far), boundaries.margins)
                accepted[chosen] = np.isfinite(margin) & (margin > needed)
        return llr, accepted, too_low & ~accepted

    def parts(self) -> tuple[Header, Arrays]:
        shifts = self.cohort.scorer.shifts
        header = {"normalisation": self.cohort.normalisation, "lowest_far": self.lowest_far}
        arrays = {} if shifts is None else {"shifts": shifts}
        for narrow_sides, boundaries in self.boundaries.items():
            arrays |= prefixed(f"boundaries{narrow_sides}", vars(boundaries))
        return header, {
            **arrays,
            **prefixed("references", stacked_sides(self.cohort.references)),
            **prefixed("probes", stacked_sides(self.cohort.probes)),
        }

    @classmethod
    def from_parts(cls, method: Method, header: Header, arrays: Arrays) -> "Calibration":
        """Raises `ValueError` or the like if the parts do not fit together."""
        scorer = Scorer(method, arrays.get("shifts"))
        references, probes = (
            unstacked_sides(within(role, arrays)) for role in ("references", "probes")
        )
        cohort = Cohort(scorer, header["normalisation"], references, probes)
        scorer.matrix(scorer.batch(references[:1]), scorer.batch(probes[:1]))
        if (
            cohort.normalisation not in NORMALISATIONS
            or not 0 < header["lowest_far"] < _HIGHEST_FAR
        ):
            raise ValueError("misshapen calibration")
        parts = {count: within(f"boundaries{count}", arrays) for count in range(3)}
        boundaries = {count: Boundaries(**part) for count, part in parts.items() if part}
        return cls(cohort, boundaries, header["lowest_far"])


def log_rates(lowest_far: float) -> np.ndarray:
    """The logs of the false-accept rates for which `Boundaries.margins` are measured."""
    return np.linspace(np.log(lowest_far), np.log(_HIGHEST_FAR), RATES)
