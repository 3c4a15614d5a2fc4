import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from earmark import examples
from earmark.audio import RATE, Audio, load_audio
from earmark.methods.lbg import lbg
from earmark.methods.vq import FEATURE_SETS, VectorQuantisation


@pytest.fixture(scope="module")
def voice():
    return load_audio(examples.probes("john")[0])


def test_lbg_finds_clusters_and_their_sizes():
    centres = np.array([[0, 0], [1, 9], [20, 20], [29, 21]])
    vectors = np.repeat(centres, [10, 20, 30, 40], axis=0)
    codebook, weights = lbg(vectors + np.random.default_rng(0).normal(0, 0.1, vectors.shape), 4)
    order = np.argsort(weights)
    assert weights[order].tolist() == [10, 20, 30, 40]
    np.testing.assert_allclose(codebook[order], centres, atol=0.1)


@given(st.integers(0, 2**32 - 1), st.integers(1, 300), st.integers(1, 40))
def test_lbg_fills_every_cell_and_keeps_the_mean(seed, frames, size):
    vectors = np.random.default_rng(seed).standard_t(2, size=(frames, 4))
    codebook, weights = lbg(vectors, size)
    assert len(codebook) == min(frames, size)
    assert weights.min() >= 1
    np.testing.assert_allclose(weights @ codebook, vectors.sum(axis=0), atol=1e-2)


@pytest.mark.parametrize(
    "distinct",
    [
        [[3, 3]],
        [[0, 0], [1, 1], [5, 2]],
        [[1, -1], [-1, 1]],
    ],
)
def test_lbg_with_fewer_distinct_frames_than_codewords(distinct):
    codebook, weights = lbg(np.repeat(np.array(distinct, float), 50, axis=0), 16)
    assert sorted(codebook.tolist()) == sorted(distinct)
    assert set(weights) == {50}


@pytest.mark.parametrize("features", FEATURE_SETS)
@pytest.mark.parametrize("energy", [False, True])
def test_the_feature_sets(voice, features, energy):
    vectors = VectorQuantisation(features, energy=energy).frame_vectors(voice.cut(0, 0.92))
    assert vectors.shape == (101, (16 if "+" in features else 8) + 2 * energy)


@pytest.mark.parametrize(
    ("scoring", "pool"), [("sum", np.sum), ("mean", np.mean), ("string", np.mean)]
)
def test_the_three_scores(voice, scoring, pool):
    method = VectorQuantisation(scoring=scoring)
    reference, probe = method.reference([voice.cut(0, 2)]), method.probe(voice.cut(2, 4))
    assert len(reference["vectors"]) == 64
    assert len(probe["vectors"]) == (32 if scoring == "string" else 221)
    errors = cdist(probe["vectors"], reference["vectors"]).min(axis=1)
    assert method.score([reference], [probe]).item() == pytest.approx(-pool(errors), rel=1e-4)


def test_a_string_codebook_resists_silence(voice):
    padded = Audio(np.pad(voice.samples, 5 * RATE), RATE)

    def change(scoring):
        method = VectorQuantisation(scoring=scoring)
        reference = method.reference([load_audio(examples.enrolment("john")[0])])
        plain, silent = method.score([reference], [method.probe(voice), method.probe(padded)])[0]
        return abs(silent / plain - 1)

    assert change("string") < change("mean") / 2
