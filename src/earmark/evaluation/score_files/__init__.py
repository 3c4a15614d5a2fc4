"""Anyone's score files in, and the field's two usual forms out."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from earmark.errors import FormatError, UsageError
from earmark.evaluation.score_files.columns import HEADER, Columns, find_columns
from earmark.evaluation.score_files.keys import (
    TrialKey,
    as_key,
    conditions,
    infer_speakers,
    positions,
)
from earmark.evaluation.summary import ScoredTrials, Sides, SideTable
from earmark.outputs import SCORES, output_file
from earmark.tables import Table, read_table

Form = Literal["voxceleb", "kaldi"]

_log = logging.getLogger(__name__)


def read_scores(path: Path, key: Path | None = None) -> ScoredTrials:
    """Scores from VoxSRC, Kaldi, WeSpeaker, NIST or bob, or a table with a header.

    With a `key`, its trials and labels are the ones that count, and each must have a score. The
    scores are also taken as llrs, unless the table has a column for each.
    """
    named: TrialKey | None
    with ThreadPoolExecutor(1) as meanwhile:
        reading = meanwhile.submit(_read, key, scored=False) if key else None
        table, columns = _read(path, scored=True)
        scores, llr, table = _take_scores(table, columns)
        if reading:
            key_table, key_columns = reading.result()
            by_side = bool(columns.side and key_columns.side)
            naming = meanwhile.submit(as_key, key_table, key_columns, by_side=by_side)
            rows = _match(as_key(table, columns, by_side=by_side), scores, named := naming.result())
            scores, llr = scores[rows], None if llr is None else llr[rows]
            table, columns = key_table, key_columns
        else:
            named = as_key(table, columns) if columns.names_both_sides else None
    targets = named.targets if named else table.labels(columns.label) if columns.label else None
    if targets is None:
        advice = "" if key else "; give a key with --trials"
        raise FormatError(f"{table.path}: no column says which trials are targets{advice}")
    if targets.all() or not targets.any():
        kind = "targets" if targets.any() else "nontargets"
        raise FormatError(f"{table.path}: all trials are {kind}, and error rates need both kinds")
    llr = scores if llr is None else llr
    unscored = np.isneginf(llr)
    return ScoredTrials(
        method=path.name,
        scores=scores,
        targets=targets,
        sides=_sides(named, targets) if named else None,
        llr=np.where(unscored, 0, llr) if unscored.any() else llr,
        no_template={"trials": int(unscored.sum())} if unscored.any() else {},
        columns=conditions(table, columns),
    )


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


def _read(path: Path, *, scored: bool) -> tuple[Table, Columns]:
    table = read_table(path, header=HEADER)
    for line in table.title:
        _log.warning("%s: took %r for a title", path, line[:80])
    return table, find_columns(table, scored=scored)


def _take_scores(table: Table, columns: Columns) -> tuple[np.ndarray, np.ndarray | None, Table]:
    """The scores, any separate llrs, and the table without their text, which is most of it."""
    if columns.score is None:
        raise FormatError(f"{table.path}: no column is named score or llr")
    found = {name: table.numbers(name) for name in (columns.score, columns.llr) if name}
    for name, values in found.items():
        table.refuse(pl.Series(values == np.inf), name, "is infinite")
    rest = replace(table, frame=table.frame.drop(found))
    return found.pop(columns.score), found.get(columns.llr or ""), rest


def _match(scored: TrialKey, scores: np.ndarray, key: TrialKey) -> np.ndarray:
    """For each trial of the key, the row of its score."""
    reference = positions(scored.references, key.references)[scored.reference]
    probe = positions(scored.probes, key.probes)[scored.probe]
    width = np.int64(len(key.probes))
    have = np.where((reference < 0) | (probe < 0), -1, reference * width + probe)
    del reference, probe
    order = np.argsort(have)
    have = have[order]
    for_both = np.flatnonzero((have[1:] == have[:-1]) & (have[1:] >= 0))
    clashes = for_both[scores[order[for_both]] != scores[order[for_both + 1]]]
    if len(clashes):
        first, second = np.sort(order[clashes[0] : clashes[0] + 2])
        raise scored.table.error(
            second, f"line {scored.table.lines[first]} gives this trial another score"
        )
    wanted = key.reference * width + key.probe
    # Searching in order stays in the processor's cache, which is many times faster.
    rising = np.argsort(wanted)
    found = np.empty_like(rising)
    found[rising] = np.searchsorted(have[:-1], wanted[rising])
    del rising
    if len(missing := np.flatnonzero(have[found] != wanted)):
        row = missing[0]
        pair = f"{key.references[key.reference[row]]!r} against {key.probes[key.probe[row]]!r}"
        cause = f"{scored.table.path} has no score for {pair}"
        raise key.table.error(row, f"{cause} ({len(missing):,} of {len(wanted):,} trials lack one)")
    if (surplus := len(have) - len(wanted)) > 0:
        _log.warning(
            "%s: left out %d scores that the key does not ask for", scored.table.path, surplus
        )
    return np.asarray(order[found])


def _sides(key: TrialKey, targets: np.ndarray) -> Sides:
    columns = key.columns
    if columns.reference_speaker and columns.probe_speaker:
        references, reference = _with_speakers(
            key.references, key.reference, key.table, columns.reference_speaker
        )
        probes, probe = _with_speakers(key.probes, key.probe, key.table, columns.probe_speaker)
        return Sides(references, probes, reference, probe)
    claimed, actual = infer_speakers(key.references, key.probes, key.reference, key.probe, targets)
    return Sides(
        SideTable(key.references, claimed), SideTable(key.probes, actual), key.reference, key.probe
    )


def _with_speakers(
    names: np.ndarray, codes: np.ndarray, table: Table, column: str
) -> tuple[SideTable, np.ndarray]:
    """A row for each name and speaker, since two speakers may each have a `take1`."""
    speakers, speaker_codes = table.codes(column)
    pairs, rows = np.unique(codes * np.int64(len(speakers)) + speaker_codes, return_inverse=True)
    name, speaker = np.divmod(pairs, len(speakers))
    return SideTable(names[name], speakers[speaker]), rows.astype(np.int32)
