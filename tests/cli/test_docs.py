"""Each `sh` example of the command's pages, with the verdict that its comment promises."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CODES = {"": {0}, "accept": {0}, "not accepted": {1, 3}, "retry": {3}}


@pytest.mark.parametrize(
    "page", ["getting-started.md", "command.md", "prompts.md", "identification.md"]
)
def test_examples(run, monkeypatch, page):
    Path("examples").symlink_to(ROOT / "examples")
    blocks = re.findall("```sh\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    assert blocks
    for line in "".join(blocks).splitlines():
        command, _, promise = line.partition("# ")
        program, *arguments = shlex.split(command)
        if program == "export":
            monkeypatch.setenv(*arguments[0].split("="))
        else:
            assert run(*arguments).code in CODES[promise], line
