"""How a calibration and a population make one verdict.

A trial is accepted only if both layers accept it. A large population earns the right to ask the
calibration for a laxer rate, down to a floor that no population can move.

A search shares its rate among its trials. Where one stands clear of its runner-up, the population's
tail answers for that share, and the floor is that of a lone trial.
"""

from functools import partial
from math import log10
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from earmark.decision.calibration import Calibration
from earmark.decision.population import AMPLE_MEMBERS, LOOSENING_MEMBERS
from earmark.decision.terms import MeasuredTrials
from earmark.decision.thresholds import Thresholds

_WITHOUT_A_FLOOR = 1.3  # a factor on z, where no calibration stands behind the population
# A small population's spread is a rough estimate. So it overrules the calibration only where
# impostors would score as high this many times as often as the rate allows.
_VETO_RATES = 2
# A reference whose crowding is above the members' by this much begins to be odd, and is wholly so.
_ODD_CROWDING = (0.06, 0.14)
# Without a calibration, true speakers are taken to lie this many spreads above impostors.
_ASSUMED_SEPARATION = 5.0
# Lookalikes make the far tail exponential. These follow the 1,600 speakers of Speech Commands.
_GAUSSIAN_DOWN_TO, _SPREADS_PER_DECADE = 3e-5, 1.0
# A runner-up is close if it scores above what this many of a query's impostors should reach.
_CLOSE_IMPOSTORS = 4


class Query(NamedTuple):
    """One false-accept budget, for so many enrolled `speakers` against so many heard `voices`.

    It is the system's rate, unless it has a `far` of its own.
    """

    speakers: int = 1
    voices: int = 1
    far: float | None = None

    def share(self, far: float) -> float:
        return (self.far or far) / (self.speakers * self.voices)


ONE_TRIAL = Query()


class Ruling(NamedTuple):
    llr: np.ndarray
    accepted: np.ndarray
    rejected: np.ndarray


class Standing(NamedTuple):
    """Trials' z in a population of so many members, whose usual `crowding` is given too."""

    z: np.ndarray
    members: int
    crowding: float


def trust(members: int) -> float:
    """From 0 for a population that may only tighten, to 1 for one that may loosen in full."""
    return min(max((members - LOOSENING_MEMBERS) / (AMPLE_MEMBERS - LOOSENING_MEMBERS), 0), 1)


def calibrated_ruling(
    calibration: Calibration,
    thresholds: Thresholds,
    far: float,
    query: Query,
    trials: MeasuredTrials,
    probes: np.ndarray,
    standing: Standing | None,
) -> Ruling:
    """`probes` numbers each trial's probe. A search must bring each probe's best two trials."""
    margin, llr, too_low = thresholds.place(trials)
    share, margin_at = query.share(far), partial(calibration.margin_needed, thresholds)
    needed = margin_at(share)
    accepted = margin > needed
    if standing is not None:
        z, members, crowding = standing
        loosening = calibration.loosening ** trust(members)
        floor: np.ndarray | float = margin_at(share * loosening)
        if query.speakers > 1:
            # In a mixed store, a few who share a microphone are closer than the population shows.
            closeness = _runners_up(margin, probes) - margin_at(_CLOSE_IMPOSTORS / query.speakers)
            lowest = margin_at((query.far or far) * loosening)
            floor = np.clip(lowest + closeness, lowest, floor)
        # The population can only vouch for people who were recorded as its members were.
        oddness = np.interp(trials.reference.crowding - crowding, _ODD_CROWDING, (0, 1))
        loosened = floor + oddness * (needed - floor)
        accepted &= z > z_needed(min(share * _VETO_RATES ** (1 - trust(members)), 0.5))
        accepted |= (margin > loosened) & (z > z_needed(share))
        llr = np.minimum(llr, _highest_llr(z))
    accepted &= np.isfinite(margin)
    return Ruling(llr, accepted, too_low & ~accepted)


def uncalibrated_ruling(far: float, standing: Standing) -> Ruling:
    """The llr is that of two Gaussians with one spread."""
    z = standing.z
    llr = np.minimum(_ASSUMED_SEPARATION * (z - _ASSUMED_SEPARATION / 2), _highest_llr(z))
    accepted = z > _WITHOUT_A_FLOOR * z_needed(far)
    return Ruling(llr, accepted, (z < 0) & ~accepted)


def z_needed(far: float) -> float:
    """A Gaussian's quantile serves at first, since the spread is read from the upper tail."""
    decades = max(log10(_GAUSSIAN_DOWN_TO / far), 0)
    return -NormalDist().inv_cdf(max(far, _GAUSSIAN_DOWN_TO)) + _SPREADS_PER_DECADE * decades


def _runners_up(margin: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """For each trial, the second highest margin of its probe. Infinite where that is unknown."""
    order = np.lexsort((-margin, probes))
    _, firsts, counts = np.unique(probes[order], return_index=True, return_counts=True)
    seconds = np.where(counts > 1, margin[order[firsts + (counts > 1)]], np.inf)
    return np.asarray(seconds[np.unique(probes, return_inverse=True)[1]])


def _highest_llr(z: np.ndarray) -> np.ndarray:
    """What impostors reach with chance P is no evidence beyond -ln P, by Markov's inequality.

    P is taken from the Gaussian tail's bound, exp(-z ** 2 / 2) / 2.
    """
    return np.asarray(z.clip(min=0) ** 2 / 2 + np.log(2))
