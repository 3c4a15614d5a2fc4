"""What a verification answers."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

import numpy as np

UNCALIBRATED_BAND = "uncalibrated_band"


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    RETRY = "retry"


@dataclass(frozen=True)
class Decision:
    """True for `accept` alone. `score` and `llr` are None where the audio was not scored.

    `reason` is stable, for programs; `advice` is for the person speaking.
    """

    verdict: Verdict
    reason: str
    advice: str | None
    score: float | None
    llr: float | None
    method: str
    speech_seconds: float

    def __bool__(self) -> bool:
        return self.verdict is Verdict.ACCEPT

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "verdict": self.verdict.value}


@dataclass(frozen=True, eq=False)
class Scores:
    """Many trials' results, in arrays of one shape. Without a calibration there is only `score`.

    A trial that is neither `accepted` nor `rejected` is a retry.
    """

    score: np.ndarray
    llr: np.ndarray | None = None
    accepted: np.ndarray | None = None
    rejected: np.ndarray | None = None

    def decision(
        self, trial: tuple[int, ...], method: str, speech_seconds: float, *, calibrated: bool
    ) -> Decision:
        assert self.llr is not None, "only calibrated scores hold decisions"
        assert self.accepted is not None
        assert self.rejected is not None
        figures = float(self.score[trial]), float(self.llr[trial]), method, speech_seconds
        if self.accepted[trial]:
            return Decision(Verdict.ACCEPT, "match", None, *figures)
        if self.rejected[trial]:
            return Decision(Verdict.REJECT, "mismatch", None, *figures)
        if not calibrated:
            advice = "This method cannot judge that kind of line. Use another microphone or method."
            return Decision(Verdict.RETRY, UNCALIBRATED_BAND, advice, *figures)
        advice = "Speak again, for longer and close to the microphone."
        return Decision(Verdict.RETRY, "inconclusive", advice, *figures)
