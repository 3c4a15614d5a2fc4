"""What enrolment and identification answer."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from earmark.decision.gates import IDEAL_ENROLMENT_S
from earmark.decision.verdict import Decision, Verdict, listed
from earmark.reasons import Reason
from earmark.speech import Turn
from earmark.store.directory import ListedSpeaker
from earmark.store.records import Record


@dataclass(frozen=True)
class Enrolment:
    """`speech_seconds` is all that the voiceprint holds; `added_seconds` came with this call.

    `take` is the id by which to undo the call. `replaced` says that an earlier voiceprint is gone.
    `consent`, `expires` and `groups` are those that now apply, whether given with this call or
    before. `close_match` is another name that probably has the same voice.
    """

    name: str
    method: str
    speech_seconds: float
    added_seconds: float
    ideal_seconds: float = IDEAL_ENROLMENT_S
    take: str = field(default="", compare=False)
    replaced: bool = False
    consent: str | None = None
    expires: datetime | None = None
    groups: tuple[str, ...] = ()
    close_match: str | None = None

    @property
    def progress(self) -> float:
        """From 0 to 1. The voiceprint works already; more speech means fewer retries."""
        return min(self.speech_seconds / self.ideal_seconds, 1.0)

    def to_dict(self) -> dict[str, Any]:
        expires = self.expires and self.expires.isoformat()
        return {
            **asdict(self),
            "expires": expires,
            "groups": [*self.groups],
            "progress": self.progress,
        }


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float
    llr: float
    method: str


@dataclass(frozen=True)
class Identification:
    """True, and with a `name`, for `accept` alone. `candidates` are the likeliest first.

    `likeliest` is a guess, for any speech at all. Its probability supposes that the speaker is
    enrolled, so a stranger gets a high one too. `turns` are as in a `Decision`.
    """

    name: str | None
    verdict: Verdict
    reason: Reason
    advice: str | None
    candidates: tuple[Candidate, ...]
    speech_seconds: float
    likeliest: str | None = None
    likeliest_probability: float | None = None
    turns: tuple[Turn, ...] | None = None

    def __bool__(self) -> bool:
        return self.verdict is Verdict.ACCEPT

    def to_dict(self) -> dict[str, Any]:
        candidates = [asdict(candidate) for candidate in self.candidates]
        words = {"verdict": self.verdict.value, "reason": self.reason.value}
        return {**vars(self), **words, "candidates": candidates, "turns": listed(self.turns)}


Result = TypeVar("Result", bound=Decision | Identification)


@dataclass(frozen=True)
class Duplicate:
    """Two names, in order, that are probably one voice."""

    names: tuple[str, str]
    score: float
    llr: float

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "names": [*self.names]}


@dataclass(frozen=True)
class TakeInfo(Record):
    """What one enrolment added. `band` is `wideband` or `telephone`."""

    id: str
    time: datetime
    speech_seconds: float
    band: str
    trusted: bool


@dataclass(frozen=True)
class SpeakerInfo(ListedSpeaker):
    """A speaker with their takes, the oldest first, and their groups."""

    takes: tuple[TakeInfo, ...] = ()
    groups: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        takes = [take.to_dict() for take in self.takes]
        return {**super().to_dict(), "takes": takes, "groups": [*self.groups]}
