"""All that an attempt knows between one recording and the next. It holds no audio."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

import numpy as np

from earmark.decision.evidence import MOST_RECORDINGS, MOST_SPEECH_S
from earmark.decision.gates import IDEAL_ENROLMENT_S, Fault
from earmark.decision.takes import Take, packed_takes, unpacked_takes
from earmark.decision.verdict import Decision, Verdict
from earmark.packing import pack, unpack
from earmark.reasons import Reason

LIFETIME_S = 300  # by the clock, and of audio
LONGEST_WATCH_S = 2 * 3600
MOST_ANSWERS = 3
KEEP_SPEAKING = Fault(Reason.KEEP_SPEAKING, "Keep speaking.")
_MOST_STRAY_SHARE = 0.5  # of the speech that counts
_KIND = "stored attempt"


class Purpose(StrEnum):
    VERIFY = auto()
    ENROLL = auto()


@dataclass(frozen=True, eq=False)
class AttemptState:
    """A `patient` attempt never rejects before its limits, since an early end would tell an
    impostor how far off they are. `lineage` has the ids of the voiceprint's takes at the start, and
    is empty for a name that is not enrolled.

    Each part that counts is in `probes` as it is scored, and in `takes` as it would be enrolled.
    """

    name: str
    purpose: Purpose
    method: str = ""
    fingerprint: str = ""
    deadline: float = 0
    far: float | None = None
    prompted: bool = False
    patient: bool = False
    watch: bool = False
    lineage: list[str] = field(default_factory=list)

    probes: tuple[Take, ...] = ()
    takes: tuple[Take, ...] = ()
    recordings: int = 0
    heard_s: float = 0
    looked_s: float = 0  # the speech at the last look
    stray_s: float = 0  # speech that was left out as perhaps another's
    second_voice: bool = False  # some of which surely was
    wrong_digits: bool = False
    prompt_id: str | None = None
    digits: str | None = None

    is_over: bool = False
    reason: Reason = KEEP_SPEAKING.reason
    advice: str | None = KEEP_SPEAKING.advice
    look_reason: Reason | None = None
    score: float | None = None
    llr: float | None = None
    unlike_pieces: int = 0  # in a row, since the accept
    voice_changed: bool = False
    counted: int = 0  # which of the name's failures it is, in the service
    is_learnt: bool = False

    @property
    def speech_s(self) -> float:
        return round(sum(take.quality.speech_s for take in self.takes), 2)

    @property
    def is_accepted(self) -> bool:
        return self.is_over and self.reason is Reason.MATCH

    @property
    def is_watching(self) -> bool:
        return self.watch and self.is_accepted and not self.voice_changed

    @property
    def is_listening(self) -> bool:
        return not self.is_over or self.is_watching

    @property
    def is_scored(self) -> bool:
        return self.look_reason is not None or self.wrong_digits

    @property
    def heard_another(self) -> bool:
        return self.second_voice or self.stray_s > _MOST_STRAY_SHARE * self.speech_s

    @property
    def progress(self) -> float:
        """From 0 to 1, at which it ends. It says nothing of the scores."""
        if self.purpose is Purpose.ENROLL:
            return min(self.speech_s / IDEAL_ENROLMENT_S, 1)
        most = MOST_ANSWERS if self.prompted else MOST_RECORDINGS
        return min(max(self.speech_s / MOST_SPEECH_S, self.recordings / most), 1)

    @property
    def verdict(self) -> str:
        """An enrolment never ends as `accept`."""
        if self.is_over and self.purpose is Purpose.ENROLL:
            return "enrolled" if self.reason is Reason.ENROLLED else "refused"
        return self.decision.verdict.value

    @property
    def decision(self) -> Decision:
        verdict = Verdict.REJECT if self.is_over else Verdict.RETRY
        verdict = Verdict.ACCEPT if self.is_accepted else verdict
        figures = self.score, self.llr, self.method, self.speech_s
        return Decision(verdict, self.reason, self.advice, *figures)

    def lineage_is_in(self, takes: Iterable[Take]) -> bool:
        """Whether a voiceprint of these takes has lost none that it had at the start."""
        return {take.id for take in takes} >= set(self.lineage)

    def advised(self, fault: Fault) -> "AttemptState":
        return replace(self, reason=fault.reason, advice=fault.advice)

    def ended(self, reason: Reason, advice: str | None = None) -> "AttemptState":
        return replace(
            self, is_over=True, reason=reason, advice=advice, prompt_id=None, digits=None
        )

    def at(self, now: float) -> "AttemptState":
        """As it stands at that time."""
        return self.ended(Reason.EXPIRED) if now >= self.deadline and not self.is_over else self

    def to_bytes(self) -> bytes:
        header = dict(vars(self))
        sides = {name: header.pop(name) for name in ("probes", "takes")}
        arrays = {
            name: np.frombuffer(packed_takes(own), np.uint8) for name, own in sides.items() if own
        }
        return pack(_KIND, {"state": header}, arrays)

    @classmethod
    def from_bytes(cls, packed: bytes) -> "AttemptState":
        with unpack(_KIND, packed) as (header, arrays):
            values = header["state"]
            values |= {name: tuple(unpacked_takes(own.tobytes())) for name, own in arrays.items()}
            for name, kind in (("purpose", Purpose), ("reason", Reason), ("look_reason", Reason)):
                values[name] = values[name] and kind(values[name])
            return cls(**values)
