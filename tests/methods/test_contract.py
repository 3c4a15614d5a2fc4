"""What every method promises."""

import json
from functools import cache

import numpy as np
import pytest

from earmark import System, examples
from earmark.audio import RATE, Audio, load_audio
from earmark.decision.side import Side
from earmark.errors import UnusableSpeechError, UsageError
from earmark.methods import METHODS, build_method, vector_method
from earmark.packing import pack, unpack
from earmark.speech import Quality, listen
from tests.tiny_model import tiny_model

SETTINGS = {
    "vq": {"kind": "vq"},
    "vq-frames": {"kind": "vq", "scoring": "mean", "features": "lpc+dlpc", "energy": True},
    "sphericity": {"kind": "sphericity"},
    "sphericity-plain": {"kind": "sphericity", "cms": False, "zero_mean": False},
    "embedding": {"kind": "embedding", "file": "TINY"},
    "builtin": {"kind": "embedding", "model": "builtin"},
    "fusion": {
        "kind": "fusion",
        "methods": [{"kind": "sphericity"}, {"kind": "vq"}, {"kind": "embedding", "file": "TINY"}],
        "weights": [1, 2, 0.5],
    },
    "vector-fusion": {
        "kind": "fusion",
        "methods": [
            {"kind": "embedding", "model": "builtin"},
            {"kind": "embedding", "file": "TINY"},
        ],
        "weights": [1, 0.5],
    },
}


@cache
def speech(path):
    return listen(path).audio


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    tiny = tmp_path_factory.mktemp("model") / "tiny.onnx"
    tiny.write_bytes(tiny_model())
    path = json.dumps(str(tiny))
    return lambda name: build_method(json.loads(json.dumps(SETTINGS[name]).replace('"TINY"', path)))


@pytest.fixture(scope="module", params=SETTINGS)
def method(request, build):
    return build(request.param)


@pytest.fixture(scope="module")
def references(method):
    return [method.reference([speech(examples.enrolment(voice)[0])]) for voice in examples.VOICES]


@pytest.fixture(scope="module")
def recordings():
    return [speech(examples.probes(voice)[0]) for voice in examples.VOICES]


@pytest.fixture(scope="module")
def probes(method, recordings):
    return [method.probe(audio) for audio in (*recordings, recordings[0].cut(0, 0.5))]


def test_every_kind_is_under_contract():
    assert {settings["kind"] for settings in SETTINGS.values()} == set(METHODS)


def test_a_cell_depends_on_its_own_pair_alone(method, references, probes):
    alone = [[method.score([r], [p]).item() for p in probes] for r in references]
    assert np.isfinite(alone).all()
    np.testing.assert_allclose(method.score(references, probes), alone, atol=1e-5)


def test_verification_gives_the_methods_own_scores(method, references, probes):
    sides = [[Side(each, Quality(4, 4, 8000)) for each in role] for role in (references, probes)]
    scores = System("any", method).score(*sides).score
    np.testing.assert_allclose(scores, method.score(references, probes), atol=1e-5)


def test_a_fusion_has_vectors_if_all_its_methods_do(build):
    with_vectors = {name for name in SETTINGS if vector_method(build(name))}
    assert with_vectors == {"embedding", "builtin", "vector-fusion"}


def test_a_recording_is_most_like_itself(method, recordings, probes):
    scores = method.score([method.reference([audio]) for audio in recordings], probes[:3])
    assert scores.argmax(axis=0).tolist() == [0, 1, 2]


def test_the_same_audio_gives_the_same_template(method, recordings, probes):
    before = recordings[0].samples.copy()
    np.testing.assert_equal(dict(method.probe(recordings[0])), dict(probes[0]))
    np.testing.assert_array_equal(recordings[0].samples, before)


@pytest.mark.parametrize("gain", [0.03, 32768])
def test_the_level_of_a_recording_does_not_matter(method, references, probes, gain):
    scaled = Audio(load_audio(examples.probes(examples.VOICES[0])[0]).samples * gain, RATE)
    scores = method.score(references, [probes[0], method.probe(listen(scaled).audio)])
    np.testing.assert_allclose(scores[:, 0], scores[:, 1], atol=0.01)


def test_a_symmetric_method_is(method, recordings, probes):
    if not method.symmetric:
        pytest.skip("its two sides differ")
    scores = method.score(probes, probes)
    np.testing.assert_allclose(scores, scores.T, atol=1e-6)
    joined = [method.reference(recordings[:2]), method.merge(probes[:2])]
    np.testing.assert_allclose(*method.score(joined, probes), atol=1e-6)


def test_adding_to_a_reference_is_like_enrolling_at_once(method, references, probes):
    first, second = map(speech, examples.enrolment(examples.VOICES[0]))
    added = method.merge([references[0], method.reference([second])])
    scores = method.score([added, method.reference([first, second])], probes[:3])
    np.testing.assert_allclose(*scores, atol=0.1 * np.ptp(scores))


def test_settings_and_templates_round_trip(method, references, probes):
    again = build_method(json.loads(json.dumps(method.settings())))
    assert again.identity() == method.identity()
    with unpack("template", pack("template", {}, references[0])) as (_, stored):
        scores = again.score([stored], probes)
    np.testing.assert_array_equal(scores, method.score(references[:1], probes))


def test_identities_differ(build):
    assert len({json.dumps(build(name).identity()) for name in SETTINGS}) == len(SETTINGS)


@pytest.mark.parametrize("samples", [0, 160])
def test_too_little_audio_is_an_error(method, samples):
    with pytest.raises(UnusableSpeechError) as caught:
        method.probe(Audio(np.ones(samples) / 2, RATE))
    assert caught.value.reason == "too_short"


def test_degenerate_audio_gives_finite_scores(method, references):
    tone = Audio(np.sin(np.arange(RATE) * np.pi / 8), RATE)
    assert np.isfinite(
        method.score([*references, method.reference([tone])], [method.probe(tone)])
    ).all()


def test_a_fusion_is_the_weighted_sum(build, recordings):
    def score(name):
        method = build(name)
        return method.score([method.reference(recordings[:1])], [method.probe(recordings[1])])

    assert score("fusion") == pytest.approx(
        score("sphericity") + 2 * score("vq") + score("embedding") / 2
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"kind": "gmm"},
        {"kind": "vq", "colour": 1},
        {"kind": "vq", "features": "mfcc"},
        {"kind": "vq", "codewords": 0},
        {"kind": "embedding"},
        {"kind": "fusion", "methods": [{"kind": "vq"}], "weights": [1, 2]},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(UsageError):
        build_method(settings)
