"""Self-hosted, text-independent speaker verification."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.audio import Audio, load_audio
    from earmark.decision.verdict import Decision, Verdict
    from earmark.errors import EarmarkError
    from earmark.presets import load_system, save_system, system_from_function
    from earmark.reasons import Reason
    from earmark.speech import Turn, listen
    from earmark.system import System
    from earmark.turns import Timeline
    from earmark.verifier import (
        Attempt,
        Candidate,
        Duplicate,
        Enrolment,
        Identification,
        ListedSpeaker,
        Overview,
        Prompt,
        Speaker,
        SpeakerInfo,
        Verifier,
        compare,
        timeline,
    )

__all__ = [
    "Attempt",
    "Audio",
    "Candidate",
    "Decision",
    "Duplicate",
    "EarmarkError",
    "Enrolment",
    "Identification",
    "ListedSpeaker",
    "Overview",
    "Prompt",
    "Reason",
    "Speaker",
    "SpeakerInfo",
    "System",
    "Timeline",
    "Turn",
    "Verdict",
    "Verifier",
    "compare",
    "listen",
    "load_audio",
    "load_system",
    "save_system",
    "system_from_function",
    "timeline",
]

# Names load on first use, so that `earmark --help` need not wait for NumPy.
_HOMES = {
    "Audio": "audio",
    "Decision": "decision.verdict",
    "EarmarkError": "errors",
    "Reason": "reasons",
    "System": "system",
    "Timeline": "turns",
    "Turn": "speech",
    "Verdict": "decision.verdict",
    "listen": "speech",
    "load_audio": "audio",
    "load_system": "presets",
    "save_system": "presets",
    "system_from_function": "presets",
    "Attempt": "verifier",
    "Candidate": "verifier",
    "Duplicate": "verifier",
    "Enrolment": "verifier",
    "Identification": "verifier",
    "ListedSpeaker": "verifier",
    "Overview": "verifier",
    "Prompt": "verifier",
    "Speaker": "verifier",
    "SpeakerInfo": "verifier",
    "Verifier": "verifier",
    "compare": "verifier",
    "timeline": "verifier",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'earmark' has no attribute {name!r}")
    return getattr(import_module(f"earmark.{_HOMES[name]}"), name)
