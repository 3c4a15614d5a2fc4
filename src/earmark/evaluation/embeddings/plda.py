"""Two-covariance PLDA (Brümmer and de Villiers, 2010).

A speaker's centre is drawn from N(mean, between), and each of their embeddings from
N(centre, within). A score is the natural log of the likelihood ratio of one speaker against two.
"""

from dataclasses import dataclass

import numpy as np

from earmark.errors import UsageError

_EM_STEPS = 10
# A variance this small beside the largest is float32's rounding, not the data's.
_NEGLIGIBLE = 1e-10
_ROWS_PER_BLOCK = 8192


@dataclass(frozen=True, eq=False)
class Plda:
    """In `(x - mean) @ transform`, within is the identity and between is `diag(between)`.

    A score is the dot product of a row of `references` with a row of `probes`.
    """

    mean: np.ndarray
    transform: np.ndarray
    between: np.ndarray

    def references(self, means: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """For references that are each the mean of `counts` embeddings."""
        centre, uncertainty = _posterior(self._project(means), counts, self.between)
        same, different = 1 + uncertainty, 1 + self.between
        offset = (np.log(different / same) - centre**2 / same).sum(axis=1, keepdims=True) / 2
        return np.hstack([centre / same, (1 / different - 1 / same) / 2, offset], dtype=np.float32)

    def probes(self, vectors: np.ndarray) -> np.ndarray:
        points = self._project(vectors)
        return np.hstack([points, points**2, np.ones((len(points), 1))], dtype=np.float32)

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray((vectors - self.mean) @ self.transform)


def fit_plda(vectors: np.ndarray, speakers: np.ndarray) -> Plda:
    """The maximum-likelihood model of (recordings, dims) vectors, whose speakers count from 0.

    It starts from the moments, which are the answer if all speakers have as many recordings.
    Expectation-maximisation then weighs those who have few against those who have many.
    """
    counts = np.bincount(speakers)
    centres = group_means(vectors, speakers)
    mean = centres.mean(axis=0, dtype=float)
    scatter = np.zeros((vectors.shape[1],) * 2)
    for start in range(0, len(vectors), _ROWS_PER_BLOCK):
        block = slice(start, start + _ROWS_PER_BLOCK)
        residuals = vectors[block].astype(float) - centres[speakers[block]]
        scatter += residuals.T @ residuals
    centres = centres - mean
    transform = _whitening(scatter, centres, spare=len(vectors) - len(counts))
    means = centres @ transform
    within = np.eye(transform.shape[1])
    between = means.T @ means / len(counts) - within * np.mean(1 / counts)
    for _ in range(_EM_STEPS):
        transform, variances = _diagonalised(transform, within, between)
        means = centres @ transform
        centre, uncertainty = _posterior(means, counts, variances)
        errors = (means - centre) * np.sqrt(counts)[:, None]
        between = centre.T @ centre / len(counts) + np.diag(uncertainty.mean(axis=0))
        within = transform.T @ scatter @ transform + errors.T @ errors
        within = (within + np.diag(counts @ uncertainty)) / len(vectors)
    return Plda(mean, *_diagonalised(transform, within, between))


def group_means(
    vectors: np.ndarray, groups: np.ndarray, rows: np.ndarray | None = None
) -> np.ndarray:
    """The mean of each group, counted from 0. `groups` labels `vectors[rows]`, or all of them."""
    from scipy.sparse import csr_array

    rows = np.arange(len(vectors)) if rows is None else rows
    weights = (1 / np.bincount(groups))[groups].astype(vectors.dtype)
    return np.asarray(
        csr_array((weights, (groups, rows)), (groups.max() + 1, len(vectors))) @ vectors
    )


def _whitening(scatter: np.ndarray, centres: np.ndarray, *, spare: int) -> np.ndarray:
    """Makes within the identity. Directions in which nothing varies, such as dead units, go."""
    spread, axes = np.linalg.eigh(scatter + centres.T @ centres)
    axes = axes[:, spread > _NEGLIGIBLE * spread[-1]]
    variances, rotation = np.linalg.eigh(axes.T @ scatter @ axes)
    if not len(variances) or variances[0] <= _NEGLIGIBLE * spread[-1]:
        raise UsageError(
            f"the cohort is too small for PLDA: beyond each speaker's first, it needs at least "
            f"{len(scatter)} recordings that differ, and it has {spare:,} in all"
        )
    return np.asarray(axes @ rotation * np.sqrt(spare / variances))


def _diagonalised(
    transform: np.ndarray, within: np.ndarray, between: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    from scipy.linalg import eigh

    variances, axes = eigh(between, within)
    return transform @ axes, variances.clip(min=0)


def _posterior(
    means: np.ndarray, counts: np.ndarray, between: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each speaker's centre, given the mean of `counts` embeddings."""
    uncertainty = between / (1 + counts[:, None] * between)
    return counts[:, None] * uncertainty * means, uncertainty
