"""Answers for callers who may learn whether a voice passed, and nothing more."""

from dataclasses import replace
from typing import TypeVar

from earmark.decision.verdict import Decision, Verdict
from earmark.verifier.results import Identification

Result = TypeVar("Result", Decision, Identification)


def not_accepted(result: Result) -> Result:
    """One answer for a mismatch, a near miss and an unknown name.

    Were a near miss told apart, it would show that the name is enrolled, and which way to climb.
    """
    advice = "The voice was not recognised. Try again, for longer and close to the microphone."
    return replace(result, verdict=Verdict.REJECT, reason="not_accepted", advice=advice)
