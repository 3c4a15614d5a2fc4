import os
import subprocess
import sys

import pytest

from earmark import Verifier, examples, system
from earmark.cli import options
from earmark.cli.output import table

JOHN = examples.probes("john")[0]


def test_help_loads_nothing_heavy():
    script = "import sys; from earmark.cli import main; main(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "verify" in words
    assert {"numpy", "sqlalchemy", "rich", "av", "fastapi", "polars"}.isdisjoint(words)


def test_the_default_rate_is_the_librarys():
    assert options.DEFAULT_FAR == system.DEFAULT_FAR


def test_the_nearest_setting_wins(run):
    def store(*arguments):
        return run(*arguments, "--json").json["store"]

    assert store("info") == os.environ["EARMARK_STORE"]
    assert store("--store", "before.db", "info") == os.path.abspath("before.db")
    assert store("--store", "before.db", "info", "--store", "b.db") == os.path.abspath("b.db")
    assert run("--json", "info").json["speakers"] == 1


def test_every_command_takes_the_shared_options(run):
    Verifier("other.db").close()
    shared = ["--store", "other.db", "--method", "vq", "--far", "0.01", "--json"]
    assert run("list", *shared).json == {"speakers": []}
    assert run("inspect", JOHN, *shared).code == 0
    assert run(*shared, "keys", "list").json == {"keys": []}


@pytest.mark.parametrize(
    ("arguments", "kind", "named"),
    [
        (["verify", "john", "absent.wav"], "audio", "absent.wav"),
        (["verify", "nobody", JOHN], "unknown_speaker", "nobody"),
        (["verify", "john"], "usage", "AUDIO"),
        (["verify", "john", JOHN, "--far", "often"], "usage", "--far"),
        (["verify", "john", JOHN, "--far", "nan"], "usage", "between 0 and 1"),
        (["verify", "john", JOHN, "--far", "1e-12"], "calibration", "down to"),
        (["verfy"], "usage", "verify"),
        (["compare", "-", "-"], "usage", "only once"),
        (["enroll", "john"], "usage", "AUDIO"),
        (["enroll", "john", JOHN, "--expires", "01/02/2030"], "usage", "01/02/2030"),
    ],
)
def test_an_error_is_one_line_and_one_object(run, arguments, kind, named):
    result = run(*arguments, "--json")
    assert (result.code, result.json["kind"]) == (2, kind)
    assert result.err == f"earmark: {result.json['error']}\n"
    assert named in result.err


@pytest.mark.parametrize(
    ("error", "code"),
    [(KeyboardInterrupt(), 130), (RuntimeError("a\nb"), 2), (MemoryError(), 2), (SystemExit(1), 2)],
)
def test_no_failure_looks_like_a_verdict(run, monkeypatch, error, code):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(Verifier, "verify", fail)
    result = run("verify", "john", JOHN)
    assert (result.code, result.out, result.err.count("\n")) == (code, "", 1)


@pytest.mark.parametrize("name", ["-h", "--help", "--version"])
def test_a_name_that_looks_like_an_option_is_not_accepted(run, name):
    assert run("verify", name, JOHN).code == 2
    assert run("verify", "--help").code == 0


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "earmark", "--help"]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    "line",
    [
        'verify john "$1" --json >/dev/full',
        'verify john "$1" >/dev/full 2>&1',
        'verify nobody "$1" 2>/dev/full',
        "export - >/dev/full",
        "--help >/dev/full",
    ],
)
def test_a_full_disk_is_an_error_and_no_verdict(run, line):
    command = ["sh", "-c", f'"$0" -m earmark {line}', sys.executable, JOHN]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert result.stderr.count("\n") <= 1


def test_names_survive_a_terminal_that_cannot_show_them(run):
    run("enroll", "علي", JOHN)
    command = [sys.executable, "-m", "earmark", "list"]
    listed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u0639\u0644\u064a" in listed


def test_text_is_neither_markup_nor_escapes(run):
    run("enroll", "[bold]ana[/]", JOHN)
    assert "[bold]ana[/]" in run("list").out
    assert r"a\x1b]0;b\x07\n\udcff.wav" in run("inspect", "a\x1b]0;b\x07\n\udcff.wav").err


def test_columns_allow_for_wide_letters():
    assert table([("山田", 1), ("ana", 22)]) == ["山田  1", "ana   22"]


def test_the_fallback_is_said_once_and_not_on_standard_output(run, monkeypatch):
    monkeypatch.delenv("EARMARK_METHOD")
    result = run("enroll", "cori", *examples.enrolment("cori"), "--json")
    (line,) = result.err.splitlines()
    assert result.json["method"] in line
    assert "--model-file" in line
