from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import examples
from earmark.audio import RATE, Audio, load_audio
from earmark.examples import SPOKEN_DIGITS
from earmark.prompts import new_digits, says
from earmark.prompts.digits import edit_distance
from earmark.simulate.lines import Line

pytest.importorskip("pocketsphinx", reason="needs the prompts extra")

strings = st.text("0123456789", max_size=8)


@pytest.fixture(scope="module")
def answer():
    return load_audio(examples.digits("john"))


def joined(*pieces):
    return Audio(np.concatenate(pieces), RATE)


def test_prompts_are_eight_digits_with_any_digit_in_any_place():
    prompts = [new_digits() for _ in range(1000)]
    assert {len(prompt) for prompt in prompts} == {8}
    assert all(set(place) == set("0123456789") for place in zip(*prompts, strict=True))


@pytest.mark.parametrize("voice", examples.VOICES)
def test_the_right_digits_pass(voice):
    assert says(load_audio(examples.digits(voice)), SPOKEN_DIGITS)


@pytest.mark.parametrize("other", ["58192704", "40769185", "40791285", "4072", "40729185666"])
def test_other_digits_fail(answer, other):
    assert not says(answer, other)


def test_a_telephone_passes(answer):
    line = Line(band_hz=(300, 3400), mu_law=True)
    assert says(line.carry(answer, np.random.default_rng(0)).resampled(8000), SPOKEN_DIGITS)


def test_level_and_long_silences_do_not_matter(answer):
    silence = np.zeros(30 * RATE)
    assert says(joined(silence, answer.samples / 100, silence), SPOKEN_DIGITS)


@pytest.mark.parametrize("repeats", [1, 10])
def test_one_persons_speech_with_anothers_digits_fails(answer, repeats):
    speech = np.tile(load_audio(examples.enrolment("cori")[0]).samples, repeats)
    assert not says(joined(answer.samples, speech), SPOKEN_DIGITS)


@pytest.mark.parametrize("seconds", [0, 0.01, 3])
@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_hiss_say_nothing(seconds, level):
    samples = np.random.default_rng(0).normal(0, level, round(seconds * RATE))
    assert not says(Audio(samples, RATE), SPOKEN_DIGITS)


def test_threads_do_not_disturb_each_other(answer):
    with ThreadPoolExecutor(4) as pool:
        passed = pool.map(says, [answer] * 4, [SPOKEN_DIGITS, "40769185"] * 2)
    assert list(passed) == [True, False] * 2


def test_oh_counts_as_zero(data):
    assert says(load_audio(data / "an4/fbbh/cen6-fbbh-b.flac"), "15044")


@pytest.mark.parametrize(
    ("speaker", "take", "prompt"),
    [
        ("george", 1, "91354050"),
        ("george", 6, "91354050"),
        ("nicolas", 5, "91354050"),
        # These are only three edits from a transcript that errs towards them.
        ("george", 1, "91330057"),
        ("george", 1, "91305057"),
        ("nicolas", 5, "98554057"),
    ],
)
def test_a_replay_four_or_more_edits_away_fails(data, speaker, take, prompt):
    said = "91640572"
    files = [data / f"digits/{speaker}/{digit}_{speaker}_{take}.flac" for digit in said]
    assert edit_distance(said, prompt) >= 4
    assert not says(joined(*(load_audio(file).samples for file in files)), prompt)


@pytest.mark.parametrize(
    ("transcript", "prompt", "passes"),
    [
        ("12345000", "12345678", True),
        ("12340000", "12345678", False),
        ("12300000", "12345678", False),
        ("12000000", "12345678", False),
        ("1234", "12345678", False),
        ("123456780000", "12345678", False),
        ("91640572", "91354050", False),
        ("123456780000", "123456781234", False),
        ("1230", "1234", True),
        ("1200", "1234", False),
        ("", "1", False),
        ("", "", False),
    ],
)
def test_no_score_makes_up_for_four_slips_or_half_the_digits(answer, transcript, prompt, passes):
    credulous = SimpleNamespace(transcript=transcript, nearly=lambda digits, slips: True)
    assert says(answer, prompt, lambda audio: credulous) is passes


def test_edit_distance_of_known_pairs():
    pairs = [("", "12"), ("1234", "234"), ("1234", "1294"), ("1234", "2345"), ("12", "21")]
    assert [edit_distance(*pair) for pair in pairs] == [2, 1, 1, 2, 2]


@given(strings, strings, strings)
def test_edit_distance_is_a_metric(a, b, c):
    assert (edit_distance(a, b) == 0) == (a == b)
    assert edit_distance(a, b) == edit_distance(b, a) <= edit_distance(a, c) + edit_distance(c, b)
