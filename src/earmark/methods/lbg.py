"""Codebook design by splitting (Linde, Buzo and Gray, 1980), with nothing random in it."""

import numpy as np

_SPLIT_SHARE = 0.05
_MAX_ITERATIONS = 10
_SETTLED = 0.005


def lbg(
    vectors: np.ndarray, size: int, *, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """(frames, dims) -> up to `size` codewords, and the weight of the frames in each cell.

    There are fewer codewords only where there are too few distinct frames.
    """
    weights = np.ones(len(vectors)) if weights is None else weights
    if len(vectors) <= size:
        return vectors.astype(np.float32), weights.astype(np.float32)
    cells = _Cells(vectors, weights)
    # Slightly unequal, or a cell that lies square across the diagonal would never split.
    shares = _SPLIT_SHARE * 1.001 ** np.linspace(0, 1, vectors.shape[1])
    # Each round drops the empty cells, and the next splits others in their place.
    for _ in range(2 * size.bit_length()):
        if len(cells.codebook) == size:
            break
        spread = cells.spread()
        distortion = spread.sum(axis=1) * cells.weights
        worst = np.argsort(-distortion, kind="stable")[: size - len(spread)]
        worst = worst[distortion[worst] > 1e-12]
        if not len(worst):
            break
        offset = shares * np.sqrt(spread[worst])
        codebook = np.concatenate([cells.codebook, cells.codebook[worst] - offset])
        codebook[worst] += offset
        cells.settle(codebook)
    return cells.codebook.astype(np.float32), cells.weights.astype(np.float32)


def lifted_vectors(vectors: np.ndarray) -> np.ndarray:
    """With `lifted_codewords`, makes |c|^2 - 2 x.c a single matrix product."""
    return np.column_stack([vectors, np.ones(len(vectors), vectors.dtype)])


def lifted_codewords(codebook: np.ndarray) -> np.ndarray:
    return np.concatenate([-2 * codebook, np.vecdot(codebook, codebook)[:, None]], axis=1)


class _Cells:
    """A partition of weighted vectors, refined by Lloyd's iteration."""

    def __init__(self, vectors: np.ndarray, weights: np.ndarray) -> None:
        self._lifted = lifted_vectors(vectors.astype(np.float64))
        self._weighted = self._lifted * weights[:, None]
        self._squares = self._weighted[:, :-1] * vectors
        self._energy = self._squares.sum()
        self._positions = np.arange(len(vectors))
        self._assign(np.zeros(len(vectors), np.intp), 1)

    def settle(self, codebook: np.ndarray) -> None:
        previous = np.inf
        for _ in range(_MAX_ITERATIONS):
            nearest = (self._lifted @ lifted_codewords(codebook).T).argmin(axis=1)
            self._assign(nearest, len(codebook))
            codebook = self.codebook
            distortion = self._energy - self.weights @ np.vecdot(codebook, codebook)
            if previous - distortion <= _SETTLED * distortion:
                return
            previous = distortion

    def spread(self) -> np.ndarray:
        """(cells, dims) of variance."""
        mean_squares = self._members @ self._squares / self.weights[:, None]
        spread: np.ndarray = np.maximum(mean_squares - self.codebook**2, 0)
        return spread

    def _assign(self, nearest: np.ndarray, count: int) -> None:
        self._members = np.zeros((count, len(nearest)))
        self._members[nearest, self._positions] = 1
        totals = self._members @ self._weighted
        if np.count_nonzero(totals[:, -1]) < count:
            filled = totals[:, -1] > 0
            totals, self._members = totals[filled], self._members[filled]
        self.weights = totals[:, -1]
        self.codebook = totals[:, :-1] / totals[:, -1:]
