import numpy as np
import onnx
import pytest

from earmark import examples, listen, load_system
from earmark.errors import UsageError
from earmark.evaluation.embeddings import embed
from earmark.methods import Embedding
from earmark.models import int8, runtime
from earmark.models.network import Network
from earmark.system import System
from tests.tiny_model import tiny_model


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(int8, "_LEAST_GAIN", 0)  # whether it is faster depends on the machine
    yield tmp_path / "cache"
    runtime._load.cache_clear()


@pytest.fixture
def start(cache, small_campplus, features, monkeypatch):
    """Open a file that passes for `campplus`, as a new process would."""

    def examples(inputs):
        start.derivations += 1
        return [features(250, seed) for seed in range(1, 9)]

    def start(file=small_campplus, model="campplus"):
        runtime._load.cache_clear()
        return runtime.open_model(model, file, examples=examples)

    start.derivations = 0
    monkeypatch.setattr(runtime, "_recognised", lambda session, path, model: session)
    return start


def is_float32(model):
    features = runtime.fixed_input(80)
    return np.array_equal(model.embed(features), Network(model.file).embed(features))


def test_int8_is_the_default_and_is_derived_once(start):
    assert not any(is_float32(start()) for _ in range(2))
    assert start.derivations == 1


def test_float32_on_request(start, monkeypatch):
    quick = start()
    monkeypatch.setenv("EARMARK_PRECISION", "float32")
    assert is_float32(start())
    assert start().weights_id == quick.weights_id


def test_an_unknown_precision(start, monkeypatch):
    monkeypatch.setenv("EARMARK_PRECISION", "int4")
    with pytest.raises(UsageError, match="float32 or int8"):
        start()


@pytest.mark.parametrize("model", ["builtin", "resnet34", None])
def test_other_models_stay_in_float32(start, model):
    assert is_float32(start(model=model))
    assert start.derivations == 0


def test_a_damaged_form_is_derived_again(start, cache):
    start()
    (derived,) = cache.iterdir()
    whole = derived.read_bytes()
    derived.write_bytes(whole[:-9] + bytes(9))
    start()
    assert derived.read_bytes() == whole


def test_another_runtime_is_checked_afresh(start, monkeypatch):
    start()
    monkeypatch.setattr(int8, "runtime_version", lambda: "0.1")
    start()
    assert start.derivations == 2


@pytest.mark.parametrize("bound", ["_LEAST_MEAN_COSINE", "_LEAST_COSINE", "_LEAST_GAIN"])
def test_an_unfaithful_or_slow_form_is_refused_for_good(start, monkeypatch, bound):
    monkeypatch.setattr(int8, bound, np.inf)
    assert all(is_float32(start()) for _ in range(2))
    assert start.derivations == 1


def test_an_export_of_another_structure_stays_in_float32(start, tmp_path):
    (tmp_path / "other.onnx").write_bytes(tiny_model())
    assert is_float32(start(tmp_path / "other.onnx"))


def test_nothing_is_derived_that_cannot_be_kept(start, cache):
    cache.write_text("a file in the folder's place")
    assert is_float32(start())
    assert start.derivations == 0


def test_cached_sides_of_one_form_are_not_given_for_the_other(start, monkeypatch, tmp_path):
    def embedding():
        system = System("small", Embedding(start()))
        return embed(system, [examples.digits("john")], cache=tmp_path / "sides").vectors

    quick = embedding()
    monkeypatch.setenv("EARMARK_PRECISION", "float32")
    assert not np.array_equal(embedding(), quick)


def test_campplus_itself_shares_voiceprints_between_forms(cache, campplus_file, data, monkeypatch):
    quick = load_system("campplus", model_file=campplus_file)
    monkeypatch.setenv("EARMARK_PRECISION", "float32")
    exact = load_system("campplus", model_file=campplus_file)
    speech = listen(data / "formats" / "original.wav")
    cosine = exact.method.score(*([each.method.probe(speech.audio)] for each in (exact, quick)))
    assert quick.fingerprint == exact.fingerprint
    assert 0.995 < cosine.item() < 0.9999


@pytest.mark.parametrize("precision", ["float32", "int8"])
@pytest.mark.parametrize("ending", ["Identity", "Relu"])
def test_a_closing_relu_is_left_out(
    small_campplus, features, cache, tmp_path, monkeypatch, ending, precision
):
    expected = Network(small_campplus).embed(runtime.fixed_input(80))
    np.savetxt(tmp_path / "campplus-output.txt", expected)
    monkeypatch.setattr(runtime, "DATA", tmp_path)
    monkeypatch.setenv("EARMARK_PRECISION", precision)
    export = onnx.load(small_campplus)
    output = export.graph.output[0]
    export.graph.node.append(onnx.helper.make_node(ending, [output.name], ["ended"]))
    output.name = "ended"
    onnx.save(export, tmp_path / "export.onnx")

    model = runtime.open_model(
        "campplus",
        tmp_path / "export.onnx",
        examples=lambda _: [features(250, n) for n in range(8)],
    )
    assert model.weights_id == "campplus"
    assert bool(list(cache.glob("*.int8"))) == (precision == "int8")
    assert expected.min() < -1
    assert model.embed(runtime.fixed_input(80)).min() == pytest.approx(expected.min(), rel=0.2)
