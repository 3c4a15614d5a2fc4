"""Who is enrolled: adding, finding, grouping, deleting and moving speakers."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Self, cast

from earmark.audio import Source
from earmark.decision.side import Side
from earmark.errors import CalibrationError, UnknownSpeakerError
from earmark.presets.saved import packed_system
from earmark.speech import listen
from earmark.store import Store
from earmark.store.archive import File, write_export
from earmark.store.directory import ListedSpeaker, Selection
from earmark.store.names import canonical_groups, canonical_name
from earmark.store.records import Speaker, StoredVoiceprint
from earmark.system import System
from earmark.verifier.basis import ThresholdBasis, basis_of
from earmark.verifier.duplicates import Duplicates
from earmark.verifier.enrolling import Enrolling, EnrolmentOptions
from earmark.verifier.importing import import_export
from earmark.verifier.indexes import Indexes
from earmark.verifier.overview import Overview, overview_of
from earmark.verifier.populations import Populations
from earmark.verifier.results import Duplicate, Enrolment, SpeakerInfo
from earmark.verifier.settings import Choice
from earmark.verifier.systems import Systems
from earmark.verifier.terms import Terms
from earmark.verifier.voiceprints import described


class Roster:
    """The part of a `Verifier` that keeps its speakers. Verdicts are the other part."""

    def __init__(self, store: Store, choice: Choice, max_seconds: float) -> None:
        self.store, self.max_seconds = store, max_seconds
        self._voiceprints = store.voiceprints
        self._systems = Systems(store.systems, choice)
        self._populations = Populations(store)
        self._indexes = Indexes(store, self._systems)
        self._duplicates = Duplicates(store, self._indexes, self._populations)
        self._enrolling = Enrolling(store, self._systems, self._populations, self._duplicates)
        self._voiceprints.erase_expired()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store's connections, as the end of a `with` block does.

        Examples:
            >>> voices.close()
        """
        self.store.close()

    @property
    def system(self) -> System:
        """What a new speaker is enrolled with. The first use loads its model.

        Examples:
            >>> voices.system.name
            'builtin'
        """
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
        """Make a name's voiceprint, or add a take to it. A call is all or nothing.

        Args:
            name: Up to 200 characters. Letter case counts, and outer spaces do not.
            recordings: One or several, of this person alone. About 20 s of speech is best.
            replace: Start the voiceprint afresh. Otherwise an addition must earn `accept`.
            trusted: Skip the same-person checks, since you know by other means who speaks. The
                audit trail records it.
            groups: Groups to join. The name stays in its others.
            channel: The speaker's channel.
            consent: A note to keep with the voiceprint.
            expires: When to erase the voiceprint. A time without a zone is local.
            clear_terms: Drop the earlier note and expiry, which otherwise stay until replaced.
            new_only: Refuse a name that is enrolled already.
            actor: Record the call in the audit trail under this name.

        Returns:
            What was added, and what the voiceprint now holds.

        Raises:
            UnusableSpeechError: The speech is too short or poor, or is not of this one person.
            NameTakenError: The name is enrolled, and `new_only` is set.
            UsageError: The name, the note or the expiry is not valid.

        Examples:
            >>> voices.enroll("ana", examples.enrolment("ljspeech")[0], groups=["staff"]).groups
            ('staff',)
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
        """Store many new voiceprints in one transaction.

        Args:
            references: Pairs of a name and what `system.enrol` made, on any worker. Other writers
                wait while these are read, so have them ready.
            replace: Overwrite names that are enrolled already.
            trusted: Record that they were made as trusted. The other arguments are as in `enroll`,
                and apply to every name.

        Returns:
            How many were stored.

        Raises:
            UsageError: A name is enrolled already, and `replace` is not set.

        Examples:
            >>> speech = earmark.listen(examples.probes("ljspeech")[0])
            >>> voices.enroll_many([("ana", voices.system.enrol([speech]))])
            1
        """
        terms = Terms.of(self.store.database.clock(), consent, expires, clear_terms)
        options = EnrolmentOptions(terms, canonical_groups(groups), replace, trusted, actor)
        named = ((canonical_name(name), take) for name, take in references)
        return self._enrolling.many(named, options)

    def duplicates(self, *, group: str | None = None) -> list[Duplicate]:
        """Find pairs of names that are probably one voice.

        Args:
            group: Look only among its members.

        Returns:
            The pairs, the surest first.

        Raises:
            UnknownGroupError: The group has no members.
            UsageError: There are too many speakers to compare: name a group.

        Examples:
            >>> voices.duplicates()
            []
        """
        return self._duplicates.find(self._scope(group))

    def groups(self) -> dict[str, int]:
        """List the groups.

        Returns:
            How many members each has.

        Examples:
            >>> voices.groups()
            {'home': 2}
        """
        self._voiceprints.erase_expired()
        return self.store.groups.sizes()

    def members(self, group: str) -> list[str]:
        """List a group's members.

        Args:
            group: Its name.

        Returns:
            Their names, in order.

        Raises:
            UnknownGroupError: The group has no members.

        Examples:
            >>> voices.members("home")
            ['cori', 'john']
        """
        self._voiceprints.erase_expired()
        return self.store.groups.members(canonical_name(group))

    def add_to_group(self, group: str, *names: str) -> None:
        """Put speakers in a group: all of them, or none.

        Args:
            group: Its name. The first member makes it.
            *names: Who joins.

        Raises:
            UnknownSpeakerError: A name is not enrolled.

        Examples:
            >>> voices.add_to_group("staff", "cori", "john")
        """
        self._voiceprints.erase_expired()
        self.store.groups.add(canonical_name(group), map(canonical_name, names))

    def remove_from_group(self, group: str, *names: str) -> None:
        """Take speakers out of a group: all of them, or none. They stay enrolled.

        Args:
            group: Its name.
            *names: Who leaves.

        Raises:
            UnknownGroupError: The group has no members.
            UsageError: A name is not in it.

        Examples:
            >>> voices.remove_from_group("home", "cori")
        """
        self.store.groups.remove(canonical_name(group), map(canonical_name, names))

    def speakers(
        self,
        *,
        search: str = "",
        spelt_like: str | None = None,
        locked: bool | None = None,
        after: str = "",
        limit: int | None = None,
    ) -> list[ListedSpeaker]:
        """List who is enrolled.

        Args:
            search: Keep names that hold each of its words, whatever the case or accents.
            spelt_like: Keep names that equal it, whatever the case or accents.
            locked: Keep those whom the service has locked; or, if false, the others.
            after: For the next page, the last name of this one.
            limit: The most to give.

        Returns:
            A `Speaker` with `locked_seconds` for each, in order of name.

        Examples:
            >>> [speaker.name for speaker in voices.speakers(search="JO")]
            ['john']
        """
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
        """Describe the store, as `earmark info` does.

        Args:
            since: From when to count the service's verdicts. By default, a week ago.
            step: The period by which they are counted.
            new_method: The method that new speakers get, for the result's notice.

        Returns:
            Counts of speakers, locks and verdicts, and what the thresholds rest on.

        Examples:
            >>> voices.overview().methods
            {'builtin': 2}
        """
        return overview_of(self.store, self.thresholds, new_method, since, step)

    def info(self, name: str) -> SpeakerInfo:
        """Describe one speaker.

        Args:
            name: Their name.

        Returns:
            Their details, takes and groups.

        Raises:
            UnknownSpeakerError: The name is not enrolled.

        Examples:
            >>> voices.info("john").method
            'builtin'
        """
        name = canonical_name(name)
        locked_seconds = self.store.guesses.standing(name).locked_seconds
        return described(self._require(name), self.store.groups.of(name), locked_seconds)

    def delete(self, name: str, *, take: str | None = None) -> None:
        """Erase a voiceprint for good, or undo one of its takes.

        Args:
            name: Whose.
            take: The id of the take to undo, from `info` or an `Enrolment`.

        Raises:
            UnknownSpeakerError: The name is not enrolled.
            UnknownTakeError: The voiceprint has no such take.
            UsageError: Under 3 s of speech would be left.

        Examples:
            >>> voices.delete("cori")
        """
        name = canonical_name(name)
        if take is None:
            if not self._voiceprints.delete(name):
                raise UnknownSpeakerError(name)
            return
        while not self._enrolling.undo(self._require(name), take):
            pass  # another writer changed the name meanwhile

    def thresholds(self, speaker: Speaker) -> ThresholdBasis:
        """Say what the verdicts on a speaker rest on. It is the same for all with their method.

        Args:
            speaker: From `info` or `speakers`.

        Returns:
            The kind of `calibration`, the `population` in each band, and a `summary` for people.

        Raises:
            MismatchError: The voiceprint is of another method than the one named.

        Examples:
            >>> voices.thresholds(voices.info("john")).calibration
            'shipped'
        """
        system = self._systems.for_speaker(speaker)
        return basis_of(system, self._populations.current(system))

    def install(self, system: System) -> None:
        """Make every Verifier on this store use a calibration, at once.

        Args:
            system: Its calibration will apply to the voiceprints of its method.

        Raises:
            CalibrationError: The system has none.

        Examples:
            >>> voices.install(earmark.load_system("builtin"))  # Back to the shipped one.
        """
        if system.calibration is None:
            raise CalibrationError(f"{system.name} has no calibration to install")
        self.store.systems.put(system.fingerprint, packed_system(system))

    def export(self, file: File) -> int:
        """Write all voiceprints, groups and installed systems. It is encrypted if the store is.

        Args:
            file: A path or a binary file.

        Returns:
            The number of speakers.

        Raises:
            UsageError: The path holds a file of another kind.
            StoreError: It cannot be written.

        Examples:
            >>> voices.export("voices.jsonl")
            2
        """
        return write_export(self.store, file)

    def import_(self, file: File, *, replace: bool = False, key: str | None = None) -> int:
        """Read an export: all of it, or none. It needs the model of each method in it.

        Args:
            file: A path or a binary file.
            replace: Overwrite names that are enrolled already.
            key: The export's key, if that is not this store's.

        Returns:
            The number of speakers.

        Raises:
            FormatError: The export or a voiceprint in it is damaged.
            UsageError: A name is enrolled already, and `replace` is not set.

        Examples:
            >>> _ = voices.export("voices.jsonl")
            >>> voices.import_("voices.jsonl", replace=True)
            2
        """
        return import_export(self.store, self._systems, file, key or self._voiceprints.key, replace)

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
