"""The embeddings behind a trial list's names, and behind a cohort's speakers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from earmark.evaluation.corpus import require_none
from earmark.evaluation.embeddings.ids import Ids, spelling, split_suffix
from earmark.evaluation.embeddings.vectors import first_of
from earmark.evaluation.readers.named_trials import (
    Models,
    Name,
    NamedTrials,
    nearby_files,
    nearby_models,
)
from earmark.labels import numbered

_MISSING = -1


@dataclass(frozen=True, eq=False)
class MatchedTrials:
    """The embedding in `rows[i]` belongs to side `owners[i]`. A trial is two sides' numbers.

    A recording that is both a reference and a probe is one side, so that its work is done once.
    """

    rows: np.ndarray
    owners: np.ndarray
    reference: np.ndarray
    probe: np.ndarray


def match_trials(trials: NamedTrials, ids: Sequence[str], folders: Sequence[Path]) -> MatchedTrials:
    """Kaldi's tables are sought in `folders`, but only if a name needs them."""
    matcher = _Matcher(trials, ids, folders)
    references = list(map(matcher.reference, range(len(trials.references))))
    probes = [(matcher.row(name, probe=at),) for at, name in enumerate(trials.probes)]
    require_none(trials.path, matcher.problems())
    sides = list(dict.fromkeys(references + probes))
    reference, probe = np.split(numbered(references + probes), [len(references)])
    return MatchedTrials(
        np.fromiter(chain.from_iterable(sides), np.intp),
        np.repeat(np.arange(len(sides)), list(map(len, sides))),
        reference[trials.reference],
        probe[trials.probe],
    )


def match_speakers(
    origin: object, labels: Iterable[tuple[str, str]], ids: Sequence[str]
) -> np.ndarray:
    """A number for each embedding's speaker. Labels that have no embedding are passed over."""
    index, speakers = Ids(ids), defaultdict(set)
    ambiguous = []
    for name, speaker in labels:
        if len(rows := index.find(name)) > 1:
            ambiguous.append(_ambiguity(Name(name), rows, ids))
        for row in rows:
            speakers[row].add(speaker)
    unlabelled = [f"{name!r} has no speaker" for row, name in enumerate(ids) if row not in speakers]
    shared = [
        f"{ids[row]!r} has several speakers: {', '.join(sorted(own)[:3])}"
        for row, own in speakers.items()
        if len(own) > 1
    ]
    require_none(origin, first_of(ambiguous) or first_of(unlabelled) + first_of(shared))
    return numbered(speakers[row].pop() for row in range(len(ids)))


class _Matcher:
    """Gathers what is wrong as it goes, so that one message can say it all."""

    def __init__(self, trials: NamedTrials, ids: Sequence[str], folders: Sequence[Path]) -> None:
        self._trials, self._ids, self._folders = trials, ids, folders
        self._index = Ids(ids)
        self._rows: dict[Name, int] = {}
        self._takers: dict[int, Name] = {}
        self._missing: dict[Name, tuple[int | None, int | None]] = {}
        self._ambiguous: list[str] = []
        self._unenrolled: list[str] = []

    def reference(self, at: int) -> tuple[int, ...]:
        name = self._trials.references[at]
        names = self._trials.models.get(name)
        if names is None and name not in self._index:
            names = self._nearby_models.get(name)
        if names is None:
            names = [Name(name)]
        elif not names:
            self._unenrolled.append(f"every recording of {name!r} is a probe, so none can enrol")
        return tuple(dict.fromkeys(self.row(each, reference=at) for each in names))

    def row(self, name: Name, *, reference: int | None = None, probe: int | None = None) -> int:
        if name not in self._rows:
            rows = self._index.find(*name)
            if not rows and name.text in self._nearby_files:
                rows = self._index.find(self._nearby_files[name.text])
            elif len(rows) == 1:
                self._take(rows[0], name)
            if not rows:
                self._missing[name] = reference, probe
            elif len(rows) > 1:
                self._ambiguous.append(_ambiguity(name, rows, self._ids))
            self._rows[name] = rows[0] if rows else _MISSING
        return self._rows[name]

    def problems(self) -> list[str]:
        return self._missing_problem() + first_of(self._ambiguous) + first_of(self._unenrolled)

    def _take(self, row: int, name: Name) -> None:
        """A loose match must not give one recording's embedding to another that has none."""
        first = self._takers.setdefault(row, name)
        if first is not name and not _same_recording(first, name):
            cause = f"{first} and {name} both match the embedding {self._ids[row]!r}"
            self._ambiguous.append(f"{cause}: each needs its own")

    def _missing_problem(self) -> list[str]:
        if not self._missing:
            return []
        trials, (name, (reference, probe)) = self._trials, next(iter(self._missing.items()))
        cause = f"there is no embedding for {name}"
        if reference is not None and trials.references[reference] != name.text:
            cause += f", which enrols {trials.references[reference]!r}"
        elif reference is not None and trials.models:
            cause += " (which the enrolment file lacks too)"
        if trials.lines is not None:
            uses = trials.probe == probe if reference is None else trials.reference == reference
            cause = f"line {trials.lines[uses.argmax()]}: {cause}"
        if len(self._missing) > 1:
            cause += f", nor for {len(self._missing) - 1:,} more of the {len(self._rows):,} names"
        if len(self._missing) == len(self._rows):
            cause += f"; the embeddings have ids such as {self._ids[0]!r}"
        elif not trials.models and all(Name(each) in self._missing for each in trials.references):
            cause += "; if a reference is several recordings, list them with --enrolment"
        return [cause]

    @cached_property
    def _nearby_models(self) -> Models:
        return nearby_models(self._trials, self._folders)

    @cached_property
    def _nearby_files(self) -> dict[str, str]:
        return nearby_files(self._folders)


def _same_recording(first: Name, second: Name) -> bool:
    (stem, suffix), (other_stem, other_suffix) = (
        split_suffix(spelling(name.text)) for name in (first, second)
    )
    agree = ((first.side, second.side), (suffix, other_suffix))
    return stem == other_stem and all(one == two or not (one and two) for one, two in agree)


def _ambiguity(name: Name, rows: Sequence[int], ids: Sequence[str]) -> str:
    shown = " or ".join(repr(ids[row]) for row in rows[:2])
    return f"{name} may be the embedding {shown}: give more of its path"
