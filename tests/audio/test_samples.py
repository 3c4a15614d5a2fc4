import numpy as np
import pytest

from earmark.audio import RATE, Audio, load_audio
from earmark.errors import AudioError


def tone(hertz, rate, seconds=5):
    return np.sin(2 * np.pi * hertz * np.arange(seconds * rate) / rate)


@pytest.mark.parametrize("rate", [8_000, 22_050, 44_100, 96_000])
def test_resampling_keeps_pitch_level_and_timing(rate):
    samples = Audio(tone(1000, rate), rate).resampled(RATE).samples
    np.testing.assert_allclose(samples[100:-100], tone(1000, RATE)[100:-100], atol=2e-3)


def test_sound_above_the_new_band_is_removed():
    assert (
        np.abs(Audio(tone(10_000, 48_000), 48_000).resampled(RATE).samples[100:-100]).max() < 0.01
    )


def test_an_array_and_its_file_agree(encode, speech):
    whole = (Audio(speech[0], RATE).resampled(44_100).samples * 32768).round().astype(np.int16)
    from_file = load_audio(encode(whole / 32768, rate=44_100)).samples
    for samples in (whole, whole.tolist(), whole.astype(np.int32) << 16, whole / 32768):
        np.testing.assert_allclose(load_audio(Audio(samples, 44_100)).samples, from_file, atol=1e-4)


def test_unsigned_samples_are_centred():
    assert Audio(np.array([0, 128, 192], np.uint8), RATE).samples.tolist() == [-1, 0, 0.5]


@pytest.mark.parametrize("shape", [0, (0, 2), (2, 0)])
def test_no_samples_is_no_seconds(shape):
    assert load_audio(Audio(np.zeros(shape), 44_100)).seconds == 0


@pytest.mark.parametrize(
    "samples", [[0.0, np.nan], [np.inf], [1e300], ["a"], [1j], np.zeros((2, 2, 2)), None]
)
def test_what_is_not_sound_is_refused(samples):
    with pytest.raises(AudioError):
        Audio(samples, RATE)


@pytest.mark.parametrize("rate", [None, 0, 16, 10**6, "16000", np.nan])
def test_the_rate_is_required_and_plausible(rate):
    with pytest.raises(AudioError, match="sample rate"):
        Audio(np.zeros(10), rate)
