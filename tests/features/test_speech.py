import numpy as np
import pytest
from scipy.signal import butter, lfilter, sosfilt

from earmark import examples
from earmark.audio import RATE, Audio, load_audio
from earmark.features.speech import find_speech

TIME = np.arange(5 * RATE) / RATE
HISS = np.random.default_rng(0).normal(size=len(TIME))
TELEPHONE = butter(10, [300, 3400], "band", fs=RATE, output="sos")
SOUNDS = {
    "nothing": np.zeros(0),
    "10 ms": 0.1 * HISS[:160],
    "digital silence": np.zeros(len(TIME)),
    "an offset": np.full(len(TIME), 0.3),
    "hiss": 0.1 * HISS,
    "rumble": 0.01 * lfilter([1], [1, -0.99], HISS),
    "hum": sum(0.2 / n * np.sin(2 * np.pi * 50 * n * TIME) for n in range(1, 12)),
    "a tone": 0.3 * np.sin(2 * np.pi * 440 * TIME),
    "beeps": 0.3 * np.sin(2 * np.pi * 800 * TIME) * (TIME % 0.5 < 0.25),
    "bursts of hiss": 0.2 * HISS * (TIME % 0.6 < 0.3),
    "clicks": 0.9 * (HISS > 3.3),
}


@pytest.fixture(scope="module", params=examples.VOICES)
def voice(request):
    return load_audio(examples.probes(request.param)[0]).samples


def quality(samples):
    return find_speech(Audio(samples, RATE)).quality


@pytest.mark.parametrize("sound", SOUNDS)
def test_other_sounds_are_not_speech(sound):
    assert quality(SOUNDS[sound]).speech_s == 0


def test_clean_speech(voice):
    found = quality(voice)
    assert 0.7 * found.duration_s < found.speech_s <= found.duration_s
    assert not found.narrow
    assert found.clipping < 0.01


def test_level_offset_and_long_silences_hardly_matter(voice):
    padded = np.pad(voice, 15 * RATE)
    faint = 1e-4 * np.resize(HISS, len(padded))
    for samples in (voice / 100, voice * 32768, voice + 0.2, padded, padded + faint):
        assert quality(samples).speech_s == pytest.approx(quality(voice).speech_s, abs=0.35)


def test_the_telephone_band_is_read_from_the_signal(voice):
    assert quality(sosfilt(TELEPHONE, voice)).narrow


def test_hiss_after_a_telephone_line_does_not_widen_it(voice):
    assert quality(sosfilt(TELEPHONE, voice) + 0.002 * np.resize(HISS, len(voice))).narrow


def test_noise_echo_and_clipping_are_heard(voice):
    clean, level = quality(voice), voice.std()
    assert quality(voice + level / 3 * np.resize(HISS, len(voice))).snr_db < clean.snr_db - 5
    hall = HISS[:RATE] * np.exp(-7 * TIME[:RATE])
    echoed = np.fft.irfft(np.fft.rfft(voice, 2**18) * np.fft.rfft(hall, 2**18))[: len(voice)]
    assert quality(echoed).clarity_db < clean.clarity_db - 5
    assert quality(voice.clip(-level, level)).clipping > 0.1
