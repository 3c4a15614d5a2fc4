import pytest

from earmark import Verifier
from earmark.presets import OFFLINE_METHOD
from tests.store.fixtures import *  # noqa: F403


@pytest.fixture
def voices(sqlite):
    with Verifier(sqlite, method=OFFLINE_METHOD) as verifier:
        yield verifier
