import shutil

import numpy as np
import pytest

from earmark import examples, listen, load_audio, load_system
from earmark.models.network import Network
from earmark.speech.bands import band_power
from earmark.speech.network import network_input, network_output

torch = pytest.importorskip("torch", reason="needs the 'train' extra")

from training import __main__ as recipe  # noqa: E402
from training import fit  # noqa: E402
from training.backend import fit_backend  # noqa: E402
from training.corpus import load_noises, load_speakers  # noqa: E402
from training.crops import Crops  # noqa: E402
from training.detector import fit_detector  # noqa: E402
from training.lines import Lines  # noqa: E402


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for voice in examples.VOICES:
        (folder / voice).mkdir()
        for clip in examples.enrolment(voice):
            shutil.copy(clip, folder / voice)
    return folder


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


@pytest.fixture(scope="module")
def speakers(corpus, work):
    return load_speakers([corpus], work)


@pytest.fixture(scope="module")
def crops(speakers):
    rng = np.random.default_rng(0)
    return Crops(speakers, Lines(load_noises(None, rng), rng))


def test_a_trained_model_runs_in_onnx_as_in_pytorch(corpus, crops, work, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    output = tmp_path / "mine.onnx"
    options = ["--work", work, "--output", output, "--steps", 2, "--batch", 4]
    recipe.main([str(each) for each in (corpus, *options)])
    resumed = fit.fit_network(crops, work, steps=2, batch=4, seed=0)
    model, session = fit_backend(resumed, crops, seen=8, seed=0), Network(output)
    for frames in (30, 211, 700):
        features = crops.batch(1, 2**17)[0][:, :frames]
        expected = model(features)[0].detach().numpy()
        error = session.embed(features[0].numpy()) - expected
        assert np.linalg.norm(error) < 0.02 * np.linalg.norm(expected)

    description = (
        'kind = "embedding"\nfile = "mine.onnx"\nbins = 72\nscale = 32768\nsubtract_mean = false'
    )
    (tmp_path / "mine.toml").write_text(description)
    system = load_system(tmp_path / "mine.toml")
    side = system.probe(listen(examples.probes("john")[0]))
    assert system.score([side], [side]).score == pytest.approx(1, abs=1e-5)


def test_a_resumed_run_equals_an_unbroken_one(crops, tmp_path, monkeypatch):
    def weights(work):
        work.mkdir(exist_ok=True)
        return fit.fit_network(crops, work, steps=3, batch=3, seed=0).state_dict()

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    unbroken = weights(tmp_path / "unbroken")
    with monkeypatch.context() as patch:
        patch.setattr(fit, "_CHECKPOINT_S", 0)
        patch.setattr("builtins.print", interrupt)
        with pytest.raises(KeyboardInterrupt):
            weights(tmp_path / "resumed")
    assert (tmp_path / "resumed" / "checkpoint.pt").exists()
    torch.testing.assert_close(weights(tmp_path / "resumed"), unbroken, rtol=0, atol=0)


def test_the_detector_runs_in_numpy_as_in_pytorch(speakers):
    noises = load_noises(None, np.random.default_rng(0))
    network = fit_detector(speakers, noises, clips=20, steps=5, seed=0)
    power = band_power(load_audio(examples.probes("john")[0]))
    expected = network(torch.from_numpy(network_input(power).T)[None])[0, 0].detach().numpy()
    np.testing.assert_allclose(network_output(power, network.arrays())[0, ::2], expected, atol=1e-4)
