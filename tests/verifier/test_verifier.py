import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

import earmark
from earmark import Verifier, examples
from earmark.errors import (
    MismatchError,
    PromptError,
    UnknownSpeakerError,
    UnusableSpeechError,
    UsageError,
)
from earmark.presets import OFFLINE_METHOD
from earmark.presets.saved import save_system


def test_the_main_job(location, clips):
    with Verifier(location, method=OFFLINE_METHOD) as voices:
        enrolled = voices.enroll("cori", examples.enrolment("cori"))
    with Verifier(location) as voices:
        own, other = (voices.verify("cori", clips[voice]) for voice in ("cori", "john"))
        assert own
        assert not other
        assert own.llr > other.llr
        assert voices.verify("cori", examples.SILENCE).reason == "no_speech"
        for result in (enrolled, own, voices.info("cori"), voices.prompt("cori")):
            assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
        voices.delete("cori")
        for call in (voices.info, voices.delete, voices.prompt):
            with pytest.raises(UnknownSpeakerError):
                call("cori")


def test_one_recording_may_come_in_any_form(voices, clips, sounds):
    path = examples.probes("cori")[0]
    forms = [
        path,
        str(path),
        clips["cori"],
        io.BytesIO(clips["cori"]),
        sounds["cori"],
        iter([path]),
    ]
    voices.enroll("cori", path)
    assert len({voices.enroll("cori", form, replace=True) for form in forms}) == 1
    with pytest.raises(UsageError, match="at least one"):
        voices.enroll("cori", [])


def test_enrolling_adds_unless_told_to_replace(voices, sounds):
    first = voices.enroll("Jose\u0301", sounds["cori"], consent="signed")
    second = voices.enroll("José", sounds["cori"])
    assert second.speech_seconds == pytest.approx(2 * first.speech_seconds)
    assert first.progress == pytest.approx(first.speech_seconds / 20)
    replaced = voices.enroll("José", sounds["john"], replace=True)
    assert replaced.speech_seconds == replaced.added_seconds
    assert [(each.name, each.consent) for each in voices.speakers()] == [("José", "signed")]


def test_a_refused_enrolment_changes_nothing(voices, sounds):
    voices.enroll("cori", sounds["cori"])
    before = voices.store.voiceprints.get("cori")
    with pytest.raises(UnusableSpeechError):
        voices.enroll("cori", [sounds["cori"], examples.SILENCE], replace=True)
    assert voices.store.voiceprints.get("cori") == before


def test_another_persons_recording_is_not_added(voices):
    before = voices.enroll("cori", examples.enrolment("cori"))
    with pytest.raises(UnusableSpeechError) as refusal:
        voices.enroll("cori", examples.enrolment("john"))
    assert refusal.value.reason == "different_speakers"
    assert voices.info("cori").speech_seconds == before.speech_seconds


def test_additions_at_once_lose_nothing(location, sounds):
    def add(_):
        with Verifier(location, method=OFFLINE_METHOD) as voices:
            return voices.enroll("cori", sounds["cori"])

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(add, range(4)))
    totals = sorted(each.speech_seconds / each.added_seconds for each in results)
    assert totals == pytest.approx([1, 2, 3, 4])


def test_a_verdict_is_the_same_in_a_store_in_bulk_and_in_compare(voices, sounds):
    voices.enroll("one", sounds["cori"])
    made = [(voice, voices.system.enrol([earmark.listen(sounds[voice])])) for voice in sounds]
    assert voices.enroll_many(made) == 3
    compared = earmark.compare(sounds["cori"], sounds["john"], method=OFFLINE_METHOD)
    stored = voices.verify("one", sounds["john"])
    assert voices.verify("cori", sounds["john"]) == stored
    assert compared.to_dict() == pytest.approx(stored.to_dict(), abs=1e-4)


def test_a_voiceprint_keeps_its_method_and_another_is_an_error(voices, sqlite, sounds):
    with Verifier(sqlite, method="vq") as old:
        old.enroll("cori", sounds["cori"])
    with Verifier(sqlite) as unnamed:
        assert unnamed.enroll("cori", sounds["cori"]).method == "vq"
        assert unnamed.verify("cori", sounds["cori"]).method == "vq"
    for call in (voices.verify, voices.enroll):
        with pytest.raises(MismatchError, match=f"vq .* not {OFFLINE_METHOD}"):
            call("cori", sounds["cori"])
    assert voices.enroll("cori", sounds["cori"], replace=True).method == OFFLINE_METHOD


def test_a_downloaded_models_file_is_never_taken_for_the_built_in_one(
    sqlite, system, sounds, campplus_file, tmp_path, monkeypatch
):
    monkeypatch.setenv("EARMARK_MODEL_FILE", str(campplus_file))
    save_system(system, tmp_path / "saved.system")
    for method in (OFFLINE_METHOD, tmp_path / "saved.system"):
        with Verifier(sqlite, method=method) as named:
            named.enroll("cori", sounds["cori"], replace=True)
            assert named.info("cori").fingerprint == system.fingerprint
            assert named.verify("cori", sounds["cori"])


def test_a_model_file_for_new_speakers_spares_the_others(voices, sqlite, sounds, campplus_file):
    voices.enroll("cori", sounds["cori"])
    with Verifier(sqlite, model_file=campplus_file) as better:
        assert better.enroll("john", sounds["john"]).method == "campplus"
        assert better.verify("cori", sounds["cori"]).method == OFFLINE_METHOD


def test_an_installed_calibration_reaches_running_verifiers(location, system, sounds):
    with Verifier(location, method=OFFLINE_METHOD) as running, Verifier(location) as other:
        running.enroll("cori", sounds["cori"])
        assert running.identify(sounds["cori"]).candidates[0].method == OFFLINE_METHOD
        other.install(earmark.System("office", system.method, system.calibration))
        assert running.identify(sounds["cori"]).candidates[0].method == "office"
        for verifier in (running, other):
            assert verifier.verify("cori", sounds["cori"]).method == "office"
    with Verifier(location, method=system) as own:
        assert own.verify("cori", sounds["cori"]).method == OFFLINE_METHOD


def test_a_system_of_ones_own_is_found_again_without_its_file(sqlite, tmp_path, sounds):
    (path := tmp_path / "mine.toml").write_text('kind = "sphericity"\ncms = false\n')
    with Verifier(sqlite, method=path) as voices:
        voices.enroll("cori", sounds["cori"])
    path.unlink()
    with Verifier(sqlite) as voices, pytest.raises(earmark.EarmarkError, match=r"^mine has no cal"):
        voices.verify("cori", sounds["cori"])


def test_an_uncalibrated_twin_of_a_preset_does_not_disturb_it(voices, sqlite, system, sounds):
    voices.enroll("cori", sounds["cori"])
    with Verifier(sqlite, method=earmark.System("twin", system.method)) as twin:
        twin.enroll("john", sounds["john"])
    with Verifier(sqlite) as unnamed:
        assert unnamed.verify("cori", sounds["cori"])


def test_variables_are_defaults_and_arguments_win(sqlite, monkeypatch):
    for name, value in (("STORE", sqlite), ("METHOD", "vq"), ("FAR", "0.01")):
        monkeypatch.setenv(f"EARMARK_{name}", value)
    with Verifier() as plain, Verifier(method="sphericity", far=0.02) as told:
        assert plain.store.database.label == sqlite
        assert (plain.system.name, plain.system.far) == ("vq", 0.01)
        assert (told.system.name, told.system.far) == ("sphericity", 0.02)
    monkeypatch.setenv("EARMARK_FAR", "1%")
    with pytest.raises(UsageError, match="EARMARK_FAR"):
        Verifier()


def test_an_expired_voiceprint_stops_matching(voices, sounds, clock):
    voices.store.database.clock = clock
    with pytest.raises(UsageError, match="passed"):
        voices.enroll("cori", sounds["cori"], expires=datetime(2001, 1, 1))
    voices.enroll("cori", sounds["cori"], expires=timedelta(hours=1))
    assert voices.identify(sounds["cori"])
    clock.now += 3601
    assert not voices.identify(sounds["cori"]).candidates
    with pytest.raises(UnknownSpeakerError):
        voices.verify("cori", sounds["cori"])


@pytest.mark.parametrize("right_words", [True, False])
@pytest.mark.parametrize("voice", ["cori", "john"])
def test_an_answer_needs_both_words_and_voice(voices, sounds, monkeypatch, voice, right_words):
    voices.enroll("cori", sounds["cori"])
    prompt = voices.prompt("cori")
    monkeypatch.setattr(
        "earmark.prompts.says", lambda _, asked: right_words and asked == prompt.digits
    )
    decision = voices.verify("cori", sounds[voice], prompt=prompt.id)
    assert bool(decision) == (right_words and voice == "cori")
    assert (decision.reason == "wrong_digits") != right_words
    with pytest.raises(PromptError):
        voices.verify("cori", sounds[voice], prompt=prompt)
