"""What users stored with the first release still opens whole, and decides as it did then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from earmark import Verifier, examples, listen, load_system
from tests.store.fixtures import *  # noqa: F403

FILES = Path(__file__).with_name("version_1")
EXPECTED = json.loads((FILES / "expected.json").read_text())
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
    for band in ("wideband", "telephone"):
        name = f"{method} {band}"
        for clip, then in EXPECTED["decisions"][calibration][name].items():
            now = voices.verify(name, (FILES if clip.endswith(".wav") else examples.FOLDER) / clip)
            for field, value in then.items():
                if isinstance(value, float):
                    value = pytest.approx(value, rel=0.01, abs=0.01)
                assert now.to_dict()[field] == value, (name, clip, field)


@pytest.mark.parametrize("method", METHODS)
def test_a_store_decides_as_released(tmp_path, method, model_file):
    with Verifier(copied("plain.sqlite", tmp_path), model_file=model_file) as voices:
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
    [("plain.jsonl", "shipped", None), ("encrypted.jsonl", "installed", LAX_FAR)],
)
def test_an_export_decides_as_released(location, campplus_file, export, calibration, far):
    with Verifier(location, model_file=campplus_file, far=far) as voices:
        voices.import_(FILES / export, key=KEY)
        assert [each.to_dict() for each in voices.speakers()] == EXPECTED["speakers"]
        for method in METHODS:
            assert_decides_as_released(voices, calibration, method)


def test_a_store_keeps_its_speakers_keys_failures_and_trail(tmp_path):
    with Verifier(copied("plain.sqlite", tmp_path)) as voices:
        store = voices.store
        assert [each.to_dict() for each in voices.speakers()] == EXPECTED["speakers"]
        assert store.keys.find(EXPECTED["api_key"]).name == "door"
        assert [event.action for event in store.audit.events()] == ["add_key"]
        for _ in range(2):
            store.attempts.settle("vq wideband", accepted=False)
        assert store.attempts.locked_for("vq wideband")


@pytest.mark.parametrize("method", METHODS)
def test_a_template_does_not_move_under_its_fingerprint(method, model_file):
    """If this fails, stored voiceprints no longer match new probes, whatever else still passes."""
    system = load_system(method, model_file=model_file)
    template = system.enrol([listen(examples.enrolment("ljspeech")[0])]).template
    with np.load(FILES / "golden.npz") as golden:
        assert system.fingerprint == golden[f"{method}/fingerprint"]
        for name, array in template.items():
            then = golden[f"{method}/{name}"]
            assert np.linalg.norm(array - then) <= 0.02 * np.linalg.norm(then) + 1e-5, name
