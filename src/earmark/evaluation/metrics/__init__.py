"""The field's measures of a detector, as array functions.

`scores` is (trials,) and higher means more alike; `targets` is (trials,) and true for a true claim.
A trial is accepted when its score is at or above the threshold, so tied scores move together and
the order of rows never matters. A score of minus infinity marks a trial that could not be scored.
"""

from dataclasses import dataclass
from math import inf, log

import numpy as np

from earmark.errors import UsageError


@dataclass(frozen=True)
class Costs:
    """An application: how likely a true claim is, and what each error costs.

    Args:
        p_target: The share of claims that are true.
        c_miss: The cost of not accepting a true claim.
        c_fa: The cost of accepting an impostor.

    Raises:
        UsageError: The share is not between 0 and 1, or a cost is not positive.

    Examples:
        >>> Costs(p_target=0.5).threshold
        0.0
    """

    p_target: float = 0.01
    c_miss: float = 1.0
    c_fa: float = 1.0

    def __post_init__(self) -> None:
        if not 0 < self.p_target < 1:
            raise UsageError(f"the target prior must lie between 0 and 1, not {self.p_target:g}")
        if not (0 < self.c_miss < inf and 0 < self.c_fa < inf):
            raise UsageError("the costs of a miss and of a false accept must be positive numbers")

    @property
    def threshold(self) -> float:
        """The llr from which accepting costs less than rejecting."""
        return log(self.c_fa * (1 - self.p_target)) - log(self.c_miss * self.p_target)

    def of(self, far: np.ndarray | float, miss: np.ndarray | float) -> np.ndarray:
        """The detection cost, scaled so that the better of always and never accepting costs 1."""
        miss_weight, far_weight = self.c_miss * self.p_target, self.c_fa * (1 - self.p_target)
        return np.asarray((miss_weight * miss + far_weight * far) / min(miss_weight, far_weight))


@dataclass(frozen=True, eq=False)
class Curve:
    """Both error rates at each distinct score, rising, and last at a threshold above them all."""

    thresholds: np.ndarray
    far: np.ndarray
    miss: np.ndarray


def error_curve(
    scores: np.ndarray, targets: np.ndarray, *, order: np.ndarray | None = None
) -> Curve:
    """Find both error rates at every threshold.

    Args:
        scores: (trials,).
        targets: (trials,), true for a true claim.
        order: The indices that sort the scores, if they are at hand.

    Returns:
        Arrays of rising `thresholds`, and of the `far` and `miss` rates at each.

    Raises:
        UsageError: The shapes differ, a score is NaN or plus infinity, or one kind of trial is
            missing.

    Examples:
        >>> error_curve([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1]).miss.tolist()
        [0.0, 0.0, 0.5, 0.5, 1.0]
    """
    scores, targets = _checked(scores, targets)
    order = np.argsort(scores) if order is None else order
    scores, targets = scores[order], targets[order]
    return sorted_curve(scores, targets, ~targets)


def sorted_curve(
    scores: np.ndarray, target_weights: np.ndarray, nontarget_weights: np.ndarray
) -> Curve:
    """The curve of rising scores, each of which counts as so many targets and nontargets."""
    starts = np.concatenate([[True], scores[1:] != scores[:-1], [True]])

    def share_below(weights: np.ndarray) -> np.ndarray:
        below = np.zeros(len(weights) + 1)
        np.cumsum(weights, out=below[1:])
        below /= below[-1]
        return np.compress(starts, below)

    thresholds = np.append(scores, inf)[starts]
    return Curve(thresholds, 1 - share_below(nontarget_weights), share_below(target_weights))


def eer(curve: Curve) -> float:
    """Find the equal error rate.

    Args:
        curve: From `error_curve`.

    Returns:
        Where the two rates meet, on the straight line between the nearest points of the curve.

    Examples:
        >>> eer(error_curve([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1]))
        0.5
    """
    after = _crossing(curve)
    far, miss = curve.far[after - 1 : after + 1], curve.miss[after - 1 : after + 1]
    return float(np.interp(0, miss - far, miss))


def eer_threshold(curve: Curve) -> float:
    """Find the threshold that brings the two error rates closest.

    Args:
        curve: From `error_curve`.

    Returns:
        A threshold halfway between the scores around it.

    Examples:
        >>> eer_threshold(error_curve([1, 2, 4, 5], [0, 0, 1, 1]))
        3.0
    """
    after = _crossing(curve)
    best = min(after - 1, after, key=lambda point: abs(curve.far[point] - curve.miss[point]))
    below, at = curve.thresholds[max(best - 1, 0)], curve.thresholds[best]
    return float((below + at) / 2 if below > -inf else at)


def min_dcf(curve: Curve, costs: Costs) -> float:
    """Find the detection cost at the best threshold, chosen after the fact.

    Args:
        curve: From `error_curve`.
        costs: The application.

    Returns:
        The cost, scaled so that the better of always and never accepting costs 1.

    Examples:
        >>> min_dcf(error_curve([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1]), Costs(p_target=0.05))
        0.5
    """
    return float(costs.of(curve.far, curve.miss).min())


def miss_at_far(curve: Curve, far: float) -> float:
    """Find the miss rate at a false-accept rate.

    Args:
        curve: From `error_curve`.
        far: The share of nontargets that may be accepted.

    Returns:
        The lowest miss rate of any threshold that keeps to it.

    Examples:
        >>> miss_at_far(error_curve([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1]), 0.01)
        0.5
    """
    return float(curve.miss[np.argmax(curve.far <= far * (1 + 1e-9))])


def min_cllr(curve: Curve) -> float:
    """Find Cllr after the best calibration that keeps the order, by pooling adjacent violators.

    Args:
        curve: From `error_curve`.

    Returns:
        The cost in bits.

    Examples:
        >>> min_cllr(error_curve([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1]))
        0.5
    """
    from scipy.optimize import isotonic_regression

    # Neighbours of one class always share a pool, so only the curve's corners matter.
    flat, steep = curve.miss[:-2] == curve.miss[2:], curve.far[:-2] == curve.far[2:]
    corners = np.concatenate([[True], ~(flat | steep), [True]])
    target, nontarget = np.diff(curve.miss[corners]), -np.diff(curve.far[corners])
    mass = target + nontarget
    posterior = isotonic_regression(target / mass, weights=mass).x
    tiny = np.finfo(float).tiny
    bits = target @ np.log2(posterior.clip(tiny)) + nontarget @ np.log2((1 - posterior).clip(tiny))
    return abs(float(bits)) / 2


def error_rates(scores: np.ndarray, targets: np.ndarray, threshold: float) -> tuple[float, float]:
    """Count both kinds of error at one threshold.

    Args:
        scores: (trials,).
        targets: (trials,), true for a true claim.
        threshold: The lowest score that is accepted.

    Returns:
        The false-accept rate and the miss rate.

    Raises:
        UsageError: As for `error_curve`.

    Examples:
        >>> error_rates([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1], 0.5)
        (0.0, 0.5)
    """
    scores, targets = _checked(scores, targets)
    accepted = scores >= threshold
    return float(accepted[~targets].mean()), float((~accepted[targets]).mean())


def hter(scores: np.ndarray, targets: np.ndarray, threshold: float) -> float:
    """Find the half total error rate.

    Args:
        scores: (trials,).
        targets: (trials,), true for a true claim.
        threshold: Such as the `eer_threshold` of other trials.

    Returns:
        The mean of both error rates at that threshold.

    Raises:
        UsageError: As for `error_curve`.

    Examples:
        >>> hter([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1], 0.5)
        0.25
    """
    return sum(error_rates(scores, targets, threshold)) / 2


def actual_dcf(llr: np.ndarray, targets: np.ndarray, costs: Costs) -> float:
    """Find the detection cost at the threshold that the costs imply.

    Args:
        llr: (trials,) of natural-log likelihood ratios.
        targets: (trials,), true for a true claim.
        costs: The application.

    Returns:
        The cost, scaled as by `min_dcf`.

    Raises:
        UsageError: As for `error_curve`.

    Examples:
        >>> actual_dcf([-3, 1, -1, 4], [0, 0, 1, 1], Costs(p_target=0.5))
        1.0
    """
    return float(costs.of(*error_rates(llr, targets, costs.threshold)))


def cllr(llr: np.ndarray, targets: np.ndarray) -> float:
    """Find the log-likelihood-ratio cost (Brümmer and du Preez, 2006).

    Args:
        llr: (trials,) of natural-log likelihood ratios.
        targets: (trials,), true for a true claim.

    Returns:
        The cost in bits, where 1 is no information.

    Raises:
        UsageError: As for `error_curve`.

    Examples:
        >>> cllr([0, 0], [0, 1])
        1.0
    """
    llr, targets = _checked(llr, targets)
    nats = np.logaddexp(0, -llr[targets]).mean() + np.logaddexp(0, llr[~targets]).mean()
    return float(nats) / (2 * log(2))


def speaker_eers(scores: np.ndarray, targets: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """The EER of the claims on each speaker; `speakers` is (trials,), numbered from 0.

    Each has a threshold of their own, set after the fact, so these are oracle figures. The result
    is NaN for a speaker who lacks either kind of trial.
    """
    scores, targets = _checked(scores, targets)
    counts = np.bincount(speakers)
    true = np.bincount(speakers[targets], minlength=len(counts))
    order, ends = np.argsort(speakers), np.cumsum(counts)
    rates = np.full(len(counts), np.nan)
    for speaker in np.flatnonzero((true > 0) & (true < counts)):
        own = order[ends[speaker] - counts[speaker] : ends[speaker]]
        rates[speaker] = eer(error_curve(scores[own], targets[own]))
    return rates


def per_speaker_eer(scores: np.ndarray, targets: np.ndarray, speakers: np.ndarray) -> float | None:
    """Average the speakers' own EERs. It is optimistic, since each gets their best threshold.

    Args:
        scores: (trials,).
        targets: (trials,), true for a true claim.
        speakers: (trials,), the claimed speaker's number, from 0.

    Returns:
        The mean, or None if no speaker has both kinds of trial.

    Raises:
        UsageError: As for `error_curve`.

    Examples:
        >>> per_speaker_eer([0.1, 0.4, 0.3, 0.9], [0, 0, 1, 1], np.array([0, 1, 0, 1]))
        0.0
    """
    rates = speaker_eers(scores, targets, speakers)
    return None if np.isnan(rates).all() else float(np.nanmean(rates))


def _crossing(curve: Curve) -> int:
    return int(np.argmax(curve.miss >= curve.far))


def _checked(scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scores, targets = np.asarray(scores, float), np.asarray(targets, bool)
    if scores.ndim != 1 or scores.shape != targets.shape:
        raise UsageError(f"scores of shape {scores.shape} do not match labels of {targets.shape}")
    if not (scores < inf).all():
        raise UsageError("a score is NaN or infinite")
    if targets.all() or not targets.any():
        missing = "nontarget" if targets.any() else "target"
        raise UsageError(f"there are no {missing} trials, and error rates need both kinds")
    return scores, targets
