import kaldi_native_fbank as kaldi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter, savgol_filter

from earmark import examples
from earmark.audio import RATE, Audio, load_audio
from earmark.features import framing
from earmark.features.cepstra import deltas, linear_cepstra, subtract_mean
from earmark.features.fbank import fbank
from earmark.features.lpc import autocorrelation, levinson_durbin, lpc_cepstra

seeds = st.integers(0, 2**32 - 1)
POLES = np.array([0.9 * np.exp(0.4j), 0.8 * np.exp(1.7j)])
POLES = np.concatenate([POLES, POLES.conj()])


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def predictor(frames, order):
    return levinson_durbin(autocorrelation(frames, order=order))


@given(seeds, st.integers(1, 16))
def test_lpc_solves_the_normal_equations(seed, order):
    frames = lfilter([1], [1, -0.9], noise(seed, 3, 320))
    for frame, found in zip(frames, predictor(frames, order), strict=True):
        lags = np.correlate(frame, frame, "full")[319 : 320 + order]
        np.testing.assert_allclose(found, solve_toeplitz(lags[:-1], lags[1:]), atol=1e-8)


def test_a_known_all_pole_filter_and_its_cepstrum():
    denominator = np.poly(POLES).real
    response = lfilter([1], denominator, np.eye(1, 800))
    found = predictor(response, 8)
    np.testing.assert_allclose(found[0], [*-denominator[1:], 0, 0, 0, 0], atol=1e-8)
    cepstrum = [(POLES**n).sum().real / n for n in range(1, 9)]
    np.testing.assert_allclose(lpc_cepstra(found)[0], cepstrum, atol=1e-8)


def test_lpc_of_silence_and_of_a_pure_tone():
    found = predictor(np.array([np.zeros(320), np.sin(np.arange(320)) * np.hanning(320)]), 8)
    assert not found[0].any()
    assert np.abs(np.roots([1, *-found[1]])).max() < 1


@pytest.mark.parametrize(("window", "scale", "bins"), [("povey", 1, 80), ("hamming", 32768, 64)])
def test_filterbanks_match_kaldi(window, scale, bins):
    audio = load_audio(examples.probes("john")[0])
    audio = Audio(audio.samples + 1e-3 * noise(0, len(audio.samples)), RATE)
    options = kaldi.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type = 0, window
    options.mel_opts.num_bins = bins
    reference = kaldi.OnlineFbank(options)
    reference.accept_waveform(RATE, (audio.samples * scale).tolist())
    expected = [reference.get_frame(at) for at in range(reference.num_frames_ready)]
    found = fbank(audio, bins=bins, window=window, scale=scale)
    np.testing.assert_allclose(found, expected, atol=5e-3)


@pytest.mark.parametrize(("samples", "frames"), [(0, 0), (399, 0), (400, 1), (559, 1), (560, 2)])
def test_only_whole_frames(samples, frames):
    assert fbank(Audio(noise(0, samples), RATE)).shape == (frames, 80)


@given(seeds, st.floats(0.01, 100))
def test_cepstra_ignore_the_level_and_energy_follows_it(seed, gain):
    frames = noise(seed, 5, 400)
    louder = frames * np.float32(gain)
    np.testing.assert_allclose(linear_cepstra(louder), linear_cepstra(frames), atol=1e-4)
    np.testing.assert_allclose(predictor(louder, 8), predictor(frames, 8), atol=1e-5)
    rise = framing.log_energy(louder) - framing.log_energy(frames)
    np.testing.assert_allclose(rise, 2 * np.log(gain), atol=1e-4)


def test_a_batch_of_frames_equals_each_alone():
    frames = noise(0, 600, 400)
    for feature in (linear_cepstra, framing.log_energy, lambda some: predictor(some, 8)):
        alone = np.concatenate([feature(frames[at : at + 1]) for at in range(0, 600, 37)])
        np.testing.assert_allclose(feature(frames)[::37], alone, atol=1e-4)


def test_cms_removes_a_microphones_colour():
    plain = Audio(noise(0, RATE), RATE)
    coloured = framing.pre_emphasise(plain, coefficient=0.5)
    np.testing.assert_allclose(coloured.samples, lfilter([1, -0.5], 1, plain.samples), atol=1e-6)
    first, second = (
        linear_cepstra(framing.frame(audio, length_s=0.025, step_s=0.01))
        for audio in (plain, coloured)
    )
    assert np.abs(first - second).max() > 1
    assert np.abs(subtract_mean(first) - subtract_mean(second)).max() < 0.1


@given(seeds, st.integers(1, 4))
def test_deltas_are_regression_slopes(seed, reach):
    track = noise(seed, 20, 3)
    expected = savgol_filter(track, 2 * reach + 1, 1, deriv=1, axis=0, mode="nearest")
    np.testing.assert_allclose(deltas(track, reach=reach), expected, atol=1e-5)


def test_zero_mean_removes_an_offset():
    assert framing.zero_mean(Audio([0.25, 0.75], RATE)).samples.tolist() == [-0.25, 0.25]
