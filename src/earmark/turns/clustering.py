"""Which windows are of one voice, without being told how many voices there are.

Two clusters are compared by the correlation of their voices, corrected for the noise of short
windows (Spearman, 1904):

    likeness = mean cosine between them / sqrt(product of the mean cosines within each)

That is near 1 for one voice, whatever the model and however poor the audio.
"""

from typing import NamedTuple

import numpy as np

from earmark.methods.embedding import unit


class Unlikeness(NamedTuple):
    """Two clusters are two voices if their likeness is under `most`, and with an allowance for
    chance is still under `most_by_chance`."""

    most: float
    most_by_chance: float


CERTAIN = Unlikeness(0.65, 0.85)  # splits about one in 100 recordings of one voice
PROBABLE = Unlikeness(0.8, 0.9)  # for where joining two people is worse than splitting one

_CHANCE_COSINE = 0.15  # how far one window's cosine may be off
_LEAST_COHESION = 0.05
_NEIGHBOUR_WEIGHT = 0.3  # the windows on each side are probably of the same voice
_MOST_CLUSTERS = 96  # to begin with, and so the most voices that are told apart
_CHANGE_COSINE = 0.08  # what a change of voice must gain
_REFINEMENTS = 2


def label_voices(vectors: np.ndarray, unlikeness: Unlikeness) -> np.ndarray:
    """(windows, dims) of unit vectors in the order spoken -> each window's voice, from 0."""
    labels = _merged(vectors, _small_clusters(vectors), unlikeness)
    for _ in range(_REFINEMENTS if labels.any() else 0):
        labels = _merged(vectors, _smoothest_path(_closeness(vectors, labels)), unlikeness)
    return labels


def _small_clusters(vectors: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster, linkage  # SciPy loads slowly

    smoothed = vectors.copy()
    smoothed[1:] += _NEIGHBOUR_WEIGHT * vectors[:-1]
    smoothed[:-1] += _NEIGHBOUR_WEIGHT * vectors[1:]
    if (count := min(len(vectors) // 2, _MOST_CLUSTERS)) < 2:
        return np.zeros(len(vectors), int)
    return np.asarray(fcluster(linkage(unit(smoothed), "average"), count, "maxclust"))


def _merged(vectors: np.ndarray, labels: np.ndarray, unlikeness: Unlikeness) -> np.ndarray:
    """Join the closest two clusters that may be one voice, until none are left."""
    labels = np.unique(labels, return_inverse=True)[1]
    sums, counts = _sums(vectors, labels), np.bincount(labels).astype(float)
    while len(counts) > 1:
        means = sums / counts[:, None]
        between = means @ means.T
        candidates = np.where(_are_two_voices(between, counts, unlikeness), -np.inf, between)
        np.fill_diagonal(candidates, -np.inf)
        if not np.isfinite(candidates.max()):
            break
        kept, gone = sorted(divmod(int(candidates.argmax()), len(counts)))
        sums[kept] += sums[gone]
        counts[kept] += counts[gone]
        sums, counts = np.delete(sums, gone, axis=0), np.delete(counts, gone)
        labels = np.where(labels == gone, kept, labels - (labels > gone))
    return labels


def _are_two_voices(between: np.ndarray, counts: np.ndarray, unlikeness: Unlikeness) -> np.ndarray:
    """A (clusters, clusters) mask. A lone window may be a cough, and is never a voice."""
    within = (between.diagonal() * counts - 1) / (counts - 1).clip(min=1)
    cohesion = np.sqrt(np.outer(*[within.clip(min=_LEAST_COHESION)] * 2))
    chance = _CHANCE_COSINE * np.sqrt(np.add.outer(1 / counts, 1 / counts))
    unlike = between < unlikeness.most * cohesion
    surely = between + chance < unlikeness.most_by_chance * cohesion
    return np.asarray(unlike & surely & (np.minimum.outer(counts, counts) > 1))


def _closeness(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(windows, voices) of cosines, each window being left out of its own voice."""
    sums = _sums(vectors, labels)
    closeness = vectors @ unit(sums).T
    closeness[np.arange(len(labels)), labels] = np.vecdot(vectors, unit(sums[labels] - vectors))
    return np.asarray(closeness)


def _smoothest_path(closeness: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm, with one cost for any change of voice."""
    totals = closeness.copy()
    for at in range(1, len(totals)):
        totals[at] += totals[at - 1].clip(min=totals[at - 1].max() - _CHANGE_COSINE)
    path = totals.argmax(axis=1)
    for at in range(len(totals) - 2, -1, -1):
        if totals[at, path[at + 1]] >= totals[at].max() - _CHANGE_COSINE:
            path[at] = path[at + 1]
    return np.asarray(path)


def _sums(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.asarray(np.eye(labels.max() + 1, dtype=np.float32)[labels].T @ vectors)
