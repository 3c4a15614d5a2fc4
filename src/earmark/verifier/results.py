"""What enrolment and identification answer."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from earmark.decision.gates import IDEAL_ENROLMENT_S
from earmark.decision.verdict import Verdict
from earmark.reasons import Reason
from earmark.store.records import Record, Speaker


@dataclass(frozen=True)
class Enrolment:
    """`speech_seconds` is all that the voiceprint holds; `added_seconds` came with this call.

    `take` is the id by which to undo the call. `replaced` says that an earlier voiceprint is gone.
    `consent` and `expires` are those that now apply, whether given with this call or before.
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

    @property
    def progress(self) -> float:
        """From 0 to 1. The voiceprint works already; more speech means fewer retries."""
        return min(self.speech_seconds / self.ideal_seconds, 1.0)

    def to_dict(self) -> dict[str, Any]:
        expires = self.expires and self.expires.isoformat()
        return {**asdict(self), "expires": expires, "progress": self.progress}


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float
    llr: float
    method: str


@dataclass(frozen=True)
class Identification:
    """True, and with a `name`, for `accept` alone. `candidates` are the likeliest first."""

    name: str | None
    verdict: Verdict
    reason: Reason
    advice: str | None
    candidates: tuple[Candidate, ...]
    speech_seconds: float

    def __bool__(self) -> bool:
        return self.verdict is Verdict.ACCEPT

    def to_dict(self) -> dict[str, Any]:
        candidates = [asdict(candidate) for candidate in self.candidates]
        words = {"verdict": self.verdict.value, "reason": self.reason.value}
        return {**vars(self), **words, "candidates": candidates}


@dataclass(frozen=True)
class TakeInfo(Record):
    """What one enrolment added. `band` is `wideband` or `telephone`."""

    id: str
    time: datetime
    speech_seconds: float
    band: str
    trusted: bool


@dataclass(frozen=True)
class SpeakerInfo(Speaker):
    """A speaker with their takes, the oldest first."""

    takes: tuple[TakeInfo, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "takes": [take.to_dict() for take in self.takes]}
