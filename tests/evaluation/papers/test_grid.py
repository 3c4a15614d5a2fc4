import shutil

import numpy as np
import pytest

from earmark import Audio, examples, load_audio
from earmark.evaluation.experiment import Trials
from earmark.evaluation.papers import reproduce
from earmark.evaluation.papers.design import Cut, Excerpt, TrialSet
from earmark.evaluation.papers.string_codebooks import Codebooks
from earmark.evaluation.papers.thresholds import (
    Threshold,
    equal_error_rate,
    half_total_error_rate,
    z_normalised,
)
from earmark.evaluation.readers import read_corpus
from earmark.evaluation.workers import Workers
from earmark.methods import VectorQuantisation


def test_shared_work_gives_each_variant_its_own_scores():
    enrolled, probed = (load_audio(path).cut(0, 1.5) for path in examples.probes("cori"))
    grid = Codebooks()
    scores = grid.score([grid.reference([enrolled])], [grid.probe([probed])]).ravel()
    for name, score in zip(grid.names, scores, strict=True):
        method = VectorQuantisation(*name.split())
        alone = method.score([method.reference([enrolled])], [method.probe(probed)])
        assert score == pytest.approx(alone.item(), rel=1e-4)


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        (Cut(), [(0, 2), (2, 3)]),
        (Cut(2.5), [(0, 2), (2, 2.5)]),
        (Cut(2, 0.5), [(0, 1)]),
        (Cut(60, 0.5, centred=True), [(0.75, 2), (2, 2.25)]),
    ],
)
def test_a_cut_runs_across_recordings(cut, expected):
    clock = np.arange(24_000) / 8000
    pieces = cut.apply([Audio(clock[:16_000], 8000), Audio(clock[16_000:], 8000)])
    assert [(each.samples[0], each.samples[0] + each.seconds) for each in pieces] == expected


def test_padding_is_quiet_and_repeatable():
    loud = Audio(np.ones(8000) / 2, 8000)
    first, second = (Cut(padding_s=3).apply([loud])[0].samples for _ in range(2))
    assert np.array_equal(first, second)
    assert np.count_nonzero(np.abs(first) > 0.01) == 8000 < len(first)


@pytest.fixture
def offset_scores():
    """Every claimant is separable, but on a scale of their own."""
    speakers = [Excerpt(f"{speaker:02}", ()) for speaker in range(20)]
    trials = Trials.where(np.ones((20, 20), bool), np.eye(20, dtype=bool))
    noise = np.random.default_rng(0).uniform(size=400)
    return TrialSet({"all": speakers}, speakers, trials), noise + 5 * (
        trials.target + trials.reference
    )


def test_per_speaker_thresholds_undo_each_speakers_offset(offset_scores):
    test, scores = offset_scores
    shifted = test, scores + 0.1
    for threshold in Threshold.ORACLE, Threshold.COHORT:
        assert equal_error_rate(test, scores, threshold) == 0
        assert half_total_error_rate(offset_scores, shifted, threshold) == 0
    assert equal_error_rate(test, scores, Threshold.GLOBAL) > 0.4


def test_thresholds_come_from_the_tuning_trials_alone(offset_scores):
    test, scores = offset_scores
    for threshold in Threshold:
        assert half_total_error_rate(offset_scores, (test, scores + 1000), threshold) == 0.5


def test_nobody_is_in_the_cohort_that_judges_them(offset_scores):
    test, scores = offset_scores
    own = test.trials.probe == 3
    before, after = (z_normalised(test, scores + lift * own)[own] for lift in (0, 1))
    twice = z_normalised(test, scores + 2 * own)[own]
    assert twice - after == pytest.approx(after - before)


def test_an_adaptation_says_so_and_reports_what_gave_no_template(voices, write_wav):
    (voices.parent / "john/p1.opus").write_bytes(b"no audio here")
    shutil.move(write_wav(voices.parent / "zero", np.zeros(8000)), voices.parent / "cori/p1.opus")
    document = reproduce("sphericity", read_corpus(voices), workers=Workers(jobs=1)).to_dict()
    assert document["adapted"]
    assert document["trials"]["whole probes"] == {"targets": 6, "nontargets": 12}
    assert [line.split("voices/")[1][:7] for line in document["no_template"]] == [
        "cori/p1",
        "john/p1",
    ]
