"""Fit the thresholds of one pairing of bands."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.decision.fitting.cells import Cell
from earmark.decision.fitting.regression import fit_logistic, fit_quantile
from earmark.decision.thresholds import Thresholds

_TAIL_SHARE = 0.002
# A plane through fewer pairs of voices than this learns who they are, and not how impostors score.
_FEWEST_TAIL_PAIRS = 60
# Far under the promised 2%: most material is of one session, and real claims come another day.
_WRONG_REJECTS = 0.001
_FITTED_TRIALS = 600_000
_AMPLE_TRIALS = 500  # a cell with fewer counts for less
# A rate that a handful of pairs of voices decide is aimed lower, as if this many more had got in.
_UNSEEN_PAIRS = 6
_MOST_ALLOWED = 0.002  # beyond the rate: about what the harshest chains let in by themselves
_RANGE_QUANTILES = (0.001, 0.999)

_LENGTH = ("constant", "reference_shortness", "probe_shortness", "joint_shortness")
# Impostors' brief probes score lower on the whole, but higher where they repeat the enrolment's
# words. So brevity earns no discount on the threshold.
_BREVITY = ("reference_brevity", "probe_brevity")
_DEGRADATION = ("shared_degradation", "unequal_degradation")


class Form(NamedTuple):
    """The terms on which a threshold depends, besides the sides' lengths if it goes `by_length`.

    Those in `raising` may never lower it, and have no upper limit. Their lower limit is at the
    material's `floor_quantile`: audio that seems cleaner than that may only be unfamiliar.
    A few true speakers change more between days than any material shows. So the best-scoring
    `open_share` of impostors is not rejected outright, but asked to try again.
    On average over the material, impostors may get in at `allowance` times the rate.
    """

    free: tuple[str, ...] = ()
    raising: tuple[str, ...] = ()
    floor_quantile: float = _RANGE_QUANTILES[0]
    open_share: float = 0.2
    allowance: float = 1.0
    by_length: bool = True


class _Weighted(NamedTuple):
    score: np.ndarray
    terms: np.ndarray
    weights: np.ndarray


def fit_thresholds(
    cells: Sequence[Cell], form: Form, rates: np.ndarray, voice_pairs: int, rng: np.random.Generator
) -> Thresholds:
    names = tuple(dict.fromkeys((*_LENGTH, *_BREVITY, *_DEGRADATION, *form.free, *form.raising)))
    false = _sample(cells, names, rng, target=False)
    limits = np.quantile(false.terms, _RANGE_QUANTILES, axis=1).astype(np.float32)
    for at in map(names.index, form.raising):
        limits[:, at] = np.quantile(false.terms[at], form.floor_quantile), np.finfo(np.float32).max

    def limited(sample: _Weighted) -> _Weighted:
        return sample._replace(terms=sample.terms.clip(*limits[..., None]))

    def plane(sample: _Weighted, level: float, used: Collection[str], sign: int) -> np.ndarray:
        """A bound term whose coefficient has the wrong sign is dropped from the fit."""
        chosen, coefficients = np.isin(names, list(used)), np.zeros(len(names))
        coefficients[chosen] = fit_quantile(
            sample.terms[chosen], sample.score, sample.weights, level
        )
        bound = form.raising if sign > 0 else _DEGRADATION
        wrong = {name for name in bound if sign * coefficients[names.index(name)] < 0}
        return plane(sample, level, set(used) - wrong, sign) if wrong else coefficients

    level = 1 - np.clip(_FEWEST_TAIL_PAIRS / voice_pairs, _TAIL_SHARE, 0.2)
    lengths = _LENGTH if form.by_length else ("constant",)
    impostor = plane(limited(false), level, (*lengths, *form.free, *form.raising), sign=1)
    # Only ordinary conditions have target trials, so only they can weigh the two classes.
    ordinary = [cell for cell in cells if not cell.domain.families]
    others, true = (limited(_sample(ordinary, names, rng, target=each)) for each in (False, True))
    # What a cohort makes of a voice says nothing of how it will sound on a bad day.
    of_quality = (*_LENGTH, *_BREVITY, *_DEGRADATION)
    reject = plane(true, _WRONG_REJECTS, of_quality, sign=-1)
    llr = _fit_llr(others, true, impostor, np.isin(names, (*of_quality, *form.free)))
    thresholds = Thresholds(
        names, impostor, np.zeros(len(rates)), reject, np.zeros(()), llr, limits
    )

    allowed = np.minimum(form.allowance * rates, rates + _MOST_ALLOWED)
    aimed = allowed / (1 + _UNSEEN_PAIRS / (rates * voice_pairs))
    margins = _margins(cells, thresholds, aimed)
    doubtful = _margins(ordinary, thresholds, np.array([form.open_share]))
    return replace(thresholds, margins=margins, doubtful=doubtful.reshape(()))


def _fit_llr(
    false: _Weighted, true: _Weighted, impostor: np.ndarray, used: np.ndarray
) -> np.ndarray:
    score, terms, weights = (
        np.concatenate(parts, axis=-1) for parts in zip(false, true, strict=True)
    )
    margin, targets = score - impostor @ terms, np.arange(len(score)) >= len(false.score)
    llr, chosen = np.zeros((2, len(impostor))), terms[used]
    llr[:, used] = fit_logistic(np.vstack([chosen, chosen * margin]), targets, weights).reshape(
        2, -1
    )
    return llr


def _sample(
    cells: Sequence[Cell], names: Sequence[str], rng: np.random.Generator, *, target: bool
) -> _Weighted:
    """Some trials of one class, with weights that sum to one."""
    most = max(_AMPLE_TRIALS, _FITTED_TRIALS // len(cells))
    scores, terms, weights = [], [], []
    for cell in cells:
        trials = cell.trials.where(rng.permutation(np.flatnonzero(cell.target == target))[:most])
        scores.append(trials.score)
        terms.append(trials.terms(names))
        weights.append(_weights(cell, len(trials.score)))
    joined = np.concatenate(weights)
    return _Weighted(np.concatenate(scores), np.hstack(terms), joined / joined.sum())


def _weights(cell: Cell, count: int) -> np.ndarray:
    return np.full(count, cell.domain.weight / max(count, _AMPLE_TRIALS))


def _margins(cells: Sequence[Cell], thresholds: Thresholds, rates: np.ndarray) -> np.ndarray:
    """The margins that those shares of impostors exceed, on average over the domains."""
    margins = [thresholds.place(cell.trials).margin[~cell.target] for cell in cells]
    weights = [_weights(cell, len(own)) for cell, own in zip(cells, margins, strict=True)]
    every, weighted = np.concatenate(margins), np.concatenate(weights)
    return np.asarray(np.quantile(every, 1 - rates, weights=weighted, method="inverted_cdf"))
