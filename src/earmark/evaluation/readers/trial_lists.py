"""Trial lists, and the audio behind their names: VoxCeleb's paths, Kaldi's ids or NIST's."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.evaluation.corpus import InputError, Recording, file_problem, require_none
from earmark.evaluation.experiment import Experiment, PlannedSide, Trials
from earmark.evaluation.readers.kaldi import parse_kaldi
from earmark.evaluation.readers.lists import LIST_COLUMNS, locate
from earmark.evaluation.readers.nist import Segments, enrolment_tables, parse_models
from earmark.evaluation.score_files.columns import HEADER, find_columns
from earmark.evaluation.score_files.keys import TrialKey, as_key, conditions, infer_speakers
from earmark.tables import Table, read_table

Named = Mapping[str, tuple[Recording, ...]]

_log = logging.getLogger(__name__)


class _Found(NamedTuple):
    """The recordings behind the names of each side. `hint` is for a name that has none."""

    references: Named
    probes: Named
    problems: list[str]
    hint: str = ""


def read_either_list(path: Path) -> Table:
    """A trial list, or a list of recordings."""
    table = read_table(path, header={*LIST_COLUMNS, *HEADER})
    for line in table.title:
        _log.warning("%s: took %r for a title", path, line[:80])
    return table


def parse_key(table: Table) -> TrialKey:
    """A probe's name has its side, as in `call:a`, only if some trial is on side b."""
    columns = find_columns(table, scored=False)
    both_sides = bool(columns.side) and "b" in map(str.casefold, table.codes(columns.side or "")[0])
    return as_key(table, columns, by_side=both_sides)


def read_trial_list(table: Table, audio: Sequence[Path], enrolment: Path | None) -> Experiment:
    """`audio` are folders of recordings or Kaldi data folders, searched before the list's own."""
    key = parse_key(table)
    columns = key.columns
    if (targets := key.targets) is None:
        raise InputError(str(table.path), ["no column says which trials are targets"])
    home = table.path.parent.resolve()
    folders = [*audio, home]
    if enrolment or columns.reference == "modelid":
        found = _in_nist(key, audio or [_nist_data(home)], enrolment or _nist_enrolment(table))
    elif kaldi := [folder for folder in folders if (folder / "wav.scp").exists()]:
        named, problems = parse_kaldi(list(dict.fromkeys(kaldi)), set(key.probes))
        singles = {name: own for name, own in named.items() if len(own) == 1}
        found = _Found(
            named, singles, problems, "in no wav.scp; give each data folder with --audio"
        )
    else:
        found = _as_paths(key, [place for f in folders for place in (f, f / "wav", f / "aac")])
    problems = found.problems + _unusable(key, found)
    if targets.all() or not targets.any():
        problems.append(f"there are no {'non-target' if targets.any() else 'target'} trials")
    require_none(table.path, list(dict.fromkeys(problems)))
    claimed, actual = infer_speakers(key.references, key.probes, key.reference, key.probe, targets)
    return Experiment(
        str(table.path),
        [
            PlannedSide(n, s, found.references[n])
            for n, s in zip(key.references, claimed, strict=True)
        ],
        [PlannedSide(n, s, found.probes[n]) for n, s in zip(key.probes, actual, strict=True)],
        Trials(key.reference, key.probe, targets),
        conditions(table, columns),
    )


def _as_paths(key: TrialKey, folders: Sequence[Path]) -> _Found:
    recordings = {name: Recording(locate(name, folders)) for name in {*key.references, *key.probes}}
    named = {name: (each,) for name, each in recordings.items() if os.path.lexists(each.path)}
    if not named:
        cause = f"none of its recordings, such as {key.references[0]}, is in {folders[0]}"
        raise InputError(str(key.table.path), [f"{cause}: give their folder with --audio"])
    return _Found(named, named, [], "no such file")


def _in_nist(key: TrialKey, folders: Sequence[Path], enrolment: Path) -> _Found:
    segments = Segments(folders)
    models = parse_models(enrolment, segments)
    probes = {}
    for name in key.probes:
        segment, _, side = name.partition(":")
        if recording := segments.find(segment, side or ("a" if key.columns.side else "")):
            probes[name] = (recording,)
    return _Found(
        models, probes, segments.problems, f"not in {enrolment.name}, nor under {folders[0]}"
    )


def _nist_data(home: Path) -> Path:
    """As distributed, the tables are in `docs`, beside `data`."""
    return home.parent / "data" if (home.parent / "data").is_dir() and home.name == "docs" else home


def _nist_enrolment(key: Table) -> Path:
    tables = enrolment_tables(key.path.parent)
    if len(tables) != 1:
        raise InputError(
            str(key.path), ["give the table of each model's segments with --enrolment"]
        )
    return tables[0]


def _unusable(key: TrialKey, found: _Found) -> list[str]:
    """A problem for each name that has no readable audio, at the first line that uses it."""
    lines: dict[str, int] = {}
    for names, codes, named in (
        (key.references, key.reference, found.references),
        (key.probes, key.probe, found.probes),
    ):
        causes = {
            at: cause for at, name in enumerate(names) if (cause := _cause(name, named, found.hint))
        }
        rows = np.flatnonzero(np.isin(codes, list(causes)))
        for at, first in zip(*np.unique(codes[rows], return_index=True), strict=True):
            line = key.table.lines[rows[first]]
            lines[causes[at]] = min(line, lines.get(causes[at], line))
    return [f"line {lines[cause]}: {cause}" for cause in sorted(lines, key=lines.__getitem__)]


def _cause(name: str, named: Named, hint: str) -> str:
    if name not in named:
        return f"{name}: {hint}"
    return ", ".join(f"{r.path}: {why}" for r in named[name] if (why := file_problem(r.path)))
