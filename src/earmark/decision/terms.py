"""What is known of a trial apart from its score, as named terms for linear models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.decision.normalisation import Cohort, normalise
from earmark.decision.pairing import Faced, pairings

# Under these lengths, a side is brief.
_ORDINARY_REFERENCE_S, _ORDINARY_PROBE_S = 6, 3.5


class Measures(NamedTuple):
    """Arrays with a value for each side, worked out once however many trials it is in.

    An embedding's error falls with the root of its length, so that `shortness` is seconds ** -0.5,
    up to its value at an ordinary length. `brevity` is whatever lies beyond that. A `narrowed`
    side never went down a line, and `narrowing` is the crowding that it gained by seeming to.
    """

    narrow: np.ndarray
    shortness: np.ndarray
    brevity: np.ndarray
    degradation: np.ndarray
    cohort_mean: np.ndarray
    cohort_deviation: np.ndarray
    crowding: np.ndarray
    narrowed: np.ndarray
    narrowing: np.ndarray

    @classmethod
    def of(
        cls,
        faced: Faced,
        batch: np.ndarray,
        cohort: Cohort,
        *,
        as_reference: bool,
        ignore: np.ndarray | None = None,
    ) -> "Measures":
        """`batch` is the scorer's, for these sides. The rest goes to `Cohort.statistics`."""
        sides = faced.sides
        qualities = [side.quality for side in sides]
        speech_s, degradation = np.array([(q.speech_s, q.degradation) for q in qualities]).T
        ordinary_s = _ORDINARY_REFERENCE_S if as_reference else _ORDINARY_PROBE_S
        shortness = speech_s.clip(min=ordinary_s) ** -0.5
        mean, deviation = cohort.statistics(batch, as_reference=as_reference, ignore=ignore).T
        brevity, crowding = speech_s**-0.5 - shortness, cohort.scorer.crowding(sides)
        narrowing = faced.narrowed, faced.narrowed * (crowding - crowding[faced.origin])
        return cls(
            faced.narrow, shortness, brevity, degradation, mean, deviation, crowding, *narrowing
        )

    def at(self, indices: np.ndarray) -> "Measures":
        return Measures(*(values[indices] for values in self))


# Each is a function of the reference's measures and the probe's. Calibrations are saved with these
# names, so a name must keep its meaning.
TERMS: dict[str, Callable[[Measures, Measures], np.ndarray]] = {
    "constant": lambda r, p: np.ones(len(r.narrow)),
    "reference_shortness": lambda r, p: r.shortness,
    "probe_shortness": lambda r, p: p.shortness,
    "joint_shortness": lambda r, p: r.shortness * p.shortness,
    "reference_brevity": lambda r, p: r.brevity,
    "probe_brevity": lambda r, p: p.brevity,
    "shared_degradation": lambda r, p: np.minimum(r.degradation, p.degradation),
    "unequal_degradation": lambda r, p: np.abs(r.degradation - p.degradation),
    "reference_cohort_mean": lambda r, p: r.cohort_mean,
    "reference_cohort_deviation": lambda r, p: r.cohort_deviation,
    "probe_cohort_mean": lambda r, p: p.cohort_mean,
    "probe_cohort_deviation": lambda r, p: p.cohort_deviation,
    "crowding": lambda r, p: (r.crowding + p.crowding) / 2,
    "narrowing": lambda r, p: r.narrowing + p.narrowing,
}


@dataclass(frozen=True, eq=False)
class MeasuredTrials:
    """Trials' normalised scores, with the measures of their two sides."""

    score: np.ndarray
    reference: Measures
    probe: Measures

    @classmethod
    def of(
        cls, raw: np.ndarray, reference: Measures, probe: Measures, cohort: Cohort
    ) -> "MeasuredTrials":
        moments = [(side.cohort_mean, side.cohort_deviation) for side in (reference, probe)]
        return cls(normalise(raw, moments[0], moments[1], cohort.normalisation), reference, probe)

    @property
    def pairing(self) -> np.ndarray:
        """Each trial's `Pairing`, as its value."""
        reference, probe = self.reference, self.probe
        return pairings(reference.narrow + probe.narrow, reference.narrowed + probe.narrowed)

    def terms(self, names: Sequence[str]) -> np.ndarray:
        """(names, trials)."""
        return np.array([TERMS[name](self.reference, self.probe) for name in names], np.float32)

    def where(self, chosen: np.ndarray) -> "MeasuredTrials":
        return MeasuredTrials(self.score[chosen], self.reference.at(chosen), self.probe.at(chosen))
