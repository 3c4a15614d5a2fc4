"""Rebuild the shipped calibrations: python -m training.calibrations CORPUS... --work FOLDER."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from earmark.decision.fitting.fit import fit_broad_calibration
from earmark.decision.fitting.material import Domain
from earmark.decision.fitting.thresholds import Form
from earmark.methods import build_method
from earmark.models.runtime import DATA
from earmark.presets import PRESETS
from earmark.presets.saved import packed_system
from earmark.system import System
from training.material import materials


class Recipe(NamedTuple):
    form: Form
    loosening: float


# A few of the harshest chains let in most of the material's impostors. Without an `allowance`, they
# would hold the weaker methods far under the rate on all other audio. `loosening` is about as high
# as keeps an odd one out within three times the rate.
_FOR_VECTORS = Form(("narrowing",), raising=("crowding",), floor_quantile=0.05)
_FOR_OTHERS = Form(raising=("shared_degradation", "unequal_degradation"))
RECIPES = {
    "campplus": Recipe(_FOR_VECTORS._replace(open_share=0.25), loosening=5),
    "builtin": Recipe(_FOR_VECTORS._replace(open_share=0.5, allowance=3), loosening=7),
    "vq": Recipe(_FOR_OTHERS._replace(allowance=3), loosening=25),
    # Its tail lies in a few domains, whose lengths a fit would learn in place of their sound.
    "sphericity": Recipe(_FOR_OTHERS._replace(allowance=2, by_length=False), loosening=40),
}
# They help to fit, but no template of theirs is shipped.
_PRIVATE = ("children",)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, help="each SPEAKER/[SESSION/]FILE")
    parser.add_argument(
        "--trained-on", nargs="+", type=Path, default=[], help="more, for all but `builtin`"
    )
    parser.add_argument("--work", type=Path, required=True, help="for caches")
    parser.add_argument("--method", action="append", choices=RECIPES, help="by default, all")
    parser.add_argument("--model-file", help="campplus, in place of the hub's")


def systems_with_material(options: argparse.Namespace) -> list[tuple[System, list[Domain]]]:
    """A model tells its own training speakers apart too well to be calibrated on them."""
    names = options.method or list(RECIPES)
    files = {"campplus": {"file": options.model_file}}
    systems = [System(name, build_method(PRESETS[name] | files.get(name, {}))) for name in names]
    folders = {name: options.corpora + options.trained_on * (name != "builtin") for name in names}
    return list(zip(systems, materials(systems, folders, options.work), strict=True))


def calibrated(system: System, domains: Sequence[Domain]) -> System:
    form, loosening = RECIPES[system.name]
    calibration = fit_broad_calibration(system.method, domains, form, private=_PRIVATE)
    return replace(system, calibration=replace(calibration, loosening=loosening))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    for system, domains in systems_with_material(parser.parse_args()):
        shipped = calibrated(system, domains)
        (DATA / f"{system.name}.system").write_bytes(packed_system(shipped, PRESETS[system.name]))
        print(f"{system.name}: false-accept rates down to {shipped.lowest_far:g}")


if __name__ == "__main__":
    main()
