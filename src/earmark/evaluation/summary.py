"""A run's trials as columns, and the figures that sum them up."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from earmark.evaluation import metrics
from earmark.evaluation.metrics import Costs, Curve
from earmark.evaluation.metrics.intervals import (
    MIN_SPEAKERS,
    Interval,
    TrialSpeakers,
    at_least_three_errors,
    curve_intervals,
    rate_interval,
)

DEFAULT_COSTS = Costs()
DEFAULT_FARS = (0.01, 0.001)

# The share of the Cllr, or of the information if that is less, which miscalibration may add.
_CALIBRATION_SLACK = 0.2


@dataclass(frozen=True, eq=False)
class SideTable:
    """A row for each reference, or for each probe. All but `seconds` are arrays of strings.

    `columns` holds a list's extra columns, such as `gender`, with "" where a value is unknown.
    """

    names: np.ndarray
    speakers: np.ndarray
    seconds: np.ndarray | None = None
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Sides:
    """Who met whom: `reference` and `probe` are (trials,) row numbers in the two tables."""

    references: SideTable
    probes: SideTable
    reference: np.ndarray
    probe: np.ndarray

    @cached_property
    def speaker_names(self) -> np.ndarray:
        """Everyone on either side, in the order in which `speakers` numbers them."""
        return np.array(sorted({*self.references.speakers, *self.probes.speakers}), object)

    @cached_property
    def speakers(self) -> TrialSpeakers:
        numbers = {name: number for number, name in enumerate(self.speaker_names)}
        claimed, actual = (
            np.array([numbers[name] for name in table.speakers], np.int32)
            for table in (self.references, self.probes)
        )
        return TrialSpeakers(claimed[self.reference], actual[self.probe], len(self.speaker_names))

    def agreement(self, column: str) -> np.ndarray | None:
        """For each trial, 1 if its sides have the same value, 0 if not, and -1 if one is unknown.

        None unless both tables have the column.
        """
        tables = self.references, self.probes
        if not all(column in table.columns for table in tables):
            return None
        values = np.concatenate([table.columns[column] for table in tables]).astype(str)
        codes = np.unique(np.strings.lower(values), return_inverse=True)[1].astype(np.int32)
        codes[values == ""] = -1
        claimed, actual = codes[self.reference], codes[len(self.references.names) :][self.probe]
        return np.where((claimed < 0) | (actual < 0), np.int8(-1), claimed == actual)


@dataclass(frozen=True, eq=False)
class ScoredTrials:
    """One method's results, in (trials,) arrays.

    A trial whose recording gave no template stays in, with a score of minus infinity, an llr of 0
    and neither flag set. `no_template` counts those by side, such as {"probes": 2}. A trial that is
    neither `accepted` nor `rejected` is a retry. Only a bare column of scores has no `sides`.
    `columns` holds what a key says of each trial, as `Table.codes` gives it. `llr_assumed` means
    that `llr` only repeats scores of an unknown kind. `seen_in_fit` counts the trials that the
    llrs' calibration was fitted on.
    """

    method: str
    scores: np.ndarray
    targets: np.ndarray
    sides: Sides | None = None
    llr: np.ndarray | None = None
    accepted: np.ndarray | None = None
    rejected: np.ndarray | None = None
    no_template: Mapping[str, int] = field(default_factory=dict)
    columns: Mapping[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    failure_to_enrol: float | None = None
    llr_assumed: bool = False
    seen_in_fit: int | None = None

    @cached_property
    def order(self) -> np.ndarray:
        """The trials by rising score."""
        return np.argsort(self.scores).astype(np.uint32)

    @cached_property
    def curve(self) -> Curve:
        return metrics.error_curve(self.scores, self.targets, order=self.order)


@dataclass(frozen=True)
class Summary:
    """Rates are fractions and costs are normalised. A figure that the trials lack is None.

    `far` and `frr` are at the system's own verdicts, and `frr` includes the `retry_rate` of true
    claims. `failure_to_enrol` is the share of references that enrolment refuses, whose true claims
    are in `frr` too. `intervals` holds 95% intervals under the names of their figures.
    `actual_dcf` and `cllr` mean something only if `has_llrs`, and are None for scores that cannot
    be llrs.
    """

    method: str
    targets: int
    nontargets: int
    eer: float
    min_dcf: float
    min_cllr: float
    miss_at_far: Mapping[str, float]
    costs: Costs
    no_template: Mapping[str, int]
    intervals: Mapping[str, Interval]
    speakers: int | None = None
    per_speaker_eer: float | None = None
    actual_dcf: float | None = None
    cllr: float | None = None
    far: float | None = None
    far_same_gender: float | None = None
    frr: float | None = None
    retry_rate: float | None = None
    failure_to_enrol: float | None = None
    hter: float | None = None
    hter_threshold: float | None = None
    has_llrs: bool = False
    seen_in_fit: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def summarise(
    trials: ScoredTrials,
    *,
    costs: Costs = DEFAULT_COSTS,
    fars: tuple[float, ...] = DEFAULT_FARS,
    threshold: float | None = None,
) -> Summary:
    """Work out every figure that the trials support.

    Args:
        trials: From `evaluate`, `read_scores` or `Scores.labelled`.
        costs: The application, for the detection costs.
        fars: The false-accept rates at which to give the miss rate.
        threshold: One that was set on other trials. It adds the half total error rate.

    Returns:
        The figures, under the names that `earmark metrics --json` gives them.

    Raises:
        UsageError: A score is NaN or plus infinity, or one kind of trial is missing.

    Examples:
        >>> from earmark.evaluation.score_files import read_scores
        >>> summarise(read_scores("scores.txt", "trials.txt")).eer
        0.0
    """
    scores, targets = trials.scores, trials.targets
    true, false = int(targets.sum()), int((~targets).sum())
    curve = trials.curve
    errors = _verdict_errors(trials)
    figures: dict[str, Any] = {name: float(wrong[among].mean()) for name, (wrong, among) in errors}
    min_cllr = metrics.min_cllr(curve)
    figures |= _llr_figures(trials, costs, min_cllr)
    if threshold is not None:
        figures["hter"] = metrics.hter(scores, targets, threshold)
        figures["hter_threshold"] = threshold if np.isfinite(threshold) else None
    intervals: dict[str, Interval] = {}
    if trials.sides is not None:
        speakers = trials.sides.speakers
        figures["speakers"] = speakers.count
        figures["per_speaker_eer"] = metrics.per_speaker_eer(scores, targets, speakers.claimed)
        if speakers.count >= MIN_SPEAKERS:
            measures = {"eer": metrics.eer, "min_dcf": lambda drawn: metrics.min_dcf(drawn, costs)}
            intervals = curve_intervals(scores, targets, trials.order, speakers, measures)
            intervals["eer"] = at_least_three_errors(intervals["eer"], min(true, false))
            intervals |= {name: rate_interval(*flags, speakers) for name, flags in errors}
    return Summary(
        method=trials.method,
        targets=true,
        nontargets=false,
        eer=metrics.eer(curve),
        min_dcf=metrics.min_dcf(curve, costs),
        min_cllr=min_cllr,
        miss_at_far={f"{far:g}": metrics.miss_at_far(curve, far) for far in fars},
        costs=costs,
        no_template=dict(trials.no_template),
        intervals=intervals,
        failure_to_enrol=trials.failure_to_enrol,
        seen_in_fit=trials.seen_in_fit,
        **figures,
    )


def _llr_figures(trials: ScoredTrials, costs: Costs, min_cllr: float) -> dict[str, float | bool]:
    """Scores of an unknown kind count as llrs only if they are about as well calibrated."""
    if (llr := trials.llr) is None:
        return {}
    cllr = metrics.cllr(llr, trials.targets)
    slack = _CALIBRATION_SLACK * min(min_cllr, 1 - min_cllr)
    has_llrs = not trials.llr_assumed or cllr <= min_cllr + slack + 1e-9
    # Cosines and probabilities stay within 1 of zero, and distances on one side of it.
    if not has_llrs and (np.abs(llr).max() <= 1 + 1e-6 or not llr.min() < 0 < llr.max()):
        return {}
    actual_dcf = metrics.actual_dcf(llr, trials.targets, costs)
    return {"has_llrs": has_llrs, "cllr": cllr, "actual_dcf": actual_dcf}


def _verdict_errors(trials: ScoredTrials) -> list[tuple[str, tuple[np.ndarray, np.ndarray]]]:
    """Each rate of the system's verdicts, as flags for what it counts and among which trials."""
    accepted, targets = trials.accepted, trials.targets
    if accepted is None:
        return []
    rates = {"far": (accepted, ~targets), "frr": (~accepted, targets)}
    if trials.rejected is not None:
        rates["retry_rate"] = (~accepted & ~trials.rejected, targets)
    if trials.sides is not None and (alike := trials.sides.agreement("gender")) is not None:
        rates["far_same_gender"] = (accepted, (alike == 1) & ~targets)
    return [(name, flags) for name, flags in rates.items() if flags[1].any()]
