"""Saved systems by fingerprint, as bytes that the store does not understand.

A calibration's cohort holds people's templates, so these are encrypted as voiceprints are.
"""

from collections.abc import Iterator

from sqlalchemy import Connection, bindparam, select

from earmark.store.database import Database
from earmark.store.encryption import NAMELESS
from earmark.store.schema import systems as table
from earmark.store.serials import take_serials
from earmark.store.voiceprints import Voiceprints

_MATCHING = table.c.fingerprint == bindparam("fingerprint")
_SERIAL = select(table.c.serial).where(_MATCHING)


class SavedSystems:
    def __init__(self, database: Database, voiceprints: Voiceprints) -> None:
        self._database, self._voiceprints = database, voiceprints

    def serial(self, fingerprint: str) -> int | None:
        """Changes whenever the system does, and is cheap enough to ask for at every call."""
        with self._database.read() as connection:
            serial: int | None = connection.scalar(_SERIAL, {"fingerprint": fingerprint})
        return serial

    def get(self, fingerprint: str) -> bytes | None:
        with self._database.read() as connection:
            query = select(table.c.data).where(_MATCHING)
            data = connection.scalar(query, {"fingerprint": fingerprint})
        if data is None:
            return None
        self._voiceprints.check()
        return self._voiceprints.cipher.decrypt(data, NAMELESS, fingerprint)

    def put(self, fingerprint: str, data: bytes) -> None:
        encrypted = self._voiceprints.cipher.encrypt(data, NAMELESS, fingerprint)
        with self._database.write() as connection:
            changes = {"serial": take_serials(connection, 1).start, "data": encrypted}
            self._voiceprints.check()
            row = {"fingerprint": fingerprint, **changes}
            connection.execute(self._database.upsert(table, row, changes))

    def scan_encrypted(self, connection: Connection) -> Iterator[tuple[str, bytes]]:
        for row in connection.execute(select(table).order_by(table.c.serial)).all():
            yield row.fingerprint, row.data
