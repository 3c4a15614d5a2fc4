from dataclasses import replace

import numpy as np
import pytest

from earmark.errors import FormatError
from earmark.evaluation.score_files import read_score_set, read_scores, write_llrs, write_scores

TRIALS = [
    ("ana", "ana", "p1", 2.5),
    ("ana", "bo", "p2", -1.25),
    ("bo", "ana", "p1", 0.5),
    ("bo", "bo", "p2", 0.25),
]


@pytest.fixture
def write(tmp_path):
    def write(name, form, trials=TRIALS):
        """`form` is a row's pattern, after any header."""
        *header, pattern = form.split("\n")
        rows = [
            pattern.format(r=r, s=s, p=p, x=x, n=int(r == s), t="target" if r == s else "nontarget")
            for r, s, p, x in trials
        ]
        (tmp_path / name).write_text("\n".join(header + rows))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("scores", "key"),
    [
        ("{x} {r} {p}", "{n} {r} {p}"),
        ("{r} {p} {x}", "{r} {p} {t}"),
        ("{r} x\\{p} {x}", "{r} x/{p} {t}"),
        ("{r} {p} {x} {t}", None),
        ("{r} {p} {n} {x}", None),
        ("{r} {p} {n}.0 {x}", None),
        (
            "modelid\tsegmentid\tside\tLLR\n{r}\t{p}\ta\t{x}",
            "modelid\tsegmentid\tside\ttargettype\n{r}\t{p}\ta\t{t}",
        ),
        ("{r} {p} A {x}", "{r} {p} a {t}"),
        ("{r} {s} {p} {x}", None),
        ("{r} model-{r} {s} {p} {x}", None),
        ("probe_subject_id,probe_key,bio_ref_subject_id,score\n{s},{p},{r},{x}", None),
        ("Label;Test;Enroll;Score\n{t};{p};{r};{x}", None),
    ],
)
def test_the_fields_forms(write, scores, key):
    trials = read_scores(write("s", scores, TRIALS[:: -1 if key else 1]), key and write("k", key))
    assert trials.scores.tolist() == [2.5, -1.25, 0.5, 0.25]
    assert trials.targets.tolist() == [True, False, False, True]
    speakers = trials.sides.speakers
    assert speakers.count == 2
    np.testing.assert_equal(speakers.claimed == speakers.actual, trials.targets)


@pytest.mark.parametrize("form", ["{x} {t}", "{n} {x}", "score,target\n{x},{n}"])
def test_bare_scores_name_nobody(write, form):
    trials = read_scores(write("s", form))
    assert trials.sides is None
    assert trials.scores[trials.targets].tolist() == [2.5, 0.25]


def test_speakers_come_from_voxcelebs_folders(write):
    sides = read_scores(write("s", "{r}/x.wav {s}/{p}.wav {x} {t}")).sides
    assert sides.probes.speakers.tolist() == ["ana", "bo"]


def test_the_two_sides_of_a_call_are_two_probes(write):
    scores = write("s", "m call a 1.5\nm call b -1.5\n", [])
    key = write("k", "m call b nontarget\nm call a target\n", [])
    assert read_scores(scores, key).scores.tolist() == [-1.5, 1.5]


def test_a_key_picks_its_trials_and_brings_its_conditions(write, caplog):
    key = write("k", "model,test,label,room\n{r},{p},{t},{s}", TRIALS[:3])
    trials = read_scores(write("s", "{r} {p} {x}"), key)
    assert len(trials.scores) == 3
    assert trials.columns["room"][1].tolist() == [0, 1, 0]
    assert "left out 1 " in caplog.text


def test_a_separate_llr_column(write):
    trials = read_scores(write("s", "score,llr,label\n{x},1{n},{t}"))
    assert (trials.scores[0], trials.llr[0]) == (2.5, 11)


@pytest.mark.parametrize("form", ["voxceleb", "kaldi"])
def test_written_scores_read_back(write, tmp_path, form):
    key = write("k", '"{r} é" {p} {t}')
    trials = read_scores(write("s", '"{r} é" {p} {x}'), key)
    trials = replace(trials, scores=np.array([1 / 3, -np.inf, 1e-9, 2.0]))
    write_scores(trials, tmp_path / "out", form)
    again = read_scores(tmp_path / "out", key)
    np.testing.assert_equal(again.scores, trials.scores)
    assert (again.llr[1], again.no_template) == (0, {"trials": 1})
    assert (tmp_path / "out").read_text().startswith("0.33" if form == "voxceleb" else '"ana')


@pytest.mark.parametrize(
    ("scores", "key", "message"),
    [
        ("{r} {p} {x}", None, "give a key"),
        ("{r} {p} {x}", "{r} {p}", "no column says"),
        ("{r} {p} {x} target", None, "all trials are targets"),
        ("{r} {p} {x}", "ana p9 target\n{r} {p} {t}", "line 1: .*'ana' against 'p9' .1 of 5"),
        ("ana p1 7.5\n{r} {p} {x}", "{r} {p} {t}", "line 2: line 1 gives this trial another"),
        ("ana p1 n/a target\n{r} {p} {x} {t}", None, "line 1: 'n/a' .* not a number"),
        ("ana p1 1.5 taget\n{r} {p} {x} {t}", None, "line 1: 'taget' .* not a label"),
        ("ana p1 inf target\n{r} {p} {x} {t}", None, "line 1: .* is infinite"),
        ("{r},{p},{n},53", None, "which column holds the score"),
        ("{r} {p} {x} {x} {t}", None, "which column holds the score"),
        ("model,test,label\n{r},{p},{t}", None, "no column is named score"),
    ],
)
def test_faults_are_named(write, scores, key, message):
    with pytest.raises(FormatError, match=message):
        read_scores(write("s", scores), key and write("k", key))


def test_files_are_lined_up_by_name_and_any_may_hold_the_labels(write):
    found = read_score_set(
        [write("a", "{x} {r} {p}"), write("b", "{r} {p} {x}1 {t}", TRIALS[::-1])]
    )
    assert found.scores.T.tolist() == [[2.5, -1.25, 0.5, 0.25], [2.51, -1.251, 0.51, 0.251]]
    assert found.targets.tolist() == [True, False, False, True]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (TRIALS, TRIALS[:3], "a, line 4: .*b has no score for 'bo' against 'p2' .1 of 4"),
        (TRIALS[:3], TRIALS, "b, line 4: .*a has no score for 'bo' against 'p2' .1 of 4"),
        (TRIALS, [*TRIALS[:3], ("bo", "cy", "p2", 0.25)], "b, line 4: .* the other label"),
    ],
)
def test_files_that_disagree_are_refused(write, first, second, message):
    with pytest.raises(FormatError, match=message):
        read_score_set(
            [write("a", "{r} {p} {x} {t}", first), write("b", "{r} {p} {x} {t}", second)]
        )


@pytest.mark.parametrize(
    "form", ['"{r} é" {p} {x} {t}', "{r} {p} b {x} {t}", "{r} {s} {p} {x}", "{x} {t}"]
)
def test_written_llrs_read_back_and_may_be_replaced(write, tmp_path, form):
    found = read_score_set([write("s", form)])
    for llr in np.zeros(4), np.array([1 / 3, -np.inf, 1e-9, 1]):
        write_llrs(found, llr, tmp_path / "out")
    again = read_score_set([tmp_path / "out"])
    np.testing.assert_equal(again.systems[0].llr, llr)
    np.testing.assert_equal(again.targets, found.targets)
    assert bool(again.columns.side) == bool(found.columns.side)
    assert again.shared_with(found) == (4 if found.named else 0)
