"""Fit what is taken out of vectors, and the estimate of how crowded their domain is."""

from collections.abc import Collection, Sequence

import numpy as np

from earmark.decision.compensation import (
    UNRESTRAINED_FEATURES,
    Compensation,
    crowding_features,
    impairments,
)
from earmark.decision.fitting.material import Domain, alike
from earmark.decision.scorer import Scorer
from earmark.labels import numbered
from earmark.methods import Method
from earmark.methods.embedding import unit

# These were chosen on corpora left out of the fit. Results hardly move within a factor of two.
_SHIFT_WEIGHT = 0.8
_ANCHORS = 1000
_CROWDING_RIDGE = 1e-5
# About the second nearest of fifteen: the highest that a small domain can show with any steadiness.
_CROWDING_QUANTILE = 0.93
_PROBES_PER_DOMAIN = 48  # times its weight
_FEWEST_SPEAKERS = 8
_ORDINARY_QUANTILE = 0.99


def fit_shifts(method: Method, domains: Sequence[Domain]) -> Compensation:
    """Least squares within each voice, so that who was heard where does not enter."""
    sides = [sample.side for domain in domains for sample in domain.probes]
    voices = numbered((each.corpus, sample.speaker) for each in domains for sample in each.probes)

    def within_voice(values: np.ndarray) -> np.ndarray:
        totals = np.zeros((voices.max() + 1, values.shape[1]))
        np.add.at(totals, voices, values)
        return np.asarray(values - (totals / np.bincount(voices)[:, None])[voices])

    vectors = unit(Scorer(method).batch(sides))
    shifts = np.linalg.lstsq(within_voice(impairments(sides)), within_voice(vectors), rcond=0.01)[0]
    return Compensation(shifts=shifts.astype(np.float32))


class DomainVectors:
    """A domain's unit vectors in one band: each speaker's longest reference, and some probes."""

    def __init__(self, method: Method, domain: Domain, *, narrow: bool) -> None:
        self.corpus, self.weight, self.narrow = domain.corpus, domain.weight, narrow
        self.is_ordinary = not domain.families
        by_length = sorted(domain.references, key=lambda each: each.side.quality.speech_s)
        references = [
            *{s.speaker: s for s in by_length if s.side.quality.narrow == narrow}.values()
        ]
        probes = [each for each in domain.probes if each.side.quality.narrow == narrow]
        self.is_ample = min(len(references), len(probes)) >= _FEWEST_SPEAKERS
        if not self.is_ample:
            return
        self.references, every = (
            unit(Scorer(method).batch([each.side for each in samples]))
            for samples in (references, probes)
        )
        self.mean = every.mean(axis=0)
        order = np.random.default_rng(0).permutation(len(probes))
        chosen = order[: round(_PROBES_PER_DOMAIN * self.weight)]
        self.probes = every[chosen]
        self._own = alike(references, [probes[at] for at in chosen], lambda each: each.speaker)

    def crowding(self, projection: np.ndarray) -> np.ndarray:
        """For each probe, how high the nearest of the other speakers score."""
        scores = unit(self.references @ projection) @ unit(self.probes @ projection).T
        ranked = np.sort(np.where(self._own, -1, scores), axis=0)
        return np.asarray(ranked[round(_CROWDING_QUANTILE * (len(ranked) - 1))])


def domain_vectors(method: Method, domains: Sequence[Domain]) -> list[DomainVectors]:
    every = (DomainVectors(method, d, narrow=narrow) for d in domains for narrow in (False, True))
    return [each for each in every if each.is_ample]


def fit_projection(domains: Sequence[DomainVectors], *, private: Collection[str]) -> Compensation:
    """projection = (I + SHIFT_WEIGHT * B) ** -0.5

    B is the second moment of the domains' means, in units of the variance that a unit vector has
    in an average direction. No anchor is drawn from a `private` corpus.
    """
    weights = np.array([domain.weight for domain in domains])
    means = np.array([domain.mean for domain in domains], np.float64)
    dims = means.shape[1]
    between = dims * (means.T * weights) @ means / weights.sum()
    values, axes = np.linalg.eigh(np.eye(dims) + _SHIFT_WEIGHT * between)
    projection = (axes / np.sqrt(values)).astype(np.float32)
    anchors = _anchors([domain for domain in domains if domain.corpus not in private])
    return Compensation(None, projection, anchors, *_fit_crowding(domains, projection, anchors))


def _anchors(domains: Sequence[DomainVectors]) -> np.ndarray:
    """About as many from each domain."""
    rng, each = np.random.default_rng(0), -(-_ANCHORS // len(domains))
    drawn = np.vstack([rng.permutation(domain.references)[:each] for domain in domains])
    return rng.permutation(drawn)[:_ANCHORS]


def _fit_crowding(
    domains: Sequence[DomainVectors], projection: np.ndarray, anchors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A ridge regression over all the domains' probes; and its most for ordinary speech."""
    narrow = np.concatenate([np.full(len(domain.probes), domain.narrow) for domain in domains])
    probes = np.vstack([domain.probes for domain in domains])
    features = crowding_features(probes, narrow, projection, anchors)
    wanted = np.concatenate([domain.crowding(projection) for domain in domains])
    ridge = np.full(features.shape[1], _CROWDING_RIDGE * len(features))
    ridge[:UNRESTRAINED_FEATURES] /= 100
    solved = np.linalg.solve(features.T @ features + np.diag(ridge), features.T @ wanted)
    ordinary = np.concatenate([np.full(len(each.probes), each.is_ordinary) for each in domains])
    most = np.quantile((features @ solved)[ordinary], _ORDINARY_QUANTILE)
    return np.asarray(solved, np.float32), np.asarray(most, np.float32)
