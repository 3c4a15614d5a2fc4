"""Attempts from outside: a key opens one and reads its result, and a token speaks to it.

An attempt lives in the store, so any replica can take its next step. A step's outcome leaves only
once it is counted and stored.
"""

import hmac
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NamedTuple

from earmark.access.lockouts import Lockouts, told_of
from earmark.access.scopes import is_admin, require_rate_allowed
from earmark.audio import Source, describe, load_audio
from earmark.decision.verdict import Decision
from earmark.errors import AttemptOverError, AuthenticationError, UnknownAttemptError
from earmark.reasons import Reason
from earmark.speech.listener import Heard, Listener
from earmark.store.attempts import KEPT_S, StoredAttempt
from earmark.store.guesses import Standing
from earmark.store.keys import ApiKey, digest
from earmark.store.names import canonical_name
from earmark.store.records import moment
from earmark.store.serials import take_serials
from earmark.verifier import Enrolment, Verifier
from earmark.verifier.attempts import AttemptState, Purpose
from earmark.verifier.attempts.state import KEEP_SPEAKING
from earmark.verifier.concealment import TELLING, concealed

Fields = dict[str, Any]


class Ticket(NamedTuple):
    """What a token's holder presents."""

    id: str
    token: str | None


class GuardedAttempts:
    def __init__(
        self,
        verifier: Verifier,
        authorise: Callable[[ApiKey, str], None],
        scoring: AbstractContextManager[object],
        observe: Callable[[str, Decision], None],
    ) -> None:
        self._verifier, self._store, self._hearing = verifier, verifier.store, verifier.hearing
        self._authorise, self._scoring, self._observe = authorise, scoring, observe
        self._lockouts = Lockouts(self._store)

    def open(
        self,
        key: ApiKey,
        name: str,
        *,
        purpose: Purpose = Purpose.VERIFY,
        prompt: bool = False,
        far: float | None = None,
        watch: bool = False,
    ) -> Fields:
        name, action = canonical_name(name), _action(purpose)
        self._authorise(key, action)
        require_rate_allowed(key, far, self._verifier.far)
        if purpose is Purpose.VERIFY:
            self._lockouts.require_unlocked(key.name, action, name)
            prompt = prompt or not key.allows("verify")
        state = self._hearing.open(
            name,
            purpose,
            prompted=prompt,
            far=far,
            watch=watch,
            patient=True,
            any_name=not is_admin(key),
        )
        with self._store.database.write():
            id, token = self._store.attempts.add(
                key.name, name, purpose, state.deadline, state.to_bytes()
            )
            self._store.audit.record(key.name, action, name, "opened")
        opened = {"id": id, "token": token, "name": name, "purpose": purpose}
        return opened | {"expires": moment(state.deadline), "digits": state.digits}

    def result(self, key: ApiKey, id: str) -> Fields:
        """For the key that opened it, or an admin."""
        stored, state = self._for_key(key, id)
        fields = {"id": stored.id, "name": state.name, **_told(state)}
        if is_admin(key):
            figures = ("reason", "advice", "score", "llr", "method")
            fields |= {name: getattr(state, name) for name in figures}
        return fields | self._standing(state)

    def learn(self, key: ApiKey, id: str) -> Enrolment:
        """The speaker has been vouched for, so this ends any lockout too."""
        self._authorise(key, "learn")
        stored, state = self._for_key(key, id)
        with self._store.database.write():
            self._store.attempts.update(stored, replace(state, is_learnt=True).to_bytes())
            made = self._hearing.learning.learn(state, key.name)
            self._store.guesses.forgive(state.name)
        return made

    def progress(self, ticket: Ticket) -> Fields:
        return self._progress(self._for_token(ticket)[1])

    def listener(self, ticket: Ticket) -> Listener:
        """For a stream. Raises whatever would keep the attempt from hearing more."""
        return Listener(answers=self._listening(ticket)[1].prompted)

    def hear_recording(
        self, ticket: Ticket, recording: Source, *, channel: int | None = None
    ) -> Fields:
        with self._scoring:
            audio = load_audio(recording, channel=channel, max_seconds=self._verifier.max_seconds)
            heard = Listener().recording(audio, describe(recording))
        return self.hear(ticket, heard)

    def hear(self, ticket: Ticket, heard: Heard) -> Fields:
        with self._scoring:
            stored, old = self._listening(ticket)  # here, as a lock may come during the wait
            new = self._hearing.hear(old, heard)
        is_fresh = stored.erase_at - self._store.database.clock() > KEPT_S / 2
        if old.is_watching and vars(new) == vars(old) and is_fresh:
            return self._progress(old)  # most of a watched call changes nothing
        return self._progress(self._commit(stored, old, new))

    def finish(self, ticket: Ticket) -> Fields:
        stored, old = self._for_token(ticket)
        if not old.is_listening:
            return self._progress(old)
        return self._progress(
            self._commit(stored, old, replace(self._hearing.finish(old), watch=False))
        )

    def _commit(self, stored: StoredAttempt, old: AttemptState, new: AttemptState) -> AttemptState:
        """From its first scored audio it counts as a failure, until an accept clears the count."""
        guesses, name, wait_s = self._store.guesses, new.name, 0.0
        has_ended = new.is_over and not old.is_over
        with self._store.database.write() as connection:
            take_serials(connection, 0)  # before the lockout's row, as a deletion takes the two
            if new.is_scored and not old.is_over:
                wait_s = guesses.settle(name, accepted=new.is_accepted, counted=old.counted)
                new = replace(new, counted=old.counted or guesses.standing(name).failures)
            if not wait_s:
                if has_ended and new.reason is Reason.ENROLLED:
                    new = self._hearing.learning.enrol(new)
                self._store.attempts.update(stored, new.to_bytes())
                event = stored.opener, _action(new.purpose), name
                if has_ended:
                    self._store.audit.record(*event, new.verdict, new.reason)
                elif new.voice_changed:
                    self._store.audit.record(*event, "voice_changed")
                if new.counted and not old.counted:
                    self._lockouts.after_failure(stored.opener, name)
        self._lockouts.refuse_if(wait_s, stored.opener, "attempt", name)
        if has_ended and new.purpose is Purpose.VERIFY:
            self._observe("attempt", concealed(new.decision))
        return new

    def _listening(self, ticket: Ticket) -> tuple[StoredAttempt, AttemptState]:
        stored, state = self._for_token(ticket)
        if not state.is_listening:
            raise AttemptOverError("this attempt is over: open another")
        if state.purpose is Purpose.VERIFY and not state.is_over:
            self._lockouts.require_unlocked(
                stored.opener, "attempt", state.name, counted=state.counted
            )
        return stored, state

    def _for_token(self, ticket: Ticket) -> tuple[StoredAttempt, AttemptState]:
        stored = self._store.attempts.get(ticket.id)
        if stored and ticket.token and hmac.compare_digest(stored.digest, digest(ticket.token)):
            state = _state_of(stored)
            if state.is_watching or self._store.database.clock() < state.deadline:
                return stored, state
        raise AuthenticationError("that is not this attempt's token, or it has expired")

    def _for_key(self, key: ApiKey, id: str) -> tuple[StoredAttempt, AttemptState]:
        stored = self._store.attempts.get(id)
        if stored is None or not (is_admin(key) or stored.opener == key.name):
            raise UnknownAttemptError("there is no such attempt for this key, or it is too old")
        return stored, _state_of(stored).at(self._store.database.clock())

    def _progress(self, state: AttemptState) -> Fields:
        ahead = {"digits": state.digits, "progress": state.progress}
        return _told(state) | ahead | {"listening": state.is_listening} | self._standing(state)

    def _standing(self, state: AttemptState) -> Fields:
        """Only a claim that has failed is told: an open one may yet undo the lock that it began."""
        if not (state.counted and state.is_over) or state.is_accepted:
            return told_of(None)
        return told_of(Standing(state.counted, self._store.guesses.locked_for(state.name)))


def _action(purpose: Purpose) -> str:
    return "enroll" if purpose is Purpose.ENROLL else "attempt"


def _state_of(stored: StoredAttempt) -> AttemptState:
    if stored.data is None:
        purged = AttemptState(stored.name, Purpose(stored.purpose), deadline=stored.deadline)
        return purged.ended(Reason.VOICEPRINT_CHANGED)
    return AttemptState.from_bytes(stored.data)


def _told(state: AttemptState) -> Fields:
    """Nothing here differs between a near miss, a far one and a name that is not enrolled."""
    if not state.is_over and state.reason in TELLING:
        state = state.advised(KEEP_SPEAKING)
    decision = concealed(state.decision)
    return {
        "purpose": state.purpose,
        "verdict": state.verdict,
        "reason": decision.reason,
        "advice": decision.advice,
        "speech_seconds": state.speech_s,
        "expires": moment(state.deadline),
        "voice_changed": state.voice_changed,
    }
