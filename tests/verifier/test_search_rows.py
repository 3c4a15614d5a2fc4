"""The copies from which a first search loads."""

from pathlib import Path

import pytest
from sqlalchemy import select

from earmark import Verifier
from earmark.presets import OFFLINE_METHOD
from earmark.store.schema import search_blocks
from earmark.store.voiceprints import Voiceprints


@pytest.fixture
def read_whole(monkeypatch):
    """The serials of the voiceprints that searches read."""
    serials, by_serial = [], Voiceprints.by_serial

    def spy(voiceprints, wanted):
        serials.extend(wanted)
        return by_serial(voiceprints, wanted)

    monkeypatch.setattr(Voiceprints, "by_serial", spy)
    return serials


def rows_of(voices):
    pages = voices.store.searching.rows(voices.system.fingerprint)
    return [bytes(row) for page in pages for row in page.rows]


def test_a_first_search_reads_only_its_candidates(location, crowd, sounds, read_whole):
    with Verifier(location, method=OFFLINE_METHOD, key="old") as voices:
        voices.enroll_many(crowd(300))
        voices.enroll("cori", sounds["cori"])
        voices.enroll("other 7", sounds["john"], replace=True)
        voices.delete("other 200")
        voices.store.voiceprints.rotate_key("new")
    read_whole.clear()
    with Verifier(location, key="new") as voices:
        assert voices.identify(sounds["cori"]).name == "cori"
        assert len(read_whole) < 60
        assert voices.identify(sounds["john"]).name == "other 7"


@pytest.mark.parametrize("key", [None, "key"])
@pytest.mark.parametrize("harm", [search_blocks.delete(), search_blocks.update().values(data=b"?")])
def test_rows_that_are_missing_or_damaged_are_made_again(location, crowd, sounds, harm, key):
    with Verifier(location, method=OFFLINE_METHOD, key=key) as voices:
        voices.enroll("cori", sounds["cori"])
        voices.enroll_many(crowd(300))
        before = rows_of(voices)
        with voices.store.database.write() as connection:
            connection.execute(harm.where(search_blocks.c.block == 0))
        assert len(rows_of(voices)) < len(before) == 301
    with Verifier(location, method=OFFLINE_METHOD, key=key) as voices:
        assert voices.identify(sounds["cori"]).name == "cori"
        assert rows_of(voices) == before


def test_a_row_is_erased_with_its_voiceprint_and_encrypted_with_it(voices, sqlite, crowd):
    voices.enroll_many(crowd(3))
    gone, kept, _ = rows_of(voices)
    voices.delete("other 0")
    left = Path(sqlite).read_bytes()
    assert (gone[:32] in left, gone[-32:] in left) == (False, False)
    assert kept[:32] in left or kept[-32:] in left
    voices.store.voiceprints.rotate_key("key")
    with voices.store.database.read() as connection:
        assert kept[:32] not in connection.scalar(select(search_blocks.c.data))
    assert kept in rows_of(voices)
