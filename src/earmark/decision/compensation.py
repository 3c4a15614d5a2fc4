"""Takes out of an embedding what it shares with every voice that is heard in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.decision.side import Side
from earmark.methods.embedding import unit
from earmark.packing import Arrays

IMPAIRMENTS = 3
UNRESTRAINED_FEATURES = 3
_SIDES_PER_BLOCK = 1024


@dataclass(frozen=True, eq=False)
class Compensation:
    """For a unit vector v, the compensated one is `unit((v - impairments @ shifts) @ projection)`.

    `shifts` is (3, dims): how the telephone band, degradation, and the two together move v.
    `projection` is (dims, dims). It shrinks the directions in which known domains differ, as a soft
    form of nuisance attribute projection (Solomonoff, Campbell and Boardman, 2005).

    What projection cannot give back is the detail that processing destroys: voices then crowd
    together. A side's `crowding` estimates how high the nearest impostors would score, if they
    were recorded as it was. It is a kernel regression on `anchors`, a broad cohort's vectors:

        crowding = crowding_weights @ [1, narrow, |v @ projection|, v, max(anchors @ v, 0) ** 4]

    It has either the `shifts`, or the rest.
    """

    shifts: np.ndarray | None = None
    projection: np.ndarray | None = None
    anchors: np.ndarray | None = None
    crowding_weights: np.ndarray | None = None
    ordinary_crowding: np.ndarray | None = None  # the most that unprocessed speech has

    def __post_init__(self) -> None:
        parts = (self.projection, self.anchors, self.crowding_weights)
        if shapes := [part.shape for part in parts if part is not None]:
            members, dims = shapes[1]
            if shapes != [(dims, dims), (members, dims), (UNRESTRAINED_FEATURES + dims + members,)]:
                raise ValueError("misshapen compensation")

    def apply(self, vectors: np.ndarray, impaired: np.ndarray) -> np.ndarray:
        if self.shifts is not None:
            vectors = unit(vectors) - impaired @ self.shifts
        return unit(vectors if self.projection is None else vectors @ self.projection)

    def crowding(self, vectors: np.ndarray, sides: Sequence[Side]) -> np.ndarray:
        crowding = np.zeros(len(sides))
        if self.projection is None or self.anchors is None or self.crowding_weights is None:
            return crowding
        vectors, narrow = unit(vectors), np.array([side.quality.narrow for side in sides])
        for start in range(0, len(sides), _SIDES_PER_BLOCK):
            at = slice(start, start + _SIDES_PER_BLOCK)
            features = crowding_features(vectors[at], narrow[at], self.projection, self.anchors)
            crowding[at] = features @ self.crowding_weights
        return crowding

    def arrays(self) -> Arrays:
        return {name: array for name, array in vars(self).items() if array is not None}


def impairments(sides: Sequence[Side]) -> np.ndarray:
    """(sides, IMPAIRMENTS): the telephone band, degradation, and the two together."""
    narrow, degradation = np.array(
        [(side.quality.narrow, side.quality.degradation) for side in sides], np.float32
    ).T
    return np.column_stack([narrow, degradation, narrow * degradation])


def crowding_features(
    vectors: np.ndarray, narrow: np.ndarray, projection: np.ndarray, anchors: np.ndarray
) -> np.ndarray:
    """(sides, features) for unit vectors. The first UNRESTRAINED_FEATURES are of the whole side."""
    kept = np.linalg.norm(vectors @ projection, axis=1)
    closeness = np.square(np.square((vectors @ anchors.T).clip(min=0)))
    whole = np.array([np.ones(len(vectors)), narrow, kept], np.float32).T
    return np.hstack([whole, vectors, closeness])
