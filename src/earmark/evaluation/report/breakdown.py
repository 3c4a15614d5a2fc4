"""Where the errors are: by condition, by speaker and by trial."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from earmark.evaluation import metrics
from earmark.evaluation.summary import ScoredTrials, Sides

MAX_GROUPS = 24
_RANGES = 5
_WORST = 8
_UNKNOWN = "(unknown)"

Grouping = tuple[np.ndarray, np.ndarray]  # the groups' labels, and each trial's number among them


@dataclass(frozen=True)
class Group:
    """`miss` and `far` are at the one threshold that all groups share."""

    label: str
    targets: int
    nontargets: int
    eer: float | None
    miss: float | None
    far: float | None


@dataclass(frozen=True)
class Trial:
    reference: str
    probe: str
    score: float
    verdict: str | None


def by_condition(trials: ScoredTrials) -> dict[str, list[Group]]:
    """The largest groups of each thing that is known about the trials and varies among them."""
    accepted, found = _accepted(trials), {}
    for title, (labels, codes) in _groupings(trials):
        sizes = np.bincount(codes, minlength=len(labels))
        largest = np.sort(np.argsort(-sizes, kind="stable")[:MAX_GROUPS])
        if len(shown := largest[sizes[largest] > 0]) > 1:
            found[title] = [_group(trials, accepted, labels[at], codes == at) for at in shown]
    return found


def worst_speakers(trials: ScoredTrials, sides: Sides) -> list[Group]:
    """The claimed speakers whose own trials are hardest to tell apart."""
    claimed, accepted = sides.speakers.claimed, _accepted(trials)
    rates = metrics.speaker_eers(trials.scores, trials.targets, claimed)
    worst = [at for at in np.argsort(-rates, kind="stable")[:_WORST] if rates[at] > 0]
    return [_group(trials, accepted, sides.speaker_names[at], claimed == at) for at in worst]


def worst_trials(trials: ScoredTrials, sides: Sides, *, targets: bool) -> list[Trial]:
    """The true claims that scored lowest, or the impostors who scored highest."""
    rows = np.flatnonzero((trials.targets == targets) & np.isfinite(trials.scores))
    ease = trials.scores[rows] * (1 if targets else -1)
    return [
        Trial(
            str(sides.references.names[sides.reference[row]]),
            str(sides.probes.names[sides.probe[row]]),
            float(trials.scores[row]),
            _verdict(trials, row),
        )
        for row in rows[np.argsort(ease)[:_WORST]]
    ]


def _verdict(trials: ScoredTrials, row: int) -> str | None:
    if trials.accepted is None or trials.rejected is None:
        return None
    return "accept" if trials.accepted[row] else "reject" if trials.rejected[row] else "retry"


def _accepted(trials: ScoredTrials) -> np.ndarray:
    if trials.accepted is not None:
        return trials.accepted
    return trials.scores >= metrics.eer_threshold(trials.curve)


def _group(trials: ScoredTrials, accepted: np.ndarray, label: str, among: np.ndarray) -> Group:
    scores, targets, accepted = trials.scores[among], trials.targets[among], accepted[among]
    true, false = int(targets.sum()), int((~targets).sum())
    return Group(
        str(label) or _UNKNOWN,
        true,
        false,
        eer=metrics.eer(metrics.error_curve(scores, targets)) if true and false else None,
        miss=float((~accepted[targets]).mean()) if true else None,
        far=float(accepted[~targets].mean()) if false else None,
    )


def _groupings(trials: ScoredTrials) -> Iterator[tuple[str, Grouping]]:
    if (sides := trials.sides) is not None:
        if sides.probes.seconds is not None:
            labels, codes = _ranges(sides.probes.seconds, " s")
            yield "probe length", (labels, codes[sides.probe])
        for column, values in sides.probes.columns.items():
            labels, codes = _categories(values)
            yield f"the probe's {column}", (labels, codes[sides.probe])
        for column, values in sides.references.columns.items():
            if (agreement := sides.agreement(column)) is None:
                labels, codes = _categories(values)
                yield f"the reference's {column}", (labels, codes[sides.reference])
            else:
                labels = np.array(["", "different", "the same"])
                yield f"{column} on the two sides", (labels, agreement + 1)
    yield from trials.columns.items()


def _categories(values: np.ndarray) -> Grouping:
    """A group for each value, unless they are many numbers, such as ages."""
    labels, codes = np.unique(values.astype(str), return_inverse=True)
    numbers = pl.Series(labels).cast(pl.Float64, strict=False)
    if numbers.null_count() > (labels == "").sum():
        return labels, codes
    if len(labels) > MAX_GROUPS:
        return _ranges(numbers.to_numpy()[codes], "")
    order = np.argsort(numbers.to_numpy())
    return labels[order], np.argsort(order)[codes]


def _ranges(values: np.ndarray, unit: str) -> Grouping:
    """A few ranges that hold about as many values each, and a last group for the unknown."""
    known = np.isfinite(values)
    if not known.any():
        return np.array([""]), np.zeros(len(values), int)
    quantiles = np.quantile(values[known], np.arange(1, _RANGES) / _RANGES)
    edges = np.unique([float(f"{edge:.2g}") for edge in quantiles])
    between = [f"{low:g} to {high:g}{unit}" for low, high in pairwise(edges)]
    labels = [f"under {edges[0]:g}{unit}", *between, f"{edges[-1]:g}{unit} or more", ""]
    return np.array(labels), np.where(known, np.digitize(values, edges), len(edges) + 1)
