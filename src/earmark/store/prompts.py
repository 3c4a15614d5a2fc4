"""Prompts that wait for their one answer.

They are rationed by name: with enough of them, one would lie near a recording to be replayed.
"""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, select

from earmark.errors import PromptError, PromptLimitError
from earmark.store.database import Database
from earmark.store.records import Record, moment
from earmark.store.schema import prompts as table

LIFETIME_S = 60
# About what a person needs on a bad day. A prompt whose answer is accepted does not count.
MAX_OPEN, MAX_PER_HOUR, MAX_PER_DAY = 3, 10, 30
_HOUR_S, _DAY_S = 3600, 24 * 3600
_ID_BYTES = 16
_GONE = f"that prompt is unknown, used, or over {LIFETIME_S} s old: ask for a new one"


@dataclass(frozen=True)
class Prompt(Record):
    """Digits to say, from `Verifier.prompt`. `to_dict()` gives it for JSON.

    Attributes:
        id: What `verify` takes as its `prompt`.
        name: Who is to say them.
        digits: Eight of them.
        expires: When an answer comes too late.

    Examples:
        >>> voices.prompt("john").digits.isdigit()
        True
    """

    id: str
    name: str
    digits: str
    expires: datetime


class Prompts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, digits: str) -> Prompt:
        """Past MAX_OPEN, the oldest ends. Past the other limits, this is refused."""
        with self._database.write() as connection:
            self._database.lock(connection, f"prompts for {name}")
            now, given = self._database.clock(), connection.execute(_given(name)).all()
            if wait_s := _wait_s(given, now):
                raise PromptLimitError("prompts for this name", wait_s)
            if surplus := [row.id for row in given if not row.used][MAX_OPEN - 1 :]:
                connection.execute(table.update().where(table.c.id.in_(surplus)).values(used=True))
            prompt = Prompt(secrets.token_hex(_ID_BYTES), name, digits, moment(now + LIFETIME_S))
            connection.execute(table.insert(), prompt.to_row())
            connection.execute(table.delete().where(table.c.expires <= now - _DAY_S))
        return prompt

    def are_used_up(self, name: str) -> bool:
        with self._database.read() as connection:
            return _wait_s(connection.execute(_given(name)).all(), self._database.clock()) > 0

    def peek(self, id: str) -> Prompt:
        with self._database.read() as connection:
            row = connection.execute(select(table).where(self._open(id))).first()
        if row is None:
            raise PromptError(_GONE)
        return Prompt.from_row(row)

    def take(self, id: str, name: str) -> Prompt:
        """Of any number of callers, in any processes, one gets it."""
        taking = table.update().where(self._open(id), table.c.name == name).values(used=True)
        with self._database.write() as connection:
            row = connection.execute(taking.returning(table)).first()
        if row is None:
            self.peek(id)
            raise PromptError(f"that prompt was not made for {name!r}")
        return Prompt.from_row(row)

    def refund(self, id: str) -> None:
        """Stop counting a prompt whose answer was accepted."""
        with self._database.write() as connection:
            connection.execute(table.delete().where(table.c.id == id))

    def _open(self, id: str) -> ColumnElement[bool]:
        if not re.fullmatch("[0-9a-f]+", id):  # PostgreSQL cannot even look for a NUL
            raise PromptError(_GONE)
        return (table.c.id == id) & ~table.c.used & (table.c.expires > self._database.clock())


def _given(name: str) -> Select[Any]:
    return select(table).where(table.c.name == name).order_by(table.c.expires.desc())


def _wait_s(given: Sequence[Row[Any]], now: float) -> float:
    """Until a name may have another prompt, from its earlier ones, the youngest first."""
    ages_s = [now - row.expires + LIFETIME_S for row in given]
    limits = ((MAX_PER_HOUR, _HOUR_S), (MAX_PER_DAY, _DAY_S))
    waits = [period_s - ages_s[most - 1] for most, period_s in limits if len(ages_s) >= most]
    return max([0.0, *waits])
