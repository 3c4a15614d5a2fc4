"""NIST SRE's enrolment tables, whose segments are files anywhere under the data folder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from earmark.errors import FormatError
from earmark.evaluation.corpus import Recording
from earmark.evaluation.find_audio import find_audio
from earmark.evaluation.readers.lists import locate, words
from earmark.evaluation.score_files.columns import HEADER, find_columns
from earmark.tables import Table, read_table

_CHANNELS = {"a": 1, "b": 2}


class Segments:
    """Finds a segment's file by its name, with or without the suffix."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._paths = defaultdict(set)
        for folder in folders:
            for name in find_audio(folder)[0]:
                for alias in (PurePosixPath(name).name, PurePosixPath(name).stem):
                    self._paths[alias].add(locate(name, [folder]))
        self.problems: list[str] = []

    def find(self, name: str, side: str) -> Recording | None:
        paths = sorted(self._paths.get(name, ()))
        if len(paths) > 1:
            self.problems.append(f"{name} may be any of {', '.join(paths)}")
        return Recording(paths[0], _CHANNELS.get(side)) if paths else None


def enrolment_tables(folder: Path) -> list[Path]:
    return list(folder.glob("*enrol*ment.tsv"))


def enrolment_rows(table: Table) -> Iterator[tuple[str, str, str]]:
    """Each row's model, segment and side. The side is "" if the table gives none."""
    columns = find_columns(table, scored=False)
    if columns.reference is None or columns.probe is None:
        raise FormatError(f"{table.path}: the header needs the columns modelid and segmentid")
    sides = [""] * len(table)
    if columns.side:
        sides = table.choices(columns.side, {side: side for side in _CHANNELS}, "a or b").tolist()
    return zip(words(table, columns.reference), words(table, columns.probe), sides, strict=True)


def parse_models(path: Path, segments: Segments) -> dict[str, tuple[Recording, ...]]:
    """The recordings that enrol each model. Problems are added to those of `segments`."""
    table = read_table(path, header=HEADER)
    models = defaultdict(list)
    for row, (model, segment, side) in enumerate(enrolment_rows(table)):
        if recording := segments.find(segment, side):
            models[model].append(recording)
        else:
            segments.problems.append(str(table.error(row, f"no audio file is named {segment}")))
    return {model: tuple(recordings) for model, recordings in models.items()}
