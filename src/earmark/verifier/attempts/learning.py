"""From a finished attempt's speech to a take: a new name's first, or a trusted addition."""

from earmark.decision.evidence import pooled_take
from earmark.errors import NotLearnableError
from earmark.reasons import Reason
from earmark.store import Store
from earmark.store.attempts import KEPT_S
from earmark.store.records import StoredVoiceprint
from earmark.system import System
from earmark.verifier.attempts.state import AttemptState, Purpose
from earmark.verifier.results import Enrolment
from earmark.verifier.systems import Systems
from earmark.verifier.terms import Terms
from earmark.verifier.voiceprints import enrolled, enrolment_of, stamped, takes_of, voiceprint_of

_CHANGED = "the voiceprint was replaced or deleted"


class Learning:
    def __init__(self, store: Store, systems: Systems) -> None:
        self._store, self._systems = store, systems

    def enrol(self, state: AttemptState) -> AttemptState:
        """For an attempt that has just ended as `enrolled`. A name that was taken is left alone."""
        system = self._systems.for_new()
        with self._store.database.write():
            if self._add(state, system, None, trusted=False) is None:
                return state.ended(Reason.NAME_TAKEN)
            self._systems.keep(system)
        return state

    def learn(self, state: AttemptState, actor: str) -> Enrolment:
        if cause := self._obstacle(state):
            raise NotLearnableError(f"this attempt cannot be learnt: {cause}")
        # Again, if another writer comes between.
        while old := self._store.voiceprints.get(state.name):
            if not state.lineage_is_in(takes_of(old, with_pieces=False)):
                break
            system = self._systems.for_speaker(old.speaker)
            with self._store.database.write():
                if made := self._add(state, system, old, trusted=True):
                    self._store.audit.record(actor, "learn", state.name, reason="trusted")
                    return made
        raise NotLearnableError(f"this attempt cannot be learnt: {_CHANGED}")

    def _obstacle(self, state: AttemptState) -> str | None:
        obstacles = {
            "it is an enrolment": state.purpose is Purpose.ENROLL,
            "it is not finished": not state.is_over,
            "it was learnt already": state.is_learnt,
            _CHANGED: not state.lineage or state.reason is Reason.VOICEPRINT_CHANGED,
            "it heard wrong digits": state.wrong_digits,
            "it heard more than one voice": state.heard_another or state.voice_changed,
            "it heard no usable speech": not state.takes,
            "it is too old": self._store.database.clock() > state.deadline + KEPT_S,
        }
        return next((cause for cause, holds in obstacles.items() if holds), None)

    def _add(
        self, state: AttemptState, system: System, old: StoredVoiceprint | None, *, trusted: bool
    ) -> Enrolment | None:
        """None if the name no longer holds `old`."""
        terms = Terms.of(self._store.database.clock(), None, None, clear=False)
        take = stamped(pooled_take(system.method, state.takes), terms, trusted=trusted)
        speaker = enrolled(state.name, system, terms, old.speaker if old else None)
        new = voiceprint_of(speaker, [*(takes_of(old) if old else ()), take], system)
        if not self._store.voiceprints.swap(old, new, is_addition=True):
            return None
        return enrolment_of(new.speaker, take, self._store.groups.of(state.name))
