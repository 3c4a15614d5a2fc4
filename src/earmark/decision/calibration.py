"""What was learnt from labelled speakers: the first of a verdict's two layers."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from earmark.decision.compensation import Compensation
from earmark.decision.normalisation import NORMALISATIONS, Cohort
from earmark.decision.pairing import Pairing
from earmark.decision.scorer import Scorer
from earmark.decision.side import stacked_sides, unstacked_sides
from earmark.decision.thresholds import RATES, Thresholds
from earmark.methods import Method
from earmark.packing import Arrays, Header, pack, prefixed, within

_HIGHEST_FAR = 0.5
_TAIL_RATES = RATES // 4


@dataclass(frozen=True, eq=False)
class Calibration:
    """A pairing that the material lacked has no `thresholds`, and its trials are never settled.

    A population may loosen a threshold to the one for `loosening` times the rate, and no further.
    A `shipped` calibration that a store holds gives way to the one that is shipped now.
    """

    cohort: Cohort
    thresholds: dict[Pairing, Thresholds]
    lowest_far: float
    loosening: float = 1.0
    shipped: bool = False

    def thresholds_for(self, pairing: Pairing) -> Thresholds | None:
        return self.thresholds.get(pairing) or self.thresholds.get(pairing.band)

    def margin_needed(self, thresholds: Thresholds, far: float) -> float:
        """Under `lowest_far`, the tail is taken to be exponential, as it is just above."""
        rates, margins = log_rates(self.lowest_far), thresholds.margins
        slope = (margins[0] - margins[_TAIL_RATES]) / (rates[_TAIL_RATES] - rates[0])
        beyond = max(rates[0] - np.log(far), 0)
        return float(np.interp(np.log(far), rates, margins) + slope * beyond)

    @cached_property
    def digest(self) -> str:
        header, arrays = self.parts()
        return hashlib.sha256(pack("calibration", header, arrays)).hexdigest()

    def parts(self) -> tuple[Header, Arrays]:
        header = {
            "normalisation": self.cohort.normalisation,
            "terms": {pairing.label: each.terms for pairing, each in self.thresholds.items()},
            "lowest_far": self.lowest_far,
            "loosening": self.loosening,
            "shipped": self.shipped,
        }
        compensation = self.cohort.scorer.compensation
        parts = {
            "compensation": compensation.arrays() if compensation else {},
            "references": stacked_sides(self.cohort.references),
            "probes": stacked_sides(self.cohort.probes),
            **{pairing.label: each.arrays() for pairing, each in self.thresholds.items()},
        }
        named = (prefixed(name, part).items() for name, part in parts.items())
        return header, {name: array for part in named for name, array in part}

    @classmethod
    def from_parts(cls, method: Method, header: Header, arrays: Arrays) -> "Calibration":
        """Raises `ValueError` or the like if the parts do not fit together."""
        compensation = within("compensation", arrays)
        scorer = Scorer(method, Compensation(**compensation) if compensation else None)
        references, probes = (
            unstacked_sides(within(role, arrays)) for role in ("references", "probes")
        )
        cohort = Cohort(scorer, header["normalisation"], references, probes)
        if references or probes or cohort.normalisation != "none":
            scorer.matrix(scorer.batch(references[:1]), scorer.batch(probes[:1]))
        lowest_far, loosening = header["lowest_far"], header["loosening"]
        sound = cohort.normalisation in NORMALISATIONS and 0 < lowest_far < _HIGHEST_FAR
        if not sound or loosening < 1:
            raise ValueError("misshapen calibration")
        thresholds = {
            Pairing[label.upper()]: Thresholds(tuple(terms), **within(label, arrays))
            for label, terms in header["terms"].items()
        }
        return cls(cohort, thresholds, lowest_far, loosening, bool(header["shipped"]))


def log_rates(lowest_far: float) -> np.ndarray:
    """The logs of the false-accept rates for which `Thresholds.margins` are measured."""
    step = np.log(_HIGHEST_FAR / lowest_far) / (RATES - 1)
    return np.asarray(np.log(lowest_far) + step * np.arange(RATES))
