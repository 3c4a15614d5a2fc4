"""Confidence intervals that resample speakers, since one speaker's trials rise and fall together.

Each resample draws as many speakers as there are, with replacement. A true claim then counts as
often as its speaker was drawn, and an impostor's as the product for its two speakers.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from earmark.evaluation.metrics import Curve, sorted_curve

Interval = tuple[float, float]

MIN_SPEAKERS = 5
_RESAMPLES = 400
_PERCENTILES = (2.5, 97.5)
_KEPT_WHOLE = 5000


@dataclass(frozen=True, eq=False)
class TrialSpeakers:
    """Who is claimed and who speaks in each trial: (trials,), in one numbering from 0."""

    claimed: np.ndarray
    actual: np.ndarray
    count: int


def curve_intervals(
    scores: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    speakers: TrialSpeakers,
    measures: Mapping[str, Callable[[Curve], float]],
) -> dict[str, Interval]:
    """A 95% interval for each measure of the error curve; `order` sorts the scores."""
    is_target = targets[order]
    true, true_weights = _thin(order[is_target])
    false, false_weights = _thin(order[~is_target][::-1])
    kept, weights = np.concatenate([true, false]), np.concatenate([true_weights, false_weights])
    order = np.argsort(scores[kept])
    kept, weights = kept[order], weights[order]
    scores, targets = scores[kept], targets[kept]
    values = []
    for drawn in _resample(speakers, kept, weights):
        as_target, as_nontarget = drawn * targets, drawn * ~targets
        if as_target.any() and as_nontarget.any():
            curve = sorted_curve(scores, as_target, as_nontarget)
            values.append([measure(curve) for measure in measures.values()])
    return dict(zip(measures, map(_interval, np.transpose(values)), strict=True))


def rate_interval(errors: np.ndarray, among: np.ndarray, speakers: TrialSpeakers) -> Interval:
    """A 95% interval for the share of errors among some trials; both are (trials,) flags."""
    kept, weights = _thin(np.concatenate([np.flatnonzero(among & e) for e in (errors, ~errors)]))
    errors = errors[kept]
    rates = [
        drawn @ errors / drawn.sum() for drawn in _resample(speakers, kept, weights) if drawn.any()
    ]
    return at_least_three_errors(_interval(np.array(rates)), int(among.sum()))


def at_least_three_errors(interval: Interval, trials: int) -> Interval:
    """Resampling cannot show errors that were never seen: none in n trials still allows 3 / n."""
    return interval[0], max(interval[1], min(3 / trials, 1.0))


def _thin(trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of trials that come hardest first, keep ever fewer, and say how many each stands for.

    Ten million become 40,000, and any rate is still read from thousands of its errors.
    """
    growth = 1 + 1 / _KEPT_WHOLE
    steps = np.arange(np.log(max(len(trials) / _KEPT_WHOLE, 1)) / np.log(growth))
    ranks = np.concatenate([np.arange(_KEPT_WHOLE), _KEPT_WHOLE * growth**steps]).astype(int)
    ranks = np.unique(ranks[ranks < len(trials)])
    return trials[ranks], np.diff(ranks, append=len(trials))


def _resample(
    speakers: TrialSpeakers, trials: np.ndarray, weights: np.ndarray
) -> Iterator[np.ndarray]:
    """The trials' weights in each resample. The seed is fixed, so that a report is repeatable."""
    claimed, actual = speakers.claimed[trials], speakers.actual[trials]
    present, codes = np.unique(np.concatenate([claimed, actual]), return_inverse=True)
    claimed, actual = np.split(codes, 2)
    # A true claim has one speaker, so its second factor is an extra entry that is always 1.
    actual = np.where(claimed == actual, len(present), actual)
    random = np.random.default_rng(0)
    for _ in range(_RESAMPLES):
        draws = random.binomial(speakers.count, len(present) / speakers.count)
        times = np.bincount(random.integers(len(present), size=draws), minlength=len(present))
        times = np.append(times, 1.0)
        yield weights * times[claimed] * times[actual]


def _interval(values: np.ndarray) -> Interval:
    low, high = np.percentile(values, _PERCENTILES)
    return float(low), float(high)
