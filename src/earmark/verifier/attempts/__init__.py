"""Attempts: one claim that hears several recordings or a stream, on one false-accept budget."""

from earmark.verifier.attempts.attempt import Attempt
from earmark.verifier.attempts.hearing import Hearing
from earmark.verifier.attempts.state import AttemptState, Purpose

__all__ = ["Attempt", "AttemptState", "Hearing", "Purpose"]
