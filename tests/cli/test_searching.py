"""`timeline`, `groups` and `duplicates`."""

from pathlib import Path

import pytest

from earmark import examples
from tests.store.fixtures import clips, meeting, sounds  # noqa: F401


@pytest.fixture
def call(wav, meeting):  # noqa: F811
    return wav(meeting.samples, name="a call.wav")


@pytest.mark.parametrize("picture", ["turns.html", "turns.png"])
def test_a_timeline_is_printed_written_and_drawn(run, call, picture):
    for form in ([], ["--json"]):  # the second run replaces the files of the first
        done = run("timeline", call, "--rttm", "turns.rttm", "--picture", picture, *form)
        assert (done.code, done.out.count("john")) == (0, 2)
    lines = [line.split() for line in Path("turns.rttm").read_text().splitlines()]
    assert [(line[1], float(line[3])) for line in lines] == [
        ("a_call", t["start_s"]) for t in done.json["turns"]
    ]
    assert Path(picture).stat().st_size > 5000


def test_its_outputs_replace_nothing_else(run, call):
    for option, path in (("--rttm", call), ("--rttm", "voices.db"), ("--picture", "turns.pdf")):
        assert run("timeline", call, option, path).code == 2
    assert run("timeline", call).code == 0


def test_only_the_default_store_may_be_absent(run, call, monkeypatch, tmp_path):
    assert "typo.db" in run("timeline", call, "--store", "typo.db").err
    monkeypatch.delenv("EARMARK_STORE")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert [turn["voice"] for turn in run("timeline", call, "--json").json["turns"]] == [
        1,
        2,
        3,
    ] * 2
    assert not (tmp_path / "data").exists()


def test_any_voice(run, call):
    assert run("verify", "john", call).code == run("identify", call).code == 3
    assert run("verify", "john", call, "--any-voice").code == 0
    assert run("identify", call, "--any-voice", "--json").json["turns"][1]["name"] == "john"


def test_groups_duplicates_and_grants(run):
    probe = examples.probes("john")[0]
    assert "close to that of john" in run("enroll", "johnny", probe, "--group", "a").out
    assert run("duplicates", "--json").json["duplicates"][0]["names"] == ["john", "johnny"]
    assert run("groups", "add", "b", "john", "johnny").code == 0
    assert run("groups", "remove", "b", "johnny").code == 0
    assert run("groups", "--json").json == {"groups": {"a": 1, "b": 1}}
    assert run("identify", probe, "--group", "b").out.startswith("accept: john\n")
    assert (
        run("identify", probe, "--group", "c").code
        == run("keys", "add", "k", "--group", "c").code
        == 2
    )
    assert run("keys", "add", "k", "--group", "b", "--likeliest").code == 0
    assert "group b, likeliest" in run("keys").out
