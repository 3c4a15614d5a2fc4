"""Fails if a dependency is installed above its lower bound, which would then go untested."""

import sys
from importlib.metadata import requires, version

from packaging.requirements import Requirement
from packaging.version import Version

untested = [
    f"{each.name} is at {version(each.name)}: raise its bound from {bound.version}"
    for each in map(Requirement, requires("earmark") or ())
    if each.marker is None or each.marker.evaluate({"extra": ""})
    for bound in each.specifier
    if bound.operator == ">=" and Version(version(each.name)) != Version(bound.version)
]
sys.exit("\n".join(untested) or 0)
