"""Which embedding a list means by a name."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from earmark.evaluation.find_audio import AUDIO_SUFFIXES

_SIDE_MARKS = ":-_"

Index = dict[str, list[int]]


def spelling(name: str) -> str:
    """The same for a name as any system writes it."""
    path = posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    return path.removesuffix(".npy")


def split_suffix(name: str) -> tuple[str, str]:
    """A spelling without its audio suffix, and that suffix or ""."""
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if dot + suffix.lower() in AUDIO_SUFFIXES else (name, "")


class Ids:
    """Finds a name's rows by the strictest rule that gives any. Indexes are built when needed."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._spellings = list(map(spelling, ids))
        self._rows = {name: row for row, name in enumerate(self._spellings)}

    def __contains__(self, name: str) -> bool:
        return spelling(name) in self._rows

    def find(self, name: str, side: str = "") -> list[int]:
        """Several rows mean that the name is ambiguous. A `side` is NIST's channel, a or b."""
        name = spelling(name)
        if side and (rows := self._on_side(name, side)):
            return rows
        if name in self._rows:
            return [self._rows[name]]
        stem, suffix = split_suffix(name)
        rows = next(filter(None, self._candidates(_relative(stem))), [])
        if len(rows) > 1 and suffix:
            return [row for row in rows if self._spellings[row].endswith(suffix)] or rows
        return rows

    def _on_side(self, name: str, side: str) -> list[int]:
        marked = {
            f"{start}{mark}{letter}"
            for start in (name, split_suffix(name)[0])
            for mark in _SIDE_MARKS
            for letter in (side, side.upper())
        }
        return sorted({row for each in marked for row in self._endings.get(each, ())})

    def _candidates(self, stem: str) -> Iterator[list[int] | None]:
        yield self._stems.get(stem)
        yield self._endings.get(stem)
        yield from map(self._stems.get, _endings(stem))
        # Kaldi's recipes turn a path into an id by putting hyphens for its slashes.
        yield self._hyphenated.get(stem.replace("/", "-"))

    @cached_property
    def _stems(self) -> Index:
        stems = (_relative(split_suffix(name)[0]) for name in self._spellings)
        return _index((stem, [row]) for row, stem in enumerate(stems))

    @cached_property
    def _endings(self) -> Index:
        return _index((end, rows) for stem, rows in self._stems.items() for end in _endings(stem))

    @cached_property
    def _hyphenated(self) -> Index:
        return _index((end.replace("/", "-"), rows) for end, rows in self._endings.items())


def _relative(path: str) -> str:
    return path.rpartition("../")[2].lstrip("/")


def _endings(path: str) -> Iterator[str]:
    """The path, and then what is left of it as each folder is taken off its start."""
    while path:
        yield path
        path = path.partition("/")[2]


def _index(pairs: Iterable[tuple[str, list[int]]]) -> Index:
    index: Index = defaultdict(list)
    for key, rows in pairs:
        index[key] += rows
    return index
