"""One claim: the claimed voiceprint against a recording, with any prompt's digits."""

from dataclasses import replace

from earmark import prompts
from earmark.audio import Audio
from earmark.decision.gates import WRONG_DIGITS
from earmark.decision.takes import reference_of
from earmark.decision.verdict import Decision, Verdict
from earmark.reasons import Reason
from earmark.speech import Speech
from earmark.store import Store
from earmark.store.prompts import Prompt
from earmark.store.records import StoredVoiceprint
from earmark.turns import Voices
from earmark.verifier.conclusions import best_of_voices
from earmark.verifier.populations import Populations
from earmark.verifier.systems import Systems
from earmark.verifier.voiceprints import takes_of


class Verification:
    def __init__(self, store: Store, systems: Systems, populations: Populations) -> None:
        self._store, self._systems, self._populations = store, systems, populations

    def decide(
        self,
        voiceprint: StoredVoiceprint,
        audio: Audio,
        speech: Speech,
        any_voice: bool,
        far: float | None,
    ) -> Decision:
        system, name = self._systems.for_speaker(voiceprint.speaker), voiceprint.speaker.name
        reference = reference_of(system.method, takes_of(voiceprint, with_pieces=False))
        claims = self._populations.claims(system, name)
        query = system.query(far)
        if not any_voice:
            return system.verify(reference, speech, claims, query)
        voices = Voices(audio, speech, system.scorer.embed)
        query = query._replace(voices=len(voices.speeches))
        decisions = [
            system.verify(reference, own, claims, query, one_voice=True) for own in voices.speeches
        ]
        names = [name if decision else None for decision in decisions]
        return best_of_voices(decisions, names, voices, speech)

    def refuse(
        self, name: str, audio: Audio, speech: Speech, any_voice: bool, far: float | None
    ) -> Decision:
        """An unknown name is scored against somebody else, only so that it takes as long."""
        if other := self._store.voiceprints.stand_in(name):
            decision = self.decide(other, audio, speech, any_voice, far)
        else:
            decision = self._systems.for_new().compare(speech, speech)
        if decision.score is None:
            return decision
        unknown = Reason.UNKNOWN_SPEAKER
        return replace(decision, verdict=Verdict.REJECT, reason=unknown, advice=None, turns=None)

    def with_digits(self, decision: Decision, audio: Audio, asked: Prompt) -> Decision:
        if decision.score is None:
            return decision
        if prompts.says(audio, asked.digits):
            if decision:
                self._store.prompts.refund(asked.id)
            return decision
        # Whatever the voice: else a replay would learn that only its words were wrong.
        return replace(decision, verdict=Verdict.RETRY, **vars(WRONG_DIGITS))
