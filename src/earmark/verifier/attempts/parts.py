"""Which of the speech that an attempt hears may count: what is new, clear, and of one voice."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

from earmark.decision.admission import LEAST_LLR_TOGETHER
from earmark.decision.evidence import LEAST_LLR_OF_ONE_VOICE, is_copy, pooled_take
from earmark.decision.gates import REPEATED, SEVERAL_VOICES, Fault
from earmark.decision.population import Claims
from earmark.decision.side import Side
from earmark.decision.takes import Take, make_take
from earmark.decision.templates import SideMaker
from earmark.reasons import Reason
from earmark.speech import Speech
from earmark.system import System
from earmark.verifier.attempts.state import KEEP_SPEAKING, AttemptState

# One piece of a long call may well sound like another person, but seldom two in a row.
_UNLIKE_PIECES = 2


class Claim(NamedTuple):
    """What an attempt is judged by. An enrolment has no `reference`."""

    system: System
    reference: Side | None
    claims: Claims


def gated(
    state: AttemptState, system: System, maker: SideMaker, speech: Speech
) -> AttemptState | None:
    """With its advice, if the speech fails a gate."""
    if (retry := system.screen(speech, maker)) is None:
        return None
    if retry.reason is Reason.SEVERAL_VOICES:
        return _stray(state, speech, is_sure=True)
    return state.advised(Fault(retry.reason, retry.advice or ""))


def with_part(state: AttemptState, claim: Claim, maker: SideMaker, speech: Speech) -> AttemptState:
    """With speech that passed the gates, or else with the reason why it does not count."""
    system = claim.system
    if claim.reference is None:
        take, probe = make_take(maker, [speech]), maker.probe(speech, telephone=True)
    else:
        probe = maker.probe(speech, telephone=True)
        own = maker.reference([speech], telephone=True)
        take = Take(own.template, own.quality, own.telephone, (maker.probe(speech),))
        probe = maker.probe_for(claim.reference, speech) if speech.quality.narrow else probe
    if is_copy(system.scorer, probe, state.probes):
        return state.advised(REPEATED)
    if (llr := _likeness(state, claim, maker, speech)) < LEAST_LLR_OF_ONE_VOICE:
        return _stray(state, speech, is_sure=llr < LEAST_LLR_TOGETHER)
    probes = *state.probes, Take(probe.template, probe.quality, probe.telephone)
    return replace(state, probes=probes, takes=(*state.takes, take)).advised(KEEP_SPEAKING)


def watched(state: AttemptState, claim: Claim, speech: Speech) -> AttemptState:
    """After the accept, for speech that comes later."""
    maker = SideMaker(claim.system.method)
    if (retry := claim.system.screen(speech, maker)) is not None:
        return replace(state, voice_changed=retry.reason is Reason.SEVERAL_VOICES)
    llr = _likeness(state, claim, maker, speech)
    count = state.unlike_pieces + 1 if llr < LEAST_LLR_OF_ONE_VOICE else 0
    return replace(state, unlike_pieces=count, voice_changed=count >= _UNLIKE_PIECES)


def _likeness(state: AttemptState, claim: Claim, maker: SideMaker, speech: Speech) -> float:
    """An llr against the attempt's own earlier speech, which tells nothing of the voiceprint."""
    system = claim.system
    claims = None if system.calibration else claim.claims._replace(names=[""])
    if not state.takes or not system.has_thresholds(claims):
        return inf
    earlier = pooled_take(system.method, state.takes)
    llr = system.score([earlier], [maker.probe_for(earlier, speech)], claims=claims).llr
    return float(llr[0, 0])


def _stray(state: AttemptState, speech: Speech, *, is_sure: bool) -> AttemptState:
    stray_s, second_voice = state.stray_s + speech.quality.speech_s, state.second_voice or is_sure
    return replace(state, stray_s=stray_s, second_voice=second_voice).advised(SEVERAL_VOICES)
