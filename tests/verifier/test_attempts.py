import io
import wave

import numpy as np
import pytest

from earmark import Audio, System, Verifier, examples, listen, load_audio
from earmark.audio import RATE
from earmark.errors import AudioError, NotLearnableError, UnknownSpeakerError, UsageError
from earmark.verifier.voiceprints import takes_of


@pytest.fixture
def voices(voices, clock):
    voices.store.database.clock = clock
    voices.enroll("john", examples.enrolment("john"))
    return voices


@pytest.fixture
def looks(monkeypatch):
    """The seconds of speech, the score and the rate of each look at a voiceprint."""
    taken, decide = [], System.decide

    def spy(system, references, probe, claims=None, *query):
        decisions = decide(system, references, probe, claims, *query)
        if query:
            taken.append((probe.quality.speech_s, decisions[0].score, query[0].share(system.far)))
        return decisions

    monkeypatch.setattr(System, "decide", spy)
    return taken


def as_file(audio):
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, audio.rate, 0, "NONE", ""))
        writer.writeframes((audio.samples * 32767).astype("<i2").tobytes())
    return file.getvalue()


def talk(*voices):
    clips = [clip for voice in voices for clip in examples.probes(voice)]
    return Audio(np.concatenate([load_audio(clip).samples for clip in clips]), RATE)


def chunks(audio, seconds):
    size = round(seconds * audio.rate)
    return [
        Audio(audio.samples[at : at + size], audio.rate)
        for at in range(0, len(audio.samples), size)
    ]


def test_a_stream_is_accepted_before_it_ends(voices):
    call = chunks(talk("john"), 0.02)
    with voices.attempt("john") as attempt:
        verdicts = [attempt.hear(chunk).verdict for chunk in call]
        assert attempt.finish()
    assert set(verdicts[:100]) == {"retry"}
    assert set(verdicts[400:]) == {"accept"}


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_how_a_stream_is_cut_up_changes_nothing(voices, looks, rate):
    call, results = talk("ljspeech").resampled(rate), []
    for seconds in (0.02, 0.37, 60):
        attempt = voices.attempt("john")
        for chunk in chunks(call, seconds):
            attempt.hear(chunk)
        results.append((attempt.finish(), [*looks]))
        looks.clear()
    assert results[0] == results[1] == results[2]
    assert results[0][0].verdict == "reject"


def test_recordings_pool_and_looks_are_rationed(voices, looks):
    state = voices.hearing.open("john", patient=True)
    attempt = type(voices.attempt("john"))(voices.hearing, state, 60)
    for part in chunks(talk("cori"), 1.3):
        attempt.hear(as_file(part))
    assert attempt.finish().verdict == "reject"
    seconds, _, rates = np.transpose(looks)
    assert seconds[-1] > 8
    assert (seconds[1:-1] >= 1.4 * seconds[:-2]).all()
    assert rates.max() < voices.system.far


def test_repeats_and_a_second_voice_add_nothing(voices, sounds):
    first = sounds["cori"].cut(0, 4)
    attempt = voices.attempt("john")
    seconds = attempt.hear(as_file(first)).speech_seconds
    for sound, reason in (
        (first, "repeated"),
        (first.cut(0.5, 3), "repeated"),
        (sounds["john"], "several_voices"),
    ):
        decision = attempt.hear(as_file(sound))
        assert (decision.verdict, decision.reason, decision.speech_seconds) == (
            "retry",
            reason,
            seconds,
        )
    assert not attempt.finish()
    with pytest.raises(NotLearnableError, match="more than one voice"):
        attempt.learn()


def test_it_ends_at_its_limits(voices, clips, clock):
    silent = voices.attempt("john")
    assert [silent.hear(examples.SILENCE).verdict for _ in range(10)] == ["retry"] * 9 + ["reject"]
    assert silent.hear(clips["john"]).reason == "no_speech"
    late = voices.attempt("john")
    clock.now += 301
    assert (late.hear(clips["john"]).verdict, late.finish().reason) == ("reject", "expired")


def test_bad_input_loses_nothing(voices, clips):
    with pytest.raises(UnknownSpeakerError):
        voices.attempt("nobody")
    with pytest.raises(UsageError, match="rate"):
        voices.attempt("john", far=1e-12)
    attempt = voices.attempt("john")
    with pytest.raises(AudioError):
        attempt.hear(b"not audio")
    assert attempt.hear(clips["john"])


def test_only_an_answer_with_its_own_digits_counts(voices, monkeypatch):
    asked = iter(["11112222", examples.SPOKEN_DIGITS])
    monkeypatch.setattr("earmark.prompts.new_digits", lambda: next(asked))
    attempt = voices.attempt("john", prompt=True, far=0.05)
    wrong = attempt.hear(examples.probes("john")[0])
    assert (wrong.reason, wrong.speech_seconds, attempt.digits) == (
        "wrong_digits",
        0,
        examples.SPOKEN_DIGITS,
    )
    attempt.hear(load_audio(examples.digits("john")))
    assert attempt.flush()
    with pytest.raises(NotLearnableError, match="wrong digits"):
        attempt.learn()


def test_a_watched_call_reports_a_change_of_voice(voices):
    attempt = voices.attempt("john", watch=True)
    assert (attempt.hear(talk("john")).verdict, attempt.voice_changed) == ("accept", False)
    attempt.hear(talk("cori"))
    assert attempt.voice_changed


@pytest.mark.parametrize("method", ["builtin", "vq", "sphericity"])
def test_learning_adds_a_trusted_take_once(sqlite, clips, method):
    with Verifier(sqlite, method=method) as voices:
        voices.enroll("john", examples.enrolment("john"))
        before = voices.verify("john", clips["cori"]).score
        attempt = voices.attempt("john")
        attempt.hear(as_file(load_audio(clips["cori"]).cut(0, 5)))
        with pytest.raises(NotLearnableError, match="not finished"):
            attempt.learn()
        assert attempt.finish().verdict == "reject"
        made = attempt.learn()
        with pytest.raises(NotLearnableError, match="already"):
            attempt.learn()
        assert [(take.id == made.take, take.trusted) for take in voices.info("john").takes] == [
            (False, False),
            (True, True),
        ]
        assert voices.verify("john", clips["cori"]).score > before


def test_a_replaced_voiceprint_ends_its_attempts(voices, clips):
    finished, waiting = voices.attempt("john"), voices.attempt("john")
    assert finished.hear(clips["john"])
    voices.enroll("john", clips["john"], replace=True)
    assert waiting.hear(clips["john"]).reason == "voiceprint_changed"
    with pytest.raises(NotLearnableError, match="replaced"):
        finished.learn()


def test_an_answer_to_expired_digits_adds_nothing_and_is_no_fault(voices, clock, monkeypatch):
    monkeypatch.setattr("earmark.prompts.new_digits", lambda: examples.SPOKEN_DIGITS)
    attempt = voices.attempt("john", prompt=True, far=0.05)
    clock.now += 61
    late = attempt.hear(examples.digits("john"))
    assert (late.verdict, late.speech_seconds, "expired" in late.advice) == ("retry", 0, True)
    assert attempt.hear(examples.digits("cori")).speech_seconds
    attempt.finish()
    assert attempt.learn().added_seconds


def test_an_answer_is_scored_whole(voices, monkeypatch):
    monkeypatch.setattr("earmark.prompts.says", lambda *_: next(passing))
    passing, attempt = iter([False, True]), voices.attempt("john", prompt=True)
    first = talk("cori").cut(0, 2)
    attempt.hear(as_file(first))
    both = as_file(Audio(np.concatenate([first.samples, talk("john").cut(0, 2.5).samples]), RATE))
    assert attempt.hear(both).speech_seconds == listen(both).quality.speech_s


def test_calls_add_evidence_after_wideband_speech(voices):
    attempt, call = voices.attempt("john"), talk("cori").resampled(8000)
    parts = call.cut(0, 0), talk("cori").cut(0, 1.8), call.cut(2, 6)
    nothing, wideband, both = (attempt.hear(as_file(part)) for part in parts)
    alone = voices.verify("john", as_file(parts[2]))
    assert nothing.score is None
    assert both.speech_seconds == pytest.approx(wideband.speech_seconds + alone.speech_seconds)
    assert all(abs(both.score - each.score) > 0.001 for each in (wideband, alone))


def test_a_learnt_take_can_meet_calls(voices, clips):
    attempt = voices.attempt("john")
    attempt.hear(clips["john"])
    attempt.learn()
    assert all(take.telephone for take in takes_of(voices.store.voiceprints.get("john")))
