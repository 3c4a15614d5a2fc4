"""Rebuild the shipped calibrations: python -m training.calibrations CORPUS... --work FOLDER."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.decision.fitting.boundaries import Caution
from earmark.decision.fitting.fit import fit_calibration
from earmark.decision.fitting.material import Material
from earmark.methods import build_method
from earmark.models.runtime import DATA
from earmark.presets import PRESETS
from earmark.system import System
from training.material import corpus_material

# The strictest corpora are of people who all say the same words into one microphone, and to hold
# everyone to those turns away many true speakers. `builtin` must be held to them all the same,
# since it has only five corpora that it was not trained on.
CAUTION = {
    "campplus": Caution(strictness=0.75, open_share=0.25),
    "builtin": Caution(open_share=0.5),
    "vq": Caution(strictness=0.8),
    "sphericity": Caution(strictness=0.8),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, help="each SPEAKER/[SESSION/]FILE")
    parser.add_argument(
        "--trained-on", nargs="+", type=Path, default=[], help="more, for all but `builtin`"
    )
    parser.add_argument("--work", type=Path, required=True, help="for caches")
    parser.add_argument("--method", action="append", choices=CAUTION, help="by default, all")
    parser.add_argument("--model-file", help="campplus, in place of the hub's")


def bare_systems(options: argparse.Namespace) -> list[System]:
    def settings(name: str) -> dict[str, object]:
        return PRESETS[name] | ({"file": options.model_file} if name == "campplus" else {})

    return [System(name, build_method(settings(name))) for name in options.method or CAUTION]


def materials(systems: Sequence[System], options: argparse.Namespace) -> list[Material]:
    """A model tells its own training speakers apart too well to be calibrated on them."""

    def material(system: System) -> Material:
        folders = options.corpora + options.trained_on * (system.name != "builtin")
        return Material.joined([corpus_material(system, each, options.work) for each in folders])

    return list(map(material, systems))


def calibrated(system: System, material: Material) -> System:
    calibration = fit_calibration(system.method, material, caution=CAUTION[system.name])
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
