import numpy as np
import pytest

from earmark.models.int8.arithmetic import Scale, kernel
from earmark.models.int8.quantise import quantise
from earmark.models.network import Network
from earmark.models.split import SplitNetwork


@pytest.fixture(scope="module")
def forms(small_campplus, features):
    halves = quantise(small_campplus, [features(250, seed) for seed in range(12)])
    return Network(small_campplus), SplitNetwork(small_campplus, halves)


@pytest.mark.parametrize("frames", [40, 41, 80, 133, 1200])
def test_the_forms_agree_for_whole_and_partial_segments(forms, features, frames):
    exact, quick = (form.embed(features(frames)) for form in forms)
    assert 0 < np.linalg.norm(quick - exact) < 0.015 * np.linalg.norm(exact)


def scale(peak, mean=0.0, *, signed=False):
    peak = np.asarray(peak, np.float32)
    return Scale.fitted(peak, np.full_like(peak, mean), planar=False, signed=signed)


def output(made, source, target, values):
    inputs = values / source.step + source.zero
    return target.step * (made.unit * (made.weights[..., 0] @ inputs + made.bias) - target.zero)


def test_neighbouring_products_fit_in_16_bits():
    weights = np.random.default_rng(0).normal(1, 1, (200, 16, 3))
    made = kernel(weights, np.zeros(200), scale(np.ones(16)), scale(np.ones(200)))
    pairs = made.weights.astype(int).reshape(200, 8, 2, 3).sum(axis=2)
    assert 255 * 126 < 255 * np.abs(pairs).max() < 2**15


def test_rounding_leaves_the_mean_output_as_it_was():
    weights, bias = np.random.default_rng(0).normal(size=(8, 64, 1)), np.arange(8.0)
    source, target = scale(np.arange(1, 65), 5, signed=True), scale(np.full(8, 99), signed=True)
    found = output(kernel(weights, bias, source, target), source, target, source.mean)
    np.testing.assert_allclose(found, weights[..., 0] @ source.mean + bias, atol=0.01)


@pytest.mark.parametrize("weight", [0, 1e-12])
def test_a_channel_without_weights_keeps_its_bias(weight):
    source, target = scale([0, 1, 1, 1]), scale([4])
    made = kernel(np.full((1, 4, 1), weight), np.array([3.0]), source, target)
    assert output(made, source, target, np.ones(4)) == pytest.approx(3)
