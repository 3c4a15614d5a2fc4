"""A table of recordings: `path` and `speaker`, and perhaps `session`, `role` and more."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from earmark.evaluation.corpus import Corpus, Recording, Role, Row, file_problem, require_none
from earmark.tables import Table, read_table

LIST_COLUMNS = ("path", "speaker", "session", "role")
_ROLES = {
    **dict.fromkeys(("enroll", "enrol", "enrollment", "enrolment", "reference"), Role.ENROL),
    **dict.fromkeys(("probe", "test"), Role.PROBE),
}


def is_list(table: Table) -> bool:
    """Whether its rows are recordings, where a trial list's are trials."""
    return not {"path", "speaker", "role"}.isdisjoint(table.columns)


def parse_list(table: Table, *, needs_audio: bool = True) -> tuple[Corpus, list[str]]:
    """The rows, and their problems. A row that only repeats another is counted once."""
    lacking = [name for name in ("path", "speaker") if name not in table.columns]
    require_none(table.path, [f"the header has no column '{name}'" for name in lacking])
    rows: dict[tuple[Recording, Role | None], tuple[Row, int]] = {}
    problems: list[str] = []
    folder = table.path.parent.resolve()
    for cells, line in zip(table.frame.iter_rows(named=True), table.lines.tolist(), strict=True):
        row, found = _parse_row(cells, folder, needs_audio)
        for role in (None, *Role):
            if row.name and (earlier := rows.get((row.recording, role))):
                found += _contradictions(row, *earlier)
        rows.setdefault((row.recording, row.role), (row, line))
        problems += [f"line {line}: {problem}" for problem in dict.fromkeys(found)]
    return Corpus(str(table.path), "list", [row for row, _ in rows.values()]), problems


def locate(name: str, folders: Sequence[Path]) -> str:
    """The absolute path that a list means, whichever system it was written on.

    If nothing is there, the most literal reading, for messages.
    """
    slashed = name.replace("\\", "/")
    spellings = (name, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    places = [os.path.join(folder, spelling) for folder in folders for spelling in spellings]
    return os.path.abspath(next(filter(os.path.exists, places), places[0]))


def _parse_row(cells: dict[str, str], folder: Path, needs_audio: bool) -> tuple[Row, list[str]]:
    name = cells.pop("path")
    labels = {column: unicodedata.normalize("NFC", cell) for column, cell in cells.items()}
    speaker, session, word = (
        labels.pop("speaker"),
        labels.pop("session", ""),
        labels.pop("role", None),
    )
    role = _ROLES.get((word or "").casefold())
    recording = Recording(locate(name, [folder]))
    problems = []
    if not name:
        problems.append("the path is empty")
    elif needs_audio and (problem := file_problem(recording.path)):
        problems.append(f"{name}: {problem}")
    if not speaker:
        problems.append("the speaker is empty")
    if word is not None and role is None:
        problems.append(f"the role must be enroll or probe, not {word!r}")
    name = unicodedata.normalize("NFC", name.replace("\\", "/"))
    return Row(name, recording, speaker, session, role, labels), problems


def _contradictions(row: Row, earlier: Row, line: int) -> list[str]:
    if (row.speaker, row.session) != (earlier.speaker, earlier.session):
        return [f"{row.name} has another speaker or session on line {line}"]
    if {row.role, earlier.role} == set(Role) and not row.session:
        return [f"{row.name} would be compared with itself: see line {line}"]
    return []


def read_pairs(path: Path, expected: str) -> Table:
    """Lines of a key and then all the rest. `expected` words the message for one with no rest."""
    table = read_table(path, pairs=True)
    if len(bare := (table.text("2") == "").arg_true()):
        raise table.error(bare[0], f"each line needs {expected}")
    return table


def words(table: Table, column: str) -> list[str]:
    """A column's cells in Unicode NFC, as a key's names are."""
    return table.text(column).str.normalize("NFC").to_list()
