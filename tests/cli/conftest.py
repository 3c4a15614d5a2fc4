import json
import shutil
import wave
from types import SimpleNamespace

import numpy as np
import pytest

from earmark import Verifier, examples
from earmark.cli import main
from earmark.presets import OFFLINE_METHOD


@pytest.fixture(scope="session")
def _john_enrolled(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "voices.db"
    with Verifier(path, method=OFFLINE_METHOD) as voices:
        voices.enroll("john", examples.enrolment("john"))
    return path


@pytest.fixture
def run(_john_enrolled, tmp_path, monkeypatch, capsys):
    """Runs the command in a new folder, whose store holds john."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EARMARK_STORE", str(shutil.copy(_john_enrolled, tmp_path)))
    monkeypatch.setenv("EARMARK_METHOD", OFFLINE_METHOD)

    def command(*arguments):
        code = main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        document = json.loads(out) if "--json" in arguments else None
        return SimpleNamespace(code=code, out=out, err=err, json=document)

    return command


@pytest.fixture
def wav(tmp_path):
    """Writes channels of 16 kHz samples as a file, the shorter ones padded."""

    def write(*channels, name="sound.wav"):
        length = max(map(len, channels))
        planes = np.array([np.pad(each, (0, length - len(each))) for each in channels])
        with wave.open(str(tmp_path / name), "wb") as file:
            file.setparams((len(channels), 2, 16_000, 0, "NONE", ""))
            file.writeframes((planes.T.clip(-1, 1) * 32767).astype("<i2").tobytes())
        return tmp_path / name

    return write
