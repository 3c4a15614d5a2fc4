from dataclasses import replace

import numpy as np
import pytest

from earmark import Verifier, examples
from earmark.audio import RATE, Audio
from earmark.errors import EarmarkError, MismatchError, ModelError
from earmark.features.fbank import fbank
from earmark.methods import build_method
from earmark.models.runtime import DATA, Model
from earmark.presets import load_system
from earmark.presets.saved import save_system, unpacked_system
from earmark.speech import listen
from tests.tiny_model import tiny_model


@pytest.fixture(scope="module")
def speech():
    return listen(examples.probes("john")[0])


@pytest.fixture
def describe(tmp_path):
    def describe(options="", **model):
        (tmp_path / "mine.onnx").write_bytes(tiny_model(**model))
        (tmp_path / "mine.toml").write_text(f'kind = "embedding"\nfile = "mine.onnx"\n{options}')
        return load_system(tmp_path / "mine.toml")

    return describe


def test_a_described_model_gets_the_inputs_it_asks_for(describe, speech):
    system = describe(
        'bins = 40\nwindow = "hamming"\nscale = 32768\nsubtract_mean = false', bins=40
    )
    features = fbank(speech.audio, bins=40, window="hamming", scale=32768)
    expected = (features @ np.random.default_rng(0).normal(size=(40, 192))).clip(0).mean(axis=0)
    found = system.probe(speech).template["embedding"]
    np.testing.assert_allclose(found, expected / np.linalg.norm(expected), atol=1e-5)
    assert (system.name, system.calibration) == ("mine", None)


@pytest.mark.parametrize(
    "options",
    [
        "bins = 0",
        "bins = 80.5",
        'bins = "80"',
        "scale = nan",
        'subtract_mean = "no"',
        "bin = 4",
        "=",
    ],
)
def test_a_bad_description_names_its_file(describe, options):
    with pytest.raises(EarmarkError, match=r"mine\.toml"):
        describe(options)


def test_weights_and_inputs_are_in_the_fingerprint(describe):
    assert describe().fingerprint == describe().fingerprint
    assert len({s.fingerprint for s in (describe(), describe(seed=1), describe("scale = 2"))}) == 3


@pytest.mark.parametrize("model", [{"bins": 40}, {"gain": 0}, {"gain": np.nan}])
def test_a_model_that_cannot_embed_gives_no_template(describe, speech, model):
    with pytest.raises(ModelError, match=r"mine\.onnx"):
        describe(**model).probe(speech)


def test_long_audio_goes_through_in_bounded_windows(describe, speech, monkeypatch):
    method, lengths = describe().method, []
    monkeypatch.setattr(Model, "embed", lambda _, frames: lengths.append(len(frames)) or np.ones(2))
    method.probe(Audio(np.resize(speech.audio.samples, 50 * RATE), RATE))
    assert sum(lengths) == 4998
    assert max(lengths) <= 1200


@pytest.mark.parametrize("name", ["campplus", "resnet34", "builtin", None])
@pytest.mark.parametrize("content", [None, b"", tiny_model()[:-999]], ids=["none", "empty", "cut"])
def test_missing_or_truncated_weights(tmp_path, name, content):
    if content is not None:
        (tmp_path / "weights.onnx").write_bytes(content)
    with pytest.raises(ModelError, match=r"weights\.onnx"):
        load_system(name, model_file=tmp_path / "weights.onnx")


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("campplus", {}),
        ("campplus", {"dims": 7}),
        ("builtin", {"bins": 72}),
        ("resnet34", {}),
        (None, {}),
    ],
)
def test_another_model_under_a_known_name_is_refused(tmp_path, name, model):
    (tmp_path / "other.onnx").write_bytes(tiny_model(**model))
    with pytest.raises(ModelError, match=r"other\.onnx.*TOML"):
        load_system(name, model_file=tmp_path / "other.onnx")


@pytest.mark.parametrize(
    "description",
    [
        'kind = "embedding"\nmodel = "campplus"\nfile = "other.onnx"',
        'kind = "fusion"\nweights = [1]\n'
        'methods = [{kind = "embedding", model = "campplus", file = "other.onnx"}]',
    ],
)
def test_a_description_cannot_misname_its_weights_either(tmp_path, description):
    (tmp_path / "other.onnx").write_bytes(tiny_model())
    (tmp_path / "mine.toml").write_text(description)
    with pytest.raises(ModelError, match=r"other\.onnx: not recognised as campplus"):
        load_system(tmp_path / "mine.toml")


def test_a_copy_of_the_builtin_model_is_the_builtin_model(tmp_path):
    (tmp_path / "copy.onnx").write_bytes((DATA / "builtin.onnx").read_bytes())
    assert load_system("builtin", model_file=tmp_path / "copy.onnx").calibration is not None


def test_other_weights_that_were_calibrated_under_a_known_name_still_decide(describe, tmp_path):
    described, file, store = describe(), tmp_path / "mine.onnx", tmp_path / "voices.db"
    method = build_method({"kind": "embedding", "model": "campplus", "file": file})
    # Any calibration will do whose embeddings have as many dimensions.
    posing = replace(method, model=replace(method.model, weights_id="campplus"))
    borrowed = unpacked_system((DATA / "campplus.system").read_bytes(), method=posing)
    save_system(replace(borrowed, method=method), tmp_path / "own.system")
    saved, probe = load_system(tmp_path / "own.system"), examples.probes("john")[0]
    with Verifier(store, method=saved) as voices:
        voices.enroll("john", examples.enrolment("john")[:1])
        expected = voices.verify("john", probe).llr
    assert np.isfinite(expected)
    for options in ({}, {"model_file": file}, {"method": described}):
        with Verifier(store, **options) as voices:
            assert voices.verify("john", probe).llr == expected


def test_an_export_of_campplus_is_recognised_by_its_output(campplus_file):
    system = load_system("campplus", model_file=campplus_file)
    assert system.method.identity()["weights"] == "campplus"
    assert system.calibration is not None


def test_a_model_file_never_displaces_the_one_that_a_description_names(describe, tmp_path):
    own = describe().fingerprint
    (tmp_path / "other.onnx").write_bytes(tiny_model(seed=1))
    assert (
        load_system(tmp_path / "mine.toml", model_file=tmp_path / "other.onnx").fingerprint == own
    )


def test_a_saved_system_finds_its_moved_weights_and_refuses_others(describe, tmp_path):
    save_system(system := describe(), saved := tmp_path / "own.system")
    (tmp_path / "mine.onnx").rename(moved := tmp_path / "moved.onnx")
    assert load_system(saved, model_file=moved).fingerprint == system.fingerprint
    (tmp_path / "mine.onnx").write_bytes(tiny_model(seed=2))
    assert load_system(saved, model_file=moved).fingerprint == system.fingerprint
    moved.write_bytes(tiny_model(seed=1))
    with pytest.raises(MismatchError, match="other weights"):
        load_system(saved, model_file=moved)


def test_the_detectors_weights_are_in_the_fingerprint(describe, monkeypatch):
    before = describe().fingerprint
    monkeypatch.setattr("earmark.speech.front_end.weights_digest", lambda: "retrained")
    assert describe().fingerprint != before
