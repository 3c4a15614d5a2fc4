"""Every kind of list finds the right embeddings, with no audio on the disk."""

from pathlib import Path

import numpy as np
import pytest

from earmark.errors import FormatError
from earmark.evaluation.embeddings import score_embeddings
from earmark.evaluation.readers.speakers import read_speakers
from earmark.evaluation.score_files import read_scores

NIST_KEY = (
    "modelid\tsegmentid\tside\ttargettype\n1001\tt.sph\ta\ttarget\n1001\tt.sph\tb\tnontarget\n"
)
NIST_MODELS = "modelid\tsegmentid\tside\n1001\te1.sph\ta\n1001\te2.sph\tb\n"


def write(files):
    for name, text in files.items():
        Path(name).write_text(text)


def assert_scores(vectors, trials, **options):
    """`trials` are the ids that should be behind each trial: its reference's, then its probe's."""
    unit = {name: vector / np.linalg.norm(vector) for name, vector in vectors.items()}
    sums = [(sum(unit[name] for name in ids[:-1]), unit[ids[-1]]) for ids in trials]
    expected = [reference @ probe / np.linalg.norm(reference) for reference, probe in sums]
    scores = score_embeddings(vectors, "trials", **options)
    assert scores.values == pytest.approx(expected, abs=1e-6)
    return scores


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("id1/x/1.wav", "id1/x/1.wav", "old/id1/x/1.wav"),
        ("id1/x/1.wav", "id1/x/1", "old/id1/x/1"),
        ("id1/x/1.wav", "id1/x/1.wav.npy", "id1/x/1"),
        ("id1/x/1.m4a", "id1/x/1.wav", "id1/x/1.5"),
        ("id1/x/1.wav", "/vox/wav/id1/x/1.wav", "/vox/wav/xid1/x/1.wav"),
        ("id1/x/1.wav", "vox/id1/x/1.wav", "vox/id1/x/1.flac"),
        ("/vox/wav/id1/x/1.wav", "id1/x/1", "x/1"),
        ("..\\id1\\x\\1.wav", "./id1/x/1", "id2/x/1"),
        ("id1/x-y/1.wav", "id1-x-y-1", "id1-x-y-11"),
        ("id1-x-1", "vox/id1/x/1.wav", "vox/id1/y/1.wav"),
        ("jose\u0301.wav", "josé", "jose"),
    ],
)
def test_a_name_finds_its_id(drawn, name, right, wrong):
    write({"trials": f"1 {name} probe\n"})
    assert_scores(drawn(wrong, right, "probe"), [(right, "probe")])


@pytest.mark.parametrize(
    ("trials", "ids", "message"),
    [
        ("1 a/1.wav p", "x/a/1 y/a/1 p", "'a/1.wav' may be the embedding 'x/a/1' or 'y/a/1'"),
        ("1 a/1.wav b/1.wav", "1", "'a/1.wav' and 'b/1.wav' both match the embedding '1'"),
        ("1 a.wav a.flac", "a.wav", "both match"),
        ("1 a b\n0 a c\n0 a d\n0 b c", "a b", "^trials: line 2: .* for 'c', nor for 1 more of"),
        ("1 a b", "x", "ids such as 'x'"),
        ("ana u1 target", "u1", "list them with --enrolment"),
        (NIST_KEY, "1001 t", r"'t\.sph' \(side a\) and 't\.sph' \(side b\) both match"),
    ],
)
def test_a_missing_or_ambiguous_name_gets_one_message(drawn, trials, ids, message):
    write({"trials": trials})
    with pytest.raises(FormatError, match=message) as caught:
        score_embeddings(drawn(*ids.split()), "trials")
    assert len(caught.value.problems) == 1


def test_a_kaldi_speaker_is_their_utterances_that_are_not_probes(drawn):
    write({"trials": "ana a3 target\na1 b1 nontarget\n", "utt2spk": "a1 ana\na2 ana\na3 ana\n"})
    assert_scores(drawn("a1", "a2", "a3", "b1"), [("a1", "a2", "a3"), ("a1", "b1")])
    assert_scores(drawn("a1", "ana", "a3", "b1"), [("ana", "a3"), ("a1", "b1")])
    with pytest.raises(FormatError, match="line 1: there is no embedding for 'a2', which enrols"):
        score_embeddings(drawn("a1", "a3", "b1"), "trials")
    write({"utt2spk": "a3 ana\n"})
    with pytest.raises(FormatError, match="every recording of 'ana' is a probe"):
        score_embeddings(drawn("a1", "a3", "b1"), "trials")


def test_kaldi_utterances_find_the_embeddings_of_their_files(drawn):
    write({"trials": "u1 u2 target\n", "wav.scp": "u1 /data/wav/a.wav\nu2 wav/b.wav\n"})
    assert_scores(drawn("wav/b.wav", "wav/a.wav"), [("wav/a.wav", "wav/b.wav")])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("enroll.map", "bo b1\ncy c1\nana a1 a2\n"),
        ("enroll.map", "ana a1\nbo b1\nana a2\n"),
        ("spk2utt", "ana a1 a2 a3\nbo b1\n"),
        ("enroll.utt2spk", "a1 ana\na2 ana\nb1 bo\n"),
        ("models.csv", "Segment,Model\na1,ana\na2,ana\nb1,bo\n"),
    ],
)
def test_enrolment_files(drawn, name, text):
    write({"trials": "ana a3 target\nbo a3 nontarget\n", name: text})
    vectors = drawn("a1", "a2", "a3", "b1", "ana")
    assert_scores(vectors, [("a1", "a2", "a3"), ("b1", "a3")], enrolment=name)


def test_a_misspelt_model_is_pointed_out(drawn, caplog):
    write({"trials": "ana a3 target\n", "models": "ana a1\nANA a2\n"})
    score_embeddings(drawn("a1", "a2", "a3"), "trials", enrolment="models")
    assert "no trial uses 1 of its models, such as 'ANA'" in caplog.text
    write({"models": "a1 ana\n"})
    with pytest.raises(FormatError, match="enrols none of the trials' references"):
        score_embeddings(drawn("a1", "a3"), "trials", enrolment="models")


def test_nist_sides_reach_metrics(drawn):
    write({"trials": NIST_KEY, "sre_enrollment.tsv": NIST_MODELS})
    vectors = drawn("e1", "e2_A", "e2_B", "t-a", "t.sph:b")
    scores = assert_scores(vectors, [("e1", "e2_B", "t-a"), ("e1", "e2_B", "t.sph:b")])
    scores.write("scores")
    for key in (Path("trials"), None):
        read = read_scores(Path("scores"), key)
        assert read.scores == pytest.approx(scores.values)
        assert read.targets.tolist() == [True, False]


def test_a_list_of_recordings_reaches_metrics_with_its_labels(drawn):
    rows = "a 1.wav,ana,enroll\na2.wav,ana,enroll\na3.wav,ana,probe\nb 1.wav,bo,probe\n"
    write({"trials": "path,speaker,role\n" + rows})
    vectors = drawn("a 1", "a2", "a3", "b 1")
    scores = assert_scores(vectors, [("a 1", "a2", "a3"), ("a 1", "a2", "b 1")])
    scores.write("scores")
    read = read_scores(Path("scores"))
    assert read.scores == pytest.approx(scores.values)
    assert read.targets.tolist() == scores.labelled().targets.tolist() == [True, False]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("utt2spk", "a1 ana\nb1 bo\n"),
        ("spk2utt", "ana a1\nbo b1\n"),
        ("list.csv", "Speaker;gender;Path\nana;f;a1\nbo;m;b1\n"),
    ],
)
def test_speaker_labels(name, text):
    write({name: text})
    assert read_speakers(Path(name)) == [("a1", "ana"), ("b1", "bo")]
