"""What recordings must be, to go into a voiceprint. Enrolment and evaluation share this rule."""

from collections.abc import Callable, Sequence

from earmark.decision.gates import (
    ENROLMENT_SPEECH_S,
    PART_SPEECH_S,
    PROBE_SPEECH_S,
    SEVERAL_VOICES,
    find_fault,
    is_false_start,
)
from earmark.decision.side import Side
from earmark.decision.templates import SideMaker
from earmark.decision.verdict import Decision
from earmark.errors import UnusableSpeechError, UsageError
from earmark.reasons import Reason
from earmark.speech import Speech, joined, origin_of, pooled
from earmark.speech.pieces import ends, without_repeats

# Recordings that arrive together are presumed to be of one person, unless the evidence is against.
LEAST_LLR_TOGETHER = -1.5
_MOST_COMPARED = 8
_BRIEF_ENROLMENT_S, _LEAST_WITH_ENDS_S = 12, 4
_WAY_ROUND = "If you know by other means that it is them, enrol it as trusted (--trusted)"

Decide = Callable[[Side, Side], Decision]


def admit(
    speeches: Sequence[Speech],
    maker: SideMaker,
    has_several_voices: Callable[[Speech, SideMaker | None], bool],
    decide: Decide | None,
    existing: Side | None,
) -> list[Speech]:
    """The speech that counts, to be added to any `existing` reference; or `UnusableSpeechError`.

    `decide` judges a probe against a reference. Without it, who speaks is not checked.
    """
    speeches = _past_the_gates(speeches, adding=existing is not None)
    is_brief = _seconds(speeches) < _BRIEF_ENROLMENT_S
    for speech in speeches:
        # In a shared pass, an announcement that is half of a recording colours the other half.
        if has_several_voices(speech, maker) or (is_brief and has_several_voices(speech, None)):
            raise SEVERAL_VOICES.error(speech.origin)
    if decide and existing:
        # Whoever joins a voiceprint passes from then on, so an addition must itself pass.
        for speech in _long_enough_to_judge(speeches):
            probe = maker.probe_for(existing, speech)
            if not (decision := decide(existing, probe)):
                raise _refusal(decision, speech, "was not accepted as the person who is enrolled")
    elif decide:
        _require_one_person(_long_enough_to_judge(speeches), maker, decide)
        if is_brief:
            _require_like_ends(speeches, maker, decide)
    return speeches


def _past_the_gates(speeches: Sequence[Speech], *, adding: bool) -> list[Speech]:
    """An addition need only be long enough to be checked."""
    if not speeches:
        raise UsageError("an enrolment needs at least one recording")
    speeches = [each for each in speeches if not is_false_start(each.quality)] or speeches[:1]
    least_s = PROBE_SPEECH_S if adding else ENROLMENT_SPEECH_S
    for speech in speeches:
        own_least_s = PART_SPEECH_S if len(speeches) > 1 else least_s
        if fault := find_fault(speech.quality, min_speech_s=own_least_s):
            raise fault.error(speech.origin)
    distinct = without_repeats(speeches)
    whole = pooled([each.quality for each in distinct])
    if len(speeches) > 1 and (fault := find_fault(whole, min_speech_s=least_s)):
        copies = " (repeated audio counts once)" if len(distinct) < len(speeches) else ""
        raise fault.error(origin_of(speeches) + copies)
    return distinct


def _require_one_person(speeches: Sequence[Speech], maker: SideMaker, decide: Decide) -> None:
    """Each against the longest few before it, which keeps the work linear."""
    mixed = len({each.quality.narrow for each in speeches}) > 1
    for at, speech in enumerate(speeches[1:], 1):
        reference = maker.reference(speeches[: min(at, _MOST_COMPARED)], telephone=mixed)
        decision = decide(reference, maker.probe(speech, telephone=mixed))
        unjudged = decision.reason == Reason.UNCALIBRATED_BAND
        # Where all are in a band that cannot be judged, no verdict can come of the voiceprint.
        if mixed if unjudged else not (decision.llr or 0) > LEAST_LLR_TOGETHER:
            finding = f"does not sound like the person in {speeches[0].origin}"
            raise _refusal(decision, speech, finding)


def _require_like_ends(speeches: Sequence[Speech], maker: SideMaker, decide: Decide) -> None:
    """A brief enrolment has few windows to show an announcement, which would be much of it."""
    for speech in speeches:
        if speech.audio.seconds >= _LEAST_WITH_ENDS_S:
            start, end = ends(speech)
            if (decide(maker.reference([start]), maker.probe(end)).llr or 0) < LEAST_LLR_TOGETHER:
                raise SEVERAL_VOICES.error(speech.origin)


def _long_enough_to_judge(speeches: Sequence[Speech]) -> list[Speech]:
    """The recordings, longest first, with those too short to be judged alone joined into groups."""
    groups: list[list[Speech]] = [[]]
    for speech in sorted(speeches, key=lambda speech: -speech.quality.speech_s):
        if _seconds(groups[-1]) >= PROBE_SPEECH_S:
            groups.append([])
        groups[-1].append(speech)
    if len(groups) > 1 and _seconds(groups[-1]) < PROBE_SPEECH_S:
        groups[-2:] = [groups[-2] + groups[-1]]
    return list(map(joined, groups))


def _refusal(decision: Decision, speech: Speech, finding: str) -> UnusableSpeechError:
    if decision.reason == Reason.UNCALIBRATED_BAND:
        message = f"{speech.origin}: {decision.advice} {_WAY_ROUND}"
        return UnusableSpeechError(message, decision.reason)
    message = f"{speech.origin}: this {finding}; nothing was enrolled. {_WAY_ROUND}"
    return UnusableSpeechError(message, Reason.DIFFERENT_SPEAKERS)


def _seconds(speeches: Sequence[Speech]) -> float:
    return sum(speech.quality.speech_s for speech in speeches)
