"""The library's front door."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace as changed
from datetime import datetime, timedelta
from itertools import islice
from typing import Self, cast

from earmark import prompts
from earmark.audio import MAX_SECONDS, Source, describe, load_audio
from earmark.decision.side import Side
from earmark.decision.verdict import Decision, Verdict
from earmark.errors import UnknownSpeakerError, UsageError
from earmark.features.speech import Speech, find_speech
from earmark.files import FilePath
from earmark.store import Store
from earmark.store.archive import File, write_export
from earmark.store.names import canonical_name
from earmark.store.prompts import Prompt
from earmark.store.records import Speaker, Voiceprint
from earmark.store.voiceprints import PAGE_ROWS
from earmark.system import System, listen
from earmark.verifier.concealing import not_accepted
from earmark.verifier.gallery import Gallery
from earmark.verifier.importing import import_export
from earmark.verifier.references import Terms, reference_of, voiceprint_of
from earmark.verifier.results import Enrolment, Identification
from earmark.verifier.settings import Choice, encryption_key, store_location
from earmark.verifier.systems import Systems

MAX_TOP = 1000


class Verifier:
    """Speakers in a store: an SQLite file, or a postgresql:// URL. Safe to share between threads.

    An option left out comes from its variable: EARMARK_STORE, EARMARK_METHOD, EARMARK_MODEL_FILE,
    EARMARK_FAR (else 0.001) or EARMARK_KEY. With no method, each voiceprint uses its own.
    A recording longer than `max_seconds` is refused. Without `create`, the store must exist.
    """

    def __init__(
        self,
        store: FilePath | None = None,
        *,
        method: FilePath | System | None = None,
        model_file: FilePath | None = None,
        far: float | None = None,
        key: str | None = None,
        max_seconds: float = MAX_SECONDS,
        create: bool = True,
    ) -> None:
        self.max_seconds = max_seconds
        choice = Choice.of(method, model_file, far)
        self.store = Store(store_location(store), key=encryption_key(key), create=create)
        self._voiceprints = self.store.voiceprints
        self._systems = Systems(self.store.systems, choice)
        self._gallery = Gallery(self.store, self._systems)
        self._voiceprints.erase_expired()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def system(self) -> System:
        """What a new speaker is enrolled with. The first use loads its model."""
        return self._systems.for_new()

    def enroll(
        self,
        name: str,
        recordings: Source | Iterable[Source],
        *,
        replace: bool = False,
        trusted: bool = False,
        channel: int | None = None,
        consent: str | None = None,
        expires: datetime | timedelta | None = None,
        clear_terms: bool = False,
    ) -> Enrolment:
        """Add speech to a name's voiceprint, or with `replace` start it afresh. All or nothing.

        An addition must earn `accept`. With `trusted`, the caller vouches for who speaks instead,
        and the audit trail says so. An earlier consent note and expiry stay, unless `clear_terms`.
        """
        name = canonical_name(name)
        terms = Terms.of(self.store.database.clock(), consent, expires, clear_terms)
        speeches = [
            listen(source, channel=channel, max_seconds=self.max_seconds)
            for source in _several(recordings)
        ]
        while True:  # until no other writer has changed this name meanwhile
            old = self._voiceprints.get(name)
            existing = None if replace else old
            system = self._systems.for_speaker(existing.speaker) if existing else self.system
            if old and replace:  # a voiceprint is never changed into one that cannot be verified
                system.require_calibration()
            held = reference_of(existing) if existing else None
            reference = system.enrol(speeches, held, trusted=trusted)
            new = voiceprint_of(name, reference, system, terms, old.speaker if old else None)
            with self.store.database.write(), self._accountable(trusted):
                if self._voiceprints.swap(old, new):
                    self._systems.keep(system)
                    self.store.audit.record("enroll", name, reason="trusted" if trusted else None)
                    break
        added_s = round(sum(speech.quality.speech_s for speech in speeches), 2)
        return Enrolment(
            name,
            system.name,
            new.speaker.speech_seconds,
            added_s,
            replaced=bool(old and replace),
            consent=new.speaker.consent,
            expires=new.speaker.expires,
        )

    def enroll_many(
        self,
        references: Iterable[tuple[str, Side]],
        *,
        replace: bool = False,
        trusted: bool = False,
        consent: str | None = None,
        expires: datetime | timedelta | None = None,
        clear_terms: bool = False,
    ) -> int:
        """Store what `self.system.enrol` made elsewhere, in one transaction, and count it.

        A name that is already enrolled is an error, unless `replace`. Other writers wait while
        `references` is read, so have them ready. `trusted` records that they were made as trusted.
        """
        system = self.system
        terms = Terms.of(self.store.database.clock(), consent, expires, clear_terms)
        named = ((canonical_name(name), reference) for name, reference in references)

        def voiceprints() -> Iterator[Voiceprint]:
            while page := list(islice(named, PAGE_ROWS)):
                earlier = self._voiceprints.described([name for name, _ in page]) if replace else {}
                for name, reference in page:
                    if trusted:
                        self.store.audit.record("enroll", name, reason="trusted")
                    yield voiceprint_of(name, reference, system, terms, earlier.get(name))

        with self.store.database.write(), self._accountable(trusted):
            self._systems.keep(system)
            return self._voiceprints.put_all(voiceprints(), replace=replace)

    def verify(
        self,
        name: str,
        recording: Source,
        *,
        prompt: str | Prompt | None = None,
        channel: int | None = None,
        conceal: bool = False,
    ) -> Decision:
        """Is this the named person, and with `prompt`, are they saying its digits?

        With `conceal`, an unknown name is no error: it and every scored voice that does not pass
        get one verdict and reason. The caller must hide the rest.
        """
        name = canonical_name(name)
        voiceprint = self._find(name) if conceal else self._require(name)
        audio = load_audio(recording, channel=channel, max_seconds=self.max_seconds)
        asked = None
        if prompt is not None:
            prompts.require_recogniser()
            id = prompt.id if isinstance(prompt, Prompt) else prompt
            asked = self.store.prompts.take(id, name)
        speech = find_speech(audio, describe(recording))
        if voiceprint and not conceal:
            decision = self._score(voiceprint, speech)
        else:
            decision = self._score_concealed(name, voiceprint, speech)
        if asked is None or decision.score is None:
            return decision
        if prompts.says(audio, asked.digits):
            if decision:
                self.store.prompts.refund(asked.id)
            return decision
        # Whatever the voice: else a replay would learn that only its words were wrong.
        advice = "Those were not the digits asked for. Get new ones, and say each clearly."
        return changed(decision, verdict=Verdict.RETRY, reason="wrong_digits", advice=advice)

    def identify(
        self, recording: Source, *, top: int = 5, channel: int | None = None
    ) -> Identification:
        """Who is this, if anybody? The false-accept rate holds for the query as a whole."""
        if not 1 <= top <= MAX_TOP:
            raise UsageError(f"top must be 1 to {MAX_TOP}, not {top}")
        speech = listen(recording, channel=channel, max_seconds=self.max_seconds)
        self._voiceprints.erase_expired()
        return self._gallery.identify(speech, top)

    def prompt(self, name: str, *, conceal: bool = False) -> Prompt:
        """Digits for that person to say: valid once, and for a minute.

        Raises `PromptLimitError` once the name has had too many without an accepted answer.
        """
        prompts.require_recogniser()
        name = canonical_name(name)
        if not conceal:
            self._require(name)
        return self.store.prompts.add(name, prompts.new_digits())

    def speakers(self, *, after: str = "", limit: int | None = None) -> list[Speaker]:
        """By name. For the next page, give the last name of this one as `after`."""
        self._voiceprints.erase_expired()
        return self._voiceprints.speakers(after=after and canonical_name(after), limit=limit)

    def info(self, name: str) -> Speaker:
        return self._require(canonical_name(name)).speaker

    def delete(self, name: str) -> None:
        if not self._voiceprints.delete(name := canonical_name(name)):
            raise _unknown(name)

    def install(self, system: System) -> None:
        """From now on, every Verifier on this store uses this calibration for its voiceprints."""
        system.require_calibration()
        self.store.systems.put(system.fingerprint, system.to_bytes())

    def export(self, file: File) -> int:
        """Write all voiceprints and installed systems, and return the number of speakers."""
        return write_export(self.store, file)

    def import_(self, file: File, *, replace: bool = False, key: str | None = None) -> int:
        """Read an export, all or nothing. `key` is its key, if that is not this store's."""
        return import_export(self.store, self._systems, file, key or self._voiceprints.key, replace)

    def _accountable(self, trusted: bool) -> AbstractContextManager[None]:
        """Going round the same-person check is recorded, whoever does it."""
        audit = self.store.audit
        return audit.acting(audit.actor or "library") if trusted else nullcontext()

    def _find(self, name: str) -> Voiceprint | None:
        if (voiceprint := self._voiceprints.get(name)) is None:
            self._voiceprints.erase_expired()
        return voiceprint

    def _require(self, name: str) -> Voiceprint:
        if (voiceprint := self._find(name)) is None:
            raise _unknown(name)
        return voiceprint

    def _score(self, voiceprint: Voiceprint, speech: Speech) -> Decision:
        system = self._systems.for_speaker(voiceprint.speaker)
        return system.verify(reference_of(voiceprint), speech)

    def _score_concealed(
        self, name: str, voiceprint: Voiceprint | None, speech: Speech
    ) -> Decision:
        """An unknown name is scored against somebody else, only so that it takes as long."""
        scored = voiceprint or self._voiceprints.stand_in(name)
        decision = self._score(scored, speech) if scored else self.system.compare(speech, speech)
        if decision.score is None or (voiceprint and decision):
            return decision
        return not_accepted(decision)


def _several(recordings: Source | Iterable[Source]) -> list[Source]:
    lone = isinstance(recordings, str | bytes | bytearray | memoryview) or hasattr(
        recordings, "read"
    )
    if lone or not isinstance(recordings, Iterable):
        return [cast("Source", recordings)]
    return list(cast("Iterable[Source]", recordings))


def _unknown(name: str) -> UnknownSpeakerError:
    return UnknownSpeakerError(f"nobody is enrolled as {name!r}")
