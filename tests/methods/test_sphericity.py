import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.audio import RATE, Audio
from earmark.methods.sphericity import Sphericity, gaussian


def measure(x, m, y, n):
    origin = np.zeros(len(x))
    return -Sphericity().score([gaussian(origin, x, m)], [gaussian(origin, y, n)]).item()


def test_the_worked_value():
    assert measure(np.eye(3), 300, np.diag([1.0, 1, 4]), 100) == pytest.approx(0.216891, abs=1e-6)


@given(st.integers(0, 2**32 - 1), st.integers(20, 9000), st.integers(20, 9000), st.floats(0.01, 99))
def test_symmetric_positive_and_blind_to_scale(seed, m, n, scale):
    x, y = map(np.cov, np.random.default_rng(seed).normal(size=(2, 13, 40)))
    mu = measure(x, m, y, n)
    assert mu > 0
    assert measure(y, n, x, m) == pytest.approx(mu)
    assert measure(x, m, scale * y, n) == pytest.approx(mu)
    assert measure(x, m, scale * x, n) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("rank", [1, 5, 12])
def test_a_singular_covariance_is_far_but_finite(rank):
    factor = np.random.default_rng(0).normal(size=(13, rank))
    assert 1 < measure(np.eye(13), 100, factor @ factor.T, 100) < 100


@pytest.mark.parametrize("cms", [True, False])
def test_a_reference_pools_its_recordings_frames(cms):
    method, hiss = Sphericity(cms=cms), np.random.default_rng(0).normal(size=RATE)
    recordings = [Audio(hiss, RATE), Audio(np.diff(hiss[:9000]), RATE)]
    vectors = np.concatenate([method.frame_vectors(audio) for audio in recordings])
    assert vectors.shape[1] == 13
    assert np.allclose(vectors.mean(axis=0), 0, atol=1e-6) == cms
    pooled = method.reference(recordings)["covariance"]
    np.testing.assert_allclose(pooled, np.cov(vectors.T, bias=True), atol=1e-6)


@pytest.mark.parametrize("zero_mean", [True, False])
def test_zero_mean_removes_an_offset(zero_mean):
    method, hiss = Sphericity(False, zero_mean), np.random.default_rng(0).normal(size=RATE)
    plain, shifted = (method.frame_vectors(Audio(hiss + offset, RATE)) for offset in (0, 5))
    assert np.allclose(plain, shifted, atol=1e-3) == zero_mean
