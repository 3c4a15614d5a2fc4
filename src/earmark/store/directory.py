"""Who is enrolled: found by part of a name, and in the order that people expect."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select, tuple_

from earmark.store.database import Database
from earmark.store.guesses import IS_LOCKED, Guesses
from earmark.store.names import canonical_name, folded, search_words, sort_key
from earmark.store.records import Speaker
from earmark.store.schema import lockouts
from earmark.store.schema import voiceprints as table
from earmark.store.voiceprints import LIVE, WITHOUT_DATA

_ORDER = table.c.sort_key, table.c.name


@dataclass(frozen=True)
class ListedSpeaker(Speaker):
    """A `Speaker`, with how long the service will go on refusing the name.

    Examples:
        >>> voices.speakers(search="JOH")[0].locked_seconds
        0
    """

    locked_seconds: int = 0


@dataclass(frozen=True)
class Selection:
    """Names that hold each word of `search`, or equal `spelt_like`, whatever the case or accents.

    `locked` keeps those who are locked, or if false, those who are not.
    """

    search: str = ""
    spelt_like: str | None = None
    locked: bool | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        words = search_words(self.search or "")
        conditions = [LIVE, *(table.c.folded.contains(word, autoescape=True) for word in words)]
        if self.spelt_like is not None:
            name = canonical_name(self.spelt_like)
            conditions += [table.c.sort_key == sort_key(name), table.c.folded == folded(name)]
        if self.locked is not None:
            is_locked = table.c.name.in_(select(lockouts.c.name).where(IS_LOCKED))
            conditions.append(is_locked if self.locked else ~is_locked)
        return conditions


class Directory:
    def __init__(self, database: Database, guesses: Guesses) -> None:
        self._database, self._guesses = database, guesses

    def speakers(
        self, selection: Selection, *, after: str = "", limit: int | None = None
    ) -> list[ListedSpeaker]:
        query = WITHOUT_DATA.where(*selection.conditions()).order_by(*_ORDER).limit(limit)
        if after:
            query = query.where(tuple_(*_ORDER) > (sort_key(after), after))
        with self._database.read() as connection:
            rows = connection.execute(query, {"now": self._database.clock()}).all()
        locks = self._guesses.locks()
        return [
            ListedSpeaker(**vars(Speaker.from_row(row)), locked_seconds=locks.get(row.name, 0))
            for row in rows
        ]

    def count(self, selection: Selection) -> int:
        query = select(func.count()).select_from(table).where(*selection.conditions())
        with self._database.read() as connection:
            return connection.execute(query, {"now": self._database.clock()}).scalar_one()

    def by_fingerprint(self) -> list[tuple[Speaker, int]]:
        """One speaker of each fingerprint, and how many have it. Indexes alone do the counting."""
        expired = select(table.c.serial).where(table.c.expires <= self._database.clock())
        kinds = select(func.min(table.c.serial), func.count()).group_by(table.c.fingerprint)
        with self._database.read() as connection:
            rows = connection.execute(kinds.where(table.c.serial.not_in(expired)))
            counts = {row[0]: row[1] for row in rows}
            firsts = connection.execute(WITHOUT_DATA.where(table.c.serial.in_(counts)))
            return [(Speaker.from_row(row), counts[row.serial]) for row in firsts]
