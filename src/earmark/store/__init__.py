"""Opaque voiceprints, and what guards them, in SQLite or PostgreSQL."""

import os

from earmark.store.attempts import Attempts
from earmark.store.audit import Audit
from earmark.store.database import Database
from earmark.store.directory import Directory
from earmark.store.groups import Groups
from earmark.store.guesses import Guesses
from earmark.store.keys import ApiKeys
from earmark.store.prompts import Prompts
from earmark.store.searching import Searching
from earmark.store.systems import SavedSystems
from earmark.store.versioning import bring_up_to_date
from earmark.store.voiceprints import Voiceprints


class Store:
    """One database, by topic. Safe to share between threads, and to open from many processes.

    Without `create` it must exist already. `is_new` says that opening made it.
    """

    def __init__(
        self, location: str | os.PathLike[str], *, key: str | None = None, create: bool = True
    ) -> None:
        self.database = Database(location, create=create)
        try:
            self.is_new = bring_up_to_date(self.database, create=create)
            self.audit = Audit(self.database)
            self.voiceprints = Voiceprints(self.database, self.audit, key)
        except BaseException:
            self.close()
            raise
        self.systems = SavedSystems(self.database, self.voiceprints)
        self.searching = Searching(self.database, self.voiceprints)
        self.groups = Groups(self.database)
        self.prompts = Prompts(self.database)
        self.guesses = Guesses(self.database)
        self.directory = Directory(self.database, self.guesses)
        self.attempts = Attempts(self.database, self.voiceprints)
        self.keys = ApiKeys(self.database)

    def close(self) -> None:
        self.database.close()
