import io
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from earmark import examples

JOHN, CORI = examples.probes("john")[0], examples.probes("cori")[0]
CODES = {"accept": 0, "reject": 1, "retry": 3}


def pipe_in(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def names(run, *options):
    return [each["name"] for each in run("list", *options, "--json").json["speakers"]]


def test_the_demo_decides_three_claims_and_leaves_the_store_alone(run, monkeypatch):
    monkeypatch.delenv("EARMARK_METHOD")
    result = run("demo", "--json")
    true, impostor, silence = result.json["attempts"]
    assert (result.code, result.err) == (0, "")
    assert true["verdict"] == "accept" != impostor["verdict"]
    assert (silence["verdict"], silence["reason"]) == ("retry", "no_speech")
    assert names(run) == ["john"]


@pytest.mark.parametrize("command", [["verify", "john"], ["identify"], ["compare", "john.opus"]])
def test_the_exit_code_is_the_verdict(run, command):
    shutil.copy(examples.enrolment("john")[0], "john.opus")
    true, impostor, silence = (run(*command, x, "--json") for x in (JOHN, CORI, examples.SILENCE))
    assert (true.code, silence.code) == (0, 3)
    assert impostor.code == CODES[impostor.json["verdict"]] != 0
    assert run(*command, JOHN).out.startswith("accept")
    assert "No speech was heard" in run(*command, examples.SILENCE).out


def test_standard_input_is_as_good_as_a_file(run, monkeypatch):
    pipe_in(monkeypatch, JOHN.read_bytes())
    piped = run("verify", "john", "-", "--json").json
    assert piped == run("verify", "john", JOHN, "--json").json
    assert {"verdict", "reason", "score", "llr", "method", "speech_seconds"} <= piped.keys()


def test_a_prompt_needs_its_digits_and_serves_once(run, monkeypatch):
    def prompt(digits):
        monkeypatch.setattr("earmark.prompts.new_digits", lambda: digits)
        return run("prompt", "cori", "--json").json["id"]

    run("enroll", "cori", *examples.enrolment("cori"))
    answer = ["verify", "cori", examples.digits("cori"), "--json", "--prompt"]
    right = prompt(examples.SPOKEN_DIGITS)
    assert run(*answer, right).code == 0
    assert run(*answer, right).json["kind"] == "prompt"
    assert run(*answer, prompt("11336688")).json["reason"] == "wrong_digits"
    assert run(*answer, "").code == 2


def test_enrolment_adds_until_it_is_replaced(run):
    before = run("info", "john", "--json").json["speech_seconds"]
    added = run("enroll", "john", JOHN, "--json").json
    assert added["speech_seconds"] == pytest.approx(before + added["added_seconds"], abs=0.02)
    assert "% of the 20 s" in run("enroll", "john", JOHN, "--replace").out
    assert run("info", "john", "--json").json["speech_seconds"] == added["added_seconds"]


def test_consent_and_expiry_are_kept(run):
    run("enroll", "cori", CORI, "--consent", "form 12", "--expires", "90d")
    expires = datetime.fromisoformat(run("info", "cori", "--json").json["expires"])
    assert (expires - datetime.now(UTC)).days == 89
    assert "form 12" in run("info", "cori").out


def test_a_list_enrols_whom_it_can_and_names_the_rest(run):
    rows = [f"{CORI},cori", f"{examples.SILENCE},quiet", f"{examples.probes('ljspeech')[0]},lj"]
    Path("list.csv").write_text("\n".join(["path,speaker", *rows]))
    result = run("enroll", "--list", "list.csv", "--jobs", 1, "--json")
    assert (result.code, result.json["enrolled"], *result.json["refused"]) == (3, 2, "quiet")
    assert names(run) == ["cori", "john", "lj"]
    assert "--replace" in run("enroll", "--list", "list.csv").err
    assert run("enroll", "--list", "list.csv", "--jobs", 1, "--replace").code == 3


def test_inspect_measures_and_advises(run):
    speech = run("inspect", JOHN, "--json").json
    assert 4 < speech["speech_seconds"] <= speech["duration_seconds"]
    assert speech["bandwidth_hz"] > 6000
    assert speech["enroll"]["usable"]
    silence = run("inspect", examples.SILENCE, "--json").json
    assert (silence["snr_db"], silence["verify"]["reason"]) == (None, "no_speech")


def test_export_delete_import(run):
    before = run("verify", "john", JOHN, "--json").json
    assert run("export", "backup", "--json").json["exported"] == 1
    assert run("import", "backup").code == 2
    assert run("delete", "john").code == 0
    assert run("delete", "john").code == 2
    assert run("import", "backup", "--json").json == {"imported": 1}
    assert run("verify", "john", JOHN, "--json").json == before


def test_a_store_moves_through_a_pipe(run, monkeypatch):
    pipe_in(monkeypatch, run("export", "-").out.encode())
    run("import", "-", "--store", "moved.db")
    assert names(run, "--store", "moved.db") == ["john"]


def test_a_mistyped_store_does_not_empty_a_backup(run):
    run("export", "backup")
    kept = Path("backup").read_bytes()
    assert run("export", "backup", "--store", "vioces.db").code == 2
    assert Path("backup").read_bytes() == kept


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_verification_makes_no_network_call(run):
    trace = ["strace", "-f", "-qq", "--trace=network", "--signal=none", "-o", "calls"]
    online = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}
    command = [*trace, sys.executable, "-m", "earmark", "verify", "john", JOHN]
    assert subprocess.check_output(command, env=online).startswith(b"accept")
    assert "AF_INET" not in Path("calls").read_text()
