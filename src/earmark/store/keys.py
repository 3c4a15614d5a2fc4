"""The service's bearer keys. They are random, so a plain hash is enough to keep them by."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

from earmark.errors import UsageError
from earmark.store.database import Database
from earmark.store.names import canonical_name
from earmark.store.records import Record
from earmark.store.schema import attempts
from earmark.store.schema import keys as table
from earmark.store.serials import take_serials

# What each scope allows. `enroll` stands outside the ladder of the others.
SCOPES = {
    "prompt": {"prompt"},
    "verify": {"prompt", "verify"},
    "enroll": {"enroll"},
    "admin": {"prompt", "verify", "enroll", "admin"},
}

_VALID = select(table).where(table.c.digest == bindparam("digest"), table.c.revoked.is_(None))


@dataclass(frozen=True)
class ApiKey(Record):
    """A key with `groups` searches those alone. One with `likeliest` is told that name."""

    name: str
    scope: str
    created: datetime | None = None
    revoked: datetime | None = None
    groups: Sequence[str] = ()
    likeliest: bool = False

    @property
    def grants(self) -> str:
        """For people."""
        return ", ".join([*(f"group {g}" for g in self.groups), *["likeliest"] * self.likeliest])

    def allows(self, scope: str) -> bool:
        return scope in SCOPES[self.scope]


class ApiKeys:
    """A name is never given to a second key, so that the audit trail stays unambiguous."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, name: str, scope: str, groups: Sequence[str] = (), likeliest: bool = False
    ) -> str:
        """The new key, which cannot be shown again."""
        if scope not in SCOPES:
            raise UsageError(f"a scope is one of {', '.join(SCOPES)}, not {scope!r}")
        if (groups or likeliest) and scope != "verify":
            raise UsageError("groups and the likeliest name are granted to 'verify' keys alone")
        name, token = canonical_name(name), f"em_{secrets.token_urlsafe(32)}"
        row = {"name": name, "scope": scope, "created": self._database.clock()}
        row |= {"groups": groups, "likeliest": likeliest}
        with self._database.write() as connection:
            take_serials(connection, 0)
            if connection.scalar(select(table.c.name).where(table.c.name == name)):
                raise UsageError(f"there is, or was, a key named {name!r}: choose another name")
            connection.execute(table.insert(), {**row, "digest": digest(token)})
        return token

    def ever_had_any(self) -> bool:
        """Within a write, the answer holds until that ends."""
        with self._database.write() as connection:
            take_serials(connection, 0)
            return bool(self.all())

    def find(self, token: str) -> ApiKey | None:
        with self._database.read() as connection:
            row = connection.execute(_VALID, {"digest": digest(token)}).first()
        return ApiKey.from_row(row) if row else None

    def all(self) -> list[ApiKey]:
        with self._database.read() as connection:
            rows = connection.execute(select(table).order_by(table.c.created))
            return [ApiKey.from_row(row) for row in rows]

    def revoke(self, name: str) -> None:
        valid = table.update().where(
            table.c.name == canonical_name(name), table.c.revoked.is_(None)
        )
        with self._database.write() as connection:
            if not connection.execute(valid.values(revoked=self._database.clock())).rowcount:
                raise UsageError(f"no valid key is named {name!r}")
            connection.execute(attempts.delete().filter_by(opener=canonical_name(name)))


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
