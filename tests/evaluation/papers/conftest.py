"""Stand-ins with the real layouts: each speaker is noise through filters of their own."""

import os
from itertools import product

import numpy as np
import pytest

TAKES = 3


@pytest.fixture(scope="session")
def speak(write_wav, tmp_path_factory):
    sounds = tmp_path_factory.mktemp("sounds")

    def speak(path, speaker, take):
        """Only a few takes are made of each speaker, and the other files are links to them."""
        sound = sounds / f"{speaker}-{take % TAKES}.wav"
        if not sound.exists():
            noise = np.random.default_rng([speaker, take % TAKES]).normal(size=3200)
            voice = np.random.default_rng(speaker).normal(size=(2, 8))
            # Two sounds, so that the covariance and not just the mean tells speakers apart.
            halves = [
                np.convolve(half, v) for half, v in zip(np.split(noise, 2), voice, strict=True)
            ]
            write_wav(sound, np.concatenate([*halves, np.zeros(800)]) / 40 + 1e-4 * noise[0])
        path.parent.mkdir(parents=True, exist_ok=True)
        os.link(sound, path)

    return speak


@pytest.fixture
def tidigits(tmp_path, speak):
    def make(speakers):
        places = product(range(speakers), ("train", "TEST"), ("man", "woman", "boy", "GIRL"))
        for speaker, (code, part, group) in zip(range(speakers), places, strict=False):
            for length, (take, digit) in product((2, 3, 5, 7), enumerate("123456789zo")):
                speak(
                    tmp_path / part / group / f"s{code}" / f"{digit * length}a.wav", speaker, take
                )
        return tmp_path

    return make


@pytest.fixture
def shot_list(tmp_path, speak):
    def make(speakers, **counts):
        rows = [["path", "speaker", *counts]]
        for speaker in range(speakers):
            for take, slot in enumerate(product(*(range(1, n + 1) for n in counts.values()))):
                name = f"{speaker}/{take}.wav"
                speak(tmp_path / name, speaker, take)
                rows.append([name, f"{speaker:03}", *map(str, slot)])
        (tmp_path / "list.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
        return tmp_path / "list.tsv"

    return make
