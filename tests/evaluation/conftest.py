import shutil
import wave

import numpy as np
import pytest

from earmark import examples, load_system
from earmark.presets import OFFLINE_METHOD


@pytest.fixture(scope="session")
def system():
    return load_system(OFFLINE_METHOD)


@pytest.fixture(scope="session")
def write_wav():
    def write(path, samples, rate=16_000):
        """`samples` are (frames,) or (frames, channels), within -1 and 1."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((samples.size // len(samples), 2, rate, 0, "NONE", ""))
            file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
        return path

    return write


@pytest.fixture(scope="session")
def placeholders():
    """Files for tests that describe audio and never decode it."""

    def make(folder, *names):
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(b"RIFF")

    return make


@pytest.fixture
def voices(tmp_path):
    """A list of the example voices: `<voice>/e1.opus` and `e2` enrol, `p1` and `p2` probe."""
    rows = ["path\tspeaker\tsession\trole"]
    for voice in examples.VOICES:
        (tmp_path / "voices" / voice).mkdir(parents=True)
        for role, clips in ("enroll", examples.enrolment), ("probe", examples.probes):
            for take, clip in enumerate(clips(voice), 1):
                name = f"{voice}/{role[0]}{take}.opus"
                shutil.copy(clip, tmp_path / "voices" / name)
                rows.append(f"{name}\t{voice}\t\t{role}")
    path = tmp_path / "voices" / "list.tsv"
    path.write_text("\n".join(rows) + "\n")
    return path
