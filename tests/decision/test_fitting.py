"""The first layer: calibrations, fitted and judged on drawn embeddings."""

from dataclasses import replace

import numpy as np
import pytest

from earmark import System
from earmark.decision.fitting.fit import fit_broad_calibration, fit_calibration
from earmark.decision.fitting.regression import fit_logistic, fit_quantile
from earmark.decision.fitting.thresholds import Form
from earmark.decision.normalisation import NORMALISATIONS
from earmark.errors import CalibrationError
from earmark.methods.embedding import unit
from earmark.presets.saved import packed_system, unpacked_system
from tests.decision.drawn import BANDS, DIMS, domain, draw, judged, method

WIDEBAND = {"as recorded": 8000}
# The more a device shifts voices along one of these, the less of them it leaves.
DEVICES = np.random.default_rng(9).normal(size=(5, DIMS))


def fitted(material, normalisation=None, far=0.01):
    return System("drawn", method(), fit_calibration(method(), material, normalisation), far)


def processed(speakers, rng, strength, **labels):
    voices = rng.normal(size=(speakers, DIMS))
    voices[:, : round(DIMS * strength / 2)] = 0
    shift = 1.5 * strength * DEVICES[rng.integers(len(DEVICES))]
    return domain(voices, rng, shift=shift, **labels)


@pytest.fixture(scope="module")
def system():
    return fitted(draw(60, 0))


@pytest.fixture(scope="module")
def material():
    rng, domains = np.random.default_rng(0), []
    for corpus in "abcd":
        domains.append(processed(30, rng, 0, corpus=corpus))
        for at, strength in enumerate(np.linspace(0.1, 1.2, 12)):
            labels = {"corpus": corpus, "condition": str(at), "families": ("device",)}
            domains.append(processed(16, rng, strength, **labels))
    return domains


@pytest.fixture(scope="module")
def broad(material):
    calibration = fit_broad_calibration(
        method(), material, Form(raising=("crowding",)), private="d"
    )
    return System("broad", method(), calibration, 0.005)


@pytest.mark.parametrize("far", [0.05, 0.01, 0.002])
@pytest.mark.parametrize("band", BANDS)
def test_the_rate_holds_on_new_speakers_in_each_band(system, band, far):
    scores, targets = judged(system.at(far), *draw(150, 1, {band: BANDS[band]}))
    assert far / 4 < scores.accepted[~targets].mean() < 2 * far
    assert scores.accepted[targets].mean() > 0.8
    assert scores.rejected[targets].mean() < 0.03
    assert not (scores.accepted & scores.rejected).any()
    assert np.median(scores.llr[targets]) > 2 > -2 > np.median(scores.llr[~targets])


@pytest.mark.parametrize("normalisation", NORMALISATIONS[1:])
def test_every_normalisation_keeps_the_rate(normalisation):
    system = fitted(draw(40, 0), normalisation)
    for heard in draw(80, 1):
        scores, targets = judged(system, heard)
        assert scores.accepted[~targets].mean() < 0.02
        assert scores.accepted[targets].mean() > 0.7
        assert scores.score[targets].mean() > 3


@pytest.mark.parametrize("strength", [0, 0.5, 1])
def test_a_broad_calibration_holds_its_rate_under_processing(broad, system, strength):
    heard = processed(120, np.random.default_rng(1), strength)
    scores, targets = judged(broad, heard)
    assert scores.accepted[~targets].mean() < 3 * broad.far
    assert scores.accepted[targets].mean() > 0.7
    if strength:  # which one for clean audio does not
        assert judged(system.at(broad.far), heard)[0].accepted[~targets].mean() > 10 * broad.far


def test_no_template_of_a_private_corpus_is_kept(broad, material):
    anchors = broad.scorer.compensation.anchors

    def kept(corpus):
        samples = [each for d in material if d.corpus == corpus for each in d.references]
        vectors = unit(np.array([each.side.template["embedding"] for each in samples]))
        return bool((vectors @ anchors.T > 0.9999).any())

    assert (kept("a"), kept("d"), broad.calibration.cohort.references) == (True, False, [])


def test_terms_are_saved_with_their_names(broad):
    header, _ = broad.calibration.parts()
    assert "crowding" in header["terms"]["wideband"]
    again, (heard,) = unpacked_system(packed_system(broad)).at(broad.far), draw(5, 3, WIDEBAND)
    np.testing.assert_array_equal(judged(again, heard)[0].llr, judged(broad, heard)[0].llr)


def test_a_band_that_the_material_lacked_is_never_settled():
    scores, _ = judged(fitted(draw(40, 0, WIDEBAND)), *draw(10, 1, {"telephone": 4000}))
    assert not (scores.judged | scores.accepted | scores.rejected).any()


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
    wideband, calls = draw(20, 2)
    references, probes = (
        [replace(a.side, telephone=b.side) for a, b in zip(own, narrow, strict=True)]
        + [each.side for each in narrow]
        for own, narrow in (
            (wideband.references, calls.references),
            (wideband.probes, calls.probes),
        )
    )
    rng = np.random.default_rng(0)
    trials = rng.integers(len(references), size=count), rng.integers(len(probes), size=count)
    matrix, listed = system.score(references, probes), system.score(references, probes, trials)
    np.testing.assert_allclose(listed.llr, matrix.llr[trials], atol=1e-3)
    np.testing.assert_array_equal(listed.accepted, matrix.accepted[trials])
    (alone,) = system.decide([references[trials[0][0]]], probes[trials[1][0]])
    assert alone.llr == pytest.approx(listed.llr[0], abs=1e-3)


def test_the_regressions_recover_known_lines():
    rng = np.random.default_rng(0)
    x, noise, weights = rng.random(50_000), rng.normal(size=50_000), np.ones(50_000)
    terms = np.array([weights, x, 0 * x], np.float32)
    quantile = fit_quantile(terms, 3 * x + noise, weights, 0.9)
    assert quantile[:2] == pytest.approx([1.2816, 3], abs=0.08)
    targets = x < 0.5  # unit Gaussians at -1 and 1 have the llr 2s
    terms[1] = noise + np.where(targets, 1, -1)
    assert fit_logistic(terms, targets, weights)[:2] == pytest.approx([0, 2], abs=0.08)
