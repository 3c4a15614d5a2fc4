import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("ci", "code"), [("true", 1), ("", 0)])
def test_missing_speech_is_a_failure_in_ci_alone(tmp_path, ci, code):
    test = Path(__file__).parent / "decision" / "test_real_speech.py"
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", test]
    settings = os.environ | {"CI": ci, "EARMARK_TEST_DATA": str(tmp_path)}
    assert (
        subprocess.run(command, env=settings, capture_output=True, check=False).returncode == code
    )
