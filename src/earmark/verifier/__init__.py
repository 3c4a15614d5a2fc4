"""Enrol, verify and identify, over a store."""

from earmark.store.prompts import Prompt
from earmark.store.records import Speaker
from earmark.verifier.comparison import compare
from earmark.verifier.results import Candidate, Enrolment, Identification, SpeakerInfo
from earmark.verifier.verifier import Verifier

__all__ = [
    "Candidate",
    "Enrolment",
    "Identification",
    "Prompt",
    "Speaker",
    "SpeakerInfo",
    "Verifier",
    "compare",
]
