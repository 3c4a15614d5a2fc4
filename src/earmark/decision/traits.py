"""What is known of a trial apart from its score, as terms for a linear model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.decision.normalisation import Cohort, normalise
from earmark.decision.side import Side

TERMS = 12
# Places among the terms. Brevity is how far a side falls short of an ordinary length.
ROUGHNESS_TERMS, COHORT_TERMS, BREVITY_TERMS = (4, 5), (6, 7, 8, 9), (10, 11)
_ORDINARY_REFERENCE_S, _ORDINARY_PROBE_S = 6, 3.5


@dataclass(frozen=True, eq=False)
class Traits:
    """Arrays with a row for each side, worked out once however many trials it is in."""

    batch: np.ndarray
    narrow: np.ndarray
    shortness: np.ndarray
    roughness: np.ndarray
    cohort: np.ndarray

    @classmethod
    def of(
        cls,
        sides: Sequence[Side],
        cohort: Cohort,
        *,
        as_reference: bool,
        ignore: np.ndarray | None = None,
    ) -> "Traits":
        batch = cohort.scorer.batch(sides)
        speech_s, roughness = np.array([(s.quality.speech_s, s.quality.roughness) for s in sides]).T
        statistics = cohort.statistics(batch, as_reference=as_reference, ignore=ignore)
        narrow = np.array([side.quality.narrow for side in sides], np.intp)
        return cls(batch, narrow, speech_s**-0.5, roughness, statistics)


class Described(NamedTuple):
    """Trials' normalised scores, and their (TERMS, trials) of terms, of which the first is one.

    `narrow_sides` counts how many of a trial's sides are in the telephone band.
    """

    score: np.ndarray
    terms: np.ndarray
    narrow_sides: np.ndarray

    def where(self, chosen: np.ndarray) -> "Described":
        return Described(self.score[chosen], self.terms[:, chosen], self.narrow_sides[chosen])


def describe_trials(
    raw: np.ndarray,
    cohort: Cohort,
    references: Traits,
    probes: Traits,
    rows: np.ndarray,
    columns: np.ndarray,
) -> Described:
    short_r, short_p = references.shortness[rows], probes.shortness[columns]
    rough_r, rough_p = references.roughness[rows], probes.roughness[columns]
    cohort_r, cohort_p = references.cohort[rows], probes.cohort[columns]
    brevity = (
        (short_r - _ORDINARY_REFERENCE_S**-0.5).clip(min=0),
        (short_p - _ORDINARY_PROBE_S**-0.5).clip(min=0),
    )
    short_r, short_p = short_r - brevity[0], short_p - brevity[1]
    terms = [
        np.ones(len(rows)),
        short_r,
        short_p,
        short_r * short_p,
        np.minimum(rough_r, rough_p),
        np.abs(rough_r - rough_p),
        *cohort_r.T,
        *cohort_p.T,
        *brevity,
    ]
    score = normalise(raw, cohort_r, cohort_p, cohort.normalisation)
    return Described(
        score, np.array(terms, np.float32), references.narrow[rows] + probes.narrow[columns]
    )
