"""Connections and transactions: all that differs between SQLite and PostgreSQL."""

import os
import sqlite3
import stat
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Insert,
    Table,
    create_engine,
    event,
    exc,
    func,
    make_url,
    select,
)

from earmark.errors import (
    MissingExtraError,
    NoStoreError,
    StoreError,
    StoreUnavailableError,
    UsageError,
)
from earmark.store.erasable import PAGE_BYTES

BUSY_TIMEOUT_S = 20

# The journal stays SQLite's default: a write-ahead log would keep deleted voiceprints.
_SQLITE_PRAGMAS = (
    f"page_size = {PAGE_BYTES}",
    "secure_delete = ON",
    # With this journal, a commit is its unlinking, and only EXTRA syncs the folder after that.
    "synchronous = EXTRA",
    # On macOS, a plain fsync stops at the drive's cache.
    "fullfsync = ON",
)
_BUSY = "another command is writing to the store; try again"
_SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full; nothing was changed",
    sqlite3.SQLITE_IOERR: "the disk is full or failing; nothing was changed",
    sqlite3.SQLITE_READONLY: "the store or its folder is read-only; nothing was changed",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check its permissions and its folder's",
    sqlite3.SQLITE_NOTADB: "not an Earmark store",
    sqlite3.SQLITE_CORRUPT: "the store is damaged; restore it from a backup",
}
_LOCK_NOT_AVAILABLE = "55P03"
# Without these, a server that vanishes holds a caller for as long as TCP cares to wait.
_POSTGRES_DEFAULTS = {
    "connect_timeout": "5",
    "tcp_user_timeout": "10000",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "client_encoding": "utf8",
}


class Database:
    """`label` names it in messages, without a password. Tests may replace `clock`."""

    def __init__(self, location: str | os.PathLike[str], *, create: bool = True) -> None:
        self.clock = time.time
        self._writing = threading.local()
        self._sqlite_writer = threading.Lock()
        place = os.fspath(location)
        self.path = None if "://" in place else Path(place).expanduser().absolute()
        if self.path:
            self.label = place
            self._engine = _sqlite_engine(self.path, create=create)
        else:
            url = _postgres_url(place)
            self.label = url.set(query={}).render_as_string()
            self._engine = _postgres_engine(url)

    @property
    def place(self) -> str:
        """The label, with a path in full."""
        return str(self.path or self.label)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Each statement sees the latest commit, or this thread's own open transaction."""
        if (joined := getattr(self._writing, "connection", None)) is not None:
            yield joined
            return
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.DBAPIError as error:
            raise self._explained(error) from None
        except exc.TimeoutError:
            raise StoreUnavailableError(f"{self.label}: all connections are busy") from None

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """All statements see one moment."""
        with self.read() as connection:
            repeatable = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql("BEGIN" if self.path else repeatable)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing. A write within another, on one thread, is part of it."""
        if (joined := getattr(self._writing, "connection", None)) is not None:
            yield joined
            return
        with self._turn(), self.read() as connection:
            # A deferred SQLite transaction fails at once, without waiting, if it meets a writer.
            patient = f"SET LOCAL lock_timeout = '{BUSY_TIMEOUT_S}s'"
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.path else patient)
            self._writing.connection = connection
            try:
                yield connection
                connection.commit()
            finally:
                self._writing.connection = None

    def lock(self, connection: Connection, topic: str) -> None:
        """Hold off other writers of `topic` until this write ends. SQLite holds off all of them."""
        if not self.path:
            connection.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(topic, 0))))

    def upsert(self, table: Table, row: Mapping[str, Any], changes: Mapping[str, Any]) -> Insert:
        """Insert `row`, or make `changes` to the one that has its key. Either locks the row."""
        if self.path:
            from sqlalchemy.dialects.sqlite import insert
        else:
            from sqlalchemy.dialects.postgresql import insert  # type: ignore[assignment]
        return insert(table).values(row).on_conflict_do_update(table.primary_key, set_=changes)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """SQLite's writers poll for each other; threads can queue instead."""
        if not self.path:
            yield
            return
        if not self._sqlite_writer.acquire(timeout=BUSY_TIMEOUT_S):
            raise StoreUnavailableError(f"{self.label}: {_BUSY}")
        try:
            yield
        finally:
            self._sqlite_writer.release()

    def _explained(self, error: exc.DBAPIError) -> StoreError:
        cause = str(error.orig).partition("\n")[0]  # later lines may quote a row
        if self.path:
            code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                return StoreUnavailableError(f"{self.label}: {_BUSY}")
            return StoreError(f"{self.label}: {_SQLITE_CAUSES.get(code, cause)}")
        if getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
            cause = _BUSY
        passing = error.connection_invalidated or isinstance(error, exc.OperationalError)
        return (StoreUnavailableError if passing else StoreError)(f"{self.label}: {cause}")


def _sqlite_engine(path: Path, *, create: bool) -> Engine:
    if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
        raise StoreError(
            f"this Python has SQLite {sqlite3.sqlite_version}; 3.35 or later is needed"
        )
    if path.name == ":memory:":
        raise UsageError("a store cannot be in memory: give a file in a temporary folder")
    if create:
        _make_private_file(path)
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise StoreError(f"{path}: a folder, not a store; name a file in it")
    except FileNotFoundError:
        raise NoStoreError(str(path)) from None
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from None
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_TIMEOUT_S, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _make_private_file(path: Path) -> None:
    """SQLite would let everyone read a file that it made. The journal takes the same mode."""
    try:
        with suppress(FileExistsError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        raise StoreError(f"{path}: cannot make the store ({error.strerror})") from None


def _postgres_url(text: str) -> URL:
    with suppress(exc.ArgumentError, ValueError):
        url = make_url(text)
        # An unescaped @ in a password would put the rest of it into the host, and into messages.
        if url.get_backend_name() in ("postgresql", "postgres") and "@" not in (url.host or ""):
            return url
    raise UsageError(
        "a store is a file's path, or postgresql://user:password@host:port/database "
        "with special characters percent-encoded"
    )


def _postgres_engine(url: URL) -> Engine:
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query}),
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            pool_size=10,
            pool_timeout=BUSY_TIMEOUT_S,
            hide_parameters=True,
        )
    except ImportError:
        raise MissingExtraError("postgres") from None
