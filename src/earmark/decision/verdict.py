"""What a verification answers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from earmark.reasons import Reason
from earmark.speech import Turn


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    RETRY = "retry"


@dataclass(frozen=True)
class Decision:
    """True for `accept` alone. `score` and `llr` are None where the audio was not scored.

    `reason` is stable, for programs; `advice` is for the person speaking. There are `turns` only
    where any of a recording's voices was asked about.
    """

    verdict: Verdict
    reason: Reason
    advice: str | None
    score: float | None
    llr: float | None
    method: str
    speech_seconds: float
    turns: tuple[Turn, ...] | None = None

    def __bool__(self) -> bool:
        return self.verdict is Verdict.ACCEPT

    def to_dict(self) -> dict[str, Any]:
        words = {"verdict": self.verdict.value, "reason": self.reason.value}
        return {**vars(self), **words, "turns": listed(self.turns)}


def listed(turns: Sequence[Turn] | None) -> list[dict[str, Any]] | None:
    return None if turns is None else list(map(asdict, turns))


@dataclass(frozen=True, eq=False)
class Scores:
    """Many trials' results, in arrays of one shape.

    A trial is `judged` if there are thresholds for its bands. Otherwise its llr is 0. One that is
    neither `accepted` nor `rejected` is a retry.
    """

    score: np.ndarray
    llr: np.ndarray
    judged: np.ndarray
    accepted: np.ndarray
    rejected: np.ndarray

    def decision(
        self, trial: tuple[int, ...], method: str, speech_seconds: float, *, processed: bool
    ) -> Decision:
        """`processed` says that the probe is unlike ordinary speech, which changes the advice."""
        figures = float(self.score[trial]), float(self.llr[trial]), method, speech_seconds
        if self.accepted[trial]:
            return Decision(Verdict.ACCEPT, Reason.MATCH, None, *figures)
        if self.rejected[trial]:
            return Decision(Verdict.REJECT, Reason.MISMATCH, None, *figures)
        if not self.judged[trial]:
            advice = "This method cannot judge that kind of line. Use another microphone or method."
            return Decision(Verdict.RETRY, Reason.UNCALIBRATED_BAND, advice, *figures)
        advice = "Speak again, for longer and close to the microphone."
        if processed:
            advice = (
                "The sound is distorted or heavily processed. Turn off noise suppression and "
                "effects, lower the gain, and check the recording's sample rate and bit rate."
            )
        return Decision(Verdict.RETRY, Reason.INCONCLUSIVE, advice, *figures)
