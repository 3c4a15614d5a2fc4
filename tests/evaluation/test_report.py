import csv
import json
import re
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest

from earmark.cli import main
from earmark.evaluation.report import breakdown, write_report
from earmark.evaluation.report.det import DetPlot
from earmark.evaluation.summary import ScoredTrials, Sides, SideTable, summarise

MARKUP = "=<script>$\\x$ 声</script>"


@pytest.fixture(scope="module")
def trials():
    """Speaker 0 is hard, and so is the far microphone."""
    names = np.array([MARKUP, *"bcdefg"])
    owner = np.arange(70) % 7
    columns = {
        "microphone": np.where(np.arange(70) < 14, "far", MARKUP),
        "age": np.arange(70).astype(str),
        "gender": np.array(list("fmfmfmf"))[owner],
    }
    sides = Sides(
        SideTable(names, names, columns={"gender": columns["gender"][:7]}),
        SideTable(np.arange(70).astype(str), names[owner], np.linspace(1, 9, 70), columns),
        *np.divmod(np.arange(490), 70),
    )
    targets = sides.reference == owner[sides.probe]
    easy = targets & (sides.reference > 0) & (sides.probe >= 14)
    scores = np.random.default_rng(0).normal(size=490) + 9 * easy
    scores[-1] = -np.inf
    return ScoredTrials(MARKUP, scores, targets, sides, None, scores > 4, scores < 0, {"probes": 1})


def written(path, *runs):
    write_report(path, runs, [summarise(run) for run in runs], title=MARKUP)
    return path


def text_of(markup):
    return unescape(re.sub("<[^>]*>", "", markup))


def test_breakdowns_find_where_the_errors_are(trials):
    found = breakdown.by_condition(trials)
    assert {group.label: group.miss for group in found["the probe's microphone"]}["far"] == 1
    for condition in ("probe length", "the probe's age"):
        assert [group.targets for group in found[condition]] == pytest.approx([14] * 5, abs=1)
    assert [group.targets for group in found["gender on the two sides"]] == [0, 70]
    assert breakdown.worst_speakers(trials, trials.sides)[0].label == MARKUP
    worst = breakdown.worst_trials(trials, trials.sides, targets=False)[0]
    assert worst.score == trials.scores[~trials.targets].max()


def test_the_page_stands_alone_and_names_stay_text(trials, tmp_path):
    tied = ScoredTrials("_tied", np.zeros(490), trials.targets)
    page = written(tmp_path / "report.HTML", trials, tied).read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert all(heading in page for heading in ("probe length", "microphone", "Unscored probes"))
    links = re.findall(r'(?:src|href)="([^,"]*),?([^"]*)"', page)
    assert [kind for kind, _ in links] == ["data:image/svg+xml;base64"] * 6
    legend = text_of(page[page.index('<ul class="legend">') : page.index("</ul>")])
    assert MARKUP in legend
    assert "_tied, EER 50.00%" in legend


def test_each_curve_has_its_own_dashes_and_number(trials):
    runs = [replace(trials, accepted=None)] * 5
    plot = ElementTree.fromstring(DetPlot(runs, [summarise(runs[0])] * 5).svg((7, 5)))
    styles = [element.get("style", "") for element in plot.iter()]
    curves = [style for style in styles if "stroke-width: 1.8" in style]
    assert len({re.sub("#.{6}", "", style) for style in curves}) == 5
    assert [text for text in plot.itertext() if text.strip()][-5:] == list("12345")


def test_what_is_empty_says_why(trials, tmp_path):
    perfect = ScoredTrials("perfect", 0.5 * trials.targets, trials.targets, trials.sides)
    page = written(tmp_path / "r.html", perfect).read_text("utf-8")
    assert "no curve, because one threshold makes no errors" in page
    assert "DET curves" not in page
    assert "there are no errors when each speaker" in page
    page = written(tmp_path / "r.html", replace(perfect, sides=None)).read_text("utf-8")
    assert "these scores come without names" in page
    assert "sorts them into groups" in page


def test_a_curve_beyond_the_axes_says_so():
    targets = np.arange(20_000) < 10_000
    run = ScoredTrials("m", np.append(-1.0, targets[1:]), targets)
    assert "too few" in DetPlot([run], [summarise(run)]).curves[0].absence


def test_the_other_forms(trials, tmp_path):
    runs, eer = (trials, replace(trials, method="b")), summarise(trials).eer
    assert written(tmp_path / "r.png", trials).read_bytes().startswith(b"\x89PNG")
    assert json.loads(written(tmp_path / "r.json", trials).read_bytes())["eer"] == eer
    assert len(json.loads(written(tmp_path / "r.json", *runs).read_bytes())["methods"]) == 2
    first, second = csv.DictReader(
        written(tmp_path / "r.csv", *runs).read_text("utf-8-sig").splitlines()
    )
    assert (first["method"], second["method"]) == (f"'{MARKUP}", "b")
    assert float(first["eer_low"]) < float(first["eer"]) == eer
    assert (first["actual_dcf"], first["cllr"]) == ("", "")


@pytest.mark.parametrize("name", ["report.pdf", "absent/r.html", "scores.csv", "link.csv", "r.csv"])
def test_a_bad_path_is_refused_beforehand(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scores.csv").touch()
    (tmp_path / "link.csv").hardlink_to("scores.csv")
    assert main(["metrics", "scores.csv", "--report", "r.csv", "--report", name]) == 2
    assert capsys.readouterr().err.startswith(f"earmark: {name}: ")
