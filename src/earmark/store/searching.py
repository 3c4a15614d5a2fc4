"""The store as a search sees it: voiceprints by fingerprint and serial, with their search rows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from sqlalchemy import bindparam, func, select

from earmark.errors import StoreError
from earmark.store.database import Database
from earmark.store.records import Speaker
from earmark.store.schema import voiceprints as table
from earmark.store.search_blocks import SearchRows, read_rows, rewrite_rows
from earmark.store.serials import take_serials
from earmark.store.voiceprints import WITHOUT_DATA, Voiceprints

_NEXT = (
    WITHOUT_DATA.where(table.c.fingerprint > bindparam("after"))
    .order_by(table.c.fingerprint)
    .limit(1)
)
_OWN = select(table.c.serial).where(table.c.fingerprint == bindparam("fingerprint"))


class Searching:
    def __init__(self, database: Database, voiceprints: Voiceprints) -> None:
        self._database, self._voiceprints = database, voiceprints

    def one_of_each(self) -> list[Speaker]:
        """A speaker for each fingerprint, at the cost of a look at an index."""
        speakers: list[Speaker] = []
        with self._database.read() as connection:
            while row := connection.execute(
                _NEXT, {"after": speakers[-1].fingerprint if speakers else ""}
            ).first():
                speakers.append(Speaker.from_row(row))
        return speakers

    def count(self, fingerprint: str, *, most: int | None = None) -> int:
        query = select(func.count()).select_from(_OWN.limit(most).subquery())
        with self._database.read() as connection:
            return connection.execute(query, {"fingerprint": fingerprint}).scalar_one()

    def serials(self, fingerprint: str) -> list[int]:
        with self._database.read() as connection:
            return list(connection.scalars(_OWN, {"fingerprint": fingerprint}))

    def rows(self, fingerprint: str) -> Iterator[SearchRows]:
        with self._database.read() as connection:
            yield from read_rows(connection, self._voiceprints.cipher, fingerprint)
        self._voiceprints.check()

    def supply(self, fingerprint: str, rows: Mapping[int, bytes]) -> None:
        """A page of rows that were missing, by serial. A read-only store goes on without them."""
        with suppress(StoreError), self._database.write() as connection:
            take_serials(connection, 0)
            self._voiceprints.check()
            live = connection.scalars(select(table.c.serial).where(table.c.serial.in_(rows)))
            changes = {(fingerprint, serial): rows[serial] for serial in live}
            rewrite_rows(connection, self._voiceprints.cipher, changes)
