"""Enrol, verify and identify, over a store."""

from earmark.store.directory import ListedSpeaker
from earmark.store.prompts import Prompt
from earmark.store.records import Speaker
from earmark.verifier.attempts import Attempt
from earmark.verifier.overview import Overview
from earmark.verifier.results import Candidate, Duplicate, Enrolment, Identification, SpeakerInfo
from earmark.verifier.storeless import compare, timeline
from earmark.verifier.verifier import Verifier

__all__ = [
    "Attempt",
    "Candidate",
    "Duplicate",
    "Enrolment",
    "Identification",
    "ListedSpeaker",
    "Overview",
    "Prompt",
    "Speaker",
    "SpeakerInfo",
    "Verifier",
    "compare",
    "timeline",
]
