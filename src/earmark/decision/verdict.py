"""What a verification answers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from earmark.reasons import Reason
from earmark.speech import Turn


class Verdict(StrEnum):
    """The answer to a claim. Each is equal to its word in lower case.

    Attributes:
        ACCEPT: The voice matches, at the false-accept rate asked for.
        REJECT: It is taken to be someone else; or an attempt has ended without an accept.
        RETRY: The audio does not settle it.

    Examples:
        >>> earmark.Verdict.ACCEPT == "accept"
        True
    """

    ACCEPT = "accept"
    REJECT = "reject"
    RETRY = "retry"


@dataclass(frozen=True)
class Decision:
    """What a verification answers. It is true for `accept` alone, and has `to_dict()` for JSON.

    Attributes:
        verdict: `accept`, `reject` or `retry`.
        reason: Why, for programs.
        advice: What the person speaking should do, if anything.
        score: How alike the voices are, on the method's own scale. None if nothing was scored.
        llr: The natural log of how much likelier the score is for this person than for another.
        method: The one that judged.
        speech_seconds: The speech that was found, without its pauses.
        turns: Who spoke when, with `any_voice` only.

    Examples:
        >>> decision = voices.verify("john", examples.SILENCE)
        >>> print(bool(decision), decision.verdict, decision.reason, decision.score)
        False retry no_speech None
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
