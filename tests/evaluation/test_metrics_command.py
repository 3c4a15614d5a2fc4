import json
import re
import shlex
from pathlib import Path

import pytest

from earmark.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "metrics.md"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = [(a, b) for a in range(6) for b in range(6)]
    Path("trials.txt").write_text("".join(f"{int(a == b)} s{a}/1 s{b}/2\n" for a, b in pairs))
    for name, gap in ("scores.txt", 4.5), ("other.txt", 9), ("dev.txt", 6):
        Path(name).write_text(
            "".join(f"{b + gap * (a == b):.1f} s{a}/1 s{b}/2\n" for a, b in pairs)
        )


def run(capsys, line):
    code = main(["metrics", *line.split()])
    return code, *capsys.readouterr()


def test_json_with_a_threshold_from_other_trials(capsys):
    line = "scores.txt --trials trials.txt --dev dev.txt --dev-trials trials.txt --far 0.2 --json"
    figures = json.loads(run(capsys, line)[1])
    assert (figures["targets"], figures["nontargets"], figures["speakers"]) == (6, 30, 6)
    assert figures["eer"] == pytest.approx(1 / 6)
    assert (figures["hter_threshold"], figures["hter"]) == pytest.approx((5.5, 1 / 12))
    assert figures["miss_at_far"]["0.2"] == 0


def test_several_files_side_by_side(capsys):
    code, out, _ = run(capsys, "scores.txt other.txt --trials trials.txt")
    assert code == 0
    assert re.search(r"^EER +16\.67% \(.*\) +0\.00% \(", out, re.MULTILINE)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.txt", "absent.txt: No such file"),
        ("scores.txt", "--trials"),
        ("scores.txt --p-target 2", "prior"),
        ("scores.txt --far 2", "--far"),
        ("scores.txt --threshold nan", "finite"),
        ("scores.txt --dev-trials trials.txt", "--dev"),
        ("scores.txt other.txt --threshold 1", "one score file"),
        ("scores.txt --report r.pdf", ".html"),
    ],
)
def test_an_error_is_one_line(capsys, line, cause):
    code, out, error = run(capsys, line)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def test_the_manuals_examples(capsys):
    text = PAGE.read_text("utf-8")
    commands = re.findall(r"^earmark (.*)", text, re.MULTILINE)
    assert {main(shlex.split(command)) for command in commands} == {0}
    assert "other.txt" in Path("report.html").read_text("utf-8")
    capsys.readouterr()
    (code,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.split() == re.findall(r"# (\S+)$", code, re.MULTILINE)
