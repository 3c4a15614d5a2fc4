"""The examples in the pages on the library, the service and deployment."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from earmark import Verifier, examples
from tests.service.processes import KEY, serving

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return "".join(re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S))


def shell(script, **variables):
    script = f'earmark() {{ "{sys.executable}" -m earmark "$@"; }}\n{script}'
    environment = os.environ | variables | {"no_proxy": "127.0.0.1"}
    return subprocess.check_output(["bash", "-ec", script], env=environment, text=True)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_library(capsys):
    exec(blocks("library.md", "python"), {})
    assert capsys.readouterr().out.startswith("accept match")


@pytest.mark.parametrize("page", ["identification.md", "timelines.md", "attempts.md"])
def test_who_speaks(page, capsys):
    exec(blocks(page, "python"), {})
    assert "john" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_service(sqlite):
    clips = [*examples.enrolment("cori"), examples.enrolment("cori")[0]]
    for clip, name in zip(clips, ("ana-1.wav", "ana-2.wav", "call.wav"), strict=True):
        shutil.copy(clip, name)
    with serving(sqlite) as client:
        url = client.started["url"]
        lines = shell(blocks("service.md", "sh"), URL=url, KEY=KEY, EARMARK_STORE=sqlite)
    _, verified, identified, prompt = map(json.loads, lines.splitlines()[:4])
    assert verified["verdict"] == identified["verdict"] == "accept"
    assert len(prompt["digits"]) == 8


def test_deployment(verifier, sounds):
    shell(blocks("deployment.md", "sh"))
    for store in ("voices.db", "restored.db"):
        with Verifier(store) as voices:
            assert voices.verify("ana", sounds["john"])
