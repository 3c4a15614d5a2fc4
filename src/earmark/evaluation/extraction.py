"""What a worker does: from a few files, each decoded once, to their sides for every system."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio import load_audio
from earmark.decision.gates import is_false_start
from earmark.decision.takes import MAX_PIECES, Take, make_take, packed_takes, unpacked_takes
from earmark.decision.templates import SideMaker
from earmark.errors import AudioError, UnusableSpeechError
from earmark.evaluation.cache import Cache
from earmark.evaluation.corpus import Recording, file_problem
from earmark.evaluation.workers import WorkerError
from earmark.models.download import sha256
from earmark.models.int8 import int8_wanted
from earmark.packing import pack, unpack
from earmark.reasons import Reason
from earmark.speech import Speech, find_speech
from earmark.speech.front_end import front_end
from earmark.speech.pieces import without_repeats
from earmark.system import System

_KIND = "cache entry"


class Want(StrEnum):
    PROBE = auto()
    SCREENED_PROBE = auto()
    REFERENCE = auto()
    REFERENCE_WITH_PIECES = auto()
    TELEPHONE_PROBE = auto()
    TELEPHONE_REFERENCE = auto()


class Request(NamedTuple):
    """One side to make, for the system at that index. A probe has one recording."""

    system: int
    recordings: tuple[Recording, ...]
    want: Want

    @property
    def is_enrolment(self) -> bool:
        return self.want in (Want.REFERENCE, Want.REFERENCE_WITH_PIECES)

    @property
    def is_judged(self) -> bool:
        return self.is_enrolment or self.want is Want.SCREENED_PROBE


class Cause(NamedTuple):
    """Why a recording gave no template."""

    reason: Reason
    message: str


@dataclass(frozen=True, eq=False)
class Extract:
    """A side made of the recordings that could serve, and whether they are all `admitted`: by
    enrolment, or by a probe's gates.

    `failures` holds the rest, by position: a cached extract may be read under other file names.
    """

    side: Take | None
    admitted: bool = False
    failures: dict[int, Cause] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        header = {"admitted": self.admitted, "failures": list(self.failures.items())}
        packed = packed_takes([self.side]) if self.side else b""
        return pack(_KIND, header, {"side": np.frombuffer(packed, np.uint8)})

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Extract":
        with unpack(_KIND, packed) as (header, arrays):
            return cls(
                unpacked_takes(arrays["side"].tobytes())[0] if arrays["side"].size else None,
                header["admitted"],
                {at: Cause(Reason(reason), text) for at, (reason, text) in header["failures"]},
            )


def extract(
    systems: Sequence[System], requests: Sequence[Request], *, store: Cache | None
) -> list[bytes]:
    """An `Extract` for each request, as bytes: the one form in which it travels and is kept."""
    recordings = {recording for request in requests for recording in request.recordings}
    require_visible(recordings)
    digest = cache(lambda path: sha256(Path(path)))
    # These can differ under one fingerprint, but a run must measure what it asks for.
    form = front_end(), int8_wanted()

    def key(request: Request) -> object:
        system = systems[request.system]
        contents = [(digest(each.path), each.channel, each.span) for each in request.recordings]
        judge = system.calibration.digest if request.is_judged and system.calibration else None
        return system.fingerprint, request.want, contents, form, judge

    results = {request: store.read(key(request)) if store else None for request in requests}
    missing = [request for request, packed in results.items() if packed is None]
    heard = listen_to({recording for request in missing for recording in request.recordings})
    makers = [SideMaker(system.method) for system in systems]
    for request in missing:
        own = [heard[recording] for recording in request.recordings]
        made = _make(systems[request.system], makers[request.system], request, own)
        results[request] = packed = made.to_bytes()
        # A read may fail for a passing cause, so that is never remembered.
        if store and all(cause.reason != Reason.UNREADABLE for cause in made.failures.values()):
            store.write(key(request), packed)
    return [results[request] or b"" for request in requests]


def require_visible(recordings: Iterable[Recording]) -> None:
    """Files were checked before the work began, so one that fails now is no fault of the audio."""
    for path in {recording.path for recording in recordings}:
        if problem := file_problem(path):
            raise WorkerError(f"{path}: {problem} for a worker; all must see the same files")


def listen_to(recordings: Iterable[Recording]) -> dict[Recording, Speech | Cause]:
    def source(recording: Recording) -> tuple[str, int]:
        return recording.path, recording.channel or 0

    heard: dict[Recording, Speech | Cause] = {}
    for (path, channel), parts in groupby(sorted(recordings, key=source), source):
        try:
            audio = load_audio(path, channel=channel or None)
        except AudioError as error:
            failure = Cause(Reason.UNREADABLE, str(error).removeprefix(f"{path}: "))
            heard.update(dict.fromkeys(parts, failure))
            continue
        for part in parts:
            heard[part] = find_speech(audio.cut(*part.span) if part.span else audio)
    return heard


def _make(
    system: System, maker: SideMaker, request: Request, heard: Sequence[Speech | Cause]
) -> Extract:
    """What enrolment refuses still gets a side, so that its trials keep their raw scores."""
    failures = {at: each for at, each in enumerate(heard) if isinstance(each, Cause)}
    speeches = {at: each for at, each in enumerate(heard) if isinstance(each, Speech)}
    admitted = None
    if request.is_enrolment and not failures:
        with suppress(UnusableSpeechError):
            admitted = system.admit(list(speeches.values()), maker)
    elif request.is_judged and not failures and system.screen(speeches[0], maker) is None:
        admitted = [speeches[0]]
    for at in [at for at, speech in speeches.items() if not speech.quality.speech_s]:
        brief = is_false_start(speeches.pop(at).quality)
        failures[at] = Cause(Reason.TOO_SHORT if brief else Reason.NO_SPEECH, "no speech was heard")
    if not speeches:
        return Extract(None, failures=failures)
    try:
        side = _side(maker, request.want, admitted or without_repeats(list(speeches.values())))
    except UnusableSpeechError as error:
        cause = Cause(error.reason, str(error))
        return Extract(None, failures=failures | dict.fromkeys(speeches, cause))
    return Extract(side, admitted is not None, failures)


def _side(maker: SideMaker, want: Want, speeches: Sequence[Speech]) -> Take:
    if want in (Want.TELEPHONE_PROBE, Want.TELEPHONE_REFERENCE):
        speeches = [maker.as_call(each) for each in speeches]
    if want in (Want.PROBE, Want.SCREENED_PROBE, Want.TELEPHONE_PROBE):
        probe = maker.probe(speeches[0])
        return Take(probe.template, probe.quality)
    most = MAX_PIECES if want is Want.REFERENCE_WITH_PIECES else 0
    return make_take(maker, speeches, telephone=False, most=most)
