import numpy as np
import pytest

from earmark import examples, load_audio
from earmark.audio import RATE
from earmark.features.fbank import fbank

torch = pytest.importorskip("torch", reason="needs the 'train' extra")

from training.backend import whitening  # noqa: E402
from training.crops import Filterbank  # noqa: E402
from training.lines import Lines  # noqa: E402
from training.network import BINS  # noqa: E402
from training.recordings import PackedRecordings  # noqa: E402
from training.voices import change_speed, move_formants  # noqa: E402

LENGTH = 2**14
TIME = torch.arange(2 * LENGTH) / RATE
HERTZ = torch.fft.rfftfreq(LENGTH, 1 / RATE)


def power(samples):
    return torch.fft.rfft(samples * torch.hann_window(LENGTH)).abs().square()


def test_training_sees_the_filterbanks_that_verification_does():
    audio = load_audio(examples.probes("john")[0]).cut(0.5, 2)
    batched = Filterbank()(torch.tensor(audio.samples)[None] * 32768)[0]
    np.testing.assert_allclose(batched, fbank(audio, bins=BINS, scale=32768), atol=0.02)


def test_a_stretch_stays_within_its_recording():
    torch.manual_seed(0)
    tape = PackedRecordings([np.arange(10), np.arange(100, 103), np.arange(200, 210)])
    for stretch in tape.stretches(torch.ones(20, dtype=torch.long), 6):
        assert sorted(stretch.tolist()) == [100, 100, 101, 101, 102, 102]


def test_each_crop_gets_its_own_speed():
    tones = (2 * torch.pi * 1000 * TIME).sin().expand(2, -1)
    changed = change_speed(tones, torch.tensor([[0.84], [1.17]]), LENGTH)
    assert HERTZ[power(changed).argmax(dim=1)].tolist() == pytest.approx([840, 1170], abs=1)


def test_formants_move_and_harmonics_stay():
    harmonics = 125 * torch.arange(1, 60)[:, None]
    resonance = 0.05 + (-(((harmonics - 2000) / 500) ** 2)).exp()
    vowel = 1000 * (resonance * (2 * torch.pi * harmonics * TIME[:LENGTH]).sin()).sum(dim=0)
    moved = move_formants(vowel.expand(3, -1), torch.tensor([[0.93], [1], [1.07]]))
    torch.testing.assert_close(moved[1], vowel, atol=0.1, rtol=0)
    shares = power(moved) / power(moved).sum(dim=1, keepdim=True)
    centres = shares @ HERTZ
    assert (centres / centres[1]).tolist() == pytest.approx([0.93, 1, 1.07], abs=0.01)
    assert shares[:, (HERTZ + 5) % 125 < 10].sum(dim=1).min() > 0.98


def test_some_lines_are_telephones_and_silent_noise_does_no_harm():
    torch.manual_seed(0)
    lines = Lines([np.zeros(100, np.float32)], np.random.default_rng(0))
    heard = power(lines.carry(torch.randn(100, LENGTH)))
    narrow = heard[:, HERTZ > 4100].sum(dim=1) < 1e-6 * heard.sum(dim=1)
    assert heard.isfinite().all()
    assert 30 < narrow.sum() < 60


def test_the_back_end_shrinks_most_what_varies_within_a_voice():
    torch.manual_seed(0)
    labels = torch.randint(200, (2000,))
    embeddings = torch.randn(200, 256)[labels] + 0.3 * torch.randn(2000, 256) + 3
    embeddings[:, 0] = 5 * torch.randn(2000)
    embeddings[:, 1] = 5 * torch.randn(200)[labels]
    projected = whitening(embeddings, labels)(embeddings).detach()
    line, gender, *others = projected.std(dim=0) / embeddings.std(dim=0)
    assert projected.mean(dim=0).abs().max() < 1e-3
    assert 2 * line < gender < min(others) / 2
