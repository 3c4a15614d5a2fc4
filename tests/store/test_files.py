"""The SQLite file, and the ways in which a store's place can be wrong."""

import random
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import make_url

from earmark.errors import StoreError, StoreUnavailableError, UsageError
from earmark.store import Store
from earmark.store.directory import Selection
from tests.store.fixtures import voiceprint


def test_a_new_store_and_its_folder_are_private(tmp_path):
    path = tmp_path / "new" / "a?b#c%20 é.db"
    Store(path).close()
    assert [each.stat().st_mode & 0o777 for each in (path.parent, path)] == [0o700, 0o600]
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("size", [100, 300, 3200])
def test_deleting_leaves_none_of_the_bytes(sqlite, size):
    """With enough rows coming and going that SQLite moves them between pages."""
    chance = random.Random(size)
    data = {f"{n}": chance.randbytes(size) for n in range(400)}
    with closing(Store(sqlite)) as store:
        store.voiceprints.put_all(voiceprint(*each) for each in data.items())
        gone = chance.sample(list(data), 360)
        with store.database.write():
            for name in gone:
                store.voiceprints.delete(name)
        left = b"".join(path.read_bytes() for path in Path(sqlite).parent.iterdir())
    pieces = {left[at : at + 16] for at in range(0, len(left), 16)}
    found = {
        name
        for name, blob in data.items()
        if any(blob[at : at + 16] in pieces for at in range(size - 16))
    }
    assert found == data.keys() - gone


def test_a_full_disk_loses_nothing(sqlite):
    with closing(Store(sqlite)) as store:
        store.voiceprints.swap(None, voiceprint("ana", b"first"))
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (Path(sqlite).stat().st_size, limits[1]))
        try:
            with pytest.raises(StoreError, match="disk is full"):
                store.voiceprints.put_all([voiceprint("ana", bytes(200_000))], replace=True)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert store.voiceprints.get("ana").data == b"first"


def test_a_read_only_store_reads_and_explains_its_refusals(sqlite, monkeypatch):
    with closing(Store(sqlite)) as store:
        store.voiceprints.put_all([voiceprint("ana"), voiceprint("expired", expires=1)])
    # As SQLite itself opens a file that it may not write; permissions would not stop root.
    connect = sqlite3.connect
    monkeypatch.setattr(
        "sqlite3.dbapi2.connect", lambda path, **k: connect(f"file:{path}?mode=ro", uri=True, **k)
    )
    with closing(Store(sqlite)) as store:
        store.voiceprints.erase_expired()
        assert [each.name for each in store.directory.speakers(Selection())] == ["ana"]
        with pytest.raises(StoreError, match="read-only"):
            store.voiceprints.delete("ana")


def test_a_writer_that_stays_is_reported(location, monkeypatch):
    monkeypatch.setattr("earmark.store.database.BUSY_TIMEOUT_S", 0.05)
    with closing(Store(location)) as one, closing(Store(location)) as two, one.database.write():
        one.voiceprints.swap(None, voiceprint("ana"))
        assert two.voiceprints.get("ana") is None
        with pytest.raises(StoreUnavailableError, match="another command is writing"):
            two.voiceprints.swap(None, voiceprint("bo"))


def test_other_files_are_left_alone(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("not a database " * 20)
    with closing(sqlite3.connect(foreign := tmp_path / "other.db")) as other:
        other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE theirs (x)")
    for path in (notes, foreign):
        before = path.read_bytes()
        with pytest.raises(StoreError, match=f"{path.name}: .*not an Earmark store"):
            Store(path)
        assert path.read_bytes() == before
    with pytest.raises(StoreError, match="a folder"):
        Store(tmp_path)


@pytest.mark.parametrize("url", ["mysql://u:pa55@h/d", "postgresql://u:x@pa55@h/d", "://pa55"])
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(UsageError) as refusal:
        Store(url)
    assert "pa55" not in str(refusal.value)


def test_a_failed_connection_does_not_show_the_password(postgres):
    url = make_url(postgres).set(password="pa55", database="missing")
    with pytest.raises(StoreError) as refusal:
        Store(url.render_as_string(hide_password=False))
    assert "pa55" not in str(refusal.value)


def test_an_up_to_date_store_opens_without_alembic(sqlite):
    Store(sqlite).close()
    script = "import sys, earmark.store as s; s.Store(sys.argv[1]); exit('alembic' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, sqlite], check=True)


def test_commits_reach_the_disk_on_macos_too(sqlite):
    store = Store(sqlite)
    with store.database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
    store.database.close()
