"""The one rule for every output: it replaces only a file of its own kind, and never an input.

A kind is known by content, so a store or a recording is safe under any name.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from earmark.errors import UsageError
from earmark.files import FilePath, atomic_file

_SIGNATURE_BYTES = 1 << 16
_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)")


@dataclass(frozen=True)
class Kind:
    """`signature` matches the start of such a file. A `private` one holds biometric data."""

    noun: str
    signature: bytes
    private: bool = False


_NAME = rb'(?:"[^"\n]*")+|[^\s"]+'
# Never a whole number: `1 a.wav b.wav` is a line of a trial list.
_SCORE = rb"-?(?:\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]?\d+|inf)"

EXPORT = Kind("an export", rb'\{"format": "earmark export"', private=True)
SAVED_SYSTEM = Kind("a saved system", rb'(?s).{8}\{.*"header":\{"dtype":"U8"', private=True)
EMBEDDINGS = Kind("a file of embeddings", rb"(?s)PK\x03\x04.{26}embeddings\.npy", private=True)
SCORES = Kind(
    "a score file", rb"(?:%s(?: (?:%s)){2}|(?:(?:%s) ){2}%s)\r?\n" % (_SCORE, _NAME, _NAME, _SCORE)
)
RTTM = Kind("an RTTM file", rb"SPEAKER \S+ \d+ [\d.]+ [\d.]+ ")
PICTURES = {
    ".html": Kind("a report", rb"(?is)\s*<!doctype html>.*<title>[^<]*Earmark"),
    ".png": Kind("a plot", rb"(?s)\x89PNG.*tEXtSoftware\x00Matplotlib"),
}
REPORTS = PICTURES | {
    ".csv": Kind("a report", rb"(?:\xef\xbb\xbf)?method,targets,nontargets,"),
    ".json": Kind("a report", rb'\{\s*(?:"methods": \[\s*\{\s*)?"method": ".*",\s*"targets": '),
}


def report_kind(path: Path, kinds: Mapping[str, Kind] = REPORTS) -> Kind:
    if path.suffix.lower() not in kinds:
        raise UsageError(f"{path}: the name must end in one of {', '.join(kinds)}")
    return kinds[path.suffix.lower()]


def check_outputs(
    outputs: Sequence[tuple[Path, Kind]], *, inputs: Iterable[FilePath | None] = ()
) -> None:
    """Refuse now, before the work, whatever `output_file` would refuse after it."""
    files = [(path, kind) for path, kind in outputs if not _is_stream(path)]
    taken: set[Path] = set()
    for path, _ in files:
        if path.resolve() in taken:
            raise UsageError(f"{path}: that would overwrite another output")
        taken.add(path.resolve())
    if existing := [path for path, _ in files if path.exists()]:
        for source in filter(os.path.exists, filter(None, inputs)):
            if clash := next((path for path in existing if path.samefile(source)), None):
                raise UsageError(f"{clash}: that would overwrite an input")
    for path, kind in files:
        folder = path.resolve().parent
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UsageError(f"{path}: cannot write there; is the folder missing or read-only?")
        _require_replaceable(path, kind)


@contextmanager
def output_file(place: FilePath, kind: Kind) -> Iterator[BinaryIO]:
    """A file appears whole or not at all. A pipe or a terminal is written to as it is."""
    path = Path(place)
    if _is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return
    _require_replaceable(path, kind)
    with atomic_file(path.resolve(), private=kind.private) as file:
        yield file


def _is_stream(path: Path) -> bool:
    return bool(_OPEN_DESCRIPTOR.fullmatch(str(path))) or path.is_char_device() or path.is_fifo()


def _require_replaceable(path: Path, kind: Kind) -> None:
    if path.is_dir():
        raise UsageError(f"{path}: cannot write there; it is a folder")
    if not path.exists():
        return
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_BYTES)
    if start and not re.match(kind.signature, start):
        raise UsageError(f"{path}: exists and is not {kind.noun}; choose another name")
