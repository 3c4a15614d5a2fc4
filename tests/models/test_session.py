"""A lone call may take a second core, which changes no result and harms no forked child."""

import os
import subprocess
import sys

import numpy as np
import pytest

from earmark.models import session
from earmark.models.network import Network
from tests.tiny_model import tiny_model

FORKING = """
import os, sys
from earmark import examples, listen, load_system
from earmark.models import session

session._WORTH_A_SECOND_CORE_S, session.core_count = -1, lambda: 2
system, speech = load_system("builtin"), listen(examples.probes("john")[0])
system.probe(speech)
assert session._on_two_cores
if os.fork() == 0:
    sys.exit(len(system.probe(speech).template))
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.fixture(autouse=True)
def _eager(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(session, "_WORTH_A_SECOND_CORE_S", -1)
    monkeypatch.setattr(session, "core_count", lambda: 2)


def test_only_a_lone_call_takes_a_second_core(features, tmp_path):
    network = Network(tmp_path, tiny_model())
    with session.one_core():
        expected = network.embed(features(200))
    assert network._session not in session._on_two_cores
    np.testing.assert_allclose(network.embed(features(200)), expected, rtol=1e-6)
    assert network._session in session._on_two_cores


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform does not fork")
def test_a_forked_child_embeds_and_ends():
    assert subprocess.run([sys.executable, "-c", FORKING], timeout=60).returncode == 2
