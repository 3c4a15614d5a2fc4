"""Results as a file, in the form that its suffix names."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from earmark.evaluation.summary import ScoredTrials, Summary
from earmark.outputs import output_file, report_kind


def write_report(
    path: Path,
    runs: Sequence[ScoredTrials],
    summaries: Sequence[Summary],
    *,
    title: str,
    remarks: Sequence[str] = (),
) -> None:
    """Write one or several methods' results.

    Args:
        path: Its suffix chooses a page (.html), a DET plot (.png) or the figures (.csv, .json).
        runs: Each method's trials.
        summaries: What `summarise` gave for each of them.
        title: The heading of a page or a plot.
        remarks: Sentences for the top of a page.

    Raises:
        UsageError: The suffix is another, or the path holds something that is not such a report.

    Examples:
        >>> from earmark.evaluation.score_files import read_scores
        >>> from earmark.evaluation.summary import summarise
        >>> trials = read_scores("scores.txt", "trials.txt")
        >>> write_report(Path("report.csv"), [trials], [summarise(trials)], title="Two trials")
    """
    kind = report_kind(path)
    # Matplotlib is slow to load, and two of the forms do without it.
    match path.suffix.lower():
        case ".html":
            from earmark.evaluation.report.page import page

            content = page(runs, summaries, title, remarks).encode(errors="replace")
        case ".png":
            from earmark.evaluation.report.det import DetPlot

            content = DetPlot(runs, summaries).png(title)
        case ".csv":
            content = _spreadsheet(summaries).encode("utf-8-sig", errors="replace")
        case _:
            content = json.dumps(document(summaries), indent=2, allow_nan=False).encode()
    with output_file(path, kind) as file:
        file.write(content)


def document(summaries: Sequence[Summary]) -> dict[str, Any]:
    """For programs: the one method's figures, or several methods' under `methods`."""
    each = [summary.to_dict() for summary in summaries]
    return each[0] if len(each) == 1 else {"methods": each}


def _spreadsheet(summaries: Sequence[Summary]) -> str:
    rows = [_flat(summary) for summary in summaries]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _flat(summary: Summary) -> dict[str, Any]:
    row = summary.to_dict()
    row |= row.pop("costs")
    for group in ("miss_at_far", "no_template"):
        row |= {f"{group}_{name}": value for name, value in row.pop(group).items()}
    for name, (low, high) in row.pop("intervals").items():
        row |= {f"{name}_low": low, f"{name}_high": high}
    # A spreadsheet would run a name that starts like a formula.
    if not summary.method[:1].isalnum():
        row["method"] = f"'{summary.method}"
    # Programs that read the figures of score files count on these two columns.
    kept = ("actual_dcf", "cllr")
    return {name: value for name, value in row.items() if value is not None or name in kept}
