"""The references and probes of several systems, from one pass over the audio."""

import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from earmark.decision.takes import Take
from earmark.evaluation.cache import Cache
from earmark.evaluation.corpus import Recording
from earmark.evaluation.extraction import Extract, Request, Want, extract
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

    `enrolled` masks the references that `System.enrol` would let through, and `screened` the probes
    that passed their gates, if that was asked. `failures` holds every recording that gave no
    template.
    """

    references: list[Take | None]
    probes: list[Take | None]
    enrolled: np.ndarray
    screened: np.ndarray
    failures: list[Failure]


def make_sides(
    systems: Sequence[System],
    references: Sequence[tuple[Recording, ...]],
    probes: Sequence[Recording],
    *,
    with_pieces: Container[int] = (),
    screen: bool = False,
    workers: Workers | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> list[MadeSides]:
    """Each file is decoded once, or twice if it is wideband and must meet a call.

    The references whose indices are in `with_pieces` get their pieces, and with `screen` the probes
    meet their gates. With a `cache` folder, whatever an earlier run made of the same content is
    used again.
    """
    enrolments = [
        (tuple(recordings), Want.REFERENCE_WITH_PIECES if at in with_pieces else Want.REFERENCE)
        for at, recordings in enumerate(references)
    ]
    as_probe = Want.SCREENED_PROBE if screen else Want.PROBE
    wanted = [
        (
            [Request(at, *enrolment) for enrolment in enrolments],
            [Request(at, (recording,), as_probe) for recording in probes],
        )
        for at in range(len(systems))
    ]
    task = partial(extract, store=Cache(Path(cache).absolute()) if cache else None)
    if not (references or screen):
        # Only the checks of who speaks need the calibration, which is most of a system's bytes.
        systems = [replace(system, calibration=None) for system in systems]

    def run(requests: Iterable[Request]) -> dict[Request, Extract]:
        jobs = linked_groups(
            list(dict.fromkeys(requests)), lambda r: [e.path for e in r.recordings]
        )
        return {
            request: Extract.from_bytes(packed)
            for index, results in (workers or Workers()).map(task, jobs, systems)
            for request, packed in zip(jobs[index], results, strict=True)
        }

    extracts = run(request for roles in wanted for role in roles for request in role)
    if narrowing := _telephone_requests(wanted, extracts):
        calls = run(narrowing.values())
        for request, call in narrowing.items():
            if side := extracts[request].side:
                both = replace(side, telephone=calls[call].side)
                extracts[request] = replace(extracts[request], side=both)
    return [_assemble(*roles, extracts) for roles in wanted]


def _telephone_requests(
    wanted: Sequence[tuple[list[Request], list[Request]]], extracts: dict[Request, Extract]
) -> dict[Request, Request]:
    """For each wideband side that will meet a call, the request for its telephone side."""

    def in_band(requests: Sequence[Request], *, narrow: bool) -> list[Request]:
        return [r for r in requests if (side := extracts[r].side) and side.quality.narrow == narrow]

    return {
        request: request._replace(want=want)
        for references, probes in wanted
        for own, others, want in (
            (references, probes, Want.TELEPHONE_REFERENCE),
            (probes, references, Want.TELEPHONE_PROBE),
        )
        if in_band(others, narrow=True)
        for request in in_band(own, narrow=False)
    }


def _assemble(
    references: Sequence[Request], probes: Sequence[Request], extracts: dict[Request, Extract]
) -> MadeSides:
    failures = {
        request.recordings[at]: Failure(str(request.recordings[at]), *cause)
        for request in (*references, *probes)
        for at, cause in extracts[request].failures.items()
    }
    return MadeSides(
        [extracts[request].side for request in references],
        [extracts[request].side for request in probes],
        np.array([extracts[request].admitted for request in references], bool),
        np.array([extracts[request].admitted for request in probes], bool),
        list(failures.values()),
    )
