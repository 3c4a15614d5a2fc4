"""Which of the speech that an attempt hears may count: what is new, clear, and of one voice."""

from dataclasses import replace
from typing import NamedTuple

from earmark.decision.evidence import LEAST_LLR_OF_ONE_VOICE, is_copy
from earmark.decision.gates import REPEATED, SEVERAL_VOICES, Fault
from earmark.decision.population import Claims
from earmark.decision.side import Side
from earmark.decision.takes import Take, make_take, reference_of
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


def gated(state: AttemptState, system: System, speech: Speech) -> AttemptState | None:
    """With its advice, if the speech fails a gate."""
    if (retry := system.screen(speech)) is None:
        return None
    if retry.reason is Reason.SEVERAL_VOICES:
        return _stray(state, speech)
    return state.advised(Fault(retry.reason, retry.advice or ""))


def with_part(state: AttemptState, claim: Claim, speech: Speech) -> AttemptState:
    """With speech that passed the gates, or else with the reason why it does not count."""
    system, maker = claim.system, SideMaker(claim.system.method)
    if claim.reference is None:
        take, probe = make_take(maker, [speech]), maker.probe(speech, telephone=True)
    else:
        probe, own = maker.probe_for(claim.reference, speech), maker.reference([speech])
        # Only what scoring needs anyway is made, though few attempts are ever learnt.
        telephone = probe.telephone if system.method.symmetric else None
        take = Take(own.template, own.quality, telephone, (maker.probe(speech),))
    if is_copy(system.scorer, probe, state.probes):
        return state.advised(REPEATED)
    if _is_another_voice(state, claim, maker, speech):
        return _stray(state, speech)
    probes = *state.probes, Take(probe.template, probe.quality, probe.telephone)
    return replace(state, probes=probes, takes=(*state.takes, take)).advised(KEEP_SPEAKING)


def watched(state: AttemptState, claim: Claim, speech: Speech) -> AttemptState:
    """After the accept, for speech that comes later."""
    if (retry := claim.system.screen(speech)) is not None:
        return replace(state, voice_changed=retry.reason is Reason.SEVERAL_VOICES)
    is_unlike = _is_another_voice(state, claim, SideMaker(claim.system.method), speech)
    count = state.unlike_pieces + 1 if is_unlike else 0
    return replace(state, unlike_pieces=count, voice_changed=count >= _UNLIKE_PIECES)


def _is_another_voice(state: AttemptState, claim: Claim, maker: SideMaker, speech: Speech) -> bool:
    """It goes by the attempt's own speech, and so tells nothing of the voiceprint."""
    system = claim.system
    claims = None if system.calibration else claim.claims._replace(names=[""])
    if not state.takes or not system.has_thresholds(claims):
        return False
    earlier = reference_of(system.method, state.takes)
    llr = system.score([earlier], [maker.probe_for(earlier, speech)], claims=claims).llr
    return bool(llr[0, 0] < LEAST_LLR_OF_ONE_VOICE)


def _stray(state: AttemptState, speech: Speech) -> AttemptState:
    return replace(state, stray_s=state.stray_s + speech.quality.speech_s).advised(SEVERAL_VOICES)
