import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import Audio, EarmarkError, System, examples, listen, load_audio, load_system
from earmark.decision.gates import find_fault
from earmark.decision.normalisation import normalise
from earmark.decision.takes import reference_of
from earmark.errors import UnusableSpeechError
from earmark.presets.saved import packed_system, save_system, unpacked_system
from earmark.simulate.codecs import Codec
from earmark.simulate.lines import Line
from earmark.simulate.spectral import change_speed
from earmark.speech import Quality
from tests.models.layouts import save_network
from tests.tiny_model import tiny_model


@pytest.fixture(scope="module")
def system():
    return load_system("builtin")


@pytest.fixture(scope="module")
def speech():
    return {voice: list(map(listen, examples.enrolment(voice))) for voice in examples.VOICES}


@pytest.mark.parametrize(
    ("quality", "reason", "advice"),
    [
        (Quality(3, 0), "no_speech", "at least 1 s"),
        (
            Quality(3, 0.3, 8000, 30, 30),
            "too_short",
            "only 0.3 s of speech. Speak again, for at least 1 s",
        ),
        (Quality(3, 3, 8000, 30, 30, 0.4), "clipped", "softly"),
        (Quality(3, 3, 8000, 0, 30), "too_noisy", "quieter"),
        (Quality(3, 3, 8000, 30, -3), "too_distant", "closer"),
        (Quality(3, 3, 8000, 30, 30, 0, 0.25), "whispered", "aloud"),
        (Quality(3, 3, 1500, 30, 30), "muffled", "microphone"),
    ],
)
def test_each_gate_gives_its_advice(quality, reason, advice):
    fault = find_fault(quality)
    assert fault.reason == reason
    assert advice in fault.advice


def test_the_normalisations_by_hand():
    raw, reference, probe = np.array([5.0]), (1.0, 2.0), (2.0, 0.5)
    scores = [normalise(raw, reference, probe, kind)[0] for kind in ("none", "z", "t", "s")]
    assert scores == [5, 2, 6, 4]


@pytest.mark.parametrize("name", ["builtin", "vq", "sphericity"])
def test_a_shipped_system_ranks_the_true_voice_first_and_accepts_no_other(name, speech):
    system = load_system(name)
    references = [system.enrol(speech[voice]) for voice in examples.VOICES]
    for index, voice in enumerate(examples.VOICES):
        decisions = system.decide(references, system.probe(listen(examples.probes(voice)[0])))
        assert np.argmax([decision.llr for decision in decisions]) == index
        assert not any(decisions[:index] + decisions[index + 1 :])


def test_the_telephone_lets_no_other_voice_in(system):
    line, rng = Line(band_hz=(300, 3400), mu_law=True), np.random.default_rng(0)
    references, probes = (
        [
            system.probe(listen(line.carry(load_audio(clips(voice)[0]), rng)))
            for voice in examples.VOICES
        ]
        for clips in (examples.enrolment, examples.probes)
    )
    accepted = system.score(references, probes).accepted
    assert accepted.diagonal().any()
    assert not accepted[~np.eye(3, dtype=bool)].any()


def test_adding_later_equals_enrolling_at_once(system, speech):
    first, second = speech["john"]
    at_once, earlier = system.enrol([first, second]), system.enrol([first])
    later = reference_of(system.method, [earlier, system.enrol([second], earlier)])
    np.testing.assert_allclose(
        later.template["embedding"], at_once.template["embedding"], atol=1e-6
    )
    assert later.quality.speech_s == pytest.approx(at_once.quality.speech_s)


def test_two_people_make_no_voiceprint(system, speech):
    with pytest.raises(UnusableSpeechError) as refusal:
        system.enrol(speech["john"] + speech["cori"])
    assert refusal.value.reason == "different_speakers"


def test_a_stranger_cannot_be_added_in_scraps(system, speech):
    john, audio = system.enrol(speech["john"]), speech["cori"][0].audio
    scraps = [listen(audio.cut(start, start + 0.8)) for start in range(6)]
    for added, reason in ((scraps, "different_speakers"), (scraps[:1], "too_short")):
        with pytest.raises(UnusableSpeechError) as refusal:
            system.enrol(added, john)
        assert refusal.value.reason == reason


def test_an_enrolment_names_its_silent_recording(system, speech):
    with pytest.raises(UnusableSpeechError, match=r"silence\.opus: No speech"):
        system.enrol([*speech["john"], listen(examples.SILENCE)])


def test_speech_past_ten_minutes_is_thinned(speech):
    clip = speech["john"][0].audio.samples
    # Each at another speed, so that none repeats another.
    clips = [Audio(clip, rate).resampled(16_000).samples for rate in range(13_000, 21_000, 100)]
    heard = listen(Audio(np.concatenate(clips)[: 700 * 16_000], 16_000))
    assert heard.quality.speech_s > 660
    assert heard.audio.seconds == pytest.approx(600, abs=10)


def test_a_saved_system_decides_alike_and_is_private(system, speech, tmp_path):
    save_system(system, tmp_path / "mine.system")
    pair = speech["john"]
    assert load_system(tmp_path / "mine.system").compare(*pair) == system.compare(*pair)
    assert (tmp_path / "mine.system").stat().st_mode & 0o077 == 0


@given(st.data())
def test_a_saved_system_with_a_flipped_bit_is_refused(system, data):
    packed = bytearray(packed_system(system))
    at = data.draw(st.integers(0, 4000) | st.integers(0, len(packed) - 1))
    packed[at] ^= 1 << data.draw(st.integers(0, 7))
    try:
        loaded = unpacked_system(bytes(packed))
    except EarmarkError:
        return
    assert packed_system(loaded) == packed_system(system)  # the flip was in padding


def test_nothing_is_added_to_a_voiceprint_unchecked(system, speech):
    bare = System("bare", system.method)
    with pytest.raises(EarmarkError, match="no calibration"):
        bare.enrol(speech["cori"], bare.enrol(speech["john"]))
    call = Line(band_hz=(300, 3400)).carry(
        speech["cori"][0].audio.cut(0, 4), np.random.default_rng(0)
    )
    with pytest.raises(UnusableSpeechError) as refusal:
        load_system("vq").enrol([*speech["john"], listen(call)])
    assert refusal.value.reason == "uncalibrated_band"


def test_the_papers_methods_do_not_judge_a_telephone(speech):
    call = Line(band_hz=(300, 3400)).carry(speech["john"][0].audio, np.random.default_rng(0))
    decision = load_system("vq").compare(listen(call), listen(call))
    assert (decision.verdict, decision.reason) == ("retry", "uncalibrated_band")


def test_the_manuals_descriptions_load(tmp_path, speech):
    (tmp_path / "model.onnx").write_bytes(tiny_model())
    save_network(tmp_path / "redimnet.onnx", ["batch", "samples"])
    manual = (Path(__file__).parents[2] / "docs" / "models.md").read_text()
    embedding, fusion = re.findall("```toml\n(.*?)```", manual, re.S)
    for description in (embedding, fusion):
        (tmp_path / "mine.toml").write_text(description)
        system = load_system(tmp_path / "mine.toml")
        john, cori = (system.enrol(speech[voice][:1]) for voice in ("john", "cori"))
        true, false = system.score([john, cori], [system.probe(speech["john"][1])]).score
        assert true > false


def test_a_false_start_is_left_out_of_an_enrolment(system, speech):
    false_start = listen(Audio(np.zeros(8000), 16_000))
    reference = system.enrol([false_start, *speech["john"]])
    assert reference.quality == system.enrol(speech["john"]).quality
    with pytest.raises(UnusableSpeechError, match="No speech"):
        system.enrol([false_start, false_start])


def test_copies_of_a_recording_count_once(system, speech):
    short = speech["john"][0].audio.cut(0, 1.6)
    copies = [short, short, Codec("libmp3lame", "mp3", 16_000, 32_000).carry(short)]
    with pytest.raises(UnusableSpeechError, match="counts once") as refusal:
        system.enrol([listen(each) for each in copies])
    assert refusal.value.reason == "too_short"
    twice = system.enrol(speech["john"] * 2)
    assert twice.quality.speech_s == pytest.approx(system.enrol(speech["john"]).quality.speech_s)


def test_a_call_and_wideband_speech_meet_in_the_telephone_band(system, speech):
    line = Line(band_hz=(300, 3400), mu_law=True)
    call = listen(line.carry(load_audio(examples.probes("john")[0]), np.random.default_rng(0)))
    take = system.enrol(speech["john"])
    decision, unnarrowed = (
        system.verify(take, call),
        system.verify(replace(take, telephone=None), call),
    )
    assert decision
    assert decision.score > unnarrowed.score + 0.03
    wideband = speech["john"][0]
    assert system.compare(call, wideband).score == pytest.approx(
        system.compare(wideband, call).score
    )


def test_heavily_processed_speech_is_told_so(system):
    reference, probe = (
        listen(change_speed(load_audio(examples.probes(voice)[0]), factor=0.6))
        for voice in ("cori", "ljspeech")
    )
    decision = system.compare(reference, probe)
    assert (decision.verdict, "sample rate" in decision.advice) == ("retry", True)
