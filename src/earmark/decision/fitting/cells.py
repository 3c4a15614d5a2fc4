"""The trials that material holds, in cells of one corpus and one pair of conditions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from earmark.decision.fitting.material import Material, Take, alike
from earmark.decision.normalisation import Cohort
from earmark.decision.traits import Described, Traits, describe_trials

_ENOUGH_TARGETS = 200


@dataclass(frozen=True, eq=False)
class Cell:
    """Scored trials. `distinct` counts the impostors' trials that share no pair of recordings."""

    corpus: str
    matched: bool
    unfamiliar: bool
    trials: Described
    target: np.ndarray
    distinct: int

    def where(self, chosen: np.ndarray) -> "Cell":
        return replace(self, trials=self.trials.where(chosen), target=self.target[chosen])


class _Heard(NamedTuple):
    """The takes of one role, corpus and condition, with their traits when unfamiliar and not."""

    takes: list[Take]
    traits: dict[bool, Traits]


def scored_cells(
    material: Material, cohort: Cohort, members: Material, most: int, rng: np.random.Generator
) -> Iterator[Cell]:
    """Up to about `most` trials a cell.

    With several corpora each cell comes twice: as it is, and as if its corpus were unfamiliar,
    with none of it in the cohort. Users' recordings may be either.
    """
    hidden_by = {False: attrgetter("voice")}
    if len({take.corpus for take in members.probes}) > 2:
        hidden_by[True] = attrgetter("corpus")

    def heard(takes: list[Take], as_reference: bool) -> _Heard:
        sides, traits = [take.side for take in takes], {}
        for unfamiliar, label in hidden_by.items():
            ignore = alike(takes, members.probes if as_reference else members.references, label)
            traits[unfamiliar] = Traits.of(sides, cohort, as_reference=as_reference, ignore=ignore)
        return _Heard(takes, traits)

    all_probes = _by_condition(material.probes)
    for corpus, conditions in _by_condition(material.references).items():
        references, probes = {}, {}
        for condition, enrolled in conditions.items():
            if takes := all_probes[corpus][condition]:
                chosen = rng.permutation(len(takes))[: 1 + most // len(enrolled)]
                references[condition] = heard(enrolled, True)
                probes[condition] = heard([takes[at] for at in chosen], False)
        for first, second in _pairings(list(references)):
            yield from _cells(cohort, references[first], probes[second], matched=first == second)


def _cells(cohort: Cohort, references: _Heard, probes: _Heard, *, matched: bool) -> Iterator[Cell]:
    rows, columns, target, distinct = _trials(references.takes, probes.takes)
    raw = cohort.scorer.matrix(references.traits[False].batch, probes.traits[False].batch)
    for unfamiliar, left in references.traits.items():
        right = probes.traits[unfamiliar]
        trials = describe_trials(raw[rows, columns], cohort, left, right, rows, columns)
        yield Cell(references.takes[0].corpus, matched, unfamiliar, trials, target, distinct)


def _by_condition(takes: Sequence[Take]) -> dict[str, dict[str, list[Take]]]:
    groups: dict[str, dict[str, list[Take]]] = defaultdict(lambda: defaultdict(list))
    for take in takes:
        groups[take.corpus][take.condition].append(take)
    return groups


def _pairings(conditions: list[str]) -> list[tuple[str, str]]:
    """Each condition with itself, and with the first on alternate sides."""
    mixed = [
        (conditions[0], other) if at % 2 else (other, conditions[0])
        for at, other in enumerate(conditions)
        if at
    ]
    return [(condition, condition) for condition in conditions] + mixed


def _trials(
    references: Sequence[Take], probes: Sequence[Take]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Targets come from another session where there are enough, and never share audio."""
    same_voice = alike(references, probes, lambda take: take.voice)
    other_session = ~alike(references, probes, lambda take: take.session)
    target = same_voice & other_session
    if target.sum() < _ENOUGH_TARGETS:
        pieces = [np.array([take.pieces for take in takes]) for takes in (references, probes)]
        target |= same_voice & (np.bitwise_and.outer(*pieces) == 0)
    rows, columns = np.nonzero(target | ~same_voice)
    sessions = list({(take.voice, take.session): at for at, take in enumerate(references)}.values())
    single = [take.pieces.bit_count() == 1 for take in probes]
    return rows, columns, target[rows, columns], int((~same_voice[sessions][:, single]).sum())
