import pytest

from earmark import examples, listen, load_system
from earmark.errors import UsageError
from earmark.models import faster, runtime


@pytest.fixture
def load(campplus_file, monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path))

    def as_a_new_process(precision):
        runtime._load.cache_clear()
        monkeypatch.setenv("EARMARK_PRECISION", precision)
        return load_system("campplus", model_file=campplus_file)

    yield as_a_new_process
    runtime._load.cache_clear()


def cosine(first, second):
    speech = listen(examples.digits("john"))
    return first.method.score(
        *([each.method.probe(speech.audio)] for each in (first, second))
    ).item()


def test_the_int8_form_is_derived_once_and_shares_voiceprints(load, monkeypatch, tmp_path):
    monkeypatch.setattr(faster, "_LEAST_GAIN", 0)  # whether it is faster depends on the machine
    exact, quick = load("float32"), load("int8")
    assert quick.fingerprint == exact.fingerprint
    assert 0.97 < cosine(exact, quick) < 0.9999

    monkeypatch.setattr(faster, "quantise", None)
    assert cosine(quick, load("int8")) == pytest.approx(1, abs=1e-6)
    (derived,) = tmp_path.glob("*.int8.onnx")
    derived.write_bytes(derived.read_bytes()[:-9] + bytes(9))
    assert cosine(exact, load("int8")) == pytest.approx(1, abs=1e-6)


def test_an_unfaithful_form_is_refused_for_good(load, monkeypatch, tmp_path):
    from tests.tiny_model import tiny_model

    monkeypatch.setattr(faster, "quantise", lambda _, draft, __: draft.write_bytes(tiny_model()))
    assert cosine(load("float32"), load("int8")) == pytest.approx(1, abs=1e-6)
    assert [path.suffix for path in tmp_path.iterdir()] == [".float32"]


def test_an_unknown_precision(load):
    with pytest.raises(UsageError, match="float32 or int8"):
        load("int4")
