"""The report as one page that needs no other file, no network and no script."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from earmark.evaluation.report import breakdown, figures
from earmark.evaluation.report.det import DetCurve, DetPlot
from earmark.evaluation.report.distribution import distribution_plot
from earmark.evaluation.summary import ScoredTrials, Summary

# Each plot is drawn for paper and for a phone, so that its letters are never scaled down.
_DET_INCHES = {"wide": (7.0, 4.8), "narrow": (3.6, 3.8)}
_DISTRIBUTION_INCHES = {"wide": (7.0, 2.4), "narrow": (3.6, 2.6)}
_MOST_COLUMNS = 4
_BRIEF_LETTERS = 24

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


def page(
    runs: Sequence[ScoredTrials], summaries: Sequence[Summary], title: str, remarks: Sequence[str]
) -> str:
    det = DetPlot(runs, summaries)
    methods = list(map(_method, runs, det.curves, _brief([each.method for each in summaries])))
    conditions: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for run, method in zip(runs, methods, strict=True):
        for condition, groups in breakdown.by_condition(run).items():
            for group in groups:
                conditions[condition][group.label].append((method, group))
    return _TEMPLATES.get_template("page.html").render(
        title=title,
        remarks=remarks,
        methods=methods,
        figure_tables=_figure_tables(methods),
        footnotes=figures.footnotes(summaries),
        det={} if det.is_empty else {width: det.svg(size) for width, size in _DET_INCHES.items()},
        has_verdicts=det.has_verdicts,
        conditions=conditions,
        max_groups=breakdown.MAX_GROUPS,
    )


def _brief(names: Sequence[str]) -> list[str]:
    """For narrow columns: long names lose the words that they all share, and then their middle."""
    words = {name: re.findall(r"[^\W_]+", name) for name in names if len(name) > _BRIEF_LETTERS}
    brief, end = {}, _BRIEF_LETTERS // 2
    for name, own in words.items():
        telling = [word for word in own if not all(word in other for other in words.values())]
        text = f"{' '.join(telling)}…" if telling else name
        brief[name] = text if len(text) <= _BRIEF_LETTERS else f"{text[:end]}…{text[-end:]}"
    return [brief.get(name, name) for name in names]


def _figure_tables(methods: Sequence[dict[str, Any]]) -> list[tuple[Any, list[figures.FigureRow]]]:
    """As few tables as fit the page's width, with about as many methods in each."""
    size = ceil(len(methods) / ceil(len(methods) / _MOST_COLUMNS))
    parts = [methods[start : start + size] for start in range(0, len(methods), size)]
    return [(part, figures.figure_rows([each["summary"] for each in part])) for part in parts]


def _method(run: ScoredTrials, curve: DetCurve, brief_name: str) -> dict[str, Any]:
    sides = run.sides
    return {
        "summary": curve.summary,
        "brief_name": brief_name,
        "curve": curve,
        "distribution": {
            width: distribution_plot(run, size) for width, size in _DISTRIBUTION_INCHES.items()
        },
        "named": sides is not None,
        "speakers": breakdown.worst_speakers(run, sides) if sides else [],
        "impostors": breakdown.worst_trials(run, sides, targets=False) if sides else [],
        "misses": breakdown.worst_trials(run, sides, targets=True) if sides else [],
    }
