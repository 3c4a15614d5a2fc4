import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def drawn():
    """A vector for each id. They are of many lengths, and their mean is far from zero."""
    random = np.random.default_rng(0)

    def draw(*ids, dims=8):
        return {
            name: (random.uniform(1, 9) * random.normal(1, size=dims)).astype(np.float32)
            for name in ids
        }

    return draw
