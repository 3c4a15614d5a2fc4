from collections import Counter
from pathlib import Path

import pytest

from earmark.evaluation.corpus import InputError
from earmark.evaluation.papers import reproduce
from earmark.evaluation.papers.sphericity_protocols import locomic_design, xm2vts_design
from earmark.evaluation.papers.string_codebooks_protocols import tidigits_design
from earmark.evaluation.readers import read_corpus
from earmark.evaluation.workers import Workers


def run(paper, source):
    return reproduce(paper, read_corpus(source), workers=Workers(jobs=1))


def counts(design):
    """Of targets and non-targets, once it is seen that no trial is mislabelled or hears itself."""
    for test in design.tests.values():
        trials = test.trials
        for references in test.enrolments.values():
            files = [{each.path for each in take.recordings} for take in references]
            for r, p, target in zip(trials.reference, trials.probe, trials.target, strict=True):
                assert (references[r].speaker == test.probes[p].speaker) == target
                assert test.probes[p].recordings[0].path not in files[r]
    return {name: (t.trials.targets, t.trials.nontargets) for name, t in design.tests.items()}


def published(result):
    cells = (cell for t in result.tables for row in t.rows.values() for cell in row.values())
    return [round(100 * cell.published, 2) for cell in cells if cell.published]


def test_tidigits_trials(tidigits):
    design = tidigits_design(read_corpus(tidigits(112)))
    assert counts(design) == {"2 digits": (1210, 11990), "7 digits": (1210, 11990)}
    test = design.tests["7 digits"]
    met = Counter(test.probes[p].speaker for p in test.trials.probe[test.trials.reference == 5])
    assert Counter(met.values()) == {1: 109, 11: 1}
    strings = [[Path(r.path).stem[:-1] for r in t[0].recordings] for t in test.enrolments.values()]
    assert [(len(own), len(own[0])) for own in strings] == [(6, 3), (6, 5), (11, 3), (11, 5)]


def test_tidigits_end_to_end(tidigits):
    result = run("string-codebooks", tidigits(6))
    assert result.grid.design.protocol == "tidigits"
    assert (len(result.tables), len(published(result))) == (12, 288)
    best = result.tables[11].rows["cc+dcc"]
    assert best["Cbk 4"].published == 0.026
    assert max(best["Cbk 4"].ours, best["Z-norm 4"].ours) < 0.1


def test_m2vts(shot_list):
    result = run("sphericity", shot_list(37, shot=5))
    assert counts(result.grid.design) == {"left-out shot": (5328, 5328)}
    assert published(result) == [3.58]
    assert all(f.ours < 0.2 for t in result.tables for row in t.rows.values() for f in row.values())


def test_xm2vts_trials(shot_list):
    design = xm2vts_design(read_corpus(shot_list(295, session=4, shot=2)))
    assert counts(design) == {
        "evaluation I": (600, 40_000),
        "test I": (400, 112_000),
        "evaluation II": (400, 40_000),
        "test II": (400, 112_000),
    }
    assert "not the official partition" in design.notes[0]


def test_xm2vts_end_to_end_with_the_groups_given(shot_list):
    path = shot_list(8, session=4, shot=2)
    header, *rows = path.read_text().splitlines()
    groups = ["Test"] * 8 + ["evaluation"] * 24 + ["client"] * 32
    lines = map("\t".join, zip([header, *rows], ["group", *groups], strict=True))
    path.write_text("\n".join(lines))
    result = run("sphericity", path)
    assert counts(result.grid.design)["test I"] == (8, 32)
    assert published(result) == [3.3, 1.5, 2.92]
    assert all(row["CMS"].ours < 0.3 for row in result.tables[-1].rows.values())


def test_locomic_trials(shot_list):
    design = locomic_design(read_corpus(shot_list(22, session=10, item=9)))
    assert list(counts(design).values()) == [(198, 462)] * 9  # 1,782 and 4,158 in all


def test_locomic_end_to_end(shot_list):
    result = run("sphericity", shot_list(3, session=10, item=9))
    assert len(published(result)) == 14
    assert result.tables[0].rows["item 6, enrolled on item 6"]["CMS + ZeroMean"].published == 0.106


def test_every_gap_in_a_protocol_is_named(shot_list):
    path = shot_list(3, shot=4)
    path.write_text("\n".join(path.read_text().splitlines()[:-2]))
    with pytest.raises(InputError) as caught:
        run("m2vts", path)
    assert caught.value.problems == ["002 lacks shot 3", "002 lacks shot 4"]
    with pytest.raises(InputError, match="numbers in 'session' and 'item'"):
        run("locomic", path)
    with pytest.raises(InputError, match="not laid out as TIDIGITS"):
        run("tidigits", path)
