"""Saved systems by fingerprint, as bytes that the store does not understand."""

from collections.abc import Iterator

from sqlalchemy import Connection, bindparam, select

from earmark.store.database import Database
from earmark.store.schema import systems as table
from earmark.store.serials import take_serials

_MATCHING = table.c.fingerprint == bindparam("fingerprint")
_SERIAL = select(table.c.serial).where(_MATCHING)


class SavedSystems:
    def __init__(self, database: Database) -> None:
        self._database = database

    def serial(self, fingerprint: str) -> int | None:
        """Changes whenever the system does, and is cheap enough to ask for at every call."""
        with self._database.read() as connection:
            serial: int | None = connection.scalar(_SERIAL, {"fingerprint": fingerprint})
        return serial

    def get(self, fingerprint: str) -> bytes | None:
        with self._database.read() as connection:
            query = select(table.c.data).where(_MATCHING)
            data: bytes | None = connection.scalar(query, {"fingerprint": fingerprint})
        return data

    def put(self, fingerprint: str, data: bytes) -> None:
        with self._database.write() as connection:
            changes = {"serial": take_serials(connection, 1).start, "data": data}
            row = {"fingerprint": fingerprint, **changes}
            connection.execute(self._database.upsert(table, row, changes))

    def scan(self, connection: Connection) -> Iterator[tuple[str, bytes]]:
        for row in connection.execute(select(table).order_by(table.c.serial)).all():
            yield row.fingerprint, row.data
