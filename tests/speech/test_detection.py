import numpy as np
import pytest
from scipy.signal import butter, lfilter, sosfilt

from earmark import examples, listen, load_system
from earmark.audio import RATE, Audio, load_audio
from earmark.decision.gates import find_fault
from earmark.simulate.lines import Line
from earmark.simulate.spectral import whisper
from earmark.speech import SpeechDetector, find_speech
from earmark.speech.detection import LOOK_AHEAD_S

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


@pytest.fixture(scope="module")
def talk():
    """Over a minute of three voices at three levels, with pauses."""
    clips = [
        load_audio(clip).samples for name in examples.VOICES for clip in examples.enrolment(name)
    ]
    parts = [np.pad(clip * 0.3 ** (at % 3), RATE) for at, clip in enumerate(clips)]
    return np.concatenate(parts) + 1e-4 * np.resize(HISS, sum(map(len, parts))).astype(np.float32)


def test_speech_keeps_its_times(voice):
    segments = find_speech(Audio(np.pad(voice, (3 * RATE, RATE)), RATE)).segments
    assert segments[0].start_s == pytest.approx(3, abs=0.4)
    assert segments[-1].end_s == pytest.approx(3 + len(voice) / RATE, abs=0.6)


@pytest.mark.parametrize("chunk", [4001, 90_000])
def test_a_stream_gives_what_its_file_does(talk, chunk, monkeypatch):
    whole, detector = find_speech(Audio(talk, RATE)), SpeechDetector()
    monkeypatch.setattr("earmark.speech.detection._STRIDE_FRAMES", 160)
    for start in range(0, len(talk), chunk):
        detector.hear(talk[start : start + chunk])
        if start // chunk % 7 == 0:
            detector.speech()
    streamed = detector.speech()
    assert streamed.segments == whole.segments
    assert streamed.quality.values() == pytest.approx(whole.quality.values(), abs=1e-3)
    np.testing.assert_allclose(streamed.audio.samples, whole.audio.samples, atol=1e-5)


@pytest.mark.parametrize("cut_s", [9, 23, 40])
def test_later_sound_does_not_change_earlier_speech(talk, cut_s):
    def settled(samples):
        segments, until_s = find_speech(Audio(samples, RATE)).segments, cut_s - LOOK_AHEAD_S
        return [(start, min(end, until_s)) for start, end in segments if start < until_s]

    start = talk[: cut_s * RATE]
    assert LOOK_AHEAD_S < 3
    assert settled(start) == settled(np.concatenate([start, 300 * talk[-8 * RATE :]])) != []


def test_a_loop_counts_once(voice):
    assert quality(np.tile(voice[RATE : RATE + 8123], 20)).speech_s < 0.8
    assert quality(np.tile(voice, 3)).speech_s == pytest.approx(quality(voice).speech_s, abs=0.3)


def test_a_whisper_is_told_from_a_voice(voice):
    whispered = whisper(Audio(voice, RATE), np.random.default_rng(0))
    assert find_fault(quality(whispered.samples)).reason == "whispered"
    assert find_fault(quality(voice)) is None


def test_thin_speech_and_speech_over_a_rumble_are_speech(voice):
    thin = sosfilt(butter(6, [400, 2500], "band", fs=RATE, output="sos"), voice)
    rumble = lfilter([1], [1, -0.999], np.resize(HISS, len(voice)))
    for samples in (thin, voice + 6 * voice.std() * rumble / rumble.std()):
        assert quality(samples).speech_s > 0.6 * quality(voice).speech_s


def test_the_rate_that_a_call_was_saved_at_makes_no_difference(voice):
    call = Line(band_hz=(300, 3400), mu_law=True).carry(
        Audio(voice, RATE), np.random.default_rng(0)
    )
    system, saved = load_system("builtin"), []
    for rate in (8000, 16_000):
        saved.append(listen(Audio((call.resampled(rate).samples * 32767).astype(np.int16), rate)))
    assert system.compare(*saved).score > 0.99
