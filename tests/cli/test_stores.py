"""A mistyped store must not pass for an empty one."""

from pathlib import Path

import pytest

from earmark import examples
from tests.store.fixtures import *  # noqa: F403

JOHN = examples.probes("john")[0]
READERS = [
    ["verify", "john", JOHN],
    ["identify", JOHN],
    ["prompt", "john"],
    ["list"],
    ["info", "john"],
    ["delete", "john"],
    ["export", "backup.jsonl"],
    ["keys"],
    ["keys", "add", "door"],
    ["keys", "revoke", "door"],
    ["unlock", "john"],
    ["audit"],
    ["rotate-key", "--decrypt"],
]


@pytest.mark.parametrize("command", READERS, ids=lambda command: " ".join(map(str, command[:2])))
def test_most_commands_need_a_store(run, command):
    result = run(*command, "--store", "typo/voices.db", "--json")
    assert (result.code, result.json["kind"]) == (2, "store")
    assert str(Path("typo/voices.db").absolute()) in result.err
    assert not Path("typo").exists()


def test_an_empty_database_or_file_is_no_store(run, location):
    if "://" not in location:
        Path(location).write_bytes(b"")
    for _ in range(2):
        assert "there is no store" in run("export", "backup.jsonl", "--store", location).err
    assert not Path("backup.jsonl").exists()


def test_a_bare_info_names_the_path_and_makes_nothing(run):
    result = run("info", "--store", "new.db", "--json")
    assert (result.code, result.json["exists"]) == (0, False)
    assert result.json["store"] == str(Path("new.db").absolute())
    assert not Path("new.db").exists()


@pytest.mark.parametrize("command", [["enroll", "ana", JOHN], ["import", "backup.jsonl"]])
def test_a_command_that_makes_a_store_says_so_once(run, command):
    run("export", "backup.jsonl")
    first, second = (run(*command, "--replace", "--store", "new.db") for _ in range(2))
    assert first.err == f"Made a new store at {Path('new.db').absolute()}.\n"
    assert (second.code, second.err) == (0, "")
