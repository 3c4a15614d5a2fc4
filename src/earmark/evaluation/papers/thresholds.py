"""Error rates with one threshold for all, or with one for each speaker."""

from enum import StrEnum

import numpy as np

from earmark.evaluation import metrics
from earmark.evaluation.papers.design import TrialSet

_SMALLEST_COHORT = 2


class Threshold(StrEnum):
    """One for all; each speaker's best, chosen after the fact; or one set at enrolment."""

    GLOBAL = "global"
    ORACLE = "oracle"
    COHORT = "cohort"


THRESHOLD_TITLES = {
    Threshold.GLOBAL: "one threshold",
    Threshold.ORACLE: "per-speaker thresholds set after the fact (oracle)",
    Threshold.COHORT: "per-speaker thresholds set at enrolment (Z-norm)",
}


def equal_error_rate(test: TrialSet, scores: np.ndarray, threshold: Threshold) -> float | None:
    """None where there are too few speakers for a cohort."""
    targets = test.trials.target
    if threshold is Threshold.ORACLE:
        return metrics.per_speaker_eer(scores, targets, test.claimed_speakers())
    judged = z_normalised(test, scores) if threshold is Threshold.COHORT else scores
    return None if judged is None else metrics.eer(metrics.error_curve(judged, targets))


def z_normalised(test: TrialSet, scores: np.ndarray) -> np.ndarray | None:
    """Scores on the scale of each reference's impostors (Z-norm), which enrolment can know.

    The speakers are split in two, and each half is the cohort for the other half's probes. So
    nobody helps to set the threshold that judges them.
    """
    trials = test.trials
    speakers = np.unique([probe.speaker for probe in test.probes], return_inverse=True)[1]
    in_first_half = (speakers % 2 == 0)[trials.probe]
    normalised = np.empty_like(scores)
    for half in (in_first_half, ~in_first_half):
        scale = _cohort_scale(test, scores, ~half)
        if scale is None:
            return None
        normalised[half] = _scaled(test, scores, scale)[half]
    return normalised


def half_total_error_rate(
    tuning: tuple[TrialSet, np.ndarray], judged: tuple[TrialSet, np.ndarray], threshold: Threshold
) -> float | None:
    """The HTER of `judged` trials at thresholds set on `tuning` trials of the same claimants."""
    (tuning_set, tuning_scores), (test, scores) = tuning, judged
    if threshold is Threshold.COHORT:
        scale = _cohort_scale(tuning_set, tuning_scores, ~tuning_set.trials.target)
        if scale is None:
            return None
        tuning_scores, scores = _scaled(*tuning, scale), _scaled(*judged, scale)

    def best(among: np.ndarray | slice) -> float:
        curve = metrics.error_curve(tuning_scores[among], tuning_set.trials.target[among])
        return metrics.eer_threshold(curve)

    if threshold is not Threshold.ORACLE:
        return metrics.hter(scores, test.trials.target, best(slice(None)))
    claimed = tuning_set.trials.reference
    each = np.array([best(claimed == reference) for reference in range(claimed.max() + 1)])
    accepted = np.isfinite(scores) & (scores >= each[test.trials.reference])
    return metrics.hter(accepted, test.trials.target, 1)


def _cohort_scale(test: TrialSet, scores: np.ndarray, among: np.ndarray) -> np.ndarray | None:
    """(2, references): the mean and the deviation of each one's impostors' scores."""
    cohort = among & ~test.trials.target & np.isfinite(scores)
    references, values = test.trials.reference[cohort], scores[cohort]
    size = test.trials.reference.max() + 1
    counts, sums, squares = (np.bincount(references, values**power, size) for power in range(3))
    if (counts[test.trials.reference[np.isfinite(scores)]] < _SMALLEST_COHORT).any():
        return None
    means, mean_squares = np.array([sums, squares]) / counts.clip(min=1)
    return np.array([means, np.sqrt((mean_squares - means**2).clip(min=1e-24))])


def _scaled(test: TrialSet, scores: np.ndarray, scale: np.ndarray) -> np.ndarray:
    means, deviations = scale[:, test.trials.reference]
    scaled: np.ndarray = (scores - means) / deviations
    return scaled
