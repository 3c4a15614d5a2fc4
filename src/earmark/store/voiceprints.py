"""Voiceprints by name, as bytes that the store does not understand."""

import hmac
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, func, or_, select

from earmark.errors import FormatError, StoreError, UsageError
from earmark.labels import lot
from earmark.store.audit import EXPIRY, Audit
from earmark.store.database import Database
from earmark.store.encryption import NAMELESS, Cipher, unnamed
from earmark.store.groups import add_memberships
from earmark.store.names import folded, sort_key
from earmark.store.records import Speaker, StoredVoiceprint
from earmark.store.schema import attempts, lockouts, memberships, prompts, removals, state, systems
from earmark.store.schema import voiceprints as table
from earmark.store.search_blocks import encrypt_afresh, rewrite_rows
from earmark.store.serials import take_serials

# Under the 32,766 parameters that SQLite allows in a statement.
PAGE_ROWS = 2000

LIVE = or_(table.c.expires.is_(None), table.c.expires > bindparam("now"))
# The key record comes in the same statement, so that a rotation cannot slip between the two.
_ENCRYPTED = select(table, select(state.c.seal).scalar_subquery().label("seal"))
_BY_NAME = _ENCRYPTED.where(LIVE, table.c.name == bindparam("name"))
_PURGE = (
    attempts.update()
    .where(attempts.c.name == bindparam("gone"))
    .values(data=None, version=attempts.c.version + 1)
)
_LAST_SERIAL = select(state.c.serial)
WITHOUT_DATA = select(*(column for column in table.c if column.name != "data"))
_DESCRIBED = WITHOUT_DATA.where(LIVE)


@dataclass(frozen=True)
class Changes:
    """What happened after one serial, up to `serial`. Removals may name serials never seen."""

    serial: int
    added: list[StoredVoiceprint]
    removed: list[int]


class Voiceprints:
    """Names must be canonical. An expired voiceprint is not found by name."""

    def __init__(self, database: Database, audit: Audit, key: str | None) -> None:
        self._database, self._audit = database, audit
        with database.read() as connection:
            self._secret, key_record = connection.execute(
                select(state.c.secret, state.c.seal)
            ).one()
        self.key = key
        self.cipher = Cipher.opening(key_record, key, database.label)
        if key and key_record is None:
            with database.write() as connection:
                take_serials(connection, 0)
                key_record = connection.scalar(
                    select(state.c.seal)
                )  # a replica may have been quicker
                self.cipher = Cipher.opening(key_record, key, database.label)
                if key_record is None:
                    self.rotate_key(key)

    def check(self) -> None:
        """Fail unless the store answers, and is still under this key."""
        with self._database.read() as connection:
            self._check_key(connection.scalar(select(state.c.seal)))

    def get(self, name: str) -> StoredVoiceprint | None:
        return next(iter(self._fetch(_BY_NAME, name=name)), None)

    def by_serial(self, serials: Sequence[int]) -> list[StoredVoiceprint]:
        return self._fetch(_ENCRYPTED.where(table.c.serial.in_(serials)))

    def serial(self) -> int:
        """Changes whenever any voiceprint does."""
        with self._database.read() as connection:
            return int(connection.execute(_LAST_SERIAL).scalar_one())

    def draw(self, fingerprint: str, band: str | None, count: int) -> list[int]:
        """The serials of a fair sample, which most changes to a large store leave as it is."""
        alike = (table.c.fingerprint == fingerprint) & (table.c.band == band)
        query = select(table.c.serial).where(LIVE, alike).order_by(table.c.lot).limit(count)
        with self._database.read() as connection:
            return list(connection.scalars(query, {"now": self._database.clock()}))

    def undamaged(self, serials: Sequence[int]) -> list[StoredVoiceprint]:
        with self._database.read() as connection:
            rows = connection.execute(_ENCRYPTED.where(table.c.serial.in_(serials))).all()
        voiceprints = []
        for row in rows:
            with suppress(FormatError):
                voiceprints.append(self._opened(row))
        return voiceprints

    def stand_in(self, name: str) -> StoredVoiceprint | None:
        """Somebody's voiceprint, picked by `name` in a way that no outsider can foresee."""
        draw = int.from_bytes(hmac.digest(self._secret, name.encode(), "sha256")[:4]) / 2**32
        with self._database.read() as connection:
            last = connection.scalar(select(func.max(table.c.serial))) or 0
        later = _ENCRYPTED.where(table.c.serial >= int(draw * last)).order_by(table.c.serial)
        return next(iter(self._fetch(later.limit(1))), None)

    def described(self, names: Sequence[str]) -> dict[str, Speaker]:
        """Those of a page of names that are enrolled."""
        query = _DESCRIBED.where(table.c.name.in_(names))
        with self._database.read() as connection:
            rows = connection.execute(query, {"now": self._database.clock()})
            return {row.name: Speaker.from_row(row) for row in rows}

    def changes(self, after: int) -> Changes | None:
        """The next page of the change feed; None when there is nothing after that serial."""
        with self._database.read() as connection:
            last = connection.execute(_LAST_SERIAL).scalar_one()
            if last == after:
                return None
            if last < after:
                raise StoreError(f"{self._database.label}: restored while in use; open it again")
            last = min(last, after + PAGE_ROWS)
            added = _ENCRYPTED.where(table.c.serial.between(after + 1, last)).order_by(
                table.c.serial
            )
            rows = connection.execute(added).all()
            gone = select(removals.c.removed).where(removals.c.serial.between(after + 1, last))
            removed = list(connection.scalars(gone))
        return Changes(last, [self._opened(row) for row in rows], removed)

    def scan(self, connection: Connection) -> Iterator[StoredVoiceprint]:
        """Every voiceprint, a page in memory at a time."""
        page = _ENCRYPTED.where(table.c.serial > bindparam("after")).order_by(table.c.serial)
        after = 0
        while rows := connection.execute(page.limit(PAGE_ROWS), {"after": after}).all():
            yield from map(self._opened, rows)
            after = rows[-1].serial

    def swap(
        self, old: StoredVoiceprint | None, new: StoredVoiceprint, *, is_addition: bool = False
    ) -> bool:
        """Write `new`, unless its name no longer holds `old`: then read it again, and retry.

        The name's attempts outlive an addition, and no other change.
        """
        name = new.speaker.name
        with self._changing() as connection:
            current = connection.scalar(select(table.c.serial).where(table.c.name == name))
            if current != (old and old.serial):
                return False
            self._remove(connection, table.c.name == name, purge=not is_addition)
            self._insert(connection, [new])
            return True

    def put_all(self, voiceprints: Iterable[StoredVoiceprint], *, replace: bool = False) -> int:
        """Write them all or none, and count them. No name may come twice."""
        remaining, count = iter(voiceprints), 0
        with self._changing() as connection:
            first = take_serials(connection, 0).start
            while page := list(islice(remaining, PAGE_ROWS)):
                names = [each.speaker.name for each in page]
                clashing = table.c.name.in_(names)
                taken = connection.execute(select(table.c.name, table.c.serial).where(clashing))
                known = {row.name: row.serial for row in taken}
                counts = Counter([*names, *(name for name in known if known[name] >= first)])
                if (twice := counts.most_common(1)[0])[1] > 1:
                    raise UsageError(f"{twice[0]!r} comes twice; nothing was changed")
                if known and not replace:
                    raise UsageError(
                        f"{min(known)!r} is already enrolled, so nothing was changed; "
                        "use --replace to start such names afresh"
                    )
                if known:
                    self._remove(connection, clashing)
                self._insert(connection, page)
                count += len(page)
        return count

    def delete(self, name: str) -> bool:
        with self._changing() as connection:
            return bool(self._erase(connection, table.c.name == name))

    def erase_expired(self) -> None:
        """Costs one look at an index when there are none. A read-only store just hides them."""
        expired = select(table.c.serial).where(table.c.expires <= self._database.clock())
        with self._database.read() as connection:
            if connection.scalar(expired.limit(1)) is None:
                return
        with suppress(StoreError), self._changing():
            pass

    def rotate_key(self, key: str | None) -> int:
        """Encrypt everything afresh under `key`, or with None decrypt it. Counts voiceprints."""
        cipher, count = Cipher.new(key), 0
        rewrite = table.update().where(table.c.serial == bindparam("at"))
        with self._changing() as connection:
            remaining = self.scan(connection)
            while page := list(islice(remaining, PAGE_ROWS)):
                rows = [{"at": each.serial, "data": encrypted(each, cipher)} for each in page]
                connection.execute(rewrite, rows)
                count += len(page)
            for fingerprint, _, data in connection.execute(select(systems)).all():
                plain = self.cipher.decrypt(data, NAMELESS, fingerprint)
                this = systems.update().where(systems.c.fingerprint == fingerprint)
                connection.execute(this.values(data=cipher.encrypt(plain, NAMELESS, fingerprint)))
            for id, data in connection.execute(select(attempts.c.id, attempts.c.data)).all():
                data = data and cipher.encrypt(
                    self.cipher.decrypt(data, unnamed(id), ""), unnamed(id), ""
                )
                connection.execute(attempts.update().filter_by(id=id).values(data=data))
            encrypt_afresh(connection, self.cipher, cipher)
            connection.execute(state.update().values(seal=cipher.key_record))
        self.key, self.cipher = key, cipher
        return count

    @contextmanager
    def _changing(self) -> Iterator[Connection]:
        """One at a time across all processes, under the current key, with the expired gone."""
        with self._database.write() as connection:
            take_serials(connection, 0)
            self.check()
            for name in self._erase(connection, table.c.expires <= self._database.clock()):
                self._audit.record(EXPIRY, "expire", name)
            yield connection

    def _insert(self, connection: Connection, page: Sequence[StoredVoiceprint]) -> None:
        numbered = list(zip(page, take_serials(connection, len(page)), strict=True))
        rows = [
            each.speaker.to_row()
            | {"serial": serial, "data": encrypted(each, self.cipher)}
            | {"band": each.band, "lot": lot(each.speaker.name)}
            | {"sort_key": sort_key(each.speaker.name), "folded": folded(each.speaker.name)}
            for each, serial in numbered
        ]
        connection.execute(table.insert(), rows)
        searched = {(v.speaker.fingerprint, at): v.search_row for v, at in numbered if v.search_row}
        rewrite_rows(connection, self.cipher, searched)
        add_memberships(connection, [(group, v.speaker.name) for v in page for group in v.groups])

    def _remove(
        self, connection: Connection, which: ColumnElement[bool], *, purge: bool = True
    ) -> list[str]:
        gone = table.delete().where(which).returning(*table.c["fingerprint", "serial", "name"])
        if rows := connection.execute(gone).all():
            if purge:
                connection.execute(_PURGE, [{"gone": row.name} for row in rows])
            rewrite_rows(connection, self.cipher, {(r.fingerprint, r.serial): None for r in rows})
            pairs = zip(take_serials(connection, len(rows)), rows, strict=True)
            connection.execute(
                removals.insert(), [{"serial": at, "removed": row.serial} for at, row in pairs]
            )
        return [row.name for row in rows]

    def _erase(self, connection: Connection, which: ColumnElement[bool]) -> list[str]:
        names = self._remove(connection, which)
        for name in names:
            for related in (prompts, lockouts, memberships):
                connection.execute(related.delete().where(related.c.name == name))
        return names

    def _fetch(self, query: Select[Any], **values: object) -> list[StoredVoiceprint]:
        with self._database.read() as connection:
            rows = connection.execute(query, {"now": self._database.clock(), **values}).all()
        return [self._opened(row) for row in rows]

    def _opened(self, row: Row[Any]) -> StoredVoiceprint:
        self._check_key(row.seal)
        speaker = Speaker.from_row(row)
        data = self.cipher.decrypt(row.data, speaker.name, speaker.fingerprint)
        return StoredVoiceprint(speaker, data, row.serial, row.band)

    def _check_key(self, key_record: bytes | None) -> None:
        if key_record != self.cipher.key_record:
            raise StoreError(
                f"{self._database.label}: its key has changed; restart with the new EARMARK_KEY"
            )


def encrypted(voiceprint: StoredVoiceprint, cipher: Cipher) -> bytes:
    return cipher.encrypt(voiceprint.data, voiceprint.speaker.name, voiceprint.speaker.fingerprint)
