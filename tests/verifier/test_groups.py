import io
from datetime import timedelta

import pytest

from earmark import Verifier, examples
from earmark.errors import UnknownGroupError, UnknownSpeakerError, UsageError
from earmark.presets import OFFLINE_METHOD


@pytest.fixture
def voices(location, sounds):
    with Verifier(location, method=OFFLINE_METHOD) as voices:
        voices.enroll("cori", sounds["cori"], groups=["staff", "home"])
        voices.enroll("john", sounds["john"], groups="home")
        yield voices


def test_a_search_keeps_to_its_group_and_follows_its_changes(voices, location, sounds):
    assert (voices.groups(), voices.info("cori").groups) == (
        {"home": 2, "staff": 1},
        ("home", "staff"),
    )
    assert voices.identify(sounds["john"], group="home").name == "john"
    outside = voices.identify(sounds["john"], group="staff")
    assert (outside.name, [each.name for each in outside.candidates]) == (None, ["cori"])
    with Verifier(location) as other:
        other.add_to_group("staff", "john", "john", "cori")
        assert voices.identify(sounds["john"], group="staff").name == "john"
        other.remove_from_group("staff", "john")
        assert voices.identify(sounds["john"], group="staff").name is None


def test_a_large_group_is_searched_through_the_whole_index(voices, crowd, sounds, monkeypatch):
    monkeypatch.setattr("earmark.verifier.indexes.PAGE_ROWS", 50)
    voices.enroll_many(crowd(100), groups=["staff"])
    assert [voices.identify(sounds[n], group="staff").name for n in ("cori", "john")] == [
        "cori",
        None,
    ]


def test_an_unknown_group_or_name_is_an_error_and_changes_nothing(voices, sounds):
    for call in (voices.identify, voices.timeline):
        with pytest.raises(UnknownGroupError, match="'Staff'"):
            call(sounds["cori"], group="Staff")
    with pytest.raises(UnknownSpeakerError, match="'ana'"):
        voices.add_to_group("new", "john", "ana")
    with pytest.raises(UsageError, match="'john' is not in"):
        voices.remove_from_group("staff", "cori", "john")
    assert voices.groups() == {"home": 2, "staff": 1}


def test_a_member_stays_through_new_takes_and_goes_with_the_speaker(voices, sounds, clock):
    voices.store.database.clock = clock
    assert voices.enroll("john", sounds["john"], replace=True, expires=timedelta(1)).groups == (
        "home",
    )
    voices.delete("cori")
    assert voices.enroll("cori", sounds["cori"]).groups == ()
    clock.now += 2 * 86400
    assert voices.groups() == {}


def test_groups_travel_in_an_export(voices, tmp_path):
    voices.export(file := io.BytesIO())
    with Verifier(tmp_path / "copy.db") as copy:
        copy.import_(io.BytesIO(file.getvalue()))
        assert (copy.groups(), copy.members("home")) == (voices.groups(), ["cori", "john"])


def test_one_voice_under_two_names_is_reported(voices):
    assert voices.duplicates() == []
    assert voices.enroll("lj", examples.enrolment("ljspeech")).close_match is None
    assert voices.enroll("johnny", examples.enrolment("john")).close_match == "john"
    assert [pair.names for pair in voices.duplicates()] == [("john", "johnny")]
    assert voices.duplicates(group="home") == []


def test_duplicates_past_the_limit_are_refused(voices, monkeypatch):
    monkeypatch.setattr("earmark.verifier.duplicates.MOST_WITH_VECTORS", 1)
    with pytest.raises(UsageError, match="smaller group"):
        voices.duplicates()
