"""Prompts that wait for their one answer."""

import re
import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select

from earmark.errors import PromptError
from earmark.store.database import Database
from earmark.store.records import Record, moment
from earmark.store.schema import prompts as table

LIFETIME_S = 60
_ID_BYTES = 16
_GONE = f"that prompt is unknown, used, or over {LIFETIME_S} s old: ask for a new one"


@dataclass(frozen=True)
class Prompt(Record):
    id: str
    name: str
    digits: str
    expires: datetime


class Prompts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, digits: str) -> Prompt:
        now = self._database.clock()
        prompt = Prompt(secrets.token_hex(_ID_BYTES), name, digits, moment(now + LIFETIME_S))
        with self._database.write() as connection:
            connection.execute(table.delete().where(table.c.expires <= now))
            connection.execute(table.insert(), prompt.to_row())
        return prompt

    def peek(self, id: str) -> Prompt:
        with self._database.read() as connection:
            row = connection.execute(select(table).where(self._open(id))).first()
        if row is None:
            raise PromptError(_GONE)
        return Prompt.from_row(row)

    def take(self, id: str, name: str) -> Prompt:
        """Of any number of callers, in any processes, one gets it."""
        taking = table.delete().where(self._open(id), table.c.name == name).returning(table)
        with self._database.write() as connection:
            row = connection.execute(taking).first()
        if row is None:
            self.peek(id)
            raise PromptError(f"that prompt was not made for {name!r}")
        return Prompt.from_row(row)

    def _open(self, id: str) -> ColumnElement[bool]:
        if not re.fullmatch("[0-9a-f]+", id):  # PostgreSQL cannot even look for a NUL
            raise PromptError(_GONE)
        return (table.c.id == id) & (table.c.expires > self._database.clock())
