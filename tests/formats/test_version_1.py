"""What users stored with the first release still opens whole, and decides as it did then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from earmark import Audio, Verifier, examples, listen, load_audio, load_system
from earmark.decision.side import Side
from earmark.decision.takes import reference_of, unpacked_takes
from earmark.packing import pack, within
from earmark.simulate.lines import Line
from tests.store.fixtures import *  # noqa: F403

FILES = Path(__file__).with_name("version_1")
EXPECTED = json.loads((FILES / "expected.json").read_text())
LISTED = [speaker | {"locked_seconds": 0} for speaker in EXPECTED["speakers"]]
KEY, LAX_FAR = "version 1", 0.02
METHODS = ["campplus", "builtin", "vq", "sphericity"]


@pytest.fixture(autouse=True)
def _float32(monkeypatch):
    """The int8 form differs from one processor to the next."""
    monkeypatch.setenv("EARMARK_PRECISION", "float32")


@pytest.fixture
def model_file(request, method):
    return request.getfixturevalue("campplus_file") if method == "campplus" else None


def copied(name, folder):
    return shutil.copyfile(FILES / name, folder / name)


def assert_decides_as_released(voices, calibration, method):
    """Whoever was accepted still is, and no impostor. An installed calibration has not changed."""
    for band, own in (("wideband", "cori"), ("telephone", "john")):
        name = f"{method} {band}"
        for clip, then in EXPECTED["decisions"][calibration][name].items():
            is_call = clip.endswith(".wav")
            now = voices.verify(name, (FILES if is_call else examples.FOLDER) / clip)
            # A codebook moves with every frame, so a verdict of `vq` that only just passed may not.
            is_marginal = method == "vq" and then["llr"] < 1.5
            assert now or is_marginal or then["verdict"] != "accept", (name, clip)
            assert bool(now) <= clip.startswith(own), (name, clip)
            is_narrowed = band == "telephone" and not is_call
            if then["reason"] == "uncalibrated_band":
                assert now.reason == then["reason"], (name, clip)
            elif calibration == "installed" and not is_narrowed:
                assert now.method == then["method"]
                assert now.reason == then["reason"] or is_marginal, (name, clip)
                is_normalised = method in ("vq", "sphericity")
                tolerance = {"abs": 0.5, "rel": 0.1} if is_normalised else {"abs": 0.03}
                assert now.score == pytest.approx(then["score"], **tolerance), (name, clip)


@pytest.mark.parametrize("method", METHODS)
def test_a_store_decides_as_released(tmp_path, method, model_file):
    # To hold its rate on processed audio, `sphericity` accepts far fewer than it did.
    far = LAX_FAR if method == "sphericity" else None
    with Verifier(copied("plain.sqlite", tmp_path), model_file=model_file, far=far) as voices:
        assert_decides_as_released(voices, "shipped", method)


@pytest.mark.parametrize("method", METHODS)
def test_an_encrypted_store_keeps_its_installed_calibrations(tmp_path, method, model_file):
    store = copied("encrypted.sqlite", tmp_path)
    with Verifier(store, model_file=model_file, key=KEY, far=LAX_FAR) as voices:
        assert_decides_as_released(voices, "installed", method)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_system_decides_as_released(tmp_path, method, model_file):
    store, saved = copied("plain.sqlite", tmp_path), FILES / f"{method}.system"
    with Verifier(store, method=saved, model_file=model_file, far=LAX_FAR) as voices:
        assert_decides_as_released(voices, "installed", method)


@pytest.mark.parametrize(
    ("export", "calibration", "far"),
    [("plain.jsonl", "shipped", LAX_FAR), ("encrypted.jsonl", "installed", LAX_FAR)],
)
def test_an_export_decides_as_released(location, campplus_file, export, calibration, far):
    with Verifier(location, model_file=campplus_file, far=far) as voices:
        voices.import_(FILES / export, key=KEY)
        assert [each.to_dict() for each in voices.speakers()] == LISTED
        for method in METHODS:
            assert_decides_as_released(voices, calibration, method)


def test_a_store_keeps_its_speakers_keys_failures_and_trail(tmp_path):
    with Verifier(copied("plain.sqlite", tmp_path)) as voices:
        store = voices.store
        assert [each.to_dict() for each in voices.speakers()] == LISTED
        assert store.keys.find(EXPECTED["api_key"]).name == "door"
        assert [event.action for event in store.audit.events()] == ["add_key"]
        for _ in range(2):
            store.guesses.settle("vq wideband", accepted=False)
        assert store.guesses.locked_for("vq wideband")


def test_a_voiceprint_is_one_take_and_can_be_added_to(tmp_path):
    with Verifier(copied("plain.sqlite", tmp_path)) as voices:
        (old,) = voices.info("builtin wideband").takes
        added = voices.enroll("builtin wideband", examples.probes("cori")[0])
        assert [take.id for take in voices.info(added.name).takes] == [old.id, added.take]
        voices.delete(added.name, take=added.take)
        assert voices.info(added.name).takes == (old,)
        assert voices.verify(added.name, examples.probes("cori")[1])


@pytest.mark.parametrize("method", METHODS)
def test_the_front_end_still_suits_the_released_templates(method, model_file):
    """This is what lets it keep the released fingerprints."""
    system = load_system(method, model_file=model_file)
    with np.load(FILES / "golden.npz") as golden:
        then = within(method, golden)
    assert system.fingerprint == then.pop("fingerprint")
    now = system.reference([listen(examples.enrolment("ljspeech")[0])]).template
    probes = [system.probe(listen(examples.probes(voice)[0])).template for voice in examples.VOICES]
    np.testing.assert_allclose(*system.method.score([then, now], probes), rtol=0.03, atol=0.01)


def test_a_short_addition_does_not_cost_a_voiceprint_its_calls(tmp_path):
    with Verifier(copied("plain.sqlite", tmp_path)) as voices:
        scrap = listen(examples.probes("cori")[0]).audio.cut(0, 1.4)
        voices.enroll("builtin wideband", scrap, trusted=True)
        assert voices.verify("builtin wideband", FILES / "cori-call.wav")


def test_its_voiceprints_join_the_population(tmp_path):
    with Verifier(copied("plain.sqlite", tmp_path)) as voices:
        basis = voices.thresholds(voices.info("builtin wideband"))
    assert basis.population == {"wideband": 1, "telephone": 1}


def test_a_call_meets_an_old_telephone_voiceprint_as_it_was_saved():
    """The release made no canonical form, so its templates hold the noise above the band."""
    system, rng = load_system("builtin"), np.random.default_rng(0)
    call = Line(band_hz=(300, 3400)).carry(load_audio(examples.probes("john")[0]), rng)
    speech = listen(Audio(call.samples + rng.normal(0, 0.001, len(call.samples)), 16_000))
    side = Side(system.method.probe(speech.uncanonical), speech.quality)
    (old,) = unpacked_takes(pack("voiceprint", {"version": 1}, side.arrays()))
    assert system.verify(reference_of(system.method, [old]), speech).score == pytest.approx(1)
    assert system.verify(side, speech).score < 0.99
