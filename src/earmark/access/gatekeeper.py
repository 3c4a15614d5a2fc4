"""Scopes, lockouts, quotas, concealment and the audit trail, in front of a `Verifier`.

A verdict leaves only once it is counted and recorded. If the store fails, it does not leave.
"""

import hmac
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime
from typing import Any

from earmark.access.attempts import GuardedAttempts
from earmark.access.lockouts import Lockouts, told_of
from earmark.access.scopes import disclosed, is_admin, least_scope, may_search, require_rate_allowed
from earmark.audio import Source
from earmark.decision.verdict import Decision, Verdict
from earmark.errors import (
    AuthenticationError,
    ForbiddenError,
    PromptLimitError,
    QuotaError,
    UnusableSpeechError,
    UsageError,
)
from earmark.reasons import Reason
from earmark.store.audit import KEYLESS_ACTORS, Event
from earmark.store.directory import Selection
from earmark.store.keys import ApiKey, digest
from earmark.store.names import canonical_groups, canonical_name
from earmark.turns import Timeline
from earmark.verifier import (
    Duplicate,
    Enrolment,
    Identification,
    ListedSpeaker,
    Overview,
    Prompt,
    SpeakerInfo,
    Verifier,
)
from earmark.verifier.concealment import concealed

IDENTIFICATIONS_PER_MINUTE = 30
_SUPPLIED_KEY = ApiKey("EARMARK_API_KEY", "admin")

Observer = Callable[[str, Decision | Identification], None]


class Gatekeeper:
    """Every method takes the caller's key, and raises `ForbiddenError` if that is not enough.

    `admin_key` is accepted besides the store's keys. `scoring` is held while audio is worked on,
    and not while the disk is awaited. `observe` hears of each verdict, as the least key would.
    """

    def __init__(
        self,
        verifier: Verifier,
        *,
        admin_key: str | None = None,
        identifications_per_minute: int = IDENTIFICATIONS_PER_MINUTE,
        scoring: AbstractContextManager[object] | None = None,
        observe: Observer | None = None,
    ) -> None:
        self._verifier, self._store = verifier, verifier.store
        self._admin_digest = admin_key and digest(admin_key)
        self._identifications_per_minute = identifications_per_minute
        self._scoring = scoring or nullcontext()
        self._observe: Observer = observe or (lambda action, result: None)
        self._lockouts = Lockouts(self._store)
        self.attempts = GuardedAttempts(verifier, self.authorise, self._scoring, self._observe)

    def authenticate(self, token: str | None) -> ApiKey:
        if token and self._admin_digest and hmac.compare_digest(digest(token), self._admin_digest):
            return _SUPPLIED_KEY
        if token and (key := self._store.keys.find(token)):
            return key
        raise AuthenticationError("that is not a valid key")

    def authorise(self, key: ApiKey, action: str) -> None:
        """A protocol may ask first, so as to refuse before it reads any audio."""
        if (scope := least_scope(action)) and not key.allows(scope):
            self._store.audit.record(key.name, action, outcome="forbidden")
            raise ForbiddenError(f"this needs a key with the scope '{scope}'")

    def verify(self, key: ApiKey, name: str, recording: Source, **options: Any) -> dict[str, Any]:
        """The claimed name, with those fields of the decision that the key may see."""
        self.authorise(key, "verify")
        require_rate_allowed(key, options.get("far"), self._verifier.far)
        return self._attempt(key, "verify", canonical_name(name), recording, **options)

    def prompt(self, key: ApiKey, name: str) -> Prompt:
        self.authorise(key, "prompt")
        self._lockouts.require_unlocked(key.name, "prompt", name := canonical_name(name))
        try:
            with self._recorded(key, "prompt", name):
                return self._verifier.prompt(name, conceal=not is_admin(key))
        except PromptLimitError:
            self._store.audit.record(key.name, "prompt", name, "too_many_prompts")
            raise

    def answer(
        self, key: ApiKey, prompt_id: str, recording: Source, **options: Any
    ) -> dict[str, Any]:
        """As `verify`, for the name and the digits of a prompt."""
        self.authorise(key, "answer")
        require_rate_allowed(key, options.get("far"), self._verifier.far)
        asked = self._store.prompts.peek(prompt_id)
        return self._attempt(key, "answer", asked.name, recording, prompt=asked, **options)

    def identify(
        self, key: ApiKey, recording: Source, *, group: str | None = None, **options: Any
    ) -> dict[str, Any]:
        self.authorise(key, "identify")
        require_rate_allowed(key, options.get("far"), self._verifier.far)
        if not may_search(key, group := None if group is None else canonical_name(group)):
            self._store.audit.record(key.name, "identify", outcome="forbidden", reason=group)
            allowed = f"the groups {', '.join(key.groups)}" if key.groups else "the whole store"
            raise ForbiddenError(f"this key may search only {allowed}")
        quota = self._identifications_per_minute
        if wait_s := self._store.guesses.spend(key.name, per_minute=quota):
            self._store.audit.record(key.name, "identify", outcome="over_quota")
            raise QuotaError(f"identifications for this key, which has {quota} a minute", wait_s)
        with self._scoring:
            found = self._verifier.identify(recording, group=group, **options)
        if found.name is not None and self._store.guesses.locked_for(found.name):
            # Not let in this way either. A refusal would tell that the voice matched.
            self._store.audit.record(key.name, "identify", found.name, "locked")
            found = _as_locked(found)
        else:
            self._store.audit.record(key.name, "identify", found.name, found.verdict, found.reason)
        if key.likeliest and found.likeliest and self._store.guesses.locked_for(found.likeliest):
            found = replace(found, likeliest=None)
        self._observe("identify", concealed(found))
        return disclosed(key, found)

    def timeline(self, key: ApiKey, recording: Source, **options: Any) -> Timeline:
        self.authorise(key, "timeline")
        with self._scoring:
            found = self._verifier.timeline(recording, **options)
        with self._store.database.write():
            for name in dict.fromkeys(turn.name for turn in found.turns if turn.name) or [None]:
                self._store.audit.record(key.name, "timeline", name)
        return found

    def duplicates(self, key: ApiKey, *, group: str | None = None) -> list[Duplicate]:
        self.authorise(key, "list_duplicates")
        with self._scoring:
            return self._verifier.duplicates(group=group)

    def groups(self, key: ApiKey) -> dict[str, int]:
        self.authorise(key, "list_groups")
        return self._verifier.groups()

    def members(self, key: ApiKey, group: str) -> list[str]:
        self.authorise(key, "list_members")
        return self._verifier.members(group)

    def add_to_group(self, key: ApiKey, group: str, name: str) -> None:
        self.authorise(key, "add_to_group")
        with self._recorded(key, "add_to_group", canonical_name(name), canonical_name(group)):
            self._verifier.add_to_group(group, name)

    def remove_from_group(self, key: ApiKey, group: str, name: str) -> None:
        self.authorise(key, "remove_from_group")
        with self._recorded(key, "remove_from_group", canonical_name(name), canonical_name(group)):
            self._verifier.remove_from_group(group, name)

    def enroll(
        self, key: ApiKey, name: str, recordings: Iterable[Source], **options: Any
    ) -> Enrolment:
        """A key that is no admin's makes new names only, and hears of no other."""
        self.authorise(key, "enroll")
        if any(map(options.get, ("replace", "trusted", "groups"))):
            self.authorise(key, "enroll_freely")
        try:
            with self._scoring:
                made = self._verifier.enroll(
                    name, recordings, new_only=not is_admin(key), actor=key.name, **options
                )
            return made if is_admin(key) else replace(made, close_match=None)
        except UnusableSpeechError as refusal:
            name = canonical_name(name)
            self._store.audit.record(key.name, "enroll", name, "refused", refusal.reason)
            raise

    def speakers(
        self, key: ApiKey, *, after: str, limit: int, **selection: Any
    ) -> tuple[list[ListedSpeaker], int]:
        """A page of them, and how many there are on all pages."""
        self.authorise(key, "list_speakers")
        page = self._verifier.speakers(after=after, limit=limit, **selection)
        is_whole = not after and len(page) < limit
        return page, len(page) if is_whole else self._store.directory.count(Selection(**selection))

    def overview(self, key: ApiKey, **options: Any) -> Overview:
        self.authorise(key, "overview")
        return self._verifier.overview(new_method=self._verifier.system.name, **options)

    def info(self, key: ApiKey, name: str) -> SpeakerInfo:
        self.authorise(key, "describe_speaker")
        return self._verifier.info(name)

    def delete(self, key: ApiKey, name: str, *, take: str | None = None) -> None:
        self.authorise(key, "delete")
        action = "delete" if take is None else "delete_take"
        with self._recorded(key, action, canonical_name(name), take):
            self._verifier.delete(name, take=take)

    def unlock(self, key: ApiKey, name: str) -> bool:
        """Whether the name was locked."""
        self.authorise(key, "unlock")
        return self._lockouts.unlock(key.name, canonical_name(name))

    def add_key(
        self,
        key: ApiKey,
        name: str,
        scope: str,
        *,
        groups: Iterable[str] = (),
        likeliest: bool = False,
    ) -> str:
        self.authorise(key, "add_key")
        new = ApiKey(
            canonical_name(name), scope, groups=canonical_groups(groups), likeliest=likeliest
        )
        if new.name in (_SUPPLIED_KEY.name, *KEYLESS_ACTORS):
            raise UsageError(
                f"the audit trail has another use for {new.name!r}: choose another name"
            )
        rights = ", ".join(filter(None, (scope, new.grants)))
        with self._recorded(key, "add_key", reason=f"{new.name} ({rights})"):
            for group in new.groups:
                self._store.groups.require(group)
            return self._store.keys.add(name, scope, new.groups, likeliest)

    def add_first_key(self, key: ApiKey) -> str | None:
        """An admin key, if this store never had any key. Of many replicas, one gets it."""
        with self._store.database.write():
            return None if self._store.keys.ever_had_any() else self.add_key(key, "admin", "admin")

    def keys(self, key: ApiKey) -> list[ApiKey]:
        self.authorise(key, "list_keys")
        return self._store.keys.all()

    def revoke_key(self, key: ApiKey, name: str) -> None:
        self.authorise(key, "revoke_key")
        with self._recorded(key, "revoke_key", reason=canonical_name(name)):
            self._store.keys.revoke(name)

    def rotate_key(self, key: ApiKey, new_key: str | None) -> int:
        """Encrypt the voiceprints under `new_key`, or with None decrypt them. Counts them."""
        self.authorise(key, "rotate_key")
        with self._recorded(key, "rotate_key"):
            return self._store.voiceprints.rotate_key(new_key)

    def events(self, key: ApiKey, **options: Any) -> list[Event]:
        self.authorise(key, "read_audit")
        return self._store.audit.events(**options)

    def erase_events(self, key: ApiKey, *, before: datetime) -> None:
        self.authorise(key, "erase_audit")
        with self._recorded(key, "erase_audit", reason=f"before {before.isoformat()}"):
            self._store.audit.erase_before(before)

    def _attempt(
        self, key: ApiKey, action: str, name: str, recording: Source, **options: Any
    ) -> dict[str, Any]:
        decide = self._verifier.verify if is_admin(key) else self._verifier.verify_any_name
        with self._scoring:
            # Checked here, since a lock may come during the wait.
            self._lockouts.require_unlocked(key.name, action, name)
            decision = decide(name, recording, **options)
        standing = None
        with self._store.database.write():
            # Audio that was not scored tells nothing of the voiceprint, and is not counted.
            scored = decision.score is not None
            wait_s = self._store.guesses.settle(name, accepted=bool(decision)) if scored else 0
            if not wait_s:
                self._store.audit.record(key.name, action, name, decision.verdict, decision.reason)
                if scored and not decision:
                    standing = self._lockouts.after_failure(key.name, name)
        self._lockouts.refuse_if(wait_s, key.name, action, name)
        self._observe(action, concealed(decision))
        return {"name": name, **disclosed(key, decision), **told_of(standing)}

    @contextmanager
    def _recorded(
        self, key: ApiKey, action: str, name: str | None = None, reason: str | None = None
    ) -> Iterator[None]:
        """A change and its event, in one transaction."""
        with self._store.database.write():
            yield
            self._store.audit.record(key.name, action, name, reason=reason)


def _as_locked(found: Identification) -> Identification:
    advice = "The voice matches a name that is locked. Unlock it, or wait."
    return replace(
        found, name=None, verdict=Verdict.REJECT, reason=Reason.LOCKED, advice=advice, turns=None
    )
