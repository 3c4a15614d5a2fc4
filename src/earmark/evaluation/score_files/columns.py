"""Which column of a trial file or a score file is which."""

import re
from dataclasses import dataclass, fields

import polars as pl

from earmark.tables import Table
from earmark.tables.layout import LABELS, is_number

_NAMES = {
    "score": ("score", "scores", "similarity", "llr"),
    "llr": ("llr",),
    "label": ("targettype", "target_type", "label", "target", "is_target", "key"),
    "reference": (
        *("reference", "ref", "modelid", "model_id", "model", "enroll", "enrol", "enrollment"),
        *("enrolment", "enroll_id", "file1", "utt1", "bio_ref_template_id", "bio_ref_reference_id"),
    ),
    "probe": (
        *("probe", "segmentid", "segment_id", "segment", "test", "test_id", "file2", "utt2"),
        *("probe_key", "probe_template_id", "probe_reference_id"),
    ),
    "side": ("side",),
    "reference_speaker": ("reference_speaker", "claimed_id", "bio_ref_subject_id"),
    "probe_speaker": ("probe_speaker", "real_id", "probe_subject_id"),
}
HEADER = frozenset(name for names in _NAMES.values() for name in names)

# Without a header, by how many columns hold names. The last two are bob's.
_ORDERS = {
    0: (),
    2: ("reference", "probe"),
    3: ("reference_speaker", "probe_speaker", "probe"),
    4: ("reference_speaker", "reference", "probe_speaker", "probe"),
}
_SAMPLE = 500


@dataclass(frozen=True)
class Columns:
    """The name of the column in each role. `side` is NIST's channel of the probe, a or b."""

    score: str | None = None
    llr: str | None = None
    label: str | None = None
    reference: str | None = None
    probe: str | None = None
    side: str | None = None
    reference_speaker: str | None = None
    probe_speaker: str | None = None

    @property
    def names_both_sides(self) -> bool:
        return bool(
            (self.reference or self.reference_speaker) and (self.probe or self.probe_speaker)
        )

    def others(self, table: Table) -> list[str]:
        taken = {getattr(self, role.name) for role in fields(self)}
        return [column for column in table.columns if column not in taken]


def find_columns(table: Table, *, scored: bool) -> Columns:
    """By the header's names or, without one, by what the columns hold."""
    if table.headed:
        return Columns(
            **{
                role: next((name for name in names if name in table.columns), None)
                for role, names in _NAMES.items()
            }
        )
    sample = table.frame.gather_every(len(table) // _SAMPLE + 1).cast(pl.String)
    cells = {column: [cell.casefold() for cell in sample[column]] for column in table.columns}
    labels = [column for column in cells if _mostly([cell in LABELS for cell in cells[column]])]
    roles = {"score": _score_column(table, cells)} if scored else {}
    labels = [column for column in labels if column not in roles.values()]
    if len(labels) == 1:
        roles["label"] = labels[0]
    names = [column for column in cells if column not in roles.values()]
    if len(names) == 3 and set(cells[names[2]]) <= {"a", "b"}:
        roles["side"] = names.pop()
    if len(names) not in _ORDERS or (len(names) > 2 and (labels or not scored)):
        raise table.error(0, _unclear("the reference, the probe and the label"))
    return Columns(**roles, **dict(zip(_ORDERS[len(names)], names, strict=True)))


def _score_column(table: Table, cells: dict[str, list[str]]) -> str:
    numeric = [column for column in cells if _mostly(list(map(is_number, cells[column])))]
    fractional = [column for column in numeric if any(map(_has_fraction, cells[column]))]
    # Whole numbers beside others may be names, labels, or a score cut in two at its decimal comma.
    found = fractional or numeric
    if len(found) != 1:
        raise table.error(0, _unclear("the score"))
    return found[0]


def _has_fraction(cell: str) -> bool:
    return cell not in LABELS and re.search(r"[.,]|e-", cell) is not None


def _mostly(flags: list[bool]) -> bool:
    """A few bad cells leave a column what it is, so that they are refused by their line."""
    return 2 * sum(flags) > len(flags)


def _unclear(what: str) -> str:
    return (
        f"cannot tell which column holds {what}; "
        "add a header with names such as reference, probe, score and label"
    )
