"""The trials that material holds, in cells of one corpus and one pair of conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from earmark.decision.fitting.cohort import Drawn
from earmark.decision.fitting.material import AS_RECORDED, Domain, Sample, alike
from earmark.decision.normalisation import Cohort
from earmark.decision.pairing import Faced, Pairing
from earmark.decision.terms import MeasuredTrials, Measures
from earmark.labels import equal_labels

_ENOUGH_TARGETS = 200


@dataclass(frozen=True, eq=False)
class Cell:
    """Scored trials. `distinct` counts the impostors' trials that share no pair of recordings.

    It is 0 where the sides are from two conditions, since those trials are counted in each.
    """

    domain: Domain
    trials: MeasuredTrials
    target: np.ndarray
    distinct: int

    def of(self, pairing: Pairing) -> "Cell":
        chosen = self.trials.pairing == pairing
        return replace(self, trials=self.trials.where(chosen), target=self.target[chosen])


class _Role(NamedTuple):
    """A domain's references or probes, and then their telephone sides."""

    samples: list[Sample]
    narrowed: np.ndarray
    batch: np.ndarray
    measures: Measures


def scored_cells(
    domains: Sequence[Domain],
    cohort: Cohort,
    members: Sequence[Drawn],
    most: int,
    rng: np.random.Generator,
) -> Iterator[Cell]:
    """For the domains of one corpus, with up to about `most` trials a cell."""

    def role(domain: Domain, samples: list[Sample], as_reference: bool) -> _Role:
        faced = Faced.of([sample.side for sample in samples], meeting_calls=True)
        samples = [samples[at] for at in faced.origin]
        voices = [(domain.corpus, sample.speaker) for sample in samples]
        ignore = equal_labels(voices, [(c, sample.speaker) for c, sample in members[as_reference]])
        batch = cohort.scorer.batch(faced.sides)
        measures = Measures.of(faced, batch, cohort, as_reference=as_reference, ignore=ignore)
        return _Role(samples, faced.narrowed > 0, batch, measures)

    heard = {}
    for domain in domains:
        chosen = rng.permutation(len(domain.probes))[: 1 + most // len(domain.references)]
        some = [domain.probes[at] for at in chosen]
        heard[domain.condition] = role(domain, domain.references, True), role(domain, some, False)
    for at, domain in enumerate(domains):
        references, probes = heard[domain.condition]
        yield _cell(domain, cohort, references, probes)
        if not domain.families and domain.condition != AS_RECORDED and AS_RECORDED in heard:
            clean = heard[AS_RECORDED]  # on alternate sides
            sides = (clean[0], probes) if at % 2 else (references, clean[1])
            yield replace(_cell(domain, cohort, *sides), distinct=0)


def _cell(domain: Domain, cohort: Cohort, references: _Role, probes: _Role) -> Cell:
    same_voice, target = _labels(references.samples, probes.samples)
    # A side is narrowed only to meet a call.
    is_call = [(role.measures.narrow > 0) & ~role.narrowed for role in (references, probes)]
    meets = (~references.narrowed[:, None] | is_call[1]) & (~probes.narrowed | is_call[0][:, None])
    rows, columns = np.nonzero(meets & (target | ~same_voice))
    raw = cohort.scorer.matrix(references.batch, probes.batch)[rows, columns]
    sides = references.measures.at(rows), probes.measures.at(columns)
    sessions = {(each.speaker, each.session): at for at, each in enumerate(references.samples)}
    single = np.array([each.pieces.bit_count() == 1 for each in probes.samples]) & ~probes.narrowed
    distinct = int((~same_voice[list(sessions.values())][:, single]).sum())
    return Cell(domain, MeasuredTrials.of(raw, *sides, cohort), target[rows, columns], distinct)


def _labels(
    references: Sequence[Sample], probes: Sequence[Sample]
) -> tuple[np.ndarray, np.ndarray]:
    """Which pairs are of one voice, and which of those are target trials.

    Targets come from another session where there are enough, and never share audio.
    """
    same_voice = alike(references, probes, lambda sample: sample.speaker)
    target = same_voice & ~alike(references, probes, lambda sample: sample.session)
    if target.sum() < _ENOUGH_TARGETS:
        pieces = [np.array([each.pieces for each in samples]) for samples in (references, probes)]
        target |= same_voice & (np.bitwise_and.outer(*pieces) == 0)
    return same_voice, target
