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
    """An application: how likely a true claim is, and what each error costs."""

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
    """Every measure of discrimination is read from this one sort; `order` is it, if at hand."""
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
    """Where the two rates meet, on the straight line between the nearest points of the curve."""
    after = _crossing(curve)
    far, miss = curve.far[after - 1 : after + 1], curve.miss[after - 1 : after + 1]
    return float(np.interp(0, miss - far, miss))


def eer_threshold(curve: Curve) -> float:
    """The threshold that brings the two rates closest, halfway between the scores around it."""
    after = _crossing(curve)
    best = min(after - 1, after, key=lambda point: abs(curve.far[point] - curve.miss[point]))
    below, at = curve.thresholds[max(best - 1, 0)], curve.thresholds[best]
    return float((below + at) / 2 if below > -inf else at)


def min_dcf(curve: Curve, costs: Costs) -> float:
    """The normalised detection cost at the best threshold, chosen after the fact."""
    return float(costs.of(curve.far, curve.miss).min())


def miss_at_far(curve: Curve, far: float) -> float:
    """The lowest miss rate of any threshold that accepts at most this share of nontargets."""
    return float(curve.miss[np.argmax(curve.far <= far * (1 + 1e-9))])


def min_cllr(curve: Curve) -> float:
    """Cllr after the best monotonic calibration, by pooling adjacent violators."""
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
    """The false-accept rate and the miss rate at a threshold."""
    scores, targets = _checked(scores, targets)
    accepted = scores >= threshold
    return float(accepted[~targets].mean()), float((~accepted[targets]).mean())


def hter(scores: np.ndarray, targets: np.ndarray, threshold: float) -> float:
    """The mean of both rates at a threshold, such as the `eer_threshold` of other trials."""
    return sum(error_rates(scores, targets, threshold)) / 2


def actual_dcf(llr: np.ndarray, targets: np.ndarray, costs: Costs) -> float:
    """The normalised detection cost of natural-log likelihood ratios at the Bayes threshold."""
    return float(costs.of(*error_rates(llr, targets, costs.threshold)))


def cllr(llr: np.ndarray, targets: np.ndarray) -> float:
    """The log-likelihood-ratio cost in bits (Brümmer and du Preez, 2006); 1 is no information."""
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
    """The mean of `speaker_eers`, or None if no speaker has both kinds of trial."""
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
