"""Any systems' scores to llrs, by prior-weighted logistic regression (Brümmer and others, 2007)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from earmark.decision.fitting.regression import fit_logistic
from earmark.errors import UsageError

EVEN_PRIOR = 0.5

# In interquartile ranges. Beside a score further out, the others look equal and the fit stalls.
_FURTHEST_SCORE = 1e7


@dataclass(frozen=True)
class ScoreCalibration:
    """An llr is `offset` plus each system's score times its weight.

    `targets` and `nontargets` count the trials that it was fitted on. If those were `separable`,
    they set no limit to the weights, and a penalty did.
    """

    weights: tuple[float, ...]
    offset: float
    prior: float
    targets: int
    nontargets: int
    separable: bool

    def llr(self, scores: ArrayLike) -> np.ndarray:
        """Turn scores into natural-log likelihood ratios.

        Args:
            scores: (trials,) or (trials, systems), with the systems in the order of the fit.

        Returns:
            (trials,). A trial that any system could not score stays at minus infinity.

        Raises:
            UsageError: The number of systems is another, or a score is NaN or plus infinity.

        Examples:
            >>> fit_calibration([0, 2, 1, 3], [0, 0, 1, 1]).llr([0, 3]).round(2)
            array([-1.36,  1.36])
        """
        table, scored = _by_system(scores)
        if (systems := table.shape[1]) != len(self.weights):
            raise UsageError(f"the fit was for {len(self.weights)} scores a trial, not {systems}")
        llr = np.full(len(table), -np.inf)
        llr[scored] = table[scored] @ self.weights + self.offset
        return llr


def fit_calibration(
    scores: ArrayLike, targets: ArrayLike, *, prior: float = EVEN_PRIOR
) -> ScoreCalibration:
    """Fit the calibration of one system, or the fusion of several.

    Args:
        scores: (trials,) or (trials, systems). A trial with a score of minus infinity is left out.
        targets: (trials,), true for a true claim.
        prior: The share of the weight that target trials get. At 0.5 the fit minimises Cllr; a
            smaller one favours strict thresholds. The result is an llr in either case.

    Returns:
        The weights and the offset, whose `llr` method applies them to other trials.

    Raises:
        UsageError: The shapes differ, a score is NaN or vastly far from the rest, a kind of trial
            is missing, or the prior is not between 0 and 1.

    Examples:
        >>> round(fit_calibration([0, 2, 1, 3], [0, 0, 1, 1]).weights[0], 2)
        0.91
    """
    if not 0 < prior < 1:
        raise UsageError(f"the prior of a fit must lie between 0 and 1, not {prior:g}")
    (table, scored), labels = _by_system(scores), np.asarray(targets)
    if labels.shape != scored.shape or not np.isin(labels, (0, 1)).all():
        raise UsageError(f"each of the {len(table):,} trials needs one label, true or false")
    table, labels = table[scored], labels[scored].astype(bool)
    true, false = int(labels.sum()), int((~labels).sum())
    if not (true and false):
        missing = "nontarget" if true else "target"
        raise UsageError(f"no {missing} trial has all its scores, and a fit needs both kinds")
    _refuse_placeholders(table)

    # An infinite spread turns a system whose scores never vary into zeros, and its weight too.
    centre, spread = table.mean(axis=0), np.where(np.ptp(table, axis=0), table.std(axis=0), np.inf)
    terms = np.vstack([np.ones(len(table)), ((table - centre) / spread).T])
    shares = np.where(labels, prior / true, (1 - prior) / false)
    fitted = fit_logistic(terms, labels, shares, ridge=0, precise=True)
    odds = fitted @ terms
    if separable := bool(np.ptp(odds) > 0 and odds[labels].min() >= odds[~labels].max()):
        # The penalty of a unit normal prior, so that confidence grows only with the trials' number.
        fitted = fit_logistic(terms, labels, shares, ridge=0.5 / len(table), precise=True)
    weights = fitted[1:] / spread
    offset = float(fitted[0] - weights @ centre - logit(prior))
    return ScoreCalibration(tuple(weights.tolist()), offset, prior, true, false, separable)


def _refuse_placeholders(table: np.ndarray) -> None:
    low, middle, high = np.quantile(table, [0.25, 0.5, 0.75], axis=0)
    if len(wild := table[(high > low) & (np.abs(table - middle) > _FURTHEST_SCORE * (high - low))]):
        raise UsageError(
            f"the score {wild[0]:g} is too far from the others to fit on; "
            "mark a trial that could not be scored with -inf"
        )


def _by_system(scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The scores as (trials, systems), and which trials every system could score."""
    table = np.asarray(scores, float)
    if table.ndim not in (1, 2):
        raise UsageError(f"scores must be (trials,) or (trials, systems), not {table.shape}")
    if not (table < np.inf).all():
        raise UsageError("a score is NaN or infinite")
    table = table[:, None] if table.ndim == 1 else table
    return table, np.isfinite(table).all(axis=1)
