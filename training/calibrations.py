"""Rebuild the shipped calibrations: python -m training.calibrations CORPUS... --work FOLDER."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.decision.fitting.fit import fit_calibration
from earmark.decision.fitting.material import Material
from earmark.methods import build_method
from earmark.models.runtime import DATA
from earmark.presets import PRESETS
from earmark.system import System
from training.material import corpus_material

# The strictest corpora are of people who all say the same words into one microphone, and to hold
# everyone to those turns away many true speakers. `builtin` must be held to them all the same:
# it was trained on most of the material's speakers, so their scores flatter it.
STRICTNESS = {"campplus": 0.7, "builtin": 1.0, "vq": 0.8, "sphericity": 0.8}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, help="each SPEAKER/[SESSION/]FILE")
    parser.add_argument("--work", type=Path, required=True, help="for caches")
    parser.add_argument("--method", action="append", choices=STRICTNESS, help="by default, all")
    parser.add_argument("--model-file", help="campplus, in place of the hub's")


def bare_systems(options: argparse.Namespace) -> list[System]:
    def settings(name: str) -> dict[str, object]:
        return PRESETS[name] | ({"file": options.model_file} if name == "campplus" else {})

    return [System(name, build_method(settings(name))) for name in options.method or STRICTNESS]


def materials(systems: Sequence[System], options: argparse.Namespace) -> list[Material]:
    parts = [corpus_material(systems, folder, options.work) for folder in options.corpora]
    return [Material.joined(each) for each in zip(*parts, strict=True)]


def calibrated(system: System, material: Material) -> System:
    calibration = fit_calibration(system.method, material, strictness=STRICTNESS[system.name])
    return replace(system, calibration=calibration)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    options = parser.parse_args()
    systems = bare_systems(options)
    for system, material in zip(systems, materials(systems, options), strict=True):
        shipped = calibrated(system, material)
        (DATA / f"{system.name}.system").write_bytes(shipped.to_bytes(PRESETS[system.name]))
        print(f"{system.name}: false-accept rates down to {shipped.calibration.lowest_far:g}")


if __name__ == "__main__":
    main()
