"""The examples in docstrings, and that the reference leaves nothing public out."""

import doctest
import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import earmark
from earmark import examples
from earmark.presets import OFFLINE_METHOD

SOURCES = Path(earmark.__file__).parent
REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
MODULES = [
    ".".join(path.relative_to(SOURCES.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCES.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
FILES = {
    "trials.txt": "1 ana/1.wav ana/2.wav\n0 ana/1.wav ben/1.wav\n",
    "scores.txt": "0.9 ana/1.wav ana/2.wav\n0.1 ana/1.wav ben/1.wav\n",
    "face.txt": "7 ana/1.wav ana/2.wav\n2 ana/1.wav ben/1.wav\n",
}


@pytest.fixture(scope="module")
def system():
    return earmark.load_system(OFFLINE_METHOD)


@pytest.fixture(scope="module")
def ready_made(tmp_path_factory):
    """The folder that docs/reference/library.md and research.md describe."""
    folder = tmp_path_factory.mktemp("docstrings")
    rows = ["path\tspeaker\trole"]
    with earmark.Verifier(folder / "voices.db", method=OFFLINE_METHOD) as voices:
        for name in ("cori", "john"):
            voices.enroll(name, examples.enrolment(name), groups=["home"])
            for clip, role in zip(examples.probes(name), ("enroll", "probe"), strict=True):
                rows.append(f"{clip}\t{name}\t{role}")
    for name, text in {**FILES, "list.tsv": "\n".join(rows)}.items():
        (folder / name).write_text(text, "utf-8")
    ids = ["ana/1.wav", "ana/2.wav", "ben/1.wav"]
    np.savez(folder / "voices.npz", ids=ids, embeddings=[[1.0, 0], [2, 0], [0, 1]])
    return folder


def test_examples(ready_made, system, tmp_path, monkeypatch):
    """They are one test, so that parallel workers do not each enrol the voices."""
    finder, runner = doctest.DocTestFinder(), doctest.DocTestRunner(verbose=False)
    for module in MODULES:
        found = [each for each in finder.find(import_module(module)) if each.examples]
        assert found, module
        for docstring in found:
            # Under any other heading, the reference would show the lines as a quotation.
            assert "Examples:\n" in docstring.docstring, docstring.name
            monkeypatch.chdir(shutil.copytree(ready_made, tmp_path / docstring.name))
            with earmark.Verifier("voices.db", method=system) as voices:
                docstring.globs.update(earmark=earmark, examples=examples, voices=voices)
                runner.run(docstring)
    assert not runner.failures


def test_all_that_is_public_has_an_example_and_a_place_in_the_reference():
    pages = "".join(page.read_text("utf-8") for page in REFERENCE.glob("*.md"))
    assert set(earmark.__all__) <= set(re.findall(r"^::: earmark\.(\w+)$", pages, re.M))
    public = {name: getattr(earmark, name) for name in earmark.__all__}
    for owner in (earmark.Verifier, earmark.Attempt):
        methods = inspect.getmembers(owner, inspect.isfunction)
        public |= {each.__qualname__: each for name, each in methods if not name.startswith("_")}
    assert not [name for name, each in public.items() if ">>> " not in (each.__doc__ or "")]
