"""Limits on guessing: lockouts by name, and quotas by caller. Each returns the seconds to wait."""

from dataclasses import dataclass
from math import ceil
from typing import Any

from sqlalchemy import Row, bindparam, case, select

from earmark.store.database import Database
from earmark.store.schema import lockouts, prompts, quotas

FAILURES_PER_LOCK = 5
FIRST_LOCK_S = 60
LONGEST_LOCK_S = 24 * 3600
FORGET_AFTER_S = 30 * 24 * 3600
QUOTA_WINDOW_S = 60

IS_LOCKED = (
    (lockouts.c.failures > 0)
    & (lockouts.c.failures % FAILURES_PER_LOCK == 0)
    & (lockouts.c.until > bindparam("now"))
)

_STANDING = select(lockouts).where(lockouts.c.name == bindparam("name"))
_LOCKING = _STANDING.with_for_update()


@dataclass(frozen=True)
class Standing:
    """A name's failures since its last accept, and the seconds of any lock that are left."""

    failures: int = 0
    wait_s: float = 0

    @property
    def locked_seconds(self) -> int:
        return ceil(self.wait_s)

    @property
    def tries_left(self) -> int:
        """The failures that it takes to lock the name."""
        return 0 if self.wait_s else FAILURES_PER_LOCK - self.failures % FAILURES_PER_LOCK


class Guesses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def locked_for(self, name: str, *, counted: int = 0) -> float:
        """An attempt that was `counted` as the nth failure is not held up by the lock it began."""
        standing = self.standing(name)
        return standing.wait_s if standing.failures != counted else 0.0

    def standing(self, name: str) -> Standing:
        with self._database.read() as connection:
            row = connection.execute(_STANDING, {"name": name}).first()
        return self._standing(row) if row else Standing()

    def locks(self) -> dict[str, int]:
        """The whole seconds that are left, for each name that is locked."""
        with self._database.read() as connection:
            locked = select(lockouts).where(IS_LOCKED)
            rows = connection.execute(locked, {"now": self._database.clock()})
            return {row.name: self._standing(row).locked_seconds for row in rows}

    def settle(self, name: str, *, accepted: bool, counted: int = 0) -> float:
        """Count a scored attempt, unless `counted`. After a wait, the verdict must be withheld.

        Counting after scoring, under the row's lock, puts parallel attempts in one order: only
        the allowed number are ever answered, and good ones never lock each other out.
        """
        with self._database.write() as connection:
            if not (accepted or counted):  # there must be a row to lock
                fresh = {"name": name, "failures": 0, "until": 0.0}
                connection.execute(self._database.upsert(lockouts, fresh, {"name": name}))
            if (row := connection.execute(_LOCKING, {"name": name}).first()) is None:
                return 0.0
            if row.failures != counted and (wait_s := self._standing(row).wait_s):
                return wait_s
            this = lockouts.c.name == name
            if accepted:
                connection.execute(lockouts.delete().where(this))
            elif not counted:
                failures = row.failures + 1
                until = self._database.clock() + _lock_s(failures)
                connection.execute(
                    lockouts.update().where(this).values(failures=failures, until=until)
                )
            return 0.0

    def forgive(self, name: str) -> None:
        """Forget a name's failures and its count of prompts, which ends any lock."""
        with self._database.write() as connection:
            for table in (lockouts, prompts):
                connection.execute(table.delete().where(table.c.name == name))

    def forget_old(self) -> None:
        old = lockouts.c.until < self._database.clock() - FORGET_AFTER_S
        with self._database.write() as connection:
            connection.execute(lockouts.delete().where(old))

    def spend(self, actor: str, *, per_minute: int) -> float:
        """Use one call of a caller's quota."""
        now = self._database.clock()
        fresh = {"used": 1, "until": now + QUOTA_WINDOW_S}
        over = quotas.c.until <= now
        changes = {
            "used": case((over, 1), else_=quotas.c.used + 1),
            "until": case((over, fresh["until"]), else_=quotas.c.until),
        }
        spending = self._database.upsert(quotas, {"actor": actor, **fresh}, changes)
        with self._database.write() as connection:
            row = connection.execute(spending.returning(quotas)).one()
        return float(row.until - now) if row.used > per_minute else 0.0

    def _standing(self, row: Row[Any]) -> Standing:
        # Without a lock, `until` is the last failure's time, by a clock that may be ahead.
        wait_s = max(row.until - self._database.clock(), 0.0) if _lock_s(row.failures) else 0.0
        return Standing(row.failures, wait_s)


def _lock_s(failures: int) -> float:
    locks, since = divmod(failures, FAILURES_PER_LOCK)
    return 0 if since or not locks else min(FIRST_LOCK_S << (locks - 1), LONGEST_LOCK_S)
