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
    """What `Verifier.enroll` answers. `to_dict()` gives it for JSON.

    Attributes:
        name: The speaker's.
        method: The one that made the voiceprint.
        speech_seconds: All the speech that the voiceprint holds.
        added_seconds: The speech that came with this call.
        ideal_seconds: How much is worth enrolling.
        take: The id by which `delete` undoes this call.
        replaced: Whether an earlier voiceprint is gone.
        consent: The note that now applies, from this call or an earlier one.
        expires: The expiry that now applies.
        groups: All that the name is in.
        close_match: Another name that probably has the same voice.

    Examples:
        >>> voices.enroll("ana", examples.probes("ljspeech")[0]).progress < 1
        True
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
    """One enrolled speaker in an `Identification`.

    Attributes:
        name: The speaker's.
        score: As in a `Decision`.
        llr: As in a `Decision`. It compares across methods.
        method: That of their voiceprint.

    Examples:
        >>> voices.identify(examples.probes("john")[0]).candidates[0].name
        'john'
    """

    name: str
    score: float
    llr: float
    method: str


@dataclass(frozen=True)
class Identification:
    """What `Verifier.identify` answers. It is true for `accept` alone, and has `to_dict()`.

    Attributes:
        name: The speaker's, or None unless the verdict is `accept`.
        verdict: `accept`, `reject` or `retry`.
        reason: Why, for programs.
        advice: What the person speaking should do, if anything.
        candidates: The best matches, the likeliest first.
        speech_seconds: The speech that was found, without its pauses.
        likeliest: A guess at the name, for any speech at all. It is never an accept.
        likeliest_probability: Supposes that the speaker is enrolled, so a stranger may get 1.
        turns: Who spoke when, with `any_voice` only.

    Examples:
        >>> voices.identify(examples.probes("cori")[0]).likeliest
        'cori'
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
    """Two names that are probably one voice, from `Verifier.duplicates`. It has `to_dict()`.

    Attributes:
        names: Both, in order.
        score: As in a `Decision`.
        llr: As in a `Decision`.

    Examples:
        >>> _ = voices.enroll("jon", examples.enrolment("john")[0])
        >>> voices.duplicates()[0].names
        ('john', 'jon')
    """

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
    """What `Verifier.info` answers: all that a `Speaker` has, and more.

    Attributes:
        locked_seconds (int): How long the service will go on refusing the name, or 0.
        takes: What each enrolment added, the oldest first. Each has an `id`, `time`,
            `speech_seconds`, `band` (`wideband` or `telephone`) and `trusted`.
        groups: All that the name is in.

    Examples:
        >>> voices.info("john").takes[0].band
        'wideband'
    """

    takes: tuple[TakeInfo, ...] = ()
    groups: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        takes = [take.to_dict() for take in self.takes]
        return {**super().to_dict(), "takes": takes, "groups": [*self.groups]}
