"""What a store's thresholds rest on, for people."""

from dataclasses import asdict, dataclass
from typing import Any

from earmark.decision.population import AMPLE_MEMBERS, FEWEST_MEMBERS, Population
from earmark.decision.rule import trust
from earmark.methods import precision_of
from earmark.system import System


@dataclass(frozen=True)
class ThresholdBasis:
    """`calibration` is `shipped`, `own` or None. `population` counts each band's members.

    `precision` is the one in which the method's network runs here, if it has one.
    """

    calibration: str | None
    population: dict[str, int]
    precision: str | None
    summary: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def basis_of(system: System, population: Population) -> ThresholdBasis:
    sizes = {pairing.label: size for pairing, size in population.sizes.items()}
    kind = None
    if system.calibration:
        kind = "shipped" if system.calibration.shipped else "own"
    sentences = [f"They rest on {_CALIBRATIONS[kind]}."]
    for band, size in sizes.items():
        if size or (band == "wideband" and not any(sizes.values())):
            voices = f"{size} enrolled {band} voice{'s' * (size != 1)}"
            sentences.append(f"With {voices}, {_effect(system, size)}.")
    return ThresholdBasis(kind, sizes, precision_of(system.method), " ".join(sentences))


_CALIBRATIONS = {
    "shipped": "the calibration that is shipped with the method",
    "own": "your own calibration",
    None: "the enrolled voices alone, since the method has no calibration",
}


def _effect(system: System, size: int) -> str:
    if system.calibration is None:
        more = AMPLE_MEMBERS - size
        return f"verdicts need {more} more" if more > 0 else "there are enough for verdicts"
    if size < FEWEST_MEMBERS:
        return f"the store needs {FEWEST_MEMBERS - size} more before it can adjust them"
    if system.calibration.loosening > 1 and trust(size):
        return "the store tightens or loosens them to suit its own audio"
    return "the store tightens them where its own audio calls for that"
