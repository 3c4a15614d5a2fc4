"""An output replaces only a file of its own kind, and never an input or a store."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from earmark import examples, load_system
from earmark.errors import UsageError
from earmark.presets.saved import save_system

JOHN = examples.probes("john")[0]
EVALUATE = ["evaluate", "list.tsv", "--jobs", "1"]
WRITERS = {
    "out.txt": [*EVALUATE, "--scores"],
    "kaldi.txt": [*EVALUATE, "--score-form", "kaldi", "--scores"],
    "out.html": [*EVALUATE, "--report"],
    "out.png": [*EVALUATE, "--report"],
    "out.csv": [*EVALUATE, "--report"],
    "out.json": [*EVALUATE, "--report"],
    "two.json": [*EVALUATE, "--method", "builtin", "--method", "sphericity", "--report"],
    "metrics.json": ["metrics", "scores.csv", "--report"],
    "out.npz": ["embed", JOHN, "--jobs", "1", "--output"],
    "out.jsonl": ["export"],
}


@pytest.fixture(autouse=True)
def _inputs(tmp_path):
    rows = ["path\tspeaker\trole"]
    for voice in ("john", "cori"):
        for role, clip in zip(("enroll", "probe"), examples.probes(voice), strict=True):
            shutil.copy(clip, tmp_path / f"{voice} {role}.opus")
            rows.append(f"{voice} {role}.opus\t{voice}\t{role}")
    (tmp_path / "list.tsv").write_text("\n".join(rows))
    (tmp_path / "scores.csv").write_text("score,target\n0.9,1\n0.1,0\n")


@pytest.mark.parametrize("output", [*WRITERS, "out.system"])
def test_nothing_else_is_replaced_whatever_its_name(run, output):
    command = WRITERS.get(output, ["calibrate", "list.tsv", "--output"])
    store, trial_list = Path("voices.db").read_bytes(), b"1 a.wav b.wav\n0 a.wav c.wav\n"
    for precious in (store, JOHN.read_bytes(), trial_list, b'{"notes": "mine"}'):
        Path(output).write_bytes(precious)
        result = run(*command, output)
        assert (result.code, Path(output).read_bytes()) == (2, precious)
        assert f"{output}: exists and is not" in result.err


@pytest.mark.parametrize("output", WRITERS)
def test_an_earlier_output_is_replaced(run, output):
    assert run(*WRITERS[output], output).code == 0
    first = os.stat(output)
    assert run(*WRITERS[output], output).code == 0
    assert os.stat(output).st_ino != first.st_ino
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("precious", ["voices.db", "john probe.opus", "list.tsv"])
def test_a_link_is_no_way_round(run, precious):
    before = Path(precious).read_bytes()
    Path("link").symlink_to(precious)
    assert run(*EVALUATE, "--scores", "link").code == 2
    assert run(*EVALUATE, "--scores", precious).code == 2
    assert Path(precious).read_bytes() == before


def test_an_input_of_the_same_kind_is_not_replaced(run):
    save_system(load_system("vq"), "own.system")
    result = run("calibrate", "list.tsv", "--method", "own.system", "--output", "own.system")
    assert (result.code, "overwrite an input" in result.err) == (2, True)


def test_the_library_keeps_the_rule(run):
    system = load_system("vq")
    for _ in range(2):
        save_system(system, "own.system")
    with pytest.raises(UsageError, match="not a saved system"):
        save_system(system, "voices.db")
    assert run("verify", "john", JOHN).code == 0


@pytest.mark.parametrize(("output", "mode"), [("out.npz", 0o600), ("out.txt", 0o644)])
def test_biometric_data_is_private(run, output, mode):
    umask = os.umask(0o022)
    try:
        run(*WRITERS[output], output)
    finally:
        os.umask(umask)
    assert stat.S_IMODE(os.stat(output).st_mode) == mode


def test_scores_can_go_down_a_pipe(run):
    command = [sys.executable, "-m", "earmark", *EVALUATE, "--scores", "/dev/stdout"]
    assert b'"cori probe.opus"' in subprocess.check_output(command)
