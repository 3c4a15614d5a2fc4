"""Make a new store, migrate an old one, and refuse a newer one."""

import os
import threading
from pathlib import Path

from sqlalchemy import Connection, column, func, inspect, select, table

from earmark.errors import NoStoreError, StoreError
from earmark.store import schema
from earmark.store.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = int.from_bytes(b"earmark")
# Alembic keeps the running migration in module globals.
_alembic_turn = threading.Lock()


def bring_up_to_date(database: Database, *, create: bool) -> bool:
    """Returns whether the store is new."""
    with database.read() as connection:
        version = _version(database, connection)
    if version == schema.VERSION:
        return False
    if version is None and not create:
        raise NoStoreError(database.place)
    # Alembic takes as long to import as a verification takes to run.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    if database.path and not os.access(database.path, os.W_OK):
        raise StoreError(f"{database.label}: read-only, and must be migrated; open a copy of it")
    with _alembic_turn, database.write() as connection:
        if not database.path:
            connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config.attributes["connection"] = connection
        command.upgrade(config, schema.VERSION)
    return version is None


def _version(database: Database, connection: Connection) -> str | None:
    tables = inspect(connection).get_table_names()
    if schema.VERSION_TABLE not in tables:
        if tables and database.path:
            raise StoreError(f"{database.label}: another program's database, not an Earmark store")
        return None
    version = str(connection.scalar(select(table(schema.VERSION_TABLE, column("version_num")))))
    if not version.isdecimal() or int(version) > int(schema.VERSION):
        raise StoreError(
            f"{database.label}: this store is from a newer Earmark (schema {version!r}, "
            f"not {schema.VERSION!r}): upgrade to use it"
        )
    return version
