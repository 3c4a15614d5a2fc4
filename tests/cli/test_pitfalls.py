"""Faults that users of other verifiers have met, tried through the command."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from earmark import examples, load_audio

RATE = 16_000
JOHN, CORI = examples.probes("john")[0], examples.probes("cori")[0]
TIME = np.arange(4 * RATE) / RATE
NOT_SPEECH = {
    "silence": 0 * TIME,
    "hiss": np.random.default_rng(0).normal(0, 0.1, len(TIME)),
    "hum": sum(np.sin(2 * np.pi * 50 * k * TIME) / (4 * k) for k in range(1, 8)),
    "tone": 0.5 * np.sin(2 * np.pi * 440 * TIME),
}


@pytest.fixture(scope="module")
def john():
    return load_audio(JOHN).samples


def verify(run, *arguments):
    return run("verify", "john", *arguments, "--json").json


@pytest.mark.parametrize("sound", NOT_SPEECH)
def test_what_is_not_speech_is_neither_scored_nor_enrolled(run, wav, sound):
    file = wav(NOT_SPEECH[sound])
    decision = verify(run, file)
    assert (decision["reason"], decision["score"]) == ("no_speech", None)
    refused = run("enroll", "ana", file, "--json")
    assert (refused.code, refused.json["reason"]) == (3, "no_speech")
    assert run("info", "ana").code == 2


def test_long_silences_hardly_move_the_score(run, wav, john):
    plain, padded = (verify(run, wav(x)) for x in (john, np.pad(john, 15 * RATE)))
    assert padded["verdict"] == "accept"
    assert padded["score"] == pytest.approx(plain["score"], abs=0.03)


@pytest.mark.parametrize("seconds", [0, 0.01, 0.3])
def test_a_scrap_of_speech_is_a_retry_that_says_how_much_is_missing(run, wav, john, seconds):
    decision = verify(run, wav(john[RATE : round((1 + seconds) * RATE)]))
    assert decision["verdict"] == "retry"
    assert "at least" in decision["advice"]


def test_a_nan_is_an_error(run, john):
    wavfile.write("nan.wav", RATE, np.append(john, np.float32("nan")))
    assert "NaN" in verify(run, "nan.wav")["error"]
    assert run("enroll", "ana", "nan.wav").code == 2


def test_two_people_in_stereo_need_a_channel(run, wav, john):
    file = wav(load_audio(CORI).samples, john)
    assert "--channel" in run("enroll", "ana", file).err
    assert verify(run, file, "--channel", 2)["verdict"] == "accept"
    assert verify(run, file, "--channel", 1)["verdict"] != "accept"


@pytest.mark.parametrize("gains", [(0, 1), (1, -1)])
def test_a_silent_or_inverted_channel_changes_nothing(run, wav, john, gains):
    mono = verify(run, wav(john))
    assert verify(run, wav(*(gain * john for gain in gains))) == mono


def test_a_file_is_known_by_its_content_and_gives_one_answer(run):
    first = verify(run, shutil.copy(JOHN, "1.wav"))
    assert first["verdict"] == "accept"
    assert verify(run, "1.wav") == first
    assert verify(run, shutil.copy(CORI, "1.wav"))["verdict"] != "accept"


def test_another_method_is_an_error_that_names_both(run):
    enrolled = run("info", "john", "--json").json["method"]
    error = verify(run, JOHN, "--method", "vq")["error"]
    assert enrolled in error
    assert "vq" in error


def test_another_persons_speech_is_not_added(run):
    before = run("info", "john", "--json").json
    assert run("enroll", "john", *examples.enrolment("cori")).code != 0
    assert run("info", "john", "--json").json == before


@pytest.mark.parametrize("weights", [None, b"", b"\x08\x07\x12"])
def test_missing_or_cut_weights_accept_nobody(run, weights):
    if weights is not None:
        Path("model.onnx").write_bytes(weights)
    result = run("compare", JOHN, JOHN, "--method", "campplus", "--model-file", "model.onnx")
    assert (result.code, result.out) == (2, "")
    assert "model.onnx" in result.err


def test_a_playlist_opens_no_other_file(run):
    shutil.copy(JOHN, "john.opus")
    Path("list.wav").write_text("ffconcat version 1.0\nfile john.opus\n")
    assert verify(run, "list.wav")["kind"] == "audio"
