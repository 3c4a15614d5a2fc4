"""Limits on guessing: lockouts by name, and quotas by caller. Each returns the seconds to wait."""

from sqlalchemy import bindparam, case, select

from earmark.store.database import Database
from earmark.store.schema import lockouts, prompts, quotas

FAILURES_PER_LOCK = 5
FIRST_LOCK_S = 60
LONGEST_LOCK_S = 24 * 3600
FORGET_AFTER_S = 30 * 24 * 3600
QUOTA_WINDOW_S = 60

_STANDING = select(lockouts).where(lockouts.c.name == bindparam("name"))
_LOCKING = _STANDING.with_for_update()


class Guesses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def locked_for(self, name: str, *, counted: int = 0) -> float:
        """An attempt that was `counted` as the nth failure is not held up by the lock it began."""
        with self._database.read() as connection:
            row = connection.execute(_STANDING, {"name": name}).first()
        return self._remaining(row.failures, row.until) if row and row.failures != counted else 0.0

    def failures(self, name: str) -> int:
        with self._database.read() as connection:
            row = connection.execute(_STANDING, {"name": name}).first()
        return row.failures if row else 0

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
            if row.failures != counted and (wait_s := self._remaining(row.failures, row.until)):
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

    def unlock(self, name: str) -> bool:
        """Forget a name's failures and its count of prompts, and say whether it had any."""
        with self._database.write() as connection:
            erasures = [table.delete().where(table.c.name == name) for table in (lockouts, prompts)]
            return sum(connection.execute(each).rowcount for each in erasures) > 0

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

    def _remaining(self, failures: int, until: float) -> float:
        # Without a lock, `until` is the last failure's time, by a clock that may be ahead.
        return max(until - self._database.clock(), 0.0) if _lock_s(failures) else 0.0


def _lock_s(failures: int) -> float:
    locks, since = divmod(failures, FAILURES_PER_LOCK)
    return 0 if since or not locks else min(FIRST_LOCK_S << (locks - 1), LONGEST_LOCK_S)
