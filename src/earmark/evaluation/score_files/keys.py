"""Trial files, or keys: who meets whom, and which claims are true."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from earmark.errors import FormatError
from earmark.evaluation.score_files.columns import Columns
from earmark.tables import Table

_MAX_CONDITIONS = 50


@dataclass(frozen=True, eq=False)
class TrialKey:
    """`reference` and `probe` number each trial's names in `references` and `probes`."""

    table: Table
    columns: Columns
    references: np.ndarray
    probes: np.ndarray
    reference: np.ndarray
    probe: np.ndarray
    targets: np.ndarray | None


def as_key(table: Table, columns: Columns, *, by_side: bool = False) -> TrialKey:
    """With `by_side`, the two channels of a call are two probes, such as `call:a` and `call:b`."""
    reference = columns.reference or columns.reference_speaker
    probe = columns.probe or columns.probe_speaker
    if reference is None or probe is None:
        raise FormatError(f"{table.path}: no columns name each trial's reference and probe")
    references, reference_codes = _names(table, reference)
    probes, probe_codes = _names(table, probe)
    if by_side and columns.side:
        side = table.choices(columns.side, {"a": 0, "b": 1}, "a side, a or b")
        used, probe_codes = np.unique(2 * probe_codes + side.astype(np.int32), return_inverse=True)
        probes = probes[used // 2] + np.array([":a", ":b"], object)[used % 2]
    targets = table.labels(columns.label) if columns.label else None
    if targets is None and columns.reference_speaker and columns.probe_speaker:
        claimed, claimed_codes = _names(table, columns.reference_speaker)
        actual, actual_codes = _names(table, columns.probe_speaker)
        targets = positions(claimed, actual)[claimed_codes] == actual_codes
    return TrialKey(table, columns, references, probes, reference_codes, probe_codes, targets)


def positions(names: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each name stands among others, or -1. Either kind of slash is the same."""
    places = {name.replace("\\", "/"): place for place, name in enumerate(among)}
    return np.array([places.get(name.replace("\\", "/"), -1) for name in names], np.int32)


def conditions(table: Table, columns: Columns) -> Mapping[str, tuple[np.ndarray, np.ndarray]]:
    """The further columns that sort trials into a few groups, such as NIST's `source_type`."""
    return {
        column: table.codes(column)
        for column in columns.others(table)
        if 1 < table.frame[column].n_unique() <= _MAX_CONDITIONS
    }


def infer_speakers(
    references: np.ndarray,
    probes: np.ndarray,
    reference: np.ndarray,
    probe: np.ndarray,
    targets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A speaker for each reference and for each probe, where trials name recordings alone.

    That is the first part of the name, as in VoxCeleb, if it explains every label. Otherwise a
    speaker is a group that target trials join, and takes the name of its first member.
    """
    names = np.concatenate([references, probes])
    starts = pl.Series(names.tolist()).str.extract(r"^([^-/\\]*)")
    claimed, actual = np.split(
        starts.cast(pl.Categorical).to_physical().to_numpy(), [len(references)]
    )
    if np.array_equal(claimed[reference] == actual[probe], targets):
        speakers = starts.to_numpy()
    else:
        speakers = _joined(names, len(references), reference[targets], probe[targets])
    return speakers[: len(references)], speakers[len(references) :]


def _joined(names: np.ndarray, split: int, reference: np.ndarray, probe: np.ndarray) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(probe), bool), (reference, probe + split)), (len(names),) * 2)
    groups = connected_components(links, directed=False)[1]
    first = np.unique(groups, return_index=True)[1]
    # A probe that is nobody's target may bear the same name as a reference.
    clash = (first >= split) & (positions(names[first], names[:split]) >= 0)
    return np.asarray(np.where(clash, names[first] + " (probe)", names[first])[groups])


def _names(table: Table, column: str) -> tuple[np.ndarray, np.ndarray]:
    names, codes = table.codes(column)
    if names[0] == "":
        table.refuse(pl.Series(codes == 0), column, "is empty")
    return names, codes
