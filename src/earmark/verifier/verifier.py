"""The library's front door."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Self, cast

from earmark import prompts
from earmark.audio import MAX_SECONDS, Audio, Source, describe, load_audio
from earmark.decision.side import Side
from earmark.decision.verdict import Decision
from earmark.errors import CalibrationError, UnknownSpeakerError, UsageError
from earmark.files import FilePath
from earmark.presets.saved import packed_system
from earmark.speech import Speech, find_speech, listen
from earmark.store import Store
from earmark.store.archive import File, write_export
from earmark.store.directory import ListedSpeaker, Selection
from earmark.store.names import canonical_groups, canonical_name
from earmark.store.prompts import Prompt
from earmark.store.records import Speaker, StoredVoiceprint
from earmark.system import System
from earmark.turns import Progress, Timeline
from earmark.verifier.attempts import Attempt, Hearing
from earmark.verifier.basis import ThresholdBasis, basis_of
from earmark.verifier.concealment import concealed
from earmark.verifier.duplicates import Duplicates
from earmark.verifier.enrolling import Enrolling, EnrolmentOptions
from earmark.verifier.gallery import Gallery
from earmark.verifier.importing import import_export
from earmark.verifier.indexes import Indexes
from earmark.verifier.overview import Overview, overview_of
from earmark.verifier.populations import Populations
from earmark.verifier.results import Duplicate, Enrolment, Identification, SpeakerInfo
from earmark.verifier.settings import Choice, encryption_key, store_location
from earmark.verifier.systems import Systems
from earmark.verifier.terms import Terms
from earmark.verifier.verification import Verification
from earmark.verifier.voiceprints import described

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
        self.far = choice.far
        self.store = Store(store_location(store), key=encryption_key(key), create=create)
        self._voiceprints = self.store.voiceprints
        self._systems = Systems(self.store.systems, choice)
        self._populations = Populations(self.store)
        self._verification = Verification(self.store, self._systems, self._populations)
        self.hearing = Hearing(self.store, self._systems, self._populations)
        indexes = Indexes(self.store, self._systems)
        self._gallery = Gallery(self.store, self._systems, indexes, self._populations)
        self._duplicates = Duplicates(self.store, indexes, self._populations)
        self._enrolling = Enrolling(self.store, self._systems, self._populations, self._duplicates)
        self._voiceprints.erase_expired()
        self.store.attempts.erase_old()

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
        groups: Iterable[str] = (),
        channel: int | None = None,
        consent: str | None = None,
        expires: datetime | timedelta | None = None,
        clear_terms: bool = False,
        new_only: bool = False,
        actor: str | None = None,
    ) -> Enrolment:
        """Add a take to a name's voiceprint, or with `replace` start it afresh. All or nothing.

        An addition must earn `accept`. With `trusted`, the caller vouches for who speaks instead.
        The name joins the `groups`, and stays in its others. An earlier consent note and expiry
        stay, unless `clear_terms`. The audit trail records the call if it is trusted, or names an
        `actor`. Raises `UnusableSpeechError` for a refusal, and with `new_only`, `NameTakenError`.
        """
        name, groups = canonical_name(name), canonical_groups(groups)
        terms = Terms.of(self.store.database.clock(), consent, expires, clear_terms)
        speeches = [
            listen(source, channel=channel, max_seconds=self.max_seconds)
            for source in _several(recordings)
        ]
        options = EnrolmentOptions(terms, groups, replace, trusted, actor, new_only)
        return self._enrolling.one(name, speeches, options)

    def enroll_many(
        self,
        references: Iterable[tuple[str, Side]],
        *,
        replace: bool = False,
        trusted: bool = False,
        groups: Iterable[str] = (),
        consent: str | None = None,
        expires: datetime | timedelta | None = None,
        clear_terms: bool = False,
        actor: str | None = None,
    ) -> int:
        """Store what `self.system.enrol` made elsewhere, in one transaction, and count it.

        A name that is already enrolled is an error, unless `replace`. Other writers wait while
        `references` is read, so have them ready. `trusted` records that they were made as trusted.
        """
        terms = Terms.of(self.store.database.clock(), consent, expires, clear_terms)
        options = EnrolmentOptions(terms, canonical_groups(groups), replace, trusted, actor)
        named = ((canonical_name(name), take) for name, take in references)
        return self._enrolling.many(named, options)

    def verify(
        self,
        name: str,
        recording: Source,
        *,
        prompt: str | Prompt | None = None,
        channel: int | None = None,
        any_voice: bool = False,
        far: float | None = None,
        conceal: bool = False,
    ) -> Decision:
        """Is this the named person, and with `prompt`, are they saying its digits?

        With `any_voice`, it is enough that they are one of the voices, and the result has `turns`.
        `far` is a false-accept rate for this call alone. With `conceal`, an unknown name is no
        error: it and every scored voice that does not pass get one verdict and reason. The caller
        must hide the rest.
        """
        if conceal:
            return concealed(
                self.verify_any_name(
                    name, recording, prompt=prompt, channel=channel, any_voice=any_voice, far=far
                )
            )
        name = canonical_name(name)
        return self._verify(name, self._require(name), recording, prompt, channel, any_voice, far)

    def verify_any_name(
        self,
        name: str,
        recording: Source,
        *,
        prompt: str | Prompt | None = None,
        channel: int | None = None,
        any_voice: bool = False,
        far: float | None = None,
    ) -> Decision:
        """As `verify`, but an unknown name takes as long, and gets a `reject` that says so."""
        name = canonical_name(name)
        return self._verify(name, self._find(name), recording, prompt, channel, any_voice, far)

    def attempt(
        self, name: str, *, prompt: bool = False, far: float | None = None, watch: bool = False
    ) -> Attempt:
        """One claim that may hear several recordings or a stream, at one false-accept rate.

        With `prompt`, each answer must say the attempt's `digits`. With `watch`, it listens on
        after an accept, for a change of voice. Raises `UnknownSpeakerError`.

            with voices.attempt("ana") as attempt:
                for chunk in call:
                    if attempt.hear(chunk).verdict != "retry":
                        break
                decision = attempt.finish()
        """
        state = self.hearing.open(canonical_name(name), prompted=prompt, far=far, watch=watch)
        return Attempt(self.hearing, state, self.max_seconds)

    def identify(
        self,
        recording: Source,
        *,
        top: int = 5,
        group: str | None = None,
        channel: int | None = None,
        any_voice: bool = False,
        far: float | None = None,
    ) -> Identification:
        """Who is this, among the `group` or everyone? The false-accept rate is the whole query's.

        With `any_voice`, each of the recording's voices is identified, and the best is the result.
        Raises `UnknownGroupError` for a group that has no members.
        """
        if not 1 <= top <= MAX_TOP:
            raise UsageError(f"top must be 1 to {MAX_TOP}, not {top}")
        group = self._scope(group)
        audio, speech = self._listen(recording, channel)
        if any_voice:
            return self._gallery.identify_any(audio, speech, top, group, far)
        return self._gallery.identify(speech, top, group, far)

    def timeline(
        self,
        recording: Source,
        *,
        group: str | None = None,
        channel: int | None = None,
        progress: Progress | None = None,
    ) -> Timeline:
        """Who speaks when. A turn has a name where its voice is accepted, as by `identify`.

        The false-accept rate is the whole recording's. `progress` is called with the steps done and
        their total.
        """
        group = self._scope(group)
        return self._gallery.timeline(*self._listen(recording, channel), group, progress)

    def duplicates(self, *, group: str | None = None) -> list[Duplicate]:
        """Pairs of names that are probably one voice, the surest first."""
        return self._duplicates.find(self._scope(group))

    def groups(self) -> dict[str, int]:
        """How many members each has."""
        self._voiceprints.erase_expired()
        return self.store.groups.sizes()

    def members(self, group: str) -> list[str]:
        self._voiceprints.erase_expired()
        return self.store.groups.members(canonical_name(group))

    def add_to_group(self, group: str, *names: str) -> None:
        """All or nothing. The first member makes the group."""
        self._voiceprints.erase_expired()
        self.store.groups.add(canonical_name(group), map(canonical_name, names))

    def remove_from_group(self, group: str, *names: str) -> None:
        """All or nothing. They stay enrolled."""
        self.store.groups.remove(canonical_name(group), map(canonical_name, names))

    def prompt(self, name: str, *, conceal: bool = False) -> Prompt:
        """Digits for that person to say: valid once, and for a minute.

        Raises `PromptLimitError` once the name has had too many without an accepted answer.
        """
        prompts.require_recogniser()
        name = canonical_name(name)
        if not conceal:
            self._require(name)
        return self.store.prompts.add(name, prompts.new_digits())

    def speakers(
        self,
        *,
        search: str = "",
        spelt_like: str | None = None,
        locked: bool | None = None,
        after: str = "",
        limit: int | None = None,
    ) -> list[ListedSpeaker]:
        """By name. For the next page, give the last name of this one as `after`."""
        self._voiceprints.erase_expired()
        selection, after = Selection(search, spelt_like, locked), after and canonical_name(after)
        return self.store.directory.speakers(selection, after=after, limit=limit)

    def overview(
        self,
        *,
        since: datetime | None = None,
        step: timedelta = timedelta(days=1),
        new_method: str | None = None,
    ) -> Overview:
        """The store at a glance, with the service's verdicts by step from `since` or a week ago."""
        return overview_of(self.store, self.thresholds, new_method, since, step)

    def info(self, name: str) -> SpeakerInfo:
        name = canonical_name(name)
        locked_seconds = self.store.guesses.standing(name).locked_seconds
        return described(self._require(name), self.store.groups.of(name), locked_seconds)

    def delete(self, name: str, *, take: str | None = None) -> None:
        """Erase a voiceprint for good, or just the `take` with that id, if enough is left."""
        name = canonical_name(name)
        if take is None:
            if not self._voiceprints.delete(name):
                raise UnknownSpeakerError(name)
            return
        while not self._enrolling.undo(self._require(name), take):
            pass  # another writer changed the name meanwhile

    def thresholds(self, speaker: Speaker) -> ThresholdBasis:
        """What the verdicts on this speaker, and on all with their method, rest on."""
        system = self._systems.for_speaker(speaker)
        return basis_of(system, self._populations.current(system))

    def install(self, system: System) -> None:
        """From now on, every Verifier on this store uses this calibration for its voiceprints."""
        if system.calibration is None:
            raise CalibrationError(f"{system.name} has no calibration to install")
        self.store.systems.put(system.fingerprint, packed_system(system))

    def export(self, file: File) -> int:
        """Write all voiceprints and installed systems, and return the number of speakers."""
        return write_export(self.store, file)

    def import_(self, file: File, *, replace: bool = False, key: str | None = None) -> int:
        """Read an export, all or nothing. `key` is its key, if that is not this store's."""
        return import_export(self.store, self._systems, file, key or self._voiceprints.key, replace)

    def _verify(
        self,
        name: str,
        voiceprint: StoredVoiceprint | None,
        recording: Source,
        prompt: str | Prompt | None,
        channel: int | None,
        any_voice: bool,
        far: float | None,
    ) -> Decision:
        if any_voice and prompt is not None:
            raise UsageError("a prompt cannot go with any voice: another could say the digits")
        audio, speech = self._listen(recording, channel)
        asked = None
        if prompt is not None:
            prompts.require_recogniser()
            asked = self.store.prompts.take(
                prompt.id if isinstance(prompt, Prompt) else prompt, name
            )
        if voiceprint:
            decision = self._verification.decide(voiceprint, audio, speech, any_voice, far)
        else:
            decision = self._verification.refuse(name, audio, speech, any_voice, far)
        return self._verification.with_digits(decision, audio, asked) if asked else decision

    def _listen(self, recording: Source, channel: int | None) -> tuple[Audio, Speech]:
        audio = load_audio(recording, channel=channel, max_seconds=self.max_seconds)
        return audio, find_speech(audio, describe(recording))

    def _scope(self, group: str | None) -> str | None:
        """Checked before any audio is worked on."""
        self._voiceprints.erase_expired()
        if group is not None:
            self.store.groups.require(group := canonical_name(group))
        return group

    def _find(self, name: str) -> StoredVoiceprint | None:
        if (voiceprint := self._voiceprints.get(name)) is None:
            self._voiceprints.erase_expired()
        return voiceprint

    def _require(self, name: str) -> StoredVoiceprint:
        if (voiceprint := self._find(name)) is None:
            raise UnknownSpeakerError(name)
        return voiceprint


def _several(recordings: Source | Iterable[Source]) -> list[Source]:
    lone = isinstance(recordings, str | bytes | bytearray | memoryview) or hasattr(
        recordings, "read"
    )
    if lone or not isinstance(recordings, Iterable):
        return [cast("Source", recordings)]
    return list(cast("Iterable[Source]", recordings))
