"""Answers for callers who may learn whether a voice passed, and nothing more."""

from dataclasses import replace

from earmark.decision.verdict import Verdict
from earmark.reasons import Reason
from earmark.verifier.results import Result

# Were these told apart, they would show that a name is enrolled, and which way to climb.
TELLING = (
    Reason.MISMATCH,
    Reason.INCONCLUSIVE,
    Reason.UNCALIBRATED_BAND,
    Reason.UNKNOWN_SPEAKER,
    Reason.VOICEPRINT_CHANGED,
    Reason.NOBODY,
    Reason.AMBIGUOUS,
    Reason.LOCKED,
)


def concealed(result: Result) -> Result:
    """One answer for a mismatch, a near miss and an unknown name."""
    if result.reason not in TELLING:
        return result
    advice = "The voice was not recognised. Try again, for longer and close to the microphone."
    return replace(
        result, verdict=Verdict.REJECT, reason=Reason.NOT_ACCEPTED, advice=advice, turns=None
    )
