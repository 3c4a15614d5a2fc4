import numpy as np
import pytest

from earmark import examples, load_audio
from earmark.simulate import spectral, waveform
from earmark.simulate.chains import FAMILIES, random_chain


@pytest.fixture(scope="module")
def speech():
    return load_audio(examples.probes("john")[0]).cut(0.5, 2.5)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_changes_the_sound_and_is_repeatable(speech, family):
    def heard(seed):
        rng = np.random.default_rng(seed)
        return random_chain([family], rng).carry(speech, rng).samples

    for seed in range(6):
        samples = heard(seed)
        assert 0.4 < len(samples) / len(speech.samples) < 2.2
        assert np.abs(samples).max() == pytest.approx(0.5)
        common = min(len(samples), len(speech.samples))
        assert np.corrcoef(samples[:common], speech.samples[:common])[0, 1] < 0.99999
    np.testing.assert_array_equal(heard(5), samples)


def test_a_gate_that_stays_open_changes_nothing(speech):
    same = spectral.spectral_gate(speech, threshold_db=0, depth=0, smoothing=1)
    np.testing.assert_allclose(same.samples, speech.samples, atol=1e-5)


def test_clipping_reaches_the_share_asked_for(speech):
    clipped = waveform.clip(speech, share=0.3).samples
    at_a_limit = np.isin(clipped, [clipped.min(), clipped.max()])
    assert at_a_limit.mean() == pytest.approx(0.3, abs=0.01)
