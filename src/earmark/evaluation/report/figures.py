"""A summary's figures in words, the same in the terminal and on the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from earmark.evaluation.summary import Summary


@dataclass(frozen=True)
class FigureRow:
    """One figure, with a value and an interval for each method; either may be empty."""

    label: str
    meaning: str
    cells: list[tuple[str, str]]


def percent(rate: float | None) -> str:
    """Two decimals, or as many as a small rate needs to differ from zero."""
    if rate is None:
        return "-"
    if 0 < rate < 0.001:
        return f"{100 * rate:.{5 if rate < 1e-5 else 3}f}%"
    return f"{rate:.2%}"


def count(number: float) -> str:
    return f"{number:,}"


_cost = "{:.4f}".format

_FIGURES: list[tuple[str, str, Callable[[float], str], str]] = [
    ("far", "Impostors accepted", percent, "At the system's own verdicts."),
    ("far_same_gender", "Same-gender impostors accepted", percent, "The harder impostors alone."),
    ("frr", "True claims not accepted", percent, "Rejections and retries together."),
    ("retry_rate", "True claims asked to retry", percent, "The audio did not settle it."),
    ("failure_to_enrol", "Failure to enrol", percent, "References that enrolment refuses."),
    ("eer", "EER", percent, "Where misses equal false accepts, with one threshold for all."),
    ("per_speaker_eer", "Per-speaker EER (oracle)", percent, "Each speaker's best threshold."),
    ("hter", "HTER", percent, "The mean of both errors, at a threshold set beforehand."),
    ("miss_at_far", "Missed at {} false accepts", percent, "The threshold is set on these trials."),
    ("min_dcf", "Minimum DCF", _cost, "The cost at the best threshold; 1 is no use."),
    ("actual_dcf", "Actual DCF", _cost, "The cost when likelihood ratios are trusted."),
    ("min_cllr", "Minimum Cllr", _cost, "Bits lost over all priors, if perfectly calibrated."),
    ("cllr", "Cllr", _cost, "Bits lost with the calibration as it is."),
    ("targets", "Target trials", count, "True claims."),
    ("nontargets", "Nontarget trials", count, "Impostors' claims."),
    ("speakers", "Speakers", count, "On either side of a trial."),
    ("no_template", "Unscored {}", count, "No template; their trials count as not accepted."),
]


def figure_rows(summaries: Sequence[Summary]) -> list[FigureRow]:
    """Every figure that at least one of the methods has."""
    rows = []
    for name, label, write, meaning in _FIGURES:
        values = [_labelled(summary, name, label) for summary in summaries]
        intervals = [
            " to ".join(map(write, summary.intervals.get(name, ()))) for summary in summaries
        ]
        for full in dict.fromkeys(full for labelled in values for full in labelled):
            shown = [write(labelled[full]) if full in labelled else "-" for labelled in values]
            rows.append(FigureRow(full, meaning, list(zip(shown, intervals, strict=True))))
    return rows


def footnotes(summaries: Sequence[Summary]) -> list[str]:
    """What the figures rest on, and why any are left out."""
    costs = summaries[0].costs
    ranges = (
        "Ranges are 95% intervals that resample speakers."
        if any(summary.intervals for summary in summaries)
        else "Too few speakers are named for confidence intervals."
    )
    point = f"P_target {costs.p_target:g}, C_miss {costs.c_miss:g}, C_fa {costs.c_fa:g}"
    notes = [f"DCF at {point}. {ranges}"]
    if not all(summary.has_llrs for summary in summaries):
        notes.append(
            "Actual DCF and Cllr are given only for log-likelihood ratios (llrs). In earmark "
            "metrics, --fit turns scores into llrs, and --llr says that they already are."
        )
    return notes + [
        f"The figures of '{each.method}' are optimistic: it was fitted on {each.seen_in_fit:,} "
        f"of the {each.targets + each.nontargets:,} trials that judge it."
        for each in summaries
        if each.seen_in_fit
    ]


def _labelled(summary: Summary, name: str, label: str) -> dict[str, float]:
    if name == "miss_at_far":
        rates = summary.miss_at_far.items()
        return {label.format(f"{100 * float(far):g}%"): miss for far, miss in rates}
    if name == "no_template":
        return {label.format(side): lost for side, lost in summary.no_template.items() if lost}
    if name in ("actual_dcf", "cllr") and not summary.has_llrs:
        return {}
    value = getattr(summary, name)
    return {} if value is None else {label: value}
