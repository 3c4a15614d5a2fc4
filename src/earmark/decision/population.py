"""What a store's own voiceprints show of its impostors: the second of a verdict's two layers.

Enrolled people are each other's impostors. So each member's reference is scored against the other
members' pieces, and a trial is measured against those scores, much as in S-norm:

    z = (score - reference's mean - probe's mean + grand mean) / spread

The three means take out whatever everyone shares. The spread is the population's own, widened for a
side whose scores vary more than most: one that is long, or has near neighbours.
"""

from collections.abc import Sequence
from math import comb
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from earmark.decision.pairing import Pairing
from earmark.decision.scorer import Scorer
from earmark.decision.side import Side
from earmark.labels import lot

# Members of one band. With fewer, the population says nothing; with these, it begins to loosen
# thresholds; and with these it does so in full, or decides where there is no calibration.
FEWEST_MEMBERS, LOOSENING_MEMBERS, AMPLE_MEMBERS = 4, 12, 20
# More would move no threshold. Without vectors, each score costs far more.
_MOST_WITH_VECTORS, _MOST_WITHOUT = 128, 48
# The spread is read from the upper tail, as far out as leaves this many pairs of members beyond,
# and within these shares of all scores.
_TAIL_PAIRS, _TAIL_SHARES = 4, (0.01, 0.05)
_OUTLIER_SPREADS = 3.5  # a higher score is probably no impostor's, and counts as this high
# Twins score this share of the way from a usual pair's score to a member's against themselves.
_TWIN_LIKENESS, _MEMBERS_PER_TWIN = 0.65, 8
_PRIOR_MEMBERS = 60  # the weight of the population's spread beside a side's own
_SIDES_PER_BLOCK = 4096
_NORMAL = NormalDist()


class Member(NamedTuple):
    """An enrolled speaker. The `pieces` are in the reference's band."""

    name: str
    reference: Side
    pieces: Sequence[Side]


class Claims(NamedTuple):
    """A store's population, and the name to which each of a call's references belongs."""

    population: "Population"
    names: Sequence[str]


def most_members(scorer: Scorer) -> int:
    return _MOST_WITH_VECTORS if scorer.has_vectors else _MOST_WITHOUT


class Population:
    """A bounded, fair sample of each band's members. Calls and wideband speech are kept apart."""

    # Its tail is a model, which was checked down to this rate.
    LOWEST_FAR = 0.0001

    def __init__(self, scorer: Scorer, members: Sequence[Member]) -> None:
        self.sizes: dict[Pairing, int] = {}
        self.bands: dict[Pairing, Band] = {}
        if scorer.method.symmetric:
            # Without pieces, the reference stands in. It is longer, which errs on the strict side.
            members = [each._replace(pieces=each.pieces or [each.reference]) for each in members]
        by_lot = sorted((each for each in members if each.pieces), key=lambda each: lot(each.name))
        for narrow in (False, True):
            own = [each for each in by_lot if each.reference.quality.narrow == narrow]
            own, pairing = own[: most_members(scorer)], Pairing.within(narrow=narrow)
            self.sizes[pairing] = len(own)
            if len(own) >= FEWEST_MEMBERS:
                self.bands[pairing] = Band(scorer, own)


def speakers_needed(population: Population | None) -> int:
    """How many more it takes for verdicts without a calibration."""
    return max(0, AMPLE_MEMBERS - (max(population.sizes.values()) if population else 0))


class Band:
    """The members of one band, and their scores against each other."""

    def __init__(self, scorer: Scorer, members: Sequence[Member]) -> None:
        self.size, self._scorer = len(members), scorer
        self._places = {member.name: at for at, member in enumerate(members)}
        self._references = scorer.batch([member.reference for member in members])
        self._pieces = scorer.batch([piece for member in members for piece in member.pieces])
        self.crowding = float(np.median(scorer.crowding([member.reference for member in members])))
        self._owners = np.repeat(np.arange(self.size), [len(member.pieces) for member in members])
        scores = scorer.matrix(self._references, self._pieces)
        self._twins = _twins(scores, self._owners)
        others = self._others(np.arange(self.size))
        middle, spread = _middle_and_spread(scores[others], max(_TAIL_SHARES))
        self._ceiling = middle + _OUTLIER_SPREADS * spread
        scores = scores.clip(max=self._ceiling)
        self._mean = float(scores.mean(where=others))
        self._reference_offsets = scores.mean(axis=1, where=others) - self._mean
        self._piece_offsets = scores.mean(axis=0, where=others) - self._mean
        residuals = scores - self._reference_offsets[:, None] - self._piece_offsets
        share = float(np.clip(_TAIL_PAIRS / comb(self.size, 2), *_TAIL_SHARES))
        self._spread = _middle_and_spread(residuals[others], share)[1]

    def against(
        self, references: np.ndarray, names: Sequence[str], probes: np.ndarray
    ) -> "Standardiser":
        """For trials between these two batches. A claimed speaker is left out of their own."""
        claimed = np.array([self._places.get(name, -1) for name in names])
        moments = []
        for start in range(0, len(references), _SIDES_PER_BLOCK):
            block = slice(start, start + _SIDES_PER_BLOCK)
            scores = self._scorer.matrix(references[block], self._pieces)
            scores = scores.clip(max=self._ceiling) - self._piece_offsets
            others = self._others(claimed[block])
            moments.append([scores.mean(axis=1, where=others), scores.var(axis=1, where=others)])
        scores = self._scorer.matrix(self._references, probes).clip(max=self._ceiling)
        by_member = scores - self._reference_offsets[:, None]
        means, variances = np.hstack(moments)
        own = np.array([claimed, self._twins[claimed]])
        return Standardiser(self._mean, self._spread, own, means, variances, by_member)

    def _others(self, members: np.ndarray) -> np.ndarray:
        """A (members, pieces) mask of the pieces that are neither their own nor their twin's."""
        own, twin = members[:, None], self._twins[members, None]
        return np.asarray((own != self._owners) & (twin != self._owners))


class Standardiser:
    def __init__(
        self,
        mean: float,
        spread: float,
        claimed: np.ndarray,
        reference_means: np.ndarray,
        reference_variances: np.ndarray,
        by_member: np.ndarray,
    ) -> None:
        """`by_member` is the (members, probes) of scores, and `claimed` is (2, references) of its
        rows: the claimed speaker's and their twin's, or -1."""
        self._mean, self._spread, self._claimed = mean, spread, claimed
        self._reference_means, self._reference_variances = reference_means, reference_variances
        self._by_member = by_member.astype(np.float64) - mean
        self._sums, self._squares = self._by_member.sum(axis=0), (self._by_member**2).sum(axis=0)

    def z(self, raw: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """For the raw scores of references[rows] against probes[columns]."""
        claimed = self._claimed[:, rows]
        own = self._by_member[claimed, columns] * (claimed >= 0)
        count = len(self._by_member) - (claimed >= 0).sum(axis=0)
        probe_offset = (self._sums[columns] - own.sum(axis=0)) / count
        probe_variance = (self._squares[columns] - (own**2).sum(axis=0)) / count - probe_offset**2
        own_variance = (probe_variance + self._reference_variances[rows]) / 2
        weight = count / (count + _PRIOR_MEMBERS)
        variance = self._spread**2 + weight * (own_variance - self._spread**2).clip(min=0)
        return np.asarray((raw - self._reference_means[rows] - probe_offset) / np.sqrt(variance))


def _twins(scores: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """For each member, the one who is probably the same person, or -1; and a last -1 for nobody.

    In a small store, one voice under two names would pass for the impostors' whole upper tail. Few
    pairs are excused, since in a crowded store many people are that alike.
    """
    size = len(scores)
    pairs = np.add.reduceat(scores, np.searchsorted(owners, range(size)), axis=1) / np.bincount(
        owners
    )
    first, second = np.triu_indices(size, 1)
    alike = (pairs + pairs.T)[first, second] / 2
    usual, own = np.median(alike), np.median(pairs.diagonal())
    twins = np.full(size + 1, -1)
    for at in np.argsort(-alike)[: 1 + size // _MEMBERS_PER_TWIN]:
        pair = [first[at], second[at]]
        if alike[at] > usual + _TWIN_LIKENESS * (own - usual) and (twins[pair] < 0).all():
            twins[pair] = pair[::-1]
    return twins


def _middle_and_spread(values: np.ndarray, share: float) -> tuple[float, float]:
    """The median, and the deviation of a Gaussian whose top `share` begins where theirs does."""
    middle, upper = np.quantile(values, [0.5, 1 - share]).tolist()
    return middle, (upper - middle) / _NORMAL.inv_cdf(1 - share) + 1e-9
