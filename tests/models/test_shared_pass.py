"""One pass of a shipped network serves a recording and its parts."""

import numpy as np
import pytest

from earmark import Audio, examples, listen, load_system
from earmark.methods.encoding import Unshared, encoded
from earmark.models.network import Network
from earmark.models.runtime import DATA
from earmark.models.split import SplitNetwork
from earmark.speech import narrowed


@pytest.fixture(scope="module")
def john():
    parts = [listen(clip).audio.samples for clip in examples.enrolment("john")]
    return listen(Audio(np.concatenate(parts), 16_000))


@pytest.mark.parametrize(("precision", "least"), [("float32", 0.99999), ("int8", 0.997)])
def test_each_form_of_builtin_agrees_with_its_file(monkeypatch, precision, least):
    monkeypatch.setenv("EARMARK_PRECISION", precision)
    model, whole = load_system("builtin").method.model, Network(DATA / "builtin.onnx")
    assert model.precision == precision
    for voice in examples.VOICES:
        speech = listen(examples.probes(voice)[0])
        for each in (speech, narrowed(speech)):
            features = model.inputs.track(each.audio)
            found, expected = model.embed(features), whole.embed(features)
            assert found @ expected > least * np.linalg.norm(found) * np.linalg.norm(expected)


def test_the_whole_is_the_probe_and_a_part_is_of_its_own_stretch(john):
    method, cori = load_system("builtin").method, listen(examples.probes("cori")[0]).audio
    both = Audio(np.concatenate([john.audio.samples, cori.samples]), 16_000)
    encoding, change = encoded(method, both), len(john.audio.samples)
    np.testing.assert_array_equal(encoding.whole["embedding"], method.probe(both)["embedding"])
    ranges = slice(change - 48_000, change), slice(change, change + 48_000)
    alone = [method.probe(Audio(both.samples[each], 16_000)) for each in ranges]
    cosines = method.score([*map(encoding.part, ranges)], alone)
    assert cosines.diagonal().min() > 0.7
    assert np.fliplr(cosines).diagonal().max() < 0.3


def test_a_probe_goes_through_once_and_an_enrolment_once_for_each_band(john, monkeypatch):
    system, frames, heard = load_system("builtin"), SplitNetwork.frames, []
    monkeypatch.setattr(SplitNetwork, "frames", lambda n, x: heard.append(len(x)) or frames(n, x))
    take = system.enrol([john])
    assert len(take.pieces) == 4
    assert sum(heard) / 100 == pytest.approx(2 * john.audio.seconds, abs=0.1)
    assert system.verify(take, john)
    assert sum(heard) / 100 == pytest.approx(3 * john.audio.seconds, abs=0.1)


def test_a_long_recordings_frames_are_not_kept(john):
    method, long = load_system("builtin").method, np.resize(john.audio.samples, 61 * 16_000)
    assert isinstance(encoded(method, Audio(long, 16_000)), Unshared)
