"""`earmark metrics`: error rates from anyone's score files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from earmark.cli import options, output
from earmark.errors import UsageError
from earmark.outputs import check_outputs, report_kind

if TYPE_CHECKING:
    from earmark.evaluation.summary import Summary

app = typer.Typer()

PTarget = Annotated[
    float, typer.Option("--p-target", metavar="P", help="The prior of a true claim, for the DCF.")
]
CMiss = Annotated[float, typer.Option("--c-miss", metavar="COST", help="The cost of a miss.")]
CFa = Annotated[float, typer.Option("--c-fa", metavar="COST", help="The cost of a false accept.")]
Report = Annotated[
    list[Path] | None,
    typer.Option(
        "--report", metavar="FILE", help="Write a .html, .png, .csv or .json report. Repeatable."
    ),
]


@app.command()
def metrics(
    scores: Annotated[
        list[Path],
        typer.Argument(
            metavar="SCORES...",
            help="From VoxSRC, Kaldi, WeSpeaker, NIST or bob, or tables with a header.",
        ),
    ],
    trials: Annotated[
        Path | None,
        typer.Option(metavar="KEY", help="The trials and their labels, if the scores lack them."),
    ] = None,
    p_target: PTarget = 0.01,
    c_miss: CMiss = 1.0,
    c_fa: CFa = 1.0,
    dev: Annotated[
        Path | None,
        typer.Option(metavar="SCORES", help="Other trials, whose EER threshold gives the HTER."),
    ] = None,
    dev_trials: Annotated[
        Path | None, typer.Option(metavar="KEY", help="The key of --dev.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Give the HTER at this threshold.")
    ] = None,
    llr: Annotated[
        bool | None,
        typer.Option(
            "--llr/--no-llr",
            help="Whether the scores are log-likelihood ratios, which actual DCF and Cllr need.",
            show_default=False,
        ),
    ] = None,
    fit: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="SCORES",
            help="Fit a calibration on these other trials. To fuse, give one for each score file.",
        ),
    ] = None,
    fit_trials: Annotated[
        Path | None, typer.Option(metavar="KEY", help="The key of --fit.")
    ] = None,
    fit_prior: Annotated[
        float | None,
        typer.Option(metavar="P", help="The weight of true claims in the fit. By default, 0.5."),
    ] = None,
    llr_file: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="Write the llrs of --fit.")
    ] = None,
    reports: Report = None,
    far: options.Far = options.DEFAULT_FAR,
    as_json: options.Json = False,
) -> None:
    """Compute EER, DCF, Cllr and more from score files; calibrate or fuse them."""
    from earmark.evaluation.metrics import Costs, eer_threshold
    from earmark.evaluation.report import write_report
    from earmark.evaluation.score_files import LLRS, read_scores
    from earmark.evaluation.summary import DEFAULT_FARS, summarise

    costs, fit = Costs(p_target, c_miss, c_fa), fit or []
    if not 0 < far < 1:
        raise UsageError(f"--far must lie between 0 and 1, not {far:g}")
    if threshold is not None and (dev or not isfinite(threshold)):
        raise UsageError("--threshold takes a finite score, and stands in place of --dev")
    if dev_trials and not dev:
        raise UsageError("--dev-trials is the key of --dev, which is missing")
    if (len(scores) > 1 or fit) and (dev or threshold is not None):
        raise UsageError("a threshold suits one system's scores: give one score file, and no --fit")
    if not fit and (fit_trials or llr_file or fit_prior is not None):
        raise UsageError("--fit-trials, --fit-prior and --output go with --fit, which is missing")
    if fit and len(fit) != len(scores):
        raise UsageError(
            f"give one --fit for each score file, in the same order: {len(scores)}, not {len(fit)}"
        )
    outputs = [(path, report_kind(path)) for path in reports or ()]
    outputs += [(llr_file, LLRS)] if llr_file else []
    check_outputs(outputs, inputs=[*scores, trials, dev, dev_trials, *fit, fit_trials])

    if dev:
        threshold = eer_threshold(read_scores(dev, dev_trials).curve)
    fitted: dict[str, Any] = {}
    remarks: list[str] = []
    if fit:
        from earmark.cli.metrics_fit import fit_and_apply

        runs, fitted, remarks = fit_and_apply(
            scores,
            trials,
            fit,
            fit_trials,
            prior=fit_prior,
            llr=llr,
            llr_file=llr_file,
            need_labels=bool(reports) or not llr_file,
        )
    else:
        runs = [read_scores(path, trials, llr=llr) for path in scores]
    if len({run.method for run in runs}) < len(runs):
        runs[: len(scores)] = [
            replace(run, method=str(path)) for run, path in zip(runs, scores, strict=False)
        ]
    fars = tuple(sorted({*DEFAULT_FARS, far}, reverse=True))
    summaries = [summarise(run, costs=costs, fars=fars, threshold=threshold) for run in runs]
    for path in reports or ():
        title = trials.name if trials else ", ".join(run.method for run in runs)
        write_report(path, runs, summaries, title=title, remarks=remarks)
    print_summaries(summaries, as_json, remarks=remarks, extra=fitted)


def print_summaries(
    summaries: Sequence["Summary"],
    as_json: bool = False,
    *,
    remarks: Sequence[str] = (),
    extra: Mapping[str, Any] | None = None,
) -> None:
    """The remarks and a column for each method, or the JSON document with its `extra` keys."""
    from earmark.evaluation.report import document
    from earmark.evaluation.report.figures import figure_rows, footnotes

    lines = list(remarks)
    if summaries:
        rows = [["", *(summary.method for summary in summaries)]]
        for row in figure_rows(summaries):
            cells = (f"{value} ({span})" if span else value for value, span in row.cells)
            rows.append([row.label, *cells])
        lines += [*([""] if remarks else []), *output.table(rows), "", *footnotes(summaries)]
    output.report(as_json, {**document(summaries), **(extra or {})}, *lines)
