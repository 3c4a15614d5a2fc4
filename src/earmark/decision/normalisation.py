"""Scores measured against those of a cohort of other speakers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from earmark.decision.scorer import Scorer
from earmark.decision.side import Side

Normalisation = Literal["none", "z", "t", "s", "as"]
Moments = tuple[np.ndarray, np.ndarray]
NORMALISATIONS = ("none", "z", "t", "s", "as")

_ADAPTIVE_SHARE = 0.075
_FEWEST_SCORES = 20
_SIDES_PER_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Cohort:
    """Impostors for both sides. It spans all conditions, and the closest share a side's own.

    It is empty where neither the normalisation nor any term has a use for it.
    """

    scorer: Scorer
    normalisation: Normalisation
    references: list[Side]
    probes: list[Side]

    def statistics(
        self, batch: np.ndarray, *, as_reference: bool, ignore: np.ndarray | None = None
    ) -> np.ndarray:
        """(sides, mean and deviation) of the sides' scores against the cohort.

        `ignore` masks (sides, members) that are no impostors, for sides drawn from the same data.
        """
        if not self.references:
            return np.zeros((len(batch), 2))
        members = self._members[as_reference]
        statistics = np.empty((len(batch), 2))
        for start in range(0, len(batch), _SIDES_PER_BLOCK):
            block = slice(start, start + _SIDES_PER_BLOCK)
            if as_reference:
                scores = self.scorer.matrix(batch[block], members)
            else:
                scores = self.scorer.matrix(members, batch[block]).T
            if ignore is not None:
                scores[ignore[block]] = -np.inf
            statistics[block] = cohort_moments(scores, self.normalisation)
        return statistics

    @cached_property
    def _members(self) -> dict[bool, np.ndarray]:
        """A reference meets the cohort's probes, and a probe its references."""
        return {True: self.scorer.batch(self.probes), False: self.scorer.batch(self.references)}


def cohort_moments(
    scores: np.ndarray, normalisation: Normalisation, top: int | None = None
) -> np.ndarray:
    """(sides, mean and deviation) of (sides, members) scores. Minus infinity is not counted.

    Adaptive S-norm counts each side's `top` highest: by default, a share of the cohort.
    """
    if normalisation not in ("z", "t", "s"):
        members = scores.shape[1]
        top = min(members, top or max(_FEWEST_SCORES, round(_ADAPTIVE_SHARE * members)))
        scores = np.partition(scores, -top, axis=1)[:, -top:]
    counted = np.isfinite(scores)
    mean, deviation = scores.mean(axis=1, where=counted), scores.std(axis=1, where=counted)
    return np.column_stack([mean, deviation + 1e-6])


def normalise(
    raw: np.ndarray, reference: Moments, probe: Moments, normalisation: Normalisation
) -> np.ndarray:
    """(raw - mean) / deviation, by each side's scores against the cohort.

    Z-norm takes the reference's moments, T-norm the probe's (Auckenthaler, Carey and Lloyd-Thomas,
    2000), and S-norm the mean of the two results. Adaptive S-norm counts only the closest of the
    cohort (Matejka and others, 2017).
    """
    if normalisation == "none":
        return raw
    z, t = (np.asarray((raw - mean) / deviation) for mean, deviation in (reference, probe))
    return z if normalisation == "z" else t if normalisation == "t" else (z + t) / 2
