"""Score a design with every variant of a paper's method, from one pass over the audio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from earmark.audio import Audio, load_audio
from earmark.errors import AudioError
from earmark.evaluation.corpus import Recording
from earmark.evaluation.extraction import require_visible
from earmark.evaluation.grouping import linked_groups
from earmark.evaluation.papers.design import Design, Excerpt, TrialSet
from earmark.evaluation.workers import Workers
from earmark.methods import Template
from earmark.system import System

Templates = Mapping[str, Template]

_SHORTEST_S = 0.04  # two frames of either method


class Variants(Protocol):
    """The variants of one method, which share their work. Audio reaches them at `rate`."""

    @property
    def rate(self) -> int: ...

    @property
    def names(self) -> Sequence[str]: ...

    def prepare(self, recording: Audio) -> Audio: ...

    def reference(self, recordings: Sequence[Audio]) -> Templates: ...

    def probe(self, recordings: Sequence[Audio]) -> Templates: ...

    def score(self, references: Sequence[Templates], probes: Sequence[Templates]) -> np.ndarray:
        """(names, references, probes)."""


@dataclass(frozen=True, eq=False)
class Grid:
    """`scores[test, enrolment, variant]` is (trials,), minus infinity where a side has no template.

    `seconds` is the mean length of each test's probes and of each enrolment, by its name.
    """

    design: Design
    scores: Mapping[tuple[str, str, str], np.ndarray]
    seconds: Mapping[str, float]
    no_template: Sequence[str]


class _Order(NamedTuple):
    take: Excerpt
    as_reference: bool


class _Made(NamedTuple):
    templates: Templates | None
    seconds: float
    problems: list[str]


def run_grid(design: Design, variants: Variants, workers: Workers) -> Grid:
    labelled: dict[str, list[_Order]] = {}
    for name, test in design.tests.items():
        labelled[name] = [_Order(take, False) for take in test.probes]
        for enrolment, takes in test.enrolments.items():
            labelled[enrolment] = [_Order(take, True) for take in takes]
    orders = list(dict.fromkeys(order for group in labelled.values() for order in group))
    jobs = linked_groups(orders, lambda order: [each.path for each in order.take.recordings])
    made: dict[_Order, _Made] = {}
    for index, results in workers.map(partial(_make_all, variants), jobs):
        made.update(zip(jobs[index], results, strict=True))
    templates = {name: [made[o].templates for o in group] for name, group in labelled.items()}
    scores = {}
    for name, test in design.tests.items():
        enrolments = [templates[enrolment] for enrolment in test.enrolments]
        block = _score(variants, test, enrolments, templates[name])
        for variant, by_enrolment in zip(variants.names, block, strict=True):
            for enrolment, values in zip(test.enrolments, by_enrolment, strict=True):
                scores[name, enrolment, variant] = values
    seconds = {name: fmean(made[o].seconds for o in group) for name, group in labelled.items()}
    problems = sorted({problem for each in made.values() for problem in each.problems})
    return Grid(design, scores, seconds, problems)


def _make_all(variants: Variants, _: Sequence[System], orders: Sequence[_Order]) -> list[_Made]:
    recordings = {recording for order in orders for recording in order.take.recordings}
    require_visible(recordings)
    decoded: dict[Recording, Audio] = {}
    problems = []
    for recording in recordings:
        try:
            audio = load_audio(recording.path, rate=variants.rate, channel=recording.channel)
            decoded[recording] = audio
        except AudioError as error:
            problems.append(str(error))
    made = []
    for take, as_reference in orders:
        pieces = take.cut.apply([decoded[each] for each in take.recordings if each in decoded])
        seconds = sum(piece.seconds for piece in pieces)
        usable = [piece for piece in map(variants.prepare, pieces) if piece.seconds >= _SHORTEST_S]
        make = variants.reference if as_reference else variants.probe
        if pieces and not usable:
            problems.append(f"{take.recordings[0]}: too little sound for a template")
        made.append(_Made(make(usable) if usable else None, seconds, problems))
    return made


def _score(
    variants: Variants,
    test: TrialSet,
    enrolments: Sequence[Sequence[Templates | None]],
    probes: Sequence[Templates | None],
) -> np.ndarray:
    """(variants, enrolments, trials). The protocols are sparse, so it goes claimant by claimant."""
    trials = test.trials
    scores = np.full((len(variants.names), len(enrolments), len(trials.target)), -np.inf)
    has_probe = np.array([probe is not None for probe in probes])[trials.probe]
    for claimant, references in enumerate(zip(*enrolments, strict=True)):
        rows = np.flatnonzero([reference is not None for reference in references])
        claims = np.flatnonzero((trials.reference == claimant) & has_probe)
        if len(rows) and len(claims):
            met, repeats = np.unique(trials.probe[claims], return_inverse=True)
            block = variants.score(
                list(filter(None, references)), list(filter(None, (probes[at] for at in met)))
            )
            scores[:, rows[:, None], claims] = block[..., repeats]
    return scores
