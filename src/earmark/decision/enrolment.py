"""What recordings must be, to go into a voiceprint."""

from collections.abc import Sequence

from earmark.decision.gates import (
    PROBE_SPEECH_S,
    Fault,
    enrolment_fault,
    find_fault,
    is_false_start,
)
from earmark.decision.verdict import UNCALIBRATED_BAND, Decision
from earmark.errors import UnusableSpeechError, UsageError
from earmark.features.speech import Speech, joined, origin_of

# Recordings that arrive together are presumed to be of one person, until the evidence is against
# it. One that is added to a voiceprint could let a stranger in, so the evidence must be for it.
_LEAST_LLR_TOGETHER, _LEAST_LLR_ADDED = -1.5, 0.0


def require_speech(speech: Speech) -> None:
    if not speech.quality.speech_s and (fault := find_fault(speech.quality)):
        raise _unusable([speech], fault)


def enrollable(speeches: Sequence[Speech], *, adding: bool) -> Sequence[Speech]:
    """The recordings that count, if they pass the gates."""
    if not speeches:
        raise UsageError("an enrolment needs at least one recording")
    speeches = [each for each in speeches if not is_false_start(each.quality)] or speeches[:1]
    if found := enrolment_fault([speech.quality for speech in speeches], adding=adding):
        fault, faulty = found
        raise _unusable(speeches[faulty], fault)
    return speeches


def scorable(speeches: Sequence[Speech]) -> list[Speech]:
    """The recordings, longest first, with those too short to be judged alone joined into groups."""
    groups: list[list[Speech]] = [[]]
    for speech in sorted(speeches, key=lambda speech: -speech.quality.speech_s):
        if _seconds(groups[-1]) >= PROBE_SPEECH_S:
            groups.append([])
        groups[-1].append(speech)
    if len(groups) > 1 and _seconds(groups[-1]) < PROBE_SPEECH_S:
        groups[-2:] = [groups[-2] + groups[-1]]
    return [joined(group) if len(group) > 1 else group[0] for group in groups]


def require_same_person(decision: Decision, speech: Speech, other: Speech | None) -> None:
    """`decision` is on `speech` against the `other` recording's speaker, or else the voiceprint."""
    if decision.reason == UNCALIBRATED_BAND:
        raise UnusableSpeechError(f"{speech.origin}: {decision.advice}", decision.reason)
    if decision.llr is None or not decision.llr > (
        _LEAST_LLR_TOGETHER if other else _LEAST_LLR_ADDED
    ):
        whom = f"in {other.origin}" if other else "who is enrolled"
        raise UnusableSpeechError(
            f"{speech.origin}: this does not sound like the person {whom}; nothing was enrolled",
            "different_speakers",
        )


def _seconds(speeches: Sequence[Speech]) -> float:
    return sum(speech.quality.speech_s for speech in speeches)


def _unusable(speeches: Sequence[Speech], fault: Fault) -> UnusableSpeechError:
    return UnusableSpeechError(f"{origin_of(speeches)}: {fault.advice}", fault.reason)
