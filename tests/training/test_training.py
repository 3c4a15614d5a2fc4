import shutil

import numpy as np
import pytest

from earmark import examples, listen, load_system
from earmark.features.detector import BANDS, detect, detector_input
from earmark.models.session import Session

torch = pytest.importorskip("torch", reason="needs the 'train' extra")

from training import __main__ as recipe  # noqa: E402
from training.backend import draw_voices, fit_backend  # noqa: E402
from training.corpus import load_noises, load_speakers  # noqa: E402
from training.crops import Crops  # noqa: E402
from training.detector import fit_detector  # noqa: E402
from training.fit import fit_network  # noqa: E402


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for voice in examples.VOICES:
        (folder / voice).mkdir()
        for clip in examples.enrolment(voice):
            shutil.copy(clip, folder / voice)
    return folder


@pytest.fixture(scope="module")
def crops(corpus, tmp_path_factory):
    speakers = load_speakers([corpus], tmp_path_factory.mktemp("work"))
    return Crops(speakers, load_noises(None, np.random.default_rng(0)))


def test_a_trained_model_runs_in_onnx_as_in_pytorch(corpus, crops, tmp_path):
    output = tmp_path / "mine.onnx"
    options = ["--work", tmp_path, "--output", output, "--steps", 2, "--voices", 20]
    recipe.main([str(each) for each in (corpus, *options)])
    resumed = fit_network(crops, tmp_path, steps=2, seed=0)
    model, session = fit_backend(resumed, *draw_voices(crops, 20, 0)), Session(output)
    for seconds in (0.3, 2.1, 7):
        features = crops.crop(0, seconds, np.random.default_rng(0))
        expected = model(torch.from_numpy(features)[None])[0].detach().numpy()
        assert session.embed(features) @ expected > 0.999

    description = (
        'kind = "embedding"\nfile = "mine.onnx"\nbins = 64\nscale = 32768\nsubtract_mean = false'
    )
    (tmp_path / "mine.toml").write_text(description)
    system = load_system(tmp_path / "mine.toml")
    side = system.probe(listen(examples.probes("john")[0]))
    assert system.score([side], [side]).score == pytest.approx(1, abs=1e-5)


def test_the_detector_runs_in_numpy_as_in_pytorch(crops):
    network = fit_detector(crops, clips=20, steps=5, seed=0)
    power = np.random.default_rng(0).random((101, BANDS), np.float32) ** 8
    expected = network(torch.from_numpy(detector_input(power).T)[None])[0, 0].detach().numpy()
    np.testing.assert_allclose(detect(power, network.arrays())[0, ::2], expected, atol=1e-4)
