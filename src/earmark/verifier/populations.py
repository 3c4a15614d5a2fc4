"""Each system's population, kept current with the store.

What is stored is the voiceprints themselves, of which a fixed rule draws a bounded sample. So every
replica has the same population, and nobody outlasts their deletion in it.
"""

from contextlib import suppress
from math import inf
from typing import NamedTuple

from earmark.decision.pairing import Pairing
from earmark.decision.population import Claims, Member, Population, most_members
from earmark.decision.takes import pieces_of, reference_of
from earmark.errors import FormatError
from earmark.store import Store
from earmark.system import System
from earmark.verifier.voiceprints import takes_of


class _Drawn(NamedTuple):
    """A population, and what must not change for it to stand."""

    population: Population
    system: System
    members: dict[int, tuple[Member, float]]  # by serial, with when they expire
    store_serial: int
    until: float


class Populations:
    """Threads may work one out twice, but never see half of one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._drawn: dict[tuple[str, str], _Drawn] = {}

    def claims(self, system: System, *names: str) -> Claims:
        """For references that belong to these names."""
        return Claims(self.current(system), names)

    def current(self, system: System) -> Population:
        key = system.name, system.fingerprint
        last, serial = self._drawn.get(key), self._store.voiceprints.serial()
        if last and last.system is not system:
            last = None
        if last and last.store_serial == serial and self._store.database.clock() < last.until:
            return last.population
        members = self._members(system, last.members if last else {})
        if last and last.members.keys() == members.keys():
            population = last.population
        else:
            population = system.population([member for member, _ in members.values()])
        until = min((end for _, end in members.values()), default=inf)
        self._drawn[key] = _Drawn(population, system, members, serial, until)
        return population

    def _members(
        self, system: System, known: dict[int, tuple[Member, float]]
    ) -> dict[int, tuple[Member, float]]:
        """A damaged voiceprint is left out, so that it harms nobody else's verdicts."""
        voiceprints, most = self._store.voiceprints, most_members(system.scorer)
        bands = (Pairing.WIDEBAND.label, Pairing.TELEPHONE.label, None)
        serials = [s for band in bands for s in voiceprints.draw(system.fingerprint, band, most)]
        members = {serial: known[serial] for serial in serials if serial in known}
        for each in voiceprints.undamaged([serial for serial in serials if serial not in known]):
            with suppress(FormatError):
                takes, speaker = takes_of(each), each.speaker
                member = Member(speaker.name, reference_of(system.method, takes), pieces_of(takes))
                members[each.serial] = (
                    member,
                    speaker.expires.timestamp() if speaker.expires else inf,
                )
        return members
