"""From embeddings to scores: cosine or PLDA, and then normalisation by a cohort."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from earmark.cores import core_count
from earmark.decision.normalisation import Normalisation, cohort_moments, normalise
from earmark.decision.scorer import dot_products
from earmark.evaluation.embeddings.matching import MatchedTrials
from earmark.evaluation.embeddings.plda import Plda, fit_plda, group_means
from earmark.methods.embedding import unit

_CELLS_PER_BLOCK = 1 << 22
_SIDES_PER_BLOCK = 1024
_MAX_THREADS = 8  # Each holds two blocks, so this bounds the memory.


@dataclass(frozen=True, eq=False)
class BackEnd:
    """Cosine, unless there is a `plda`. `members` are the cohort's, as probes."""

    centre: np.ndarray | None = None
    length_norm: bool = True
    plda: Plda | None = None
    members: np.ndarray | None = None
    normalisation: Normalisation = "none"
    top: int | None = None

    def prepared(self, vectors: np.ndarray) -> np.ndarray:
        centred = vectors if self.centre is None else vectors - self.centre
        return unit(centred) if self.length_norm else centred

    def score(self, vectors: np.ndarray, trials: MatchedTrials) -> np.ndarray:
        """A side of several recordings is the mean of their prepared embeddings."""
        means = group_means(self.prepared(vectors), trials.owners, trials.rows)
        if plda := self.plda:
            counts = np.bincount(trials.owners)
            references = _by_blocks(lambda at: plda.references(means[at], counts[at]), len(means))
            probes = _by_blocks(lambda at: plda.probes(means[at]), len(means))
        else:
            references = probes = unit(means)
        raw = dot_products(references, probes, trials.reference, trials.probe)
        if (members := self.members) is None:
            return raw
        # Both back ends are symmetric, so a recording's moments serve it on either side.
        mean, deviation = _by_blocks(
            lambda at: cohort_moments(references[at] @ members.T, self.normalisation, self.top),
            len(references),
            min(_SIDES_PER_BLOCK, _CELLS_PER_BLOCK // len(members) + 1),
        ).T
        reference, probe = ((mean[at], deviation[at]) for at in (trials.reference, trials.probe))
        return normalise(raw, reference, probe, self.normalisation)


def fit_back_end(
    cohort: np.ndarray,
    speakers: np.ndarray | None,
    *,
    with_plda: bool,
    length_norm: bool,
    normalisation: Normalisation,
    top: int | None,
) -> BackEnd:
    """With `speakers`, each one's mean embedding is one member, as in WeSpeaker's recipes."""
    centre = cohort.mean(axis=0, dtype=float).astype(np.float32)
    prepared = BackEnd(centre, length_norm).prepared
    plda = fit_plda(prepared(cohort), speakers) if with_plda and speakers is not None else None
    members = None
    if normalisation != "none":
        members = prepared(cohort if speakers is None else group_means(cohort, speakers))
        members = plda.probes(members) if plda else members
    return BackEnd(centre, length_norm, plda, members, normalisation, top)


def _by_blocks(
    rows_of: Callable[[slice], np.ndarray], count: int, height: int = _SIDES_PER_BLOCK
) -> np.ndarray:
    """Threads share the work, since the command gives BLAS only one and sorting has no more."""
    first = rows_of(slice(0, 1))
    rows = np.empty((count, first.shape[1]), first.dtype)

    def fill(start: int) -> None:
        rows[start : start + height] = rows_of(slice(start, start + height))

    with ThreadPoolExecutor(min(_MAX_THREADS, core_count())) as threads:
        list(threads.map(fill, range(0, count, height)))
    return rows
