"""`earmark metrics --fit`: a calibration or a fusion of score files, and how it is told."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from earmark.cli.output import counted
from earmark.evaluation.score_calibration import EVEN_PRIOR, ScoreCalibration, fit_calibration
from earmark.evaluation.score_files import read_score_set, write_llrs
from earmark.evaluation.score_files.score_set import SystemScores
from earmark.evaluation.summary import ScoredTrials


def fit_and_apply(
    scores: Sequence[Path],
    key: Path | None,
    fit: Sequence[Path],
    fit_key: Path | None,
    *,
    prior: float | None,
    llr: bool | None,
    llr_file: Path | None,
    need_labels: bool,
) -> tuple[list[ScoredTrials], dict[str, Any], list[str]]:
    """Each input's trials and then the result's, if labelled; and the fit, as JSON and in words."""
    training, applied = read_score_set(fit, fit_key), read_score_set(scores, key)
    targets = training.require_targets("--fit-trials")
    if need_labels:
        applied.require_targets()
    calibration = fit_calibration(
        training.scores, targets, prior=EVEN_PRIOR if prior is None else prior
    )
    llrs = calibration.llr(applied.scores)
    remarks = _described(calibration, scores, fit, len(targets))
    if llr_file:
        write_llrs(applied, llrs, llr_file)
        remarks.append(f"Wrote {counted(len(llrs), 'llr')} to {llr_file}.")
    runs = []
    if applied.has_both_kinds:
        result = SystemScores(Path("fused" if len(fit) > 1 else "calibrated"), llrs, llrs)
        runs = [applied.trials(system, llr=llr) for system in applied.systems]
        runs.append(replace(applied.trials(result), seen_in_fit=applied.shared_with(training)))
    else:
        remarks.append("There are no error rates, since these trials lack labels of both kinds.")
    return runs, {"calibration": asdict(calibration)}, remarks


def _described(
    calibration: ScoreCalibration, scores: Sequence[Path], fit: Sequence[Path], trials: int
) -> list[str]:
    products = "".join(
        f" {'-' if weight < 0 else '+'} {abs(weight):.6g} * {path}"
        for weight, path in zip(calibration.weights, scores, strict=True)
    )
    lines = [
        f"llr = {calibration.offset:.6g}{products}",
        f"Fitted on {counted(calibration.targets, 'target')} and "
        f"{counted(calibration.nontargets, 'nontarget')} of {', '.join(map(str, fit))}, "
        f"at a prior of {calibration.prior:g}.",
    ]
    if unscored := trials - calibration.targets - calibration.nontargets:
        lines.append(f"The fit left out {counted(unscored, 'unscored trial')}.")
    if calibration.separable:
        lines.append(
            "Those trials hold no errors, so a penalty set the size of the llrs. "
            "Fit on more or harder trials before you trust it."
        )
    return lines
