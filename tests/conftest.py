import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The test workers fill the cores already, and NumPy's spinning threads would only slow them.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(os.environ.get("EARMARK_TEST_DATA", Path(__file__).parents[2] / "shared")).resolve()


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test sees the user's settings, store, cache or model hub."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("EARMARK_") and not name.startswith("EARMARK_TEST_"):
                patch.delenv(name)
        patch.setenv("EARMARK_CACHE", str(home / "cache"))
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        patch.setenv("HF_HOME", str(home / "hub"))
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_lacking((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_lacking((yield))


def _failed_if_lacking(report):
    """In CI, a test that lacks its data or a program fails: a skip there would go unseen."""
    if os.environ.get("CI") and report.skipped and "Skipped: needs" in str(report.longrepr):
        report.outcome, report.longrepr = "failed", report.longrepr[-1]
    return report


def _shared(path):
    if not path.exists():
        pytest.skip("needs the reference data: set EARMARK_TEST_DATA")
    return path


@pytest.fixture(scope="session")
def data():
    """The folder of real speech."""
    return _shared(SHARED / "data")


@pytest.fixture(scope="session")
def campplus_file():
    return _shared(SHARED / "models" / "campplus-test-copy.onnx")
