"""Named sets of speakers, such as a watchlist or a household. Names must be canonical."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, func, select

from earmark.errors import UnknownGroupError, UnknownSpeakerError, UsageError
from earmark.store.database import Database
from earmark.store.schema import memberships as table
from earmark.store.schema import voiceprints
from earmark.store.serials import take_serials


class Groups:
    """A change of members takes a serial, so that a search knows to look again."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, group: str, names: Iterable[str]) -> None:
        with self._database.write() as connection:
            take_serials(connection, 1)
            for name in names:
                if not connection.scalar(select(voiceprints.c.name).filter_by(name=name)):
                    raise UnknownSpeakerError(name)
                add_memberships(connection, [(group, name)])

    def remove(self, group: str, names: Iterable[str]) -> None:
        with self._database.write() as connection:
            take_serials(connection, 1)
            self.require(group)
            for name in dict.fromkeys(names):
                if not connection.execute(
                    table.delete().filter_by(group=group, name=name)
                ).rowcount:
                    raise UsageError(f"{name!r} is not in the group {group!r}; nothing was changed")

    def require(self, group: str) -> None:
        with self._database.read() as connection:
            if not connection.scalar(select(table.c.name).filter_by(group=group).limit(1)):
                raise UnknownGroupError(group)

    def sizes(self) -> dict[str, int]:
        query = select(table.c.group, func.count()).group_by(table.c.group).order_by(table.c.group)
        with self._database.read() as connection:
            return {row[0]: row[1] for row in connection.execute(query)}

    def members(self, group: str) -> list[str]:
        query = select(table.c.name).filter_by(group=group).order_by(table.c.name)
        with self._database.read() as connection:
            if not (names := list(connection.scalars(query))):
                raise UnknownGroupError(group)
        return names

    def serials(self, group: str) -> dict[str, list[int]]:
        """Those of the members' voiceprints, by fingerprint."""
        joined = table.join(voiceprints, table.c.name == voiceprints.c.name)
        query = select(voiceprints.c.fingerprint, voiceprints.c.serial).select_from(joined)
        serials = defaultdict(list)
        with self._database.read() as connection:
            for fingerprint, serial in connection.execute(query.where(table.c.group == group)):
                serials[fingerprint].append(serial)
        if not serials:
            raise UnknownGroupError(group)
        return serials

    def of(self, name: str) -> tuple[str, ...]:
        with self._database.read() as connection:
            return groups_of(connection, [name])[name]


def groups_of(connection: Connection, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """For a page of names."""
    groups: dict[str, tuple[str, ...]] = dict.fromkeys(names, ())
    query = select(table).where(table.c.name.in_(names)).order_by(table.c.group)
    for group, name in connection.execute(query):
        groups[name] += (group,)
    return groups


def add_memberships(connection: Connection, pairs: Sequence[tuple[str, str]]) -> None:
    """A page of groups and names, under the serials' lock. Any may be there already."""
    if pairs:
        known = groups_of(connection, list({name for _, name in pairs}))
        new = [{"group": g, "name": name} for g, name in set(pairs) if g not in known[name]]
        if new:
            connection.execute(table.insert(), new)
