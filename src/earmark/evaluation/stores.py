"""The stores in which an experiment's speakers are enrolled, each with its own population."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earmark.decision.population import FEWEST_MEMBERS, Member, Population
from earmark.decision.takes import pieces_of
from earmark.evaluation.experiment import Experiment
from earmark.evaluation.sides import MadeSides
from earmark.system import System


class DrawnStore(NamedTuple):
    references: Sequence[int]  # the indices of those that it judges
    population: Population


def members_of(experiment: Experiment, made: MadeSides) -> dict[str, Member]:
    """Each speaker who could enrol, with their first take."""
    names = [entry.speaker for entry in experiment.references]
    members: dict[str, Member] = {}
    for name, take, admitted in zip(names, made.references, made.enrolled, strict=True):
        if take and admitted:
            members.setdefault(name, Member(name, take, pieces_of([take])))
    return members


def drawn_stores(
    system: System, experiment: Experiment, made: MadeSides, size: int | None
) -> Iterator[DrawnStore]:
    """Without a `size` there is one. Otherwise the speakers are dealt out in a fixed, random order,
    and the last store is filled up from the first."""
    members, references = members_of(experiment, made), defaultdict(list)
    for at, entry in enumerate(experiment.references):
        references[entry.speaker].append(at)
    if size is None or not FEWEST_MEMBERS <= size < len(references):
        everyone = list(members.values()) if size is None or size >= FEWEST_MEMBERS else []
        yield DrawnStore(range(len(experiment.references)), system.population(everyone))
        return
    speakers = sorted(references)
    dealt = [speakers[at] for at in np.random.default_rng(0).permutation(len(speakers))]
    for start in range(0, len(dealt), size):
        held = [at for name in dealt[start : start + size] for at in references[name]]
        filled = (dealt[at % len(dealt)] for at in range(start, start + size))
        yield DrawnStore(held, system.population([members[n] for n in filled if n in members]))
