"""Moves attempts on. Each step makes a new state, which the caller keeps in memory or a store."""

from dataclasses import replace

from earmark import prompts
from earmark.decision.evidence import (
    LEAST_TO_REJECT_S,
    MOST_RECORDINGS,
    look_is_due,
    pooled_probe,
    share_of_a_look,
)
from earmark.decision.gates import ENROLMENT_SPEECH_S, REPEATED, SEVERAL_VOICES, Fault, find_fault
from earmark.decision.rule import Query
from earmark.decision.takes import reference_of
from earmark.decision.templates import SideMaker
from earmark.errors import (
    NameTakenError,
    PromptError,
    PromptLimitError,
    UnknownSpeakerError,
    UsageError,
)
from earmark.reasons import Reason
from earmark.speech import Quality
from earmark.speech.listener import Heard
from earmark.store import Store
from earmark.store.records import StoredVoiceprint
from earmark.system import System
from earmark.verifier.attempts.learning import Learning
from earmark.verifier.attempts.parts import Claim, gated, watched, with_part
from earmark.verifier.attempts.state import (
    KEEP_SPEAKING,
    LIFETIME_S,
    LONGEST_WATCH_S,
    AttemptState,
    Purpose,
)
from earmark.verifier.populations import Populations
from earmark.verifier.systems import Systems
from earmark.verifier.voiceprints import takes_of

_WRONG_DIGITS = Fault(
    Reason.WRONG_DIGITS, "Those were not the digits asked for. Say the new ones clearly."
)
_OLD_DIGITS = Fault(Reason.WRONG_DIGITS, "Those digits had expired. Say the new ones.")


class Hearing:
    def __init__(self, store: Store, systems: Systems, populations: Populations) -> None:
        self._store, self._systems, self._populations = store, systems, populations
        self.learning = Learning(store, systems)

    def open(
        self,
        name: str,
        purpose: Purpose = Purpose.VERIFY,
        *,
        prompted: bool = False,
        far: float | None = None,
        watch: bool = False,
        patient: bool = False,
        any_name: bool = False,
    ) -> AttemptState:
        """With `any_name`, an unknown name is no error, and fails as an impostor would."""
        voiceprint = self._store.voiceprints.get(name)
        if purpose is Purpose.ENROLL:
            if prompted or watch or far is not None:
                raise UsageError("an enrolment's attempt takes no prompt, watch or far")
            if voiceprint:
                raise NameTakenError(name)
        elif not (voiceprint or any_name):
            raise UnknownSpeakerError(name)
        if prompted:
            prompts.require_recogniser()
        system = self._system(voiceprint or self._stand_in(name, purpose))
        if purpose is Purpose.VERIFY:
            system.require_thresholds(self._populations.claims(system))
            system.query(far)
        lineage = (
            [take.id for take in takes_of(voiceprint, with_pieces=False)] if voiceprint else []
        )
        start = name, purpose, system.name, system.fingerprint, self._now() + LIFETIME_S
        state = AttemptState(*start, far, prompted, patient, watch, lineage)
        return self._with_new_digits(state) if prompted else state

    def hear(self, state: AttemptState, heard: Heard) -> AttemptState:
        if not (state := state.at(self._now())).is_listening:
            return state
        if (claim := self._claim(state)) is None:
            return state.ended(Reason.VOICEPRINT_CHANGED)
        if state.is_watching:
            if self._now() - state.deadline + LIFETIME_S > LONGEST_WATCH_S:
                return replace(state, watch=False)
            return watched(state, claim, heard.speech) if heard.speech else state
        recordings, heard_s = state.recordings + heard.whole, state.heard_s + heard.audio.seconds
        state = self._weighed(replace(state, recordings=recordings, heard_s=heard_s), claim, heard)
        if state.is_over:
            return state
        if state.purpose is Purpose.ENROLL and state.second_voice:
            return state.ended(**vars(SEVERAL_VOICES))
        if (
            state.progress == 1
            or state.recordings >= MOST_RECORDINGS
            or state.heard_s >= LIFETIME_S
        ):
            return self.finish(state)
        try:
            return self._with_new_digits(state) if state.prompted else state
        except PromptLimitError:
            return self.finish(state)

    def finish(self, state: AttemptState) -> AttemptState:
        """An enrolment that ends as `enrolled` is for `learning.enrol` to store."""
        if (state := state.at(self._now())).is_over:
            return state
        if (claim := self._claim(state)) is None:
            return state.ended(Reason.VOICEPRINT_CHANGED)
        if state.purpose is Purpose.ENROLL:
            fault = find_fault(Quality(0, state.speech_s), min_speech_s=ENROLMENT_SPEECH_S)
            if state.heard_another:
                return state.ended(**vars(SEVERAL_VOICES))
            if state.speech_s >= ENROLMENT_SPEECH_S:
                return state.ended(Reason.ENROLLED)
        elif state.takes:
            if state.speech_s > state.looked_s:
                state = self._look(state, claim)
            return state if state.is_over else state.ended(state.look_reason or state.reason)
        else:
            fault = find_fault(Quality(0, 0))
        if fault and state.reason is Reason.KEEP_SPEAKING:
            state = state.advised(fault)
        return state.ended(state.reason, state.advice)

    def _weighed(self, state: AttemptState, claim: Claim, heard: Heard) -> AttemptState:
        digits, count = self._taken_digits(state), len(state.takes)
        if heard.speech is None:
            return state.advised(REPEATED)
        maker = SideMaker(claim.system.method)
        if advised := gated(state, claim.system, maker, heard.speech):
            return advised
        if state.prompted and not digits:
            return state.advised(_OLD_DIGITS)
        if digits and not prompts.says(heard.audio, digits):
            return replace(state, wrong_digits=True).advised(_WRONG_DIGITS)
        state = with_part(state, claim, maker, heard.speech)
        is_due = len(state.takes) > count and look_is_due(state.speech_s, state.looked_s)
        return self._look(state, claim) if is_due and state.purpose is Purpose.VERIFY else state

    def _look(self, state: AttemptState, claim: Claim) -> AttemptState:
        system, method = claim.system, claim.system.method
        query = Query(far=(state.far or system.far) * share_of_a_look(method))
        probe, reference = pooled_probe(method, state.probes), claim.reference or state.takes[0]
        (look,) = system.decide([reference], probe, claim.claims, query)
        reason = look.reason if state.lineage else Reason.UNKNOWN_SPEAKER
        state = replace(
            state, looked_s=state.speech_s, look_reason=reason, score=look.score, llr=look.llr
        )
        if reason is Reason.MATCH:
            if state.prompt_id:
                self._store.prompts.refund(state.prompt_id)
            return state.ended(reason)
        if reason is Reason.MISMATCH and not state.patient and state.speech_s >= LEAST_TO_REJECT_S:
            return state.ended(reason)
        reason = Reason.INCONCLUSIVE if reason is Reason.MISMATCH else reason
        return state.advised(Fault(reason, look.advice or KEEP_SPEAKING.advice))

    def _claim(self, state: AttemptState) -> Claim | None:
        """None if the voiceprint has lost any take that it had at the start."""
        if state.lineage:
            voiceprint = self._store.voiceprints.get(state.name)
        else:
            voiceprint = self._stand_in(state.name, state.purpose)
        takes = takes_of(voiceprint, with_pieces=False) if voiceprint else []
        if not state.lineage_is_in(takes):
            return None
        if (system := self._system(voiceprint)).fingerprint != state.fingerprint:
            return None
        claims = self._populations.claims(system, voiceprint.speaker.name if voiceprint else "")
        return Claim(system, reference_of(system.method, takes) if takes else None, claims)

    def _stand_in(self, name: str, purpose: Purpose) -> StoredVoiceprint | None:
        """An unknown name is scored against somebody else, only so that it takes as long."""
        return self._store.voiceprints.stand_in(name) if purpose is Purpose.VERIFY else None

    def _system(self, voiceprint: StoredVoiceprint | None) -> System:
        return (
            self._systems.for_speaker(voiceprint.speaker) if voiceprint else self._systems.for_new()
        )

    def _with_new_digits(self, state: AttemptState) -> AttemptState:
        prompt = self._store.prompts.add(state.name, prompts.new_digits())
        return replace(state, prompt_id=prompt.id, digits=prompt.digits)

    def _taken_digits(self, state: AttemptState) -> str | None:
        """Any answer uses its prompt up. None if that has expired."""
        try:
            return state.prompt_id and self._store.prompts.take(state.prompt_id, state.name).digits
        except PromptError:
            return None

    def _now(self) -> float:
        return self._store.database.clock()
