"""Fixtures that the store's, the Verifier's and the service's tests share."""

import os
import secrets
import time
from contextlib import contextmanager

import numpy as np
import pytest
from sqlalchemy import make_url

from earmark import Audio, examples, load_audio, load_system
from earmark.audio import RATE
from earmark.presets import OFFLINE_METHOD
from earmark.store.records import Speaker, StoredVoiceprint, moment


def voiceprint(name, data=b"voice", expires=None, consent=None):
    times = moment(1e9), moment(1.5e9), expires and moment(expires)
    return StoredVoiceprint(Speaker(name, "method", "fingerprint", 3.0, *times, consent), data)


class Clock:
    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now


@contextmanager
def _own_schema():
    if not (server := os.environ.get("EARMARK_TEST_POSTGRES")):
        pytest.skip("needs PostgreSQL: set EARMARK_TEST_POSTGRES, or source .ci/postgres.sh")
    import psycopg

    schema = f"test_{secrets.token_hex(6)}"
    url = make_url(server).update_query_dict({"options": f"-csearch_path={schema}"})
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        yield url.render_as_string(hide_password=False)
        connection.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture
def postgres():
    with _own_schema() as url:
        yield url


@pytest.fixture
def sqlite(tmp_path):
    return str(tmp_path / "voices.db")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request):
    """An empty store's place, in each database."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def system():
    return load_system(OFFLINE_METHOD)


@pytest.fixture(scope="session")
def clips():
    """A short recording of each voice. One that is enrolled is sure to be accepted."""
    return {voice: examples.probes(voice)[0].read_bytes() for voice in examples.VOICES}


@pytest.fixture(scope="session")
def sounds(clips):
    """The same, decoded once."""
    return {voice: load_audio(clip) for voice, clip in clips.items()}


@pytest.fixture(scope="session")
def meeting(sounds):
    """Cori, John and LJ Speech in turn, and then again with other words."""
    later = [load_audio(examples.probes(voice)[1]) for voice in sounds]
    return Audio(np.concatenate([each.samples for each in (*sounds.values(), *later)]), RATE)
