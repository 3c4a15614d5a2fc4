"""Fit the boundaries of one pairing of bands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.decision.boundaries import Boundaries
from earmark.decision.fitting.cells import Cell
from earmark.decision.fitting.regression import fit_logistic, fit_quantile
from earmark.decision.traits import BREVITY_TERMS, COHORT_TERMS, ROUGHNESS_TERMS, TERMS

_TAIL_SHARE = 0.002
# A plane through fewer pairs of voices than this learns who they are, and not how impostors score.
_FEWEST_TAIL_PAIRS = 60
# Far under the promised 2%: most material is of one session, and real claims come another day.
_WRONG_REJECTS = 0.001
_FITTED_TRIALS = 400_000
_AMPLE_TRIALS = 5000


class Caution(NamedTuple):
    """`strictness` is the share of the material's corpora on which the rate must hold.

    A few true speakers change more between days than any material shows. So the best-scoring
    `open_share` of impostors is not rejected outright, but asked to try again.
    """

    strictness: float = 1.0
    open_share: float = 0.2


def fit_boundaries(
    cells: Sequence[Cell],
    rates: np.ndarray,
    rng: np.random.Generator,
    *,
    normalised: bool,
    caution: Caution,
    voice_pairs: int,
) -> Boundaries:
    level = 1 - np.clip(_FEWEST_TAIL_PAIRS / voice_pairs, _TAIL_SHARE, 0.2)
    false_score, false_terms, false_weights = _sample(cells, False, rng)
    true_score, true_terms, true_weights = _sample(cells, True, rng)
    limits = np.quantile(false_terms, [0.001, 0.999], axis=1).astype(np.float32)
    if normalised:  # the score has already allowed for the cohort
        limits[:, COHORT_TERMS] = 0
    false_terms, true_terms = (each.clip(*limits[..., None]) for each in (false_terms, true_terms))
    # Impostors' brief probes score lower on the whole, but higher where they repeat the enrolment's
    # words. So brevity earns no discount.
    # Where a corpus may be unfamiliar, neither does lying far from the cohort: its speakers all do,
    # and for what they have in common.
    unused = BREVITY_TERMS + COHORT_TERMS * any(cell.unfamiliar for cell in cells)
    impostor = _plane(false_terms, false_score, false_weights, level, without=unused)
    # Nor does a roughness that both sides share, nor any where scores are normalised: a noisy
    # recording can be taken for a narrow one, and the discount would then let everyone in.
    barred = list(ROUGHNESS_TERMS[: 1 + normalised])
    impostor[barred] = impostor[barred].clip(min=0)
    # What the cohort makes of a voice says nothing of how it will sound on a bad day.
    reject = _plane(true_terms, true_score, true_weights, _WRONG_REJECTS, without=COHORT_TERMS)
    reject[list(ROUGHNESS_TERMS)] = reject[list(ROUGHNESS_TERMS)].clip(max=0)
    terms = np.hstack([false_terms, true_terms])
    margin = np.concatenate([false_score, true_score]) - impostor @ terms
    targets = np.arange(len(margin)) >= len(false_score)
    weights = np.concatenate([false_weights, true_weights])
    llr = fit_logistic(np.vstack([terms, terms * margin]), targets, weights).reshape(2, -1)
    boundaries = Boundaries(impostor, np.zeros(len(rates)), reject, np.zeros(()), llr, limits)
    # A rate that rests on a handful of pairs of voices is uncertain, so it is aimed lower.
    aimed = rates / (1 + 6 / (rates * voice_pairs))
    asked = _margins_asked(cells, boundaries, np.append(aimed, caution.open_share))
    margins = np.quantile(asked[:, :-1], caution.strictness, axis=0)
    doubtful = np.quantile(asked[:, -1], 1 - caution.strictness)
    return replace(boundaries, margins=margins, doubtful=np.array(doubtful))


def _plane(
    terms: np.ndarray,
    scores: np.ndarray,
    weights: np.ndarray,
    level: float,
    *,
    without: Sequence[int],
) -> np.ndarray:
    plane, used = np.zeros(TERMS), np.setdiff1d(range(TERMS), without)
    plane[used] = fit_quantile(terms[used], scores, weights, level)
    return plane


def _sample(
    cells: Sequence[Cell], target: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores, terms, and weights that sum to one and count all cells alike, but the scant ones."""
    most = _FITTED_TRIALS // len(cells) * 3
    scores, terms, weights = [], [], []
    for cell in cells:
        chosen = rng.permutation(np.flatnonzero(cell.target == target))[:most]
        scores.append(cell.trials.score[chosen])
        terms.append(cell.trials.terms[:, chosen])
        weights.append(np.full(len(chosen), 1 / max(len(chosen), 200 if target else most)))
    joined = np.concatenate(weights)
    return np.concatenate(scores), np.hstack(terms), joined / joined.sum()


def _margins_asked(cells: Sequence[Cell], boundaries: Boundaries, rates: np.ndarray) -> np.ndarray:
    """(cases, rates): the margins that each corpus needs, when familiar and when not."""
    groups = defaultdict(list)
    for cell in cells:
        groups[cell.corpus, cell.unfamiliar].append(boundaries.place(cell.trials)[0][~cell.target])
    margins = [np.concatenate(group) for group in groups.values()]
    ample = min(_AMPLE_TRIALS, max(map(len, margins)))
    return np.array([np.quantile(each, 1 - rates) for each in margins if len(each) >= ample])
