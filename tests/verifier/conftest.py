from dataclasses import replace

import numpy as np
import pytest

from earmark import Verifier, listen
from earmark.presets import OFFLINE_METHOD
from tests.store.fixtures import *  # noqa: F403


@pytest.fixture
def voices(sqlite):
    with Verifier(sqlite, method=OFFLINE_METHOD) as verifier:
        yield verifier


@pytest.fixture(scope="session")
def crowd(system, sounds):
    """Makes so many named takes of `builtin`, with random embeddings."""
    real = replace(system.enrol([listen(sounds["john"])]), pieces=(), telephone=None)

    def takes(count):
        shape = count, len(real.template["embedding"])
        vectors = np.random.default_rng(0).standard_normal(shape, np.float32) / shape[1] ** 0.5
        for number, vector in enumerate(vectors):
            yield f"other {number}", replace(real, template=real.template | {"embedding": vector})

    return takes
