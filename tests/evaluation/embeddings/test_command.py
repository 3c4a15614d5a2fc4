"""`earmark embed`, `score` and `metrics`, one after the other."""

import json
import re
import shlex
from pathlib import Path

import kaldiio
import numpy as np
import pytest

from earmark.cli import main

MANUAL = (Path(__file__).parents[3] / "docs" / "embeddings.md").read_text("utf-8")


@pytest.fixture
def run(capsys):
    def run(command, code=0):
        found, (out, err) = main(shlex.split(command)), capsys.readouterr()
        assert found == code, err
        return json.loads(out) if "--json" in command else out + err

    return run


def test_from_audio_to_an_error_rate(run, voices):
    Path("trials").write_text("1 cori/p1.opus cori/p2.opus\n0 cori/p1.opus john/p1.opus\n")
    clips = "voices/cori/p1.opus voices/cori/p2.opus voices/john/p1.opus"
    run(f"embed {clips} --output x.scp --method builtin --jobs 1")
    one, same, other = map(kaldiio.load_scp("x.scp").get, clips.split())
    assert run("score x.scp --trials trials --output scores --json")["trials"] == 2
    lines = [line.split() for line in Path("scores").read_text().splitlines()]
    assert [float(line[0]) for line in lines] == pytest.approx([one @ same, one @ other], abs=1e-6)
    assert lines[1][1:] == ["cori/p1.opus", "john/p1.opus"]
    assert run("metrics scores --trials trials --json")["eer"] == 0
    run("score x.ark --trials trials --output scores --score-form kaldi")
    assert Path("scores").read_text().startswith("cori/p1.opus cori/p2.opus 0.")


def test_ids_that_kaldi_forbids_are_refused_before_any_audio_is_read(run, placeholders):
    placeholders(Path(), "my call.wav", "a.wav")
    said = run("embed 'my call.wav' a.wav a.wav --output x.ark --method builtin", 2)
    assert "'my call.wav' has a space" in said
    assert "'a.wav' is given twice" in said


def test_a_refusal_is_one_line_and_writes_nothing(run, drawn):
    np.savez("x.npz", **drawn("a", "b"))
    Path("trials").write_text("1 a b\n0 a c\n")
    said = run("score x.npz --trials trials --output scores", 2)
    assert said == "earmark: trials: line 2: there is no embedding for 'c'\n"
    assert not Path("scores").exists()
    assert "overwrite an input" in run("score x.npz --trials trials --output trials", 2)


def test_the_manuals_examples_run(run, drawn):
    np.savez("voices.npz", **drawn("ana/1", "ana/2", "ana/3", "ben/1"))
    np.savez("cohort.npz", **drawn(*(f"c{at}" for at in range(40))))
    Path("cohort.utt2spk").write_text("".join(f"c{at} s{at // 4}\n" for at in range(40)))
    for name, text in re.findall(r"(?s)`(\S+\.txt)`:\n\n```text\n(.*?)```", MANUAL):
        Path(name).write_text(text)
    commands = re.findall(r"(?m)^earmark ((?:score|metrics) .*)", MANUAL)
    assert len(commands) >= 5
    for command in commands:
        run(command)
    (code,) = re.findall(r"(?s)```python\n(.*?)```", MANUAL)
    exec(code, {})
