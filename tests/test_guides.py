"""The examples in the guides by job. tests/page/test_login.py drives the log-in in a browser."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from earmark import examples
from earmark.cli import main
from earmark.presets import OFFLINE_METHOD
from tests.service.processes import serving

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return "".join(re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S))


def commands(page):
    return [shlex.split(line)[1:] for line in blocks(page, "sh").splitlines()]


@pytest.fixture(autouse=True)
def _offline_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EARMARK_METHOD", OFFLINE_METHOD)


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("call-centre.md", ["Voice matches", "2"]),
        ("household.md", ["Playing the list of cori", "Welcome, john", "Please use your key"]),
    ],
)
def test_python(page, printed, capsys):
    exec(blocks(page, "python"), {})
    assert capsys.readouterr().out.splitlines() == printed


def test_comparing_models(capsys, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # Four clips are not worth a second process.
    for voice in ("cori", "john"):
        for session, clip in zip(("monday", "friday"), examples.probes(voice), strict=True):
            Path("speakers", voice, session).mkdir(parents=True)
            shutil.copy(clip, Path("speakers", voice, session))
    exec(blocks("comparing-models.md", "python"), {})
    assert re.findall(r"(\w+): EER", capsys.readouterr().out) == ["builtin", "vq"]
    (command,) = commands("comparing-models.md")
    assert main(command) == 0
    assert Path("report.html").exists()


def test_login(monkeypatch):
    (_, *options), *new_keys = commands("login.md")
    store = str(Path("voices.db").absolute())
    monkeypatch.setenv("EARMARK_STORE", store)
    with serving(store, *options) as client:
        assert [main(command) for command in new_keys] == [0, 0]
        scopes = {key["name"]: key["scope"] for key in client.get("/v1/keys").json()["keys"]}
    assert (scopes["shop-sign-up"], scopes["shop-log-in"]) == ("enroll", "prompt")
