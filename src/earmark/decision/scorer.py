"""Raw scores of many sides at once, in tiles where the trials are dense and by reference if not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.decision.compensation import compensate
from earmark.decision.side import Side
from earmark.methods import Embedding, Method
from earmark.methods.embedding import stack, unit

_CELLS_PER_TILE = 1 << 22
# Roughly how many cells of a tile cost as much as one trial gathered by its reference.
_VECTOR_GAIN, _TEMPLATE_GAIN = 30, 2


@dataclass(frozen=True, eq=False)
class Scorer:
    """A batch is an array with a row for each side: its unit vector, or else its template."""

    method: Method
    shifts: np.ndarray | None = None

    @property
    def has_vectors(self) -> bool:
        return isinstance(self.method, Embedding)

    def batch(self, sides: Sequence[Side]) -> np.ndarray:
        if not self.has_vectors:
            return np.fromiter((side.template for side in sides), object, len(sides))
        vectors = unit(stack([side.template for side in sides]))
        return vectors if self.shifts is None else compensate(vectors, sides, self.shifts)

    def matrix(self, references: np.ndarray, probes: np.ndarray) -> np.ndarray:
        if self.has_vectors:
            cosines: np.ndarray = references @ probes.T
            return cosines
        return self.method.score(references.tolist(), probes.tolist())

    def trials(
        self, references: np.ndarray, probes: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """The scores of references[rows] against probes[columns]."""
        gain = _VECTOR_GAIN if self.has_vectors else _TEMPLATE_GAIN
        dense = len(rows) * gain >= len(references) * len(probes)
        height = max(1, _CELLS_PER_TILE // len(probes)) if dense else 1
        scores = np.empty(len(rows))
        for tile, members in _groups(rows // height):
            block = references[tile * height : (tile + 1) * height]
            if dense:
                scores[members] = self.matrix(block, probes)[
                    rows[members] % height, columns[members]
                ]
            else:
                scores[members] = self.matrix(block, probes[columns[members]])[0]
        return scores


def _groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(labels, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if len(members):
            yield int(labels[members[0]]), members
