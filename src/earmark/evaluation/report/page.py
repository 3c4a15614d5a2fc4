"""The report as one page that needs no other file, no network and no script."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from earmark.drawing import COLOURS
from earmark.evaluation.report import breakdown, figures, plots
from earmark.evaluation.summary import ScoredTrials, Summary

_TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "percent": figures.percent,
    "thousands": figures.count,
    "svg": lambda image: f"data:image/svg+xml;base64,{b64encode(image).decode()}",
}


def page(runs: Sequence[ScoredTrials], summaries: Sequence[Summary], title: str) -> str:
    methods = list(map(_method, runs, summaries, cycle(COLOURS)))
    conditions: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for run, method in zip(runs, methods, strict=True):
        for condition, groups in breakdown.by_condition(run).items():
            for group in groups:
                conditions[condition][group.label].append((method, group))
    return _TEMPLATES.get_template("page.html").render(
        title=title,
        methods=methods,
        rows=figures.figure_rows(summaries),
        footnote=figures.footnote(summaries),
        det=plots.det_plot(runs, summaries),
        conditions=conditions,
        max_groups=breakdown.MAX_GROUPS,
    )


def _method(run: ScoredTrials, summary: Summary, colour: str) -> dict[str, Any]:
    sides = run.sides
    return {
        "summary": summary,
        "colour": colour,
        "distribution": plots.distribution_plot(run),
        "speakers": breakdown.worst_speakers(run, sides) if sides else [],
        "impostors": breakdown.worst_trials(run, sides, targets=False) if sides else [],
        "misses": breakdown.worst_trials(run, sides, targets=True) if sides else [],
    }
