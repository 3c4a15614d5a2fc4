"""Timelines, the guard against a second voice, and asking about any voice."""

import numpy as np
import pytest

import earmark
from earmark import Audio, System, Timeline, Turn, Verifier, examples
from earmark.audio import RATE
from earmark.errors import UnusableSpeechError, UsageError
from earmark.turns.picture import page


@pytest.fixture
def voices(voices):
    for name in ("cori", "john"):
        voices.enroll(name, examples.enrolment(name))
    return voices


def test_a_timeline_names_the_enrolled_and_numbers_the_rest(voices, meeting, sounds):
    heard = []
    found = voices.timeline(meeting, progress=lambda *steps: heard.append(steps))
    assert [(t.voice, t.name) for t in found.turns] == [(1, "cori"), (2, "john"), (3, None)] * 2
    changes_s = np.cumsum([sound.seconds for sound in sounds.values()])
    assert [turn.start_s for turn in found.turns[1:4]] == pytest.approx(changes_s, abs=0.35)
    assert heard == [(done, len(heard)) for done in range(1, len(heard) + 1)]


@pytest.mark.parametrize("method", ["builtin", "vq"])
def test_it_works_with_nobody_enrolled(sqlite, meeting, method):
    with Verifier(sqlite, method=method) as empty:
        found = empty.timeline(meeting)
    assert [(turn.voice, turn.name) for turn in found.turns] == [
        (1, None),
        (2, None),
        (3, None),
    ] * 2
    assert earmark.timeline(meeting, method=method) == found


def test_a_system_without_verdicts_names_nobody(sqlite, system, meeting, sounds):
    with Verifier(sqlite, method=System("bare", system.method)) as bare:
        bare.enroll("cori", sounds["cori"])
        assert {turn.name for turn in bare.timeline(meeting).turns} == {None}


@pytest.mark.parametrize(("seconds", "turns"), [(0, 0), (0.01, 0), (1.5, 1), (3, 1), (6, 1)])
def test_little_or_no_speech(voices, sounds, seconds, turns):
    assert len(voices.timeline(sounds["john"].cut(0, seconds)).turns) == turns
    assert voices.timeline(examples.SILENCE).turns == ()
    assert voices.verify("john", examples.SILENCE, any_voice=True).reason == "no_speech"


def test_names_stay_text_and_stay_apart():
    names = ["a b", "a_b", "voice 4", None, "<script>$x$"]
    found = Timeline(tuple(Turn(at, at + 0.5, at + 1, name) for at, name in enumerate(names)), 5)
    lines = [line.split() for line in found.to_rttm("a call").splitlines()]
    assert lines[1] == [
        "SPEAKER",
        "a_call",
        "1",
        "1.000",
        "0.500",
        "<NA>",
        "<NA>",
        "a_b_",
        "<NA>",
        "<NA>",
    ]
    assert len({line[7] for line in lines}) == len(names)
    html = page(found, "<script>").decode()
    assert "<script" not in html
    assert html.count("&lt;script&gt;$x$") == 2  # in the picture, and in the table


@pytest.mark.parametrize("method", ["builtin", "vq", "sphericity"])
def test_two_voices_are_neither_enrolled_nor_scored(sqlite, sounds, method):
    both = Audio(np.concatenate([sounds["john"].samples, sounds["cori"].samples]), RATE)
    with Verifier(sqlite, method=method) as voices:
        for trusted in (False, True):
            with pytest.raises(UnusableSpeechError, match="one person") as refusal:
                voices.enroll("john", both, trusted=trusted)
            assert refusal.value.reason == "several_voices"
        voices.enroll("john", sounds["john"])
        results = [voices.verify("john", both), voices.identify(both)]
    results += [
        earmark.compare(*pair, method=method)
        for pair in ((both, sounds["john"]), (sounds["john"], both))
    ]
    assert {(each.verdict, each.reason) for each in results} == {("retry", "several_voices")}


def test_any_voice_finds_a_person_in_a_mixed_call(voices, meeting, sounds):
    assert voices.verify("john", sounds["john"]).turns is None
    found = voices.verify("john", meeting, any_voice=True)
    assert (found.verdict, [turn.name for turn in found.turns]) == (
        "accept",
        [None, "john", None] * 2,
    )
    without = Audio(np.concatenate([sounds["cori"].samples, sounds["ljspeech"].samples]), RATE)
    assert not voices.verify("john", without, any_voice=True)
    named = voices.identify(without, any_voice=True)
    assert (named.name, [turn.name for turn in named.turns]) == ("cori", ["cori", None])
    with pytest.raises(UsageError, match="prompt"):
        voices.verify("john", meeting, any_voice=True, prompt="id")


def test_the_voices_share_the_rate(voices, meeting, monkeypatch):
    shares, decide = set(), System.decide

    def spy(system, references, probe, claims, query):
        shares.add(query.share(1))
        return decide(system, references, probe, claims, query)

    monkeypatch.setattr(System, "decide", spy)
    voices.verify("john", meeting, any_voice=True)
    assert shares == {1 / 3}
    voices.timeline(meeting)
    assert shares == {1 / 3, 1 / 6}
