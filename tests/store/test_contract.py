"""What the store promises, in each database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from earmark import Verifier
from earmark.access import Gatekeeper
from earmark.errors import FormatError, PromptError, StoreError, UsageError
from earmark.store import Store, encryption, schema
from earmark.store.directory import Selection
from earmark.store.keys import ApiKey
from tests.store.fixtures import voiceprint


@pytest.fixture
def store(location, clock):
    with closing(Store(location)) as store:
        store.database.clock = clock
        yield store


def at_once(count, call):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(call, range(count)))


def names(store):
    return [speaker.name for speaker in store.directory.speakers(Selection())]


def raw(store):
    with store.database.read() as connection:
        return dict(connection.execute(select(*schema.voiceprints.c["name", "data"])).all())


def test_the_migrations_build_the_schema(store):
    with store.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "earmark_version"})
        assert context.get_current_revision() == schema.VERSION
        assert compare_metadata(context, schema.metadata) == []


def test_a_newer_store_is_refused(store, location):
    with store.database.write() as connection:
        connection.execute(text("UPDATE earmark_version SET version_num = '1000'"))
    with pytest.raises(StoreError, match="newer Earmark"):
        Store(location)


def test_many_may_open_a_new_store_and_one_gets_the_first_key(location):
    def start(_):
        with Verifier(location, key="k") as voices:
            return Gatekeeper(voices).add_first_key(ApiKey("test", "admin"))

    assert sum(map(bool, at_once(4, start))) == 1


def test_a_voiceprint_comes_back_as_it_went_in(store):
    ana = voiceprint("ana", bytes(range(256)), consent="' OR 1=1 --")
    assert store.voiceprints.swap(None, ana)
    assert replace(store.voiceprints.get("ana"), serial=0) == ana
    assert store.voiceprints.get("Ana") is store.voiceprints.get("an%") is None


def test_of_writers_that_read_the_same_voiceprint_one_wins(store):
    for _ in ("new", "existing"):
        old = store.voiceprints.get("ana")
        wins = at_once(
            4, lambda n, old=old: store.voiceprints.swap(old, voiceprint("ana", b"%d" % n))
        )
        assert wins.count(True) == 1
        assert store.voiceprints.get("ana").data == b"%d" % wins.index(True)


@pytest.mark.parametrize("given", [["bo", "cy", "ana"], ["bo", "bo"], ["bo", "cy", "bo"]])
def test_a_bulk_write_is_all_or_nothing(store, given, monkeypatch):
    monkeypatch.setattr("earmark.store.voiceprints.PAGE_ROWS", 2)
    store.voiceprints.swap(None, voiceprint("ana"))
    with pytest.raises(UsageError, match=given[-1]):
        store.voiceprints.put_all(map(voiceprint, given), replace="ana" not in given)
    assert names(store) == ["ana"]


def test_ctrl_c_changes_nothing(store, monkeypatch):
    def interrupted():
        yield voiceprint("ana")
        raise KeyboardInterrupt

    monkeypatch.setattr("earmark.store.voiceprints.PAGE_ROWS", 1)
    with pytest.raises(KeyboardInterrupt):
        store.voiceprints.put_all(interrupted())
    store.voiceprints.swap(None, voiceprint("bo"))
    assert names(store) == ["bo"]


def test_following_the_feed_during_writes_misses_nothing(store, monkeypatch):
    monkeypatch.setattr("earmark.store.voiceprints.PAGE_ROWS", 3)
    mirror, serial = {}, 0

    def write(worker):
        for step in range(8):
            store.voiceprints.put_all([voiceprint(f"{worker}-{step % 5}")], replace=True)
        store.voiceprints.delete(f"{worker}-4")

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, worker) for worker in range(3)]
        while True:
            finished = all(writer.done() for writer in writers)
            while changes := store.voiceprints.changes(serial):
                mirror |= {each.serial: each.speaker.name for each in changes.added}
                mirror = {at: name for at, name in mirror.items() if at not in changes.removed}
                serial = changes.serial
            if finished:
                break
    assert sorted(mirror.values()) == names(store)
    assert len(mirror) == 12


def test_the_expired_are_hidden_and_then_erased(store, clock):
    store.voiceprints.put_all([voiceprint("ana", expires=clock.now + 5), voiceprint("bo")])
    clock.now += 6
    assert store.voiceprints.get("ana") is None
    assert names(store) == ["bo"]
    store.voiceprints.erase_expired()
    assert list(raw(store)) == ["bo"]


def test_a_key_encrypts_what_is_there_and_binds_it_to_its_name(store, location):
    store.voiceprints.put_all([voiceprint("ana", b"ana's voice"), voiceprint("bo")])
    with closing(Store(location, key="secret")) as sealed:
        assert b"ana's voice" not in raw(store)["ana"]
        assert sealed.voiceprints.get("ana").data == b"ana's voice"
        with store.database.write() as connection:
            connection.execute(schema.voiceprints.update().values(data=raw(store)["ana"]))
        with pytest.raises(FormatError, match="another name"):
            sealed.voiceprints.get("bo")
    for key, message in ((None, "set EARMARK_KEY"), ("guess", "wrong key")):
        with pytest.raises(StoreError, match=message):
            Store(location, key=key)


def test_the_cost_of_the_key_can_be_raised(location, monkeypatch):
    with closing(Store(location, key="k")) as store:
        store.voiceprints.swap(None, voiceprint("ana"))
    monkeypatch.setattr(encryption, "COST", raised := encryption.Cost(15, 8, 1))
    with closing(Store(location, key="k")) as store:
        store.voiceprints.rotate_key("k")
    monkeypatch.undo()
    with closing(Store(location, key="k")) as store:
        assert store.voiceprints.get("ana").data == b"voice"
        record = store.voiceprints.cipher.key_record
    assert record.endswith(bytes(raised))
    with pytest.raises(StoreError, match="damaged"):
        encryption.Cipher.opening(record[:-3] + bytes([60, 8, 1]), "k", "an export")


def test_after_a_rotation_the_old_key_neither_reads_nor_writes(location):
    with closing(Store(location, key="old")) as one, closing(Store(location, key="old")) as stale:
        one.voiceprints.swap(None, voiceprint("ana", b"voice"))
        one.voiceprints.rotate_key("new")
        with pytest.raises(StoreError, match="key has changed"):
            stale.voiceprints.get("ana")
        with pytest.raises(StoreError, match="key has changed"):
            stale.voiceprints.swap(None, voiceprint("bo"))
        one.voiceprints.rotate_key(None)
        assert raw(one) == {"ana": b"voice"}


def test_a_prompt_serves_its_own_name_once_and_for_a_minute(store, clock):
    def take(id, name="ana"):
        try:
            return store.prompts.take(id, name).digits
        except PromptError:
            return None

    first, second = (store.prompts.add("ana", "01234567") for _ in range(2))
    assert take(first.id, "bo") is None
    clock.now += 59
    assert at_once(4, lambda _: take(first.id)).count("01234567") == 1
    clock.now += 1.01
    assert take(second.id) is None


def test_locks_lengthen_until_an_accept(store, clock):
    def fail_five_times():
        assert not any(store.guesses.settle("ana", accepted=False) for _ in range(5))
        wait_s = store.guesses.settle("ana", accepted=True)
        clock.now += wait_s
        return round(wait_s)

    assert [fail_five_times() for _ in range(3)] == [60, 120, 240]
    assert not store.guesses.settle("ana", accepted=True)
    assert fail_five_times() == 60


def test_parallel_attempts_are_counted_exactly(store):
    assert at_once(12, lambda _: store.guesses.settle("ana", accepted=False)).count(0) == 5
    assert at_once(12, lambda _: store.guesses.spend("key", per_minute=7)).count(0) == 7


def test_a_change_and_its_event_stand_or_fall_together(store):
    def enrol_and_fail():
        with store.database.write():
            store.voiceprints.swap(None, voiceprint("ana"))
            store.audit.record("admin", "enroll", "ana")
            assert store.audit.events()
            raise InterruptedError

    with pytest.raises(InterruptedError):
        enrol_and_fail()
    assert names(store) == store.audit.events() == []
