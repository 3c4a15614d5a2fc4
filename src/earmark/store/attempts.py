"""The service's attempts, as bytes that the store does not understand. Any replica can go on."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, bindparam, select

from earmark.errors import AttemptBusyError, StoreError
from earmark.store.database import Database
from earmark.store.encryption import unnamed
from earmark.store.keys import digest
from earmark.store.schema import attempts as table
from earmark.store.serials import take_serials
from earmark.store.voiceprints import Voiceprints

KEPT_S = 600  # after it last changed
_ID_BYTES = 16
_BY_ID = select(table).where(table.c.id == bindparam("id"), table.c.erase_at > bindparam("now"))


@dataclass(frozen=True)
class StoredAttempt:
    """`digest` is its token's. `data` is None once the voiceprint is replaced or gone."""

    id: str
    digest: str
    opener: str
    name: str
    purpose: str
    version: int
    deadline: float
    erase_at: float
    data: bytes | None = field(repr=False)


class Attempts:
    def __init__(self, database: Database, voiceprints: Voiceprints) -> None:
        self._database, self._voiceprints = database, voiceprints

    def add(
        self, opener: str, name: str, purpose: str, deadline: float, data: bytes
    ) -> tuple[str, str]:
        """Its id, and its token, which cannot be shown again."""
        id, token = secrets.token_hex(_ID_BYTES), f"ea_{secrets.token_urlsafe(32)}"
        row = {
            "id": id,
            "digest": digest(token),
            "opener": opener,
            "name": name,
            "purpose": purpose,
        }
        with self._database.write() as connection:
            connection.execute(
                table.insert(),
                row | {"deadline": deadline} | self._contents(connection, id, 0, data),
            )
        return id, token

    def get(self, id: str) -> StoredAttempt | None:
        if not re.fullmatch("[0-9a-f]+", id):  # PostgreSQL cannot even look for a NUL
            return None
        with self._database.read() as connection:
            row = connection.execute(_BY_ID, {"id": id, "now": self._database.clock()}).first()
        if row is None:
            return None
        self._voiceprints.check()
        data = row.data and self._voiceprints.cipher.decrypt(row.data, unnamed(id), "")
        return replace(StoredAttempt(**row._asdict()), data=data)

    def update(self, old: StoredAttempt, data: bytes) -> None:
        """Raises `AttemptBusyError` unless it is still as `old` was read."""
        same = table.update().filter_by(id=old.id, version=old.version)
        with self._database.write() as connection:
            contents = self._contents(connection, old.id, old.version + 1, data)
            if not connection.execute(same.values(contents)).rowcount:
                raise AttemptBusyError(
                    "the attempt changed meanwhile: send one recording at a time"
                )

    def erase_old(self) -> None:
        """Costs one look at an index when there are none. A read-only store just hides them."""
        old = table.c.erase_at <= self._database.clock()
        with self._database.read() as connection:
            if connection.scalar(select(table.c.id).where(old).limit(1)) is None:
                return
        with suppress(StoreError), self._database.write() as connection:
            connection.execute(table.delete().where(old))

    def _contents(
        self, connection: Connection, id: str, version: int, data: bytes
    ) -> dict[str, object]:
        """It takes the serials' lock, so that no rotation of the key slips by."""
        take_serials(connection, 0)
        self._voiceprints.check()
        data = self._voiceprints.cipher.encrypt(data, unnamed(id), "")
        return {"version": version, "erase_at": self._database.clock() + KEPT_S, "data": data}
