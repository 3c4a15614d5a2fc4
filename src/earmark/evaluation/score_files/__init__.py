"""Anyone's score files in; the field's two usual forms, and tables of llrs, out."""

from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from earmark.errors import UsageError
from earmark.evaluation.score_files.score_set import ScoreSet, read_score_set
from earmark.evaluation.summary import ScoredTrials
from earmark.files import FilePath
from earmark.outputs import SCORES, Kind, output_file

__all__ = [
    "LLRS",
    "Form",
    "ScoreSet",
    "read_score_set",
    "read_scores",
    "write_llrs",
    "write_scores",
]

Form = Literal["voxceleb", "kaldi"]

_NAMING_ROLES = ("reference", "probe", "side", "reference_speaker", "probe_speaker")
LLRS = Kind("a file of llrs", rb"(?:(?:%s)\t)*llr(?:\tlabel)?\n" % "|".join(_NAMING_ROLES).encode())


def read_scores(
    path: FilePath, key: FilePath | None = None, *, llr: bool | None = None
) -> ScoredTrials:
    """Read one system's labelled scores.

    Args:
        path: Scores from VoxSRC, Kaldi, WeSpeaker, NIST or bob, or a table with a header.
        key: The trials and labels that count, each of which must have a score.
        llr: Whether the scores are natural-log likelihood ratios. By default a column named `llr`
            is, and `summarise` judges any other by its values.

    Returns:
        The trials, for `summarise` and `write_report`.

    Raises:
        FormatError: A file is malformed, a trial has no score, or one kind of trial is missing.

    Examples:
        >>> read_scores("scores.txt", "trials.txt").targets.tolist()
        [True, False]
    """
    found = read_score_set([path], key)
    return found.trials(found.systems[0], llr=llr)


def write_scores(trials: ScoredTrials, path: Path, form: Form = "voxceleb") -> None:
    """`score reference probe` for VoxCeleb, or `reference probe score` for Kaldi."""
    if (sides := trials.sides) is None:
        raise UsageError("these trials have no names to write")
    frame = pl.DataFrame(
        {
            "reference": pl.Series(sides.references.names.tolist()).gather(sides.reference),
            "probe": pl.Series(sides.probes.names.tolist()).gather(sides.probe),
            "score": trials.scores,
        }
    )
    if form == "voxceleb":
        frame = frame.select("score", "reference", "probe")
    with output_file(path, SCORES) as file:
        frame.write_csv(file, separator=" ", include_header=False)


def write_llrs(trials: ScoreSet, llr: np.ndarray, path: FilePath) -> None:
    """Write a table of the trials' names, llrs and any labels, which `read_scores` takes as llrs.

    Args:
        trials: What `read_score_set` gave.
        llr: (trials,), in the same order.
        path: A new file, or an earlier file of llrs.

    Raises:
        UsageError: The path holds something else, or there is not one llr for each trial.

    Examples:
        >>> trials = read_score_set(["scores.txt"])
        >>> write_llrs(trials, 10 * trials.scores[:, 0] - 5, "llrs.tsv")
    """
    if np.shape(llr) != (len(trials.table),):
        raise UsageError(f"llrs of shape {np.shape(llr)} do not match {len(trials.table):,} trials")
    roles = {role: getattr(trials.columns, role) for role in _NAMING_ROLES}
    names = {role: trials.table.frame[column] for role, column in roles.items() if column}
    frame = pl.DataFrame({**names, "llr": llr})
    if trials.targets is not None:
        frame = frame.with_columns(label=label_column(trials.targets))
    with output_file(path, LLRS) as file:
        frame.write_csv(file, separator="\t")


def label_column(targets: np.ndarray) -> pl.Series:
    return pl.Series(["nontarget", "target"]).gather(targets.astype(np.uint32))
