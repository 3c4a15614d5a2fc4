"""What pyproject.toml asks for. `make lowest` and `make wheels` try it against the registry."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
PLATFORMS = [
    ("linux", "x86_64"),
    ("linux", "aarch64"),
    ("darwin", "arm64"),
    ("darwin", "x86_64"),
    ("win32", "AMD64"),
    ("win32", "ARM64"),
]
# From the files of these releases on PyPI.
POCKETSPHINX_WHEELS = {
    "5.0.4": (("3.11", "3.12", "3.13"), set(PLATFORMS) - {PLATFORMS[1], PLATFORMS[5]}),
    "5.1.1": (("3.11", "3.13"), set(PLATFORMS) - {PLATFORMS[5]}),
}


def newest_allowed(name, versions, python="3.11", platform=PLATFORMS[0]):
    system, machine = platform
    where = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    asked = [
        each.specifier
        for each in map(Requirement, PROJECT["dependencies"])
        if each.name == name and (each.marker is None or each.marker.evaluate(where))
    ]
    allowed = [version for version in versions if all(version in each for each in asked)]
    return allowed[-1] if asked and allowed else None


@pytest.mark.parametrize("platform", PLATFORMS, ids="-".join)
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
def test_pocketsphinx_is_asked_for_just_where_it_has_a_wheel(python, platform):
    newest_wheel = None
    for version, (pythons, platforms) in POCKETSPHINX_WHEELS.items():
        if python in pythons and platform in platforms:
            newest_wheel = version
    assert newest_allowed("pocketsphinx", POCKETSPHINX_WHEELS, python, platform) == newest_wheel


def test_the_prompts_extra_asks_for_it_anywhere():
    (asked,) = map(Requirement, EXTRAS["prompts"])
    assert (asked.name, asked.marker) == ("pocketsphinx", None)


@pytest.mark.parametrize(
    ("name", "broken", "sound"), [("av", "18.1.0", "18.1.1"), ("starlette", "0.38.6", "1.11.2")]
)
def test_a_release_that_breaks_earmark_is_ruled_out(name, broken, sound):
    assert newest_allowed(name, [sound, broken]) == sound


def test_whatever_is_imported_is_declared():
    imported = set()
    for source in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {each.name.partition(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    lines = [*PROJECT["dependencies"], *EXTRAS["postgres"], *EXTRAS["cluster"]]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    providers = packages_distributions()
    assert not {
        module
        for module in imported - sys.stdlib_module_names - {"earmark"}
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
