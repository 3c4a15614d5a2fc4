"""The evaluation sets: as they are, and after processing that everyone in them shares.

The processing's settings are fixed here, apart from the simulator's random ones.
"""

import shutil
import wave
from functools import partial
from pathlib import Path

import numpy as np

from earmark.audio import RATE, load_audio
from earmark.evaluation.calibrate.conditions import seeded
from earmark.evaluation.find_audio import find_audio
from earmark.evaluation.workers import Workers
from earmark.simulate import spectral, waveform
from earmark.simulate.chains import Chain, fixed
from earmark.simulate.codecs import Codec
from earmark.simulate.filters import ffmpeg_filter
from earmark.simulate.lines import Line

SETS = ("libri", "room", "phone", "an4", "calls", "passphrase")


def _hiss(snr_db):
    noise = np.random.default_rng(0).standard_normal(30 * RATE, np.float32)
    return partial(waveform.add_noise, noise=noise, snr_db=snr_db)


def _afftdn(options):
    return fixed(ffmpeg_filter, name="afftdn", options=options)


_GATE = fixed(spectral.spectral_gate, threshold_db=8, depth=1, smoothing=3)
_OVERDRIVE = fixed(waveform.clip, share=0.5)
# Each is applied to all of `libri`, and names the simulator's family that it belongs to.
PROCESSED = {
    "mild denoiser": Chain(("denoising",), [_hiss(20), _afftdn("nr=12:nf=-40")]),
    "denoised": Chain(("denoising",), [_hiss(15), _afftdn("nr=30:nf=-25")]),
    "gated": Chain(("denoising",), [_hiss(10), _GATE]),
    "overdriven": Chain(("clipping",), [_OVERDRIVE, Line(band_hz=(300, 3400), mu_law=True).carry]),
    "clipped-opus": Chain(
        ("clipping",), [_OVERDRIVE, fixed(Codec("libopus", "ogg", RATE, 16_000).carry)]
    ),
    "mp3-8k": Chain(("low-rate codec",), [fixed(Codec("libmp3lame", "mp3", 8000, 8000).carry)]),
    "sped-up": Chain(("speed",), [fixed(spectral.change_speed, factor=22_050 / 16_000)]),
    "slowed": Chain(("speed",), [fixed(spectral.change_speed, factor=0.75)]),
    "whispered": Chain(("voice",), [spectral.whisper]),
}


def list_of(name: str, data: Path, work: Path) -> Path:
    """A set's list. A processed one is written under `work`, once."""
    if name in SETS:
        return data / name / "list.tsv"
    source, folder = data / "libri", work / name
    if not (folder / "list.tsv").exists():
        jobs = [(name, source / file, folder / file) for file in find_audio(source)[0]]
        list(Workers().map(_process, jobs))
        shutil.copyfile(source / "list.tsv", folder / "list.tsv")
    return folder / "list.tsv"


def _process(_systems, job):
    """It is a WAV under the old name, since Earmark goes by content."""
    name, source, target = job
    audio = PROCESSED[name].carry(load_audio(source), seeded(source.name))
    target.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(target), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((audio.samples * 32767).astype("<i2").tobytes())
