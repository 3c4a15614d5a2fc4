"""Where accepting and rejecting begin, as linear functions of a trial's terms."""

from dataclasses import dataclass

import numpy as np

from earmark.decision.traits import TERMS, Described

RATES = 30


@dataclass(frozen=True, eq=False)
class Boundaries:
    """For the trials of one pairing of bands.

    `impostor` follows the top of impostors' scores, and a trial's margin is its height above that.
    `margins` are what it must exceed for each false-accept rate. `reject` follows the bottom of
    true speakers' scores, and a rejected trial is both below that and under the `doubtful` margin.
    `llr` is the offset and the slope of the llr against the margin.
    `limits` keep the terms within the range that was fitted on.
    """

    impostor: np.ndarray
    margins: np.ndarray
    reject: np.ndarray
    doubtful: np.ndarray
    llr: np.ndarray
    limits: np.ndarray

    def __post_init__(self) -> None:
        shapes = [part.shape for part in vars(self).values()]
        if shapes != [(TERMS,), (RATES,), (TERMS,), (), (2, TERMS), (2, TERMS)]:
            raise ValueError("misshapen boundaries")

    def place(self, trials: Described) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trial's margin, its llr, and whether its score is too low for a true speaker."""
        terms = trials.terms.clip(*self.limits[..., None])
        margin = trials.score - self.impostor @ terms
        offset, slope = self.llr @ terms
        too_low = (trials.score < self.reject @ terms) & (margin < self.doubtful)
        return margin, offset + slope.clip(min=0) * margin, too_low
