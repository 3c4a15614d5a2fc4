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

# Recordings that arrive together are presumed to be of one person, unless the evidence is against.
_LEAST_LLR_TOGETHER = -1.5
_WAY_ROUND = "If you know by other means that it is them, enrol it as trusted (--trusted)"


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


def require_same_person(decision: Decision, speech: Speech, other: Speech) -> None:
    """`decision` is on `speech` against the speaker of `other`, which came in the same call."""
    if decision.reason == UNCALIBRATED_BAND or not (decision.llr or 0) > _LEAST_LLR_TOGETHER:
        raise _not_them(decision, speech, f"this does not sound like the person in {other.origin}")


def require_accepted(decision: Decision, speech: Speech) -> None:
    """Whoever joins a voiceprint passes from then on, so an addition must itself pass."""
    if not decision:
        raise _not_them(decision, speech, "this was not accepted as the person who is enrolled")


def _not_them(decision: Decision, speech: Speech, finding: str) -> UnusableSpeechError:
    if decision.reason == UNCALIBRATED_BAND:
        message = f"{speech.origin}: {decision.advice} {_WAY_ROUND}"
        return UnusableSpeechError(message, decision.reason)
    message = f"{speech.origin}: {finding}; nothing was enrolled. {_WAY_ROUND}"
    return UnusableSpeechError(message, "different_speakers")


def _seconds(speeches: Sequence[Speech]) -> float:
    return sum(speech.quality.speech_s for speech in speeches)


def _unusable(speeches: Sequence[Speech], fault: Fault) -> UnusableSpeechError:
    return UnusableSpeechError(f"{origin_of(speeches)}: {fault.advice}", fault.reason)
