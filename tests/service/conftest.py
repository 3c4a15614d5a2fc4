from itertools import count

import pytest
from fastapi.testclient import TestClient

from earmark import Verifier
from earmark.presets import OFFLINE_METHOD
from earmark.service import Limits, create_app
from tests.store.fixtures import *  # noqa: F403


@pytest.fixture
def verifier(sqlite, clock, sounds):
    """Ana has John's voice."""
    with Verifier(sqlite, method=OFFLINE_METHOD) as verifier:
        verifier.store.database.clock = clock
        verifier.enroll("ana", sounds["john"])
        yield verifier


@pytest.fixture
def connect(verifier):
    """Makes a client, with a key of that scope, of a new replica with those limits."""
    numbers = count()

    def client(scope="admin", groups=(), likeliest=False, **limits):
        key = verifier.store.keys.add(f"{scope}-{next(numbers)}", scope, groups, likeliest)
        app = create_app(verifier, limits=Limits(**limits))
        return TestClient(app, headers={"Authorization": f"Bearer {key}"})

    return client


@pytest.fixture
def admin(connect):
    return connect()
