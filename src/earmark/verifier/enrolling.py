"""Changes to voiceprints: a take added or undone, or many names stored at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from earmark.decision.gates import ENROLMENT_SPEECH_S
from earmark.decision.side import Side
from earmark.decision.takes import reference_of
from earmark.errors import NameTakenError, UnknownTakeError, UsageError
from earmark.speech import Speech
from earmark.store import Store
from earmark.store.audit import LIBRARY
from earmark.store.records import StoredVoiceprint, moment
from earmark.store.voiceprints import PAGE_ROWS
from earmark.verifier.duplicates import Duplicates
from earmark.verifier.populations import Populations
from earmark.verifier.results import Enrolment
from earmark.verifier.systems import Systems
from earmark.verifier.terms import Terms
from earmark.verifier.voiceprints import enrolled, enrolment_of, stamped, takes_of, voiceprint_of


@dataclass(frozen=True)
class EnrolmentOptions:
    """As `Verifier.enroll` describes them."""

    terms: Terms
    groups: tuple[str, ...]
    replace: bool
    trusted: bool
    actor: str | None
    new_only: bool = False


class Enrolling:
    """Names must be canonical."""

    def __init__(
        self, store: Store, systems: Systems, populations: Populations, duplicates: Duplicates
    ) -> None:
        self._store, self._voiceprints, self._systems = store, store.voiceprints, systems
        self._populations, self._duplicates = populations, duplicates

    def one(self, name: str, speeches: Sequence[Speech], options: EnrolmentOptions) -> Enrolment:
        while True:  # until no other writer has changed this name meanwhile
            old = self._voiceprints.get(name)
            if old and options.new_only:
                raise NameTakenError(name)
            if old and not options.replace:
                system, takes = self._systems.for_speaker(old.speaker), takes_of(old)
                existing = reference_of(system.method, takes)
                claims = self._populations.claims(system, name)
            else:
                system, takes, existing, claims = self._systems.for_new(), [], None, None
            if old and old.speaker.fingerprint != system.fingerprint:
                # A voiceprint is never changed into one that cannot be verified.
                system.require_thresholds(self._populations.claims(system))
            take = system.enrol(speeches, existing, trusted=options.trusted, claims=claims)
            take = stamped(take, options.terms, trusted=options.trusted)
            speaker = enrolled(name, system, options.terms, old.speaker if old else None)
            new = voiceprint_of(speaker, [*takes, take], system, options.groups)
            close_match = self._duplicates.closest(system, name, [*takes, take])
            with self._store.database.write():
                if self._voiceprints.swap(old, new, is_addition=bool(takes)):
                    self._systems.keep(system)
                    self._record(name, options)
                    made = enrolment_of(new.speaker, take, self._store.groups.of(name))
                    return replace(
                        made, replaced=bool(old and options.replace), close_match=close_match
                    )

    def many(self, named: Iterable[tuple[str, Side]], options: EnrolmentOptions) -> int:
        system, remaining = self._systems.for_new(), iter(named)

        def voiceprints() -> Iterator[StoredVoiceprint]:
            while page := list(islice(remaining, PAGE_ROWS)):
                names = [name for name, _ in page]
                earlier = self._voiceprints.described(names) if options.replace else {}
                for name, side in page:
                    self._record(name, options)
                    speaker = enrolled(name, system, options.terms, earlier.get(name))
                    take = stamped(side, options.terms, trusted=options.trusted)
                    yield voiceprint_of(speaker, [take], system, options.groups)

        with self._store.database.write():
            self._systems.keep(system)
            return self._voiceprints.put_all(voiceprints(), replace=options.replace)

    def undo(self, old: StoredVoiceprint, take_id: str) -> bool:
        """False if another writer has changed the name since `old` was read."""
        name, takes = old.speaker.name, takes_of(old)
        if len(others := [each for each in takes if each.id != take_id]) == len(takes):
            raise UnknownTakeError(f"{name!r} has no take {take_id!r}")
        if sum(each.quality.speech_s for each in others) < ENROLMENT_SPEECH_S:
            raise UsageError(
                f"without that take, {name!r} would have under {ENROLMENT_SPEECH_S:g} s of "
                "speech: enrol more first, or delete the speaker"
            )
        speaker = replace(old.speaker, updated=moment(self._store.database.clock()))
        return self._voiceprints.swap(old, voiceprint_of(speaker, others, None))

    def _record(self, name: str, options: EnrolmentOptions) -> None:
        """Going round the same-person check is recorded, whoever does it."""
        if options.actor or options.trusted:
            reason = "trusted" if options.trusted else None
            self._store.audit.record(options.actor or LIBRARY, "enroll", name, reason=reason)
