"""Calibration on drawn embeddings, where there can be as many unseen speakers as a rate needs."""

from dataclasses import replace

import numpy as np
import pytest

from earmark import System, load_system
from earmark.decision.fitting.fit import fit_calibration
from earmark.decision.fitting.material import Material, Take
from earmark.decision.fitting.regression import fit_logistic, fit_quantile
from earmark.decision.normalisation import NORMALISATIONS
from earmark.decision.side import Side
from earmark.decision.traits import COHORT_TERMS
from earmark.errors import CalibrationError
from earmark.features.quality import Quality

DIMS = 32
BANDS = {"wide": 8000, "telephone": 4000}


def draw(speakers, seed, bands=BANDS):
    """A telephone adds one direction to everyone, and short speech is noisier."""
    rng = np.random.default_rng(seed)
    references, probes = [], []
    for speaker, voice in enumerate(rng.normal(size=(speakers, DIMS))):
        for condition, hertz in bands.items():
            for piece, seconds in enumerate((12, 4, 1.5, 2.5, 4, 8)):
                vector = voice + rng.normal(size=DIMS) / seconds**0.5 + 1.5 * (hertz < 5000)
                template = {"embedding": vector.astype("f4"), "seconds": np.float32(seconds)}
                side = Side(template, Quality(seconds, seconds, hertz, 30, 30))
                take = Take(side, "drawn", condition, str(speaker), "", 1 << piece)
                (references if piece < 2 else probes).append(take)
    return Material(references, probes)


def fitted(material, normalisation=None, far=0.01):
    method = load_system("builtin").method
    return System("drawn", method, fit_calibration(method, material, normalisation), far)


def judged(system, material):
    references, probes = ([take.side for take in takes] for takes in vars(material).values())
    claimed, actual = ([take.speaker for take in takes] for takes in vars(material).values())
    return system.score(references, probes), np.equal.outer(claimed, actual)


@pytest.fixture(scope="module")
def system():
    return fitted(draw(60, 0))


@pytest.mark.parametrize("far", [0.05, 0.01, 0.002])
@pytest.mark.parametrize("band", BANDS)
def test_the_rate_holds_on_new_speakers_in_each_band(system, band, far):
    scores, targets = judged(system.at(far), draw(150, 1, {band: BANDS[band]}))
    assert far / 4 < scores.accepted[~targets].mean() < 2 * far
    assert scores.accepted[targets].mean() > 0.8
    assert scores.rejected[targets].mean() < 0.03
    assert not (scores.accepted & scores.rejected).any()
    assert np.median(scores.llr[targets]) > 2 > -2 > np.median(scores.llr[~targets])


@pytest.mark.parametrize("normalisation", NORMALISATIONS[1:])
def test_every_normalisation_keeps_the_rate(normalisation):
    scores, targets = judged(fitted(draw(40, 0), normalisation), draw(80, 1))
    assert scores.accepted[~targets].mean() < 0.02
    assert scores.accepted[targets].mean() > 0.7
    assert scores.score[targets].mean() > 3


def test_with_several_corpora_the_cohort_does_not_move_the_threshold(system):
    def moved(system):
        planes = [each.impostor for each in system.calibration.boundaries.values()]
        return np.array(planes)[:, COHORT_TERMS].any()

    def corpus(seed):
        roles = vars(draw(15, seed)).values()
        return Material(*([replace(take, corpus=str(seed)) for take in takes] for takes in roles))

    assert moved(system)
    assert not moved(fitted(Material.joined([corpus(seed) for seed in range(3)]), far=0.1))


def test_a_band_that_the_material_lacked_is_never_settled():
    system = fitted(draw(40, 0, {"wide": 8000}))
    scores, _ = judged(system, draw(10, 1, {"telephone": 4000}))
    assert not scores.accepted.any()
    assert not scores.rejected.any()


def test_a_rate_needs_thirty_false_accepts(system):
    distinct_trials = 60 * 59 * 4 * len(BANDS)
    lowest = system.calibration.lowest_far
    assert 30 <= lowest * distinct_trials < 34
    with pytest.raises(CalibrationError, match=f"down to {lowest:g}"):
        system.at(lowest / 2)


def test_too_few_speakers():
    with pytest.raises(CalibrationError, match="speakers, not 3"):
        fitted(draw(3, 0))


@pytest.mark.parametrize("count", [5, 5000])
def test_listed_trials_equal_the_matrix_and_single_ones(system, count):
    references, probes = ([take.side for take in takes] for takes in vars(draw(20, 2)).values())
    rng = np.random.default_rng(0)
    trials = rng.integers(len(references), size=count), rng.integers(len(probes), size=count)
    matrix, listed = system.score(references, probes), system.score(references, probes, trials)
    np.testing.assert_allclose(listed.llr, matrix.llr[trials], atol=1e-3)
    np.testing.assert_array_equal(listed.accepted, matrix.accepted[trials])
    (alone,) = system.decide([references[trials[0][0]]], probes[trials[1][0]])
    assert alone.llr == pytest.approx(listed.llr[0], abs=1e-3)


def test_a_side_that_fails_a_gate_is_scored_but_not_settled(system):
    side = draw(1, 3).references[0].side
    noisy = replace(side, quality=replace(side.quality, snr_db=-5))
    scores = system.score([side], [side, noisy])
    assert scores.score[0] == pytest.approx([1, 1], abs=1e-5)
    assert scores.accepted.tolist() == [[True, False]]


def test_the_regressions_recover_known_lines():
    rng = np.random.default_rng(0)
    x, noise, weights = rng.random(50_000), rng.normal(size=50_000), np.ones(50_000)
    terms = np.array([weights, x, 0 * x], np.float32)
    quantile = fit_quantile(terms, 3 * x + noise, weights, 0.9)
    assert quantile[:2] == pytest.approx([1.2816, 3], abs=0.08)
    targets = x < 0.5  # unit Gaussians at -1 and 1 have the llr 2s
    terms[1] = noise + np.where(targets, 1, -1)
    assert fit_logistic(terms, targets, weights)[:2] == pytest.approx([0, 2], abs=0.08)
