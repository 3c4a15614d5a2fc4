"""Raw scores of many sides at once, in tiles where the trials are dense and by reference if not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from earmark.audio import Audio
from earmark.decision.centre import common_part
from earmark.decision.compensation import IMPAIRMENTS, Compensation, impairments
from earmark.decision.side import Side
from earmark.decision.templates import SideMaker
from earmark.methods import Method, Template, VectorMethod, vector_method
from earmark.methods.embedding import open_embedding, unit
from earmark.methods.encoding import Encoding, Unshared
from earmark.speech import Speech

_CELLS_PER_TILE = 1 << 22
# Roughly how many cells of a tile cost as much as one trial gathered by its reference.
_VECTOR_GAIN, _TEMPLATE_GAIN = 30, 2


@dataclass(frozen=True, eq=False)
class Scorer:
    """A batch is an array with a row for each side: its vector, or else its template."""

    method: Method
    compensation: Compensation | None = None

    @property
    def has_vectors(self) -> bool:
        return self._vector_method is not None

    def vectors(self, sides: Sequence[Side]) -> np.ndarray | None:
        """The method's own, if it has any."""
        method = self._vector_method
        return method.vectors([side.template for side in sides]) if method else None

    def batch(self, sides: Sequence[Side]) -> np.ndarray:
        if (vectors := self.vectors(sides)) is None:
            return np.fromiter((side.template for side in sides), object, len(sides))
        return self.compensated(vectors, impairments(sides))

    def compensated(self, vectors: np.ndarray, impaired: np.ndarray) -> np.ndarray:
        """A batch, from the method's vectors and their sides' `impairments`."""
        return self.compensation.apply(vectors, impaired) if self.compensation else vectors

    def embed(self, audio: Audio) -> np.ndarray:
        """A unit vector by which to tell one recording's voices apart."""
        return np.asarray(self._voice_vectors([self._diarising_method[0].probe(audio)])[0])

    def embed_parts(
        self, speech: Speech, maker: SideMaker | None, parts: Sequence[slice]
    ) -> np.ndarray:
        """As `embed`, for ranges of its samples. With a `maker`, they share one pass."""
        method = self._diarising_method[0]
        encoding: Encoding = Unshared(method, speech.audio)
        if maker:
            encoding = (maker if method is maker.method else SideMaker(method)).encoding(speech)
        return self._voice_vectors([*map(encoding.part, parts)])

    def crowding(self, sides: Sequence[Side]) -> np.ndarray:
        """See `Compensation`. It is 0 where that has no estimate."""
        if self.compensation is None or (vectors := self.vectors(sides)) is None:
            return np.zeros(len(sides))
        return self.compensation.crowding(vectors, sides)

    def sounds_processed(self, side: Side) -> bool:
        most = self.compensation.ordinary_crowding if self.compensation else None
        return most is not None and bool(self.crowding([side])[0] > most)

    def matrix(self, references: np.ndarray, probes: np.ndarray) -> np.ndarray:
        if self.has_vectors:
            return np.asarray(references @ probes.T)
        return self.method.score(references.tolist(), probes.tolist())

    def trials(
        self, references: np.ndarray, probes: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """The scores of references[rows] against probes[columns]."""
        if self.has_vectors:
            return dot_products(references, probes, rows, columns)
        return _in_tiles(self.matrix, _TEMPLATE_GAIN, references, probes, rows, columns)

    def _voice_vectors(self, templates: Sequence[Template]) -> np.ndarray:
        method, common = self._diarising_method
        unimpaired = np.zeros((len(templates), IMPAIRMENTS), np.float32)
        return unit(self.compensated(method.vectors(templates) - common, unimpaired))

    @cached_property
    def _diarising_method(self) -> tuple[VectorMethod, np.ndarray | float]:
        """With what to take from its vectors. One that is too weak for this borrows `builtin`."""
        if method := self._vector_method:
            common = 0.0 if self.compensation else common_part(method)
            if common is not None:
                return method, common
        return _builtin(), 0.0

    @cached_property
    def _vector_method(self) -> VectorMethod | None:
        return vector_method(self.method)


def dot_products(
    references: np.ndarray, probes: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Those of the vectors references[rows] and probes[columns]."""
    return _in_tiles(lambda a, b: a @ b.T, _VECTOR_GAIN, references, probes, rows, columns)


def _in_tiles(
    matrix: Callable[[np.ndarray, np.ndarray], np.ndarray],
    gain: int,
    references: np.ndarray,
    probes: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    dense = len(rows) * gain >= len(references) * len(probes)
    height = max(1, _CELLS_PER_TILE // len(probes)) if dense else 1
    scores = np.empty(len(rows))
    for tile, members in _groups(rows // height):
        block = references[tile * height : (tile + 1) * height]
        if dense:
            scores[members] = matrix(block, probes)[rows[members] % height, columns[members]]
        else:
            scores[members] = matrix(block, probes[columns[members]])[0]
    return scores


@cache
def _builtin() -> VectorMethod:
    return open_embedding(model="builtin")


def _groups(labels: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(labels, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if len(members):
            yield int(labels[members[0]]), members
