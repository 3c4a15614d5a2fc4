"""The references and probes of several systems, from one pass over the audio."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from earmark.decision.gates import enrolment_fault
from earmark.decision.side import Side
from earmark.evaluation.cache import Cache
from earmark.evaluation.corpus import Recording
from earmark.evaluation.extraction import FALSE_START, Extract, Request, extract
from earmark.evaluation.grouping import linked_groups
from earmark.evaluation.workers import Workers
from earmark.system import System


@dataclass(frozen=True)
class Failure:
    """A recording that gave no template. `reason` is a decision's, or `unreadable`."""

    recording: str
    reason: str
    message: str

    def __str__(self) -> str:
        return f"{self.recording}: {self.message}"


@dataclass(frozen=True, eq=False)
class MadeSides:
    """One system's sides, in the order asked for; None where no recording gave a template.

    `enrolled` masks the references whose length and quality `System.enrol` would let through.
    `failures` holds every recording that gave no template.
    """

    references: list[Side | None]
    probes: list[Side | None]
    enrolled: np.ndarray
    failures: list[Failure]


def make_sides(
    systems: Sequence[System],
    references: Sequence[tuple[Recording, ...]],
    probes: Sequence[Recording],
    *,
    workers: Workers | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> list[MadeSides]:
    """Each file is decoded once, and a symmetric method sees each recording once.

    With a `cache` folder, whatever an earlier run made of the same content is used again.
    """
    wanted = [
        (
            [_reference_requests(at, system, recordings) for recordings in references],
            [Request(at, (recording,), False) for recording in probes],
        )
        for at, system in enumerate(systems)
    ]
    requests = dict.fromkeys(
        request for parts, singles in wanted for group in (*parts, singles) for request in group
    )
    jobs = linked_groups(list(requests), lambda request: [r.path for r in request.recordings])
    task = partial(extract, store=Cache(Path(cache).absolute()) if cache else None)
    # Sides do not depend on the calibration, which is most of a system's bytes.
    bare = [replace(system, calibration=None) for system in systems]
    extracts: dict[Request, Extract] = {}
    for index, results in (workers or Workers()).map(task, jobs, bare):
        extracts.update(zip(jobs[index], map(Extract.from_bytes, results), strict=True))
    return [
        _assemble(system, parts, singles, extracts)
        for system, (parts, singles) in zip(systems, wanted, strict=True)
    ]


def _reference_requests(at: int, system: System, recordings: Sequence[Recording]) -> list[Request]:
    if system.method.symmetric:
        return [Request(at, (recording,), False) for recording in recordings]
    return [Request(at, tuple(recordings), True)]


def _assemble(
    system: System,
    references: Sequence[Sequence[Request]],
    probes: Sequence[Request],
    extracts: dict[Request, Extract],
) -> MadeSides:
    merged, enrolled = [], []
    for requests in references:
        parts = [extracts[request] for request in requests]
        sides = [part.side for part in parts if part.side]
        qualities = [quality for part in parts for quality in part.qualities]
        merged.append(system.merge(sides) if sides else None)
        reasons = {cause.reason for part in parts for cause in part.failures.values()}
        enrolled.append(bool(sides) and reasons <= {FALSE_START} and not enrolment_fault(qualities))
    failures = {
        request.recordings[at]: Failure(str(request.recordings[at]), *cause)
        for requests in (*references, probes)
        for request in requests
        for at, cause in extracts[request].failures.items()
    }
    probe_sides = [extracts[request].side for request in probes]
    return MadeSides(merged, probe_sides, np.array(enrolled, bool), list(failures.values()))
