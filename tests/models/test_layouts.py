"""Models of other makers and layouts: by their labels, by a description, and as a function."""

import io
import shutil
import tomllib

import numpy as np
import pytest

from earmark import (
    Audio,
    System,
    Verifier,
    examples,
    listen,
    load_audio,
    load_system,
    system_from_function,
)
from earmark.errors import CalibrationError, MismatchError, ModelError, UsageError
from earmark.evaluation.evaluate import evaluate
from earmark.evaluation.readers import read_experiment
from earmark.evaluation.workers import Workers
from earmark.models import runtime
from earmark.models.catalogue import CATALOGUE
from earmark.presets.saved import packed_system, unpacked_system
from tests.models.layouts import (
    NEMO,
    THREE_D_SPEAKER,
    WESPEAKER,
    expected_embedding,
    kaldi_features,
    nemo_features,
    save_network,
)

FRAMES_FIRST, BINS_FIRST = ["batch", "frames", 80], ["batch", 80, "frames"]


@pytest.fixture(scope="module")
def speech():
    return listen(examples.probes("john")[0]).audio.cut(0, 3)


def assert_hears(system, speech, rows):
    again = unpacked_system(packed_system(system))
    found = again.method.probe(speech)["embedding"]
    np.testing.assert_allclose(found, expected_embedding(rows), atol=1e-4)


def described(tmp_path, options):
    (tmp_path / "own.toml").write_text(f'kind = "embedding"\nfile = "own.onnx"\n{options}')
    return load_system(tmp_path / "own.toml")


@pytest.mark.parametrize(
    ("labels", "bins", "front_end"),
    [
        (THREE_D_SPEAKER, 80, {}),
        (WESPEAKER, 80, {"window": "hamming", "scale": 32768}),
        (WESPEAKER | {"sample_rate": 8000}, 40, {"window": "hamming", "scale": 32768}),
    ],
)
def test_a_labelled_kaldi_model_gets_its_makers_front_end(
    tmp_path, speech, labels, bins, front_end
):
    file = save_network(tmp_path / "own.onnx", ["B", "T", bins], labels, width=bins)
    rows = kaldi_features(speech.resampled(labels["sample_rate"]), bins=bins, **front_end)
    assert_hears(load_system(file), speech, rows)


@pytest.mark.parametrize(("bins", "frame_ms"), [(80, 25), (64, 20)], ids=["titanet", "speakernet"])
def test_a_nemo_model_gets_its_features_and_their_length(tmp_path, speech, bins, frame_ms):
    labels = NEMO | {"feat_dim": bins, "window_size_ms": frame_ms}
    file = save_network(tmp_path / "own.onnx", ["B", bins, "T"], labels, width=bins, lengths=True)
    assert_hears(load_system(file), speech, nemo_features(speech, bins=bins, frame_ms=frame_ms))


def test_filterbanks_may_have_their_bins_first(tmp_path, speech):
    save_network(tmp_path / "own.onnx", BINS_FIRST)
    assert_hears(described(tmp_path, "bins_first = true"), speech, kaldi_features(speech))
    with pytest.raises(ModelError, match=r"\['batch', 80, 'frames'\].* \[1, 298, 80\]"):
        described(tmp_path, "").method.probe(speech)


@pytest.mark.parametrize("shape", [["batch", "samples"], ["batch", 1, "samples"]])
def test_a_waveform_arrives_at_the_models_own_rate(tmp_path, speech, shape):
    save_network(tmp_path / "own.onnx", shape)
    system = described(tmp_path, 'features = "waveform"\nrate = 8000')
    assert_hears(system, speech, speech.resampled(8000).samples.reshape(-1, 80))


@pytest.mark.parametrize(
    ("seconds", "starts_s"), [(0.5, [0]), (2, [0]), (2.5, [0, 0.5]), (5, [0, 1.5, 3])]
)
def test_a_window_of_one_length_is_filled_by_overlap_or_repetition(seconds, starts_s):
    windows = []
    system = system_from_function(
        lambda window: windows.append(window) or [1, 2], identity="x", shortest_s=2, longest_s=2
    )
    samples = np.arange(16_000 * seconds, dtype=np.float32)
    system.method.probe(Audio(samples, 16_000))
    expected = [np.resize(samples[int(16_000 * at) :], 32_000) for at in starts_s]
    np.testing.assert_array_equal(windows, expected)


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [(FRAMES_FIRST, False), (BINS_FIRST, False), (BINS_FIRST, True), (["B", "samples"], False)],
)
def test_a_file_without_labels_gets_a_description_that_works(tmp_path, speech, shape, lengths):
    file = save_network(tmp_path / "own.onnx", shape, lengths=lengths)
    with pytest.raises(ModelError, match=r"own\.onnx: it has no labels.*own\.toml") as refusal:
        load_system(file)
    text = str(refusal.value).rpartition(": ")[2].replace(" | ", "\n")
    assert (tomllib.loads(text)["features"] == "nemo") == lengths
    (tmp_path / "own.toml").write_text(text)
    assert load_system(tmp_path / "own.toml").method.probe(speech)["embedding"].shape == (24,)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"framework": "wespeaker"}, "lack 'sample_rate'"),
        (NEMO | {"feature_normalize_type": "all_features"}, "all_features"),
        (WESPEAKER | {"sample_rate": "16k"}, "16k"),
        (WESPEAKER | {"framework": "other"}, "no labels"),
    ],
)
def test_a_label_that_is_not_understood_is_never_guessed_at(tmp_path, labels, cause):
    with pytest.raises(ModelError, match=cause):
        load_system(save_network(tmp_path / "own.onnx", FRAMES_FIRST, labels))


def test_labels_apply_unless_a_description_gives_the_features(tmp_path):
    labelled = load_system(save_network(tmp_path / "own.onnx", FRAMES_FIRST, WESPEAKER))
    assert described(tmp_path, "").fingerprint == labelled.fingerprint
    assert described(tmp_path, "longest_s = 5").method.model.inputs.window == "hamming"
    assert described(tmp_path, "bins = 80").method.model.inputs.window == "povey"


def test_the_published_file_of_a_known_model_is_that_model(campplus_file, monkeypatch):
    monkeypatch.setenv("EARMARK_PRECISION", "float32")
    digest = runtime.sha256(campplus_file)
    monkeypatch.setitem(vars(CATALOGUE["campplus"].hub), "sha256", digest)
    system = load_system(campplus_file)
    assert (system.name, system.calibration is not None) == ("campplus", True)


def test_a_fusion_of_a_labelled_model_and_another_decides_through_its_population(
    tmp_path, campplus_file, data
):
    shutil.copy(campplus_file, tmp_path / "maker.onnx")
    (tmp_path / "both.toml").write_text(
        'kind = "fusion"\nweights = [1, 0.3]\nmethods = ['
        '{kind = "embedding", file = "maker.onnx"}, {kind = "embedding", model = "builtin"}]'
    )
    system = load_system(tmp_path / "both.toml")
    voices = Verifier(tmp_path / "voices.db", method=system)
    voices.enroll("john", examples.enrolment("john")[0])
    with pytest.raises(CalibrationError, match="19 more"):
        voices.verify("john", examples.probes("john")[0])
    references = read_experiment(data / "libri" / "list.tsv").references
    others = list({each.speaker: each.recordings[0].path for each in references}.items())[:19]
    voices.enroll_many(
        (name, system.reference([listen(load_audio(path).cut(0, 4))])) for name, path in others
    )

    voices = Verifier(tmp_path / "voices.db")
    john, cori = (examples.probes(voice)[0] for voice in ("john", "cori"))
    assert (voices.identify(john).name, bool(voices.verify("john", cori))) == ("john", False)
    parts = [listen(clip).audio.samples for clip in (john, cori)]
    turns = voices.timeline(Audio(np.concatenate(parts), 16_000)).turns
    assert [(turn.voice, turn.name) for turn in turns] == [(1, "john"), (2, None)]


@pytest.fixture(scope="module")
def wrapped():
    """`builtin`, and the same as a function that cannot be pickled."""
    builtin = load_system("builtin")

    def embed(samples):
        return builtin.method.probe(Audio(samples, 16_000))["embedding"].tolist()

    return builtin, system_from_function(embed, identity="wrapped 1")


def test_a_second_voice_is_found_however_much_a_models_vectors_share(wrapped):
    embed = wrapped[1].method.model.function
    crowded = system_from_function(lambda samples: np.add(embed(samples), 1), identity="offset")
    john, cori = (listen(examples.enrolment(voice)[0]) for voice in ("john", "cori"))
    assert crowded.score([crowded.probe(john)], [crowded.probe(cori)]).score.item() > 0.98
    both = Audio(np.concatenate([john.audio.samples, cori.audio.samples]), 16_000)
    assert (crowded.screen(john), crowded.screen(listen(both)).reason) == (None, "several_voices")


def test_a_function_is_evaluated_in_this_process(wrapped, tmp_path):
    rows = [
        f"{clip}\t{voice}\t{role}"
        for voice in ("john", "cori")
        for role, clip in zip(("enroll", "probe"), examples.probes(voice), strict=True)
    ]
    (tmp_path / "list.tsv").write_text("\n".join(["path\tspeaker\trole", *rows]))
    experiment, (builtin, function) = read_experiment(tmp_path / "list.tsv"), wrapped
    bare = System("bare", builtin.method)
    expected, found = evaluate([bare, function], experiment, workers=Workers(jobs=2))
    np.testing.assert_allclose(found.trials.scores, expected.trials.scores, atol=1e-5)
    with pytest.raises(UsageError, match="cluster"):
        evaluate([function], experiment, workers=Workers(cluster="tcp://127.0.0.1:1"))


def test_a_functions_voiceprints_need_it_again_under_the_same_identity(wrapped, tmp_path):
    function, export, clip = wrapped[1], io.BytesIO(), examples.probes("john")[0]
    with Verifier(tmp_path / "a.db", method=function) as voices:
        voices.enroll("john", clip)
        voices.export(export)
    with pytest.raises(MismatchError, match="Python function 'wrapped 1'"):
        Verifier(tmp_path / "a.db").verify("john", clip)
    renamed = system_from_function(function.method.model.function, identity="wrapped 2")
    with pytest.raises(MismatchError, match="enrolled with wrapped 1"):
        Verifier(tmp_path / "a.db", method=renamed).verify("john", clip)
    assert Verifier(tmp_path / "b.db", method=function).import_(io.BytesIO(export.getvalue())) == 1


@pytest.mark.parametrize("output", [[np.nan, 1], [0, 0], np.ones((3, 4)), 1.0, ["a"]])
def test_a_function_must_give_one_usable_vector(speech, output):
    with pytest.raises(ModelError, match="function mine: its output"):
        system_from_function(lambda _: output, identity="mine").method.probe(speech)
