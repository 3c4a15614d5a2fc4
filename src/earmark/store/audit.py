"""Who did what, and the verdict. Never audio, voiceprints or scores."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, select

from earmark.errors import UsageError
from earmark.store.database import Database
from earmark.store.records import Record, moment
from earmark.store.schema import audit as table

# Actors that have no key. No key may take their names.
LIBRARY, COMMAND_LINE, EXPIRY = KEYLESS_ACTORS = "library", "command line", "expiry"

_INSERT = table.insert()
_IS_VERDICT = table.c.outcome.in_(["accept", "reject", "retry"])


@dataclass(frozen=True)
class Event(Record):
    id: int
    time: datetime
    actor: str
    action: str
    name: str | None
    outcome: str
    reason: str | None


@dataclass(frozen=True)
class VerdictCount(Record):
    """How often a verdict was given for a reason, in the step that starts at `time`."""

    time: datetime
    verdict: str
    reason: str
    count: int


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(
        self,
        actor: str,
        action: str,
        name: str | None = None,
        outcome: str = "done",
        reason: str | None = None,
    ) -> None:
        """Within a write, the event stands or falls with that change."""
        row = {"actor": actor, "action": action, "name": name, "outcome": outcome, "reason": reason}
        row = {column: text and str(text) for column, text in row.items()}  # enums, as words
        with self._database.write() as connection:
            connection.execute(_INSERT, {**row, "time": self._database.clock()})

    def events(
        self, *, name: str | None = None, before: int | None = None, limit: int = 100
    ) -> list[Event]:
        """The newest first."""
        query = select(table).order_by(table.c.id.desc()).limit(limit)
        if name is not None:
            query = query.where(table.c.name == name)
        if before is not None:
            query = query.where(table.c.id < before)
        with self._database.read() as connection:
            return [Event.from_row(row) for row in connection.execute(query)]

    def verdicts(self, *, since: datetime, step: timedelta) -> list[VerdictCount]:
        """The oldest first. Steps without verdicts are left out."""
        if step < timedelta(seconds=1):
            raise UsageError(f"verdicts are counted in steps of a second or more, not {step}")
        start, step_s = since.timestamp(), step.total_seconds()
        steps = func.floor((table.c.time - start) / step_s).label("steps")
        kind = steps, table.c.outcome, table.c.reason
        query = select(*kind, func.count()).where(table.c.time >= start, _IS_VERDICT)
        with self._database.read() as connection:
            rows = connection.execute(query.group_by(*kind).order_by(*kind))
            return [VerdictCount(moment(start + row[0] * step_s), *row[1:]) for row in rows]

    def erase_before(self, time: datetime) -> int:
        with self._database.write() as connection:
            old = table.delete().where(table.c.time < time.timestamp())
            return connection.execute(old).rowcount
