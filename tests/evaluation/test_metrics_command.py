import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from earmark.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "metrics.md"
FIT = "--fit dev.txt --fit-trials trials.txt"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = [(a, b) for a in range(6) for b in range(6)]
    Path("trials.txt").write_text("".join(f"{int(a == b)} s{a}/1 s{b}/2\n" for a, b in pairs))
    shutil.copy("trials.txt", "dev-trials.txt")
    gaps = {"scores": 4.5, "other": 9, "dev": 6, "face": 3, "dev-face": 2}
    for name, gap in gaps.items():
        Path(f"{name}.txt").write_text(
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
        ("scores.txt --output llrs.tsv", "go with --fit"),
        ("scores.txt other.txt --fit dev.txt", "one --fit for each"),
        ("scores.txt --fit dev.txt --threshold 1", "no --fit"),
        ("scores.txt --fit dev.txt --output llrs.tsv", "dev.txt: no column says"),
        ("scores.txt --fit dev.txt --trials trials.txt", "with --fit-trials"),
        (f"scores.txt {FIT}", "with --trials"),
        (f"scores.txt {FIT} --output llrs.tsv --report r.html", "with --trials"),
        (f"scores.txt {FIT} --output llrs.tsv --fit-prior 1", "prior"),
        (f"scores.txt {FIT} --output dev.txt", "overwrite an input"),
        (f"scores.txt {FIT} --output trials.txt", "overwrite an input"),
        (f"scores.txt {FIT} --output other.txt", "not a file of llrs"),
    ],
)
def test_an_error_is_one_line(capsys, line, cause):
    code, out, error = run(capsys, line)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert cause in error


@pytest.mark.parametrize(
    ("scale", "shift", "header", "option", "shown", "in_json"),
    [
        (1, 0, "score", "", True, True),
        (0.05, 0, "score", "", False, False),  # cosines
        (1, -40, "score", "", False, False),  # negated distances
        (0.5, 1, "score", "", False, True),  # normalised scores, or badly calibrated llrs
        (0.05, 0, "llr", "", True, True),
        (0.05, 0, "score", "--llr", True, True),
        (1, 0, "llr", "--no-llr", False, False),
    ],
)
def test_actual_costs_are_for_llrs_alone(capsys, scale, shift, header, option, shown, in_json):
    targets = np.arange(2000) % 2
    llr = np.random.default_rng(0).normal(4 * targets - 2, 2)
    table = np.column_stack([scale * llr + shift, targets])
    np.savetxt("s.txt", table, ("%f", "%d"), header=f"{header} label", comments="")
    text = run(capsys, f"s.txt {option}")[1]
    assert len(re.findall(r"^(Actual DCF|Cllr) +\d", text, re.MULTILINE)) == 2 * shown
    assert ("only for log-likelihood ratios" in text) != shown
    figures = json.loads(run(capsys, f"s.txt {option} --json")[1])
    assert figures["has_llrs"] == shown
    assert [figures[name] is not None for name in ("actual_dcf", "cllr")] == [in_json] * 2


def two_systems(name, seed):
    """Writes a key and two score files, each in its own order and form."""
    random = np.random.default_rng(seed)
    targets = random.random(300) < 0.2
    scores = random.normal(targets[:, None] * (2, 1), 1) * (0.1, 30)
    forms = {"key": "{0} r{1} {2}{1}", "voice": "{3} r{1} {2}{1}", "face": "r{1},{2}{1},{4}"}
    for suffix, form in forms.items():
        rows = [form.format(int(targets[at]), at, name, *scores[at]) for at in range(300)]
        Path(f"{name}.{suffix}").write_text("\n".join(random.permutation(rows)))
    return scores, targets


def test_a_fusion_is_fitted_on_one_set_and_written_for_another(capsys):
    model = LogisticRegression(C=1e12, class_weight="balanced", tol=1e-10, solver="newton-cholesky")
    model.fit(*two_systems("dev", 0))
    expected = model.decision_function(two_systems("new", 1)[0])
    line = "new.voice new.face --fit dev.voice --fit dev.face --fit-trials dev.key --output out"

    text = run(capsys, line)[1]
    assert f"{model.coef_[0, 1]:.6g} * new.face" in text
    assert "no error rates" in text
    header, *rows = map(str.split, Path("out").read_text().splitlines())
    assert header == ["reference", "probe", "llr"]
    written = {probe: float(llr) for _, probe, llr in rows}
    assert written == pytest.approx({f"new{at}": llr for at, llr in enumerate(expected)}, abs=1e-5)

    result = json.loads(run(capsys, f"{line} --trials new.key --json")[1])
    assert result["calibration"]["weights"] == pytest.approx(model.coef_[0], rel=1e-5)
    *_, fused = result["methods"]
    assert (fused["method"], fused["has_llrs"], fused["seen_in_fit"]) == ("fused", True, 0)
    again = json.loads(run(capsys, "out --json")[1])
    assert again == fused | {"method": "out", "seen_in_fit": None}


def test_a_fit_that_is_judged_on_its_own_trials_says_so(capsys):
    Path("some.txt").write_text("".join(Path("trials.txt").read_text().splitlines(True)[:12]))
    line = "other.txt --trials trials.txt --fit other.txt --fit-trials some.txt --report r.html"
    for text in run(capsys, line)[1], Path("r.html").read_text("utf-8"):
        assert "optimistic: it was fitted on 12 of the 36 trials" in text
        assert "Those trials hold no errors" in text


def test_the_manuals_examples(capsys):
    text = PAGE.read_text("utf-8")
    commands = re.findall(r"^earmark (.*)", text, re.MULTILINE)
    assert {main(shlex.split(command)) for command in commands} == {0}
    assert "other.txt" in Path("report.html").read_text("utf-8")
    capsys.readouterr()
    (code,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.split() == re.findall(r"# (\S+)$", code, re.MULTILINE)
