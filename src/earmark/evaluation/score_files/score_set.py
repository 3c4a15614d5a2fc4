"""One or several systems' score files, lined up on the same trials."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from earmark.errors import FormatError, UsageError
from earmark.evaluation.score_files.columns import HEADER, Columns, find_columns
from earmark.evaluation.score_files.keys import TrialKey, as_key, conditions
from earmark.evaluation.score_files.matching import score_rows, shared_trials
from earmark.evaluation.score_files.sides import sides_of
from earmark.evaluation.summary import ScoredTrials, Sides
from earmark.files import FilePath
from earmark.tables import Table, read_table

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class SystemScores:
    """One file's (trials,) scores, and its llrs if it names a column so."""

    path: Path
    scores: np.ndarray
    llr: np.ndarray | None = None

    def at(self, rows: np.ndarray) -> "SystemScores":
        return SystemScores(
            self.path, self.scores[rows], None if self.llr is None else self.llr[rows]
        )


@dataclass(frozen=True, eq=False)
class ScoreSet:
    """The trials are the rows of `table`. `targets` is None if no file labels them."""

    systems: Sequence[SystemScores]
    targets: np.ndarray | None
    table: Table
    columns: Columns
    named: TrialKey | None

    @property
    def scores(self) -> np.ndarray:
        """(trials, systems), in the order of the files."""
        return np.column_stack([system.scores for system in self.systems])

    @property
    def has_both_kinds(self) -> bool:
        return self.targets is not None and bool(self.targets.any() and not self.targets.all())

    def require_targets(self, key_option: str = "--trials") -> np.ndarray:
        """The labels, or a FormatError unless there are some of both kinds."""
        if self.targets is None:
            advice = f"; give a key with {key_option}" if self.columns.score else ""
            raise FormatError(f"{self.table.path}: no column says which trials are targets{advice}")
        if not self.has_both_kinds:
            kind = "targets" if self.targets.any() else "nontargets"
            raise FormatError(
                f"{self.table.path}: all trials are {kind}, and both kinds are needed"
            )
        return self.targets

    def trials(self, system: SystemScores, *, llr: bool | None = None) -> ScoredTrials:
        """One system's results, for `summarise`. `llr` is as for `read_scores`."""
        llrs = system.scores if system.llr is None else system.llr
        unscored = np.isneginf(llrs)
        return ScoredTrials(
            method=system.path.name,
            scores=system.scores,
            targets=self.require_targets(),
            sides=self._sides,
            llr=None if llr is False else np.where(unscored, 0, llrs) if unscored.any() else llrs,
            llr_assumed=llr is None and system.llr is None,
            no_template={"trials": int(unscored.sum())} if unscored.any() else {},
            columns=conditions(self.table, self.columns),
        )

    def shared_with(self, other: "ScoreSet") -> int:
        """How many of these trials are in both sets. Without names, only a whole copy is known."""
        if self.named and other.named:
            return shared_trials(self.named, other.named)
        same = np.array_equal(np.sort(self.scores, axis=0), np.sort(other.scores, axis=0))
        return len(self.table) if same else 0

    @cached_property
    def _sides(self) -> Sides | None:
        return sides_of(self.named, self.require_targets()) if self.named else None


def read_score_set(paths: Sequence[FilePath], key: FilePath | None = None) -> ScoreSet:
    """Read several systems' scores of the same trials, which each file may hold in any order.

    Args:
        paths: A score file for each system, in any form that `read_scores` takes.
        key: The trials that count, with or without labels. By default they are the first file's,
            and every file must hold the same ones.

    Returns:
        The (trials, systems) `scores`, and `targets` if the key or a file has labels.

    Raises:
        FormatError: A file is malformed or lacks a trial, or two files disagree on a label.

    Examples:
        >>> read_score_set(["scores.txt", "face.txt"], "trials.txt").scores.shape
        (2, 2)
    """
    if not paths:
        raise UsageError("give at least one score file")
    with ThreadPoolExecutor(1) as meanwhile:
        reading = meanwhile.submit(_read, Path(key), scored=False) if key else None
        systems, layouts = zip(*(_read_system(Path(path)) for path in paths), strict=True)
        table, columns = reading.result() if reading else layouts[0]
        if not key and len(paths) == 1:
            only = as_key(table, columns) if columns.names_both_sides else None
            labels = (
                only.targets if only else table.labels(columns.label) if columns.label else None
            )
            return ScoreSet(systems, labels, table, columns, only)
        by_side = bool(columns.side) and all(own.side for _, own in layouts)
        naming = meanwhile.submit(as_key, table, columns, by_side=by_side) if key else None
        files = [as_key(*layout, by_side=by_side) for layout in layouts]
        named = naming.result() if naming else files[0]

    targets, lined_up = named.targets, []
    for system, file in zip(systems, files, strict=True):
        rows = score_rows(file, system.scores, named)
        lined_up.append(system.at(rows))
        if not key:
            score_rows(named, systems[0].scores, file)  # refuses a trial that the first file lacks
            targets = _agreed_labels(targets, file, rows)
        elif (surplus := len(file.table) - len(table)) > 0:
            _log.warning(
                "%s: left out %d scores that the key does not ask for", system.path, surplus
            )
    return ScoreSet(lined_up, targets, table, columns, named)


def _agreed_labels(
    targets: np.ndarray | None, file: TrialKey, rows: np.ndarray
) -> np.ndarray | None:
    if file.targets is None:
        return targets
    if targets is not None and len(clashes := rows[file.targets[rows] != targets]):
        raise file.table.error(clashes.min(), "an earlier file gives this trial the other label")
    return np.asarray(file.targets[rows])


def _read(path: Path, *, scored: bool) -> tuple[Table, Columns]:
    table = read_table(path, header=HEADER)
    for line in table.title:
        _log.warning("%s: took %r for a title", path, line[:80])
    return table, find_columns(table, scored=scored)


def _read_system(path: Path) -> tuple[SystemScores, tuple[Table, Columns]]:
    """The scores, and the table without their text, which is most of it."""
    table, columns = _read(path, scored=True)
    if columns.score is None:
        raise FormatError(f"{path}: no column is named score or llr")
    found = {name: table.numbers(name) for name in {columns.score, columns.llr} if name}
    for name, values in found.items():
        table.refuse(pl.Series(values == np.inf), name, "is infinite")
    system = SystemScores(path, found[columns.score], found.get(columns.llr or ""))
    return system, (replace(table, frame=table.frame.drop(found)), columns)
