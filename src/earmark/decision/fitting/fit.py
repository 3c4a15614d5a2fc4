"""Fit a whole calibration."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from earmark.decision.calibration import Calibration, log_rates
from earmark.decision.compensation import fit_shifts
from earmark.decision.fitting.boundaries import Caution, fit_boundaries
from earmark.decision.fitting.cells import Cell, scored_cells
from earmark.decision.fitting.cohort import draw_cohort
from earmark.decision.fitting.material import AS_RECORDED, Material
from earmark.decision.normalisation import Cohort, Normalisation
from earmark.decision.scorer import Scorer
from earmark.errors import CalibrationError
from earmark.labels import numbered
from earmark.methods import Method

MIN_SPEAKERS = 6
FEWEST_FALSE_ACCEPTS = 30
_FEWEST_TRIALS = 100
_USUAL_CAUTION = Caution()


class _Recipe(NamedTuple):
    normalisation: Normalisation
    cohort_size: int
    trials_per_cell: int


_FOR_EMBEDDINGS = _Recipe("none", 1500, 400_000)
_FOR_OTHERS = _Recipe("as", 400, 100_000)


def fit_calibration(
    method: Method,
    material: Material,
    normalisation: Normalisation | None = None,
    *,
    caution: Caution = _USUAL_CAUTION,
    lowest_far: float | None = None,
) -> Calibration:
    """By default, embeddings keep their cosine and the other methods get adaptive S-norm.

    `lowest_far` overrides what the trials support, for a fit that is only there to be tested.
    """
    if (speakers := len({take.voice for take in material.probes})) < MIN_SPEAKERS:
        raise CalibrationError(
            f"a calibration needs {MIN_SPEAKERS} usable speakers, not {speakers}"
        )
    rng, scorer = np.random.default_rng(0), Scorer(method)
    if scorer.has_vectors:
        recipe, pairings, scorer = _FOR_EMBEDDINGS, [0, 1, 2], _compensating(scorer, material)
    else:
        # These methods hear a telephone line more than a voice, so that simulated lines say
        # nothing of a real one. They are trusted only in the band that was recorded.
        recorded = [take for take in material.probes if take.condition == AS_RECORDED]
        narrow = 2 * sum(take.side.quality.narrow for take in recorded) > len(recorded)
        recipe, pairings = _FOR_OTHERS, [2 * narrow]
    members = draw_cohort(material, recipe.cohort_size, rng)
    references, probes = ([take.side for take in takes] for takes in vars(members).values())
    cohort = Cohort(scorer, normalisation or recipe.normalisation, references, probes)
    material = material.where(lambda take: 2 * take.side.quality.narrow in pairings)
    cells = list(scored_cells(material, cohort, members, recipe.trials_per_cell, rng))
    lowest_far = lowest_far or _lowest_far(cells)
    rates, boundaries = np.exp(log_rates(lowest_far)), {}
    for narrow_sides in pairings:
        pairing = [cell.where(cell.trials.narrow_sides == narrow_sides) for cell in cells]
        targets = np.concatenate([cell.target for cell in pairing])
        if min(targets.sum(), (~targets).sum()) >= _FEWEST_TRIALS:
            boundaries[narrow_sides] = fit_boundaries(
                pairing,
                rates,
                rng,
                normalised=cohort.normalisation != "none",
                caution=caution,
                voice_pairs=_voice_pairs(material),
            )
    if not boundaries:
        raise CalibrationError("a calibration needs at least 6 s of speech from each speaker")
    return Calibration(cohort, boundaries, lowest_far)


def _compensating(scorer: Scorer, material: Material) -> Scorer:
    sides = [take.side for take in material.probes]
    voices = numbered(take.voice for take in material.probes)
    return Scorer(scorer.method, fit_shifts(scorer.batch(sides), sides, voices))


def _voice_pairs(material: Material) -> int:
    corpora = Counter(corpus for corpus, _ in {take.voice for take in material.probes})
    return max(1, sum(comb(voices, 2) for voices in corpora.values()))


def _lowest_far(cells: Sequence[Cell]) -> float:
    distinct = sum(cell.distinct for cell in cells if cell.matched and not cell.unfamiliar)
    rounded_up = float(f"{1.05 * FEWEST_FALSE_ACCEPTS / max(distinct, 1):.2g}")
    return min(0.25, rounded_up)
