import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from earmark.audio import RATE, Audio
from earmark.errors import MissingExtraError
from earmark.prompts import require_recogniser, says

SILENCE = Audio(np.zeros(RATE), RATE)


@pytest.fixture(autouse=True)
def _no_pocketsphinx(monkeypatch):
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)


@pytest.mark.parametrize("call", [require_recogniser, lambda: says(SILENCE, "12345678")])
def test_the_error_says_what_to_install(call):
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[prompts\]"'):
        call()


def test_another_recogniser_needs_no_pocketsphinx():
    heard = SimpleNamespace(transcript="12345678")
    assert says(SILENCE, "12345678", lambda audio: heard)


def test_the_package_imports_without_pocketsphinx():
    code = (
        "import sys; sys.modules['pocketsphinx'] = None\n"
        "import earmark.prompts, earmark.verifier\n"
        "print(len(earmark.prompts.new_digits()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "8"
