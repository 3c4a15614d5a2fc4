"""Rebuild the shipped calibrations: python -m training.calibrations CORPUS... --work FOLDER."""

import argparse
import os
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

METHODS = ("campplus", "builtin", "vq", "sphericity")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, help="each SPEAKER/[SESSION/]FILE")
    parser.add_argument("--work", type=Path, required=True, help="for caches")
    parser.add_argument("--method", action="append", choices=METHODS, help="by default, all")
    parser.add_argument("--model-file", help="campplus, in place of the hub's")


def bare_systems(options: argparse.Namespace) -> list[System]:
    os.environ.setdefault("EARMARK_PRECISION", "float32")  # the same on every machine

    def settings(name: str) -> dict[str, object]:
        return PRESETS[name] | ({"file": options.model_file} if name == "campplus" else {})

    return [System(name, build_method(settings(name))) for name in options.method or METHODS]


def materials(systems: Sequence[System], options: argparse.Namespace) -> list[Material]:
    parts = [corpus_material(systems, folder, options.work) for folder in options.corpora]
    return [Material.joined(each) for each in zip(*parts, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    options = parser.parse_args()
    systems = bare_systems(options)
    for system, material in zip(systems, materials(systems, options), strict=True):
        calibration = fit_calibration(system.method, material)
        # The shipped file names the preset, and not where its weights lay on this machine.
        packed = replace(system, calibration=calibration).to_bytes(PRESETS[system.name])
        (DATA / f"{system.name}.system").write_bytes(packed)
        print(f"{system.name}: false-accept rates down to {calibration.lowest_far:g}")


if __name__ == "__main__":
    main()
