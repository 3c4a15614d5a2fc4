"""What a worker does: from a few files, each decoded once, to their sides for every system."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio import load_audio
from earmark.decision.gates import is_false_start
from earmark.decision.side import Side
from earmark.errors import AudioError, UnusableSpeechError
from earmark.evaluation.cache import Cache
from earmark.evaluation.corpus import Recording, file_problem
from earmark.evaluation.workers import WorkerError
from earmark.features.quality import Quality
from earmark.features.speech import Speech, find_speech
from earmark.models.download import sha256
from earmark.models.int8 import int8_wanted
from earmark.packing import pack, unpack
from earmark.system import System

FALSE_START = "too_short"
_KIND = "cache entry"


class Request(NamedTuple):
    """One side to make, for the system at that index. A probe has one recording."""

    system: int
    recordings: tuple[Recording, ...]
    as_reference: bool


class Cause(NamedTuple):
    """Why a recording gave no template."""

    reason: str
    message: str


@dataclass(frozen=True, eq=False)
class Extract:
    """A side made of the recordings that could serve, and the quality of each of those.

    `failures` holds the rest, by position: a cached extract may be read under other file names.
    """

    side: Side | None
    qualities: Sequence[Quality] = ()
    failures: dict[int, Cause] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        header = {
            "qualities": [[float(value) for value in each.values()] for each in self.qualities],
            "failures": list(self.failures.items()),
        }
        packed = self.side.to_bytes() if self.side else b""
        return pack(_KIND, header, {"side": np.frombuffer(packed, np.uint8)})

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Extract":
        with unpack(_KIND, packed) as (header, arrays):
            return cls(
                Side.from_bytes(arrays["side"].tobytes()) if arrays["side"].size else None,
                [Quality(*values) for values in header["qualities"]],
                {at: Cause(*failure) for at, failure in header["failures"]},
            )


def extract(
    systems: Sequence[System], requests: Sequence[Request], *, store: Cache | None
) -> list[bytes]:
    """An `Extract` for each request, as bytes: the one form in which it travels and is kept."""
    recordings = {recording for request in requests for recording in request.recordings}
    require_visible(recordings)
    digest = cache(lambda path: sha256(Path(path)))
    # The two forms share a fingerprint, but a run that asks for float32 must get it.
    form = ["int8"] if int8_wanted() else []

    def key(request: Request) -> object:
        contents = [(digest(each.path), each.channel, each.span) for each in request.recordings]
        return systems[request.system].fingerprint, request.as_reference, contents, *form

    results = {request: store.read(key(request)) if store else None for request in requests}
    missing = [request for request, packed in results.items() if packed is None]
    heard = listen_to({recording for request in missing for recording in request.recordings})
    for request in missing:
        made = _make(systems[request.system], request, [heard[r] for r in request.recordings])
        results[request] = packed = made.to_bytes()
        # A read may fail for a passing cause, so that is never remembered.
        if store and all(failure.reason != "unreadable" for failure in made.failures.values()):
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
            failure = Cause("unreadable", str(error).removeprefix(f"{path}: "))
            heard.update(dict.fromkeys(parts, failure))
            continue
        for part in parts:
            heard[part] = find_speech(audio.cut(*part.span) if part.span else audio)
    return heard


def _make(system: System, request: Request, heard: Sequence[Speech | Cause]) -> Extract:
    failures = {at: each for at, each in enumerate(heard) if isinstance(each, Cause)}
    speeches = {at: each for at, each in enumerate(heard) if isinstance(each, Speech)}
    for at in [at for at, speech in speeches.items() if not speech.quality.speech_s]:
        brief = is_false_start(speeches.pop(at).quality)
        failures[at] = Cause(FALSE_START if brief else "no_speech", "no speech was heard")
    if not speeches:
        return Extract(None, (), failures)
    usable = list(speeches.values())
    try:
        side = system.reference(usable) if request.as_reference else system.probe(usable[0])
    except UnusableSpeechError as error:
        return Extract(
            None, (), failures | dict.fromkeys(speeches, Cause(error.reason, str(error)))
        )
    return Extract(side, [speech.quality for speech in usable], failures)
