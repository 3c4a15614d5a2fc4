"""A network cut where it pools over time, so that one pass serves any stretch of a recording."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.models.network import Network, usable_embedding
from earmark.models.session import Session
from earmark.packing import pack, unpack

Frames = Sequence[np.ndarray]  # each is (1, channels, frames, ...)
TIME_AXIS = 2
_KIND = "split network"


class Halves(NamedTuple):
    """Two ONNX models. The `trunk` makes frames of features, and the `head` pools them."""

    trunk: bytes
    head: bytes

    def to_bytes(self) -> bytes:
        return pack(_KIND, {}, {k: np.frombuffer(v, np.uint8) for k, v in self._asdict().items()})

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Halves":
        with unpack(_KIND, packed) as (_, arrays):
            return cls(**{name: array.tobytes() for name, array in arrays.items()})


class SplitNetwork:
    def __init__(self, path: Path, halves: Halves, *, precision: str = "float32") -> None:
        self.path, self.precision = path, precision
        self._trunk, self._head = Network(path, halves.trunk), Session(path, halves.head).runtime
        self._joints = [each.name for each in self._head.get_inputs()]

    def frames(self, features: np.ndarray) -> Frames:
        return self._trunk.outputs(features)

    def pooled(self, frames: Frames) -> np.ndarray:
        (embedding,) = self._head.run(None, dict(zip(self._joints, frames, strict=True)))
        return usable_embedding(embedding, self.path)

    def embed(self, features: np.ndarray, length: int = 0) -> np.ndarray:
        return self.pooled(self.frames(features))


AnyNetwork = Network | SplitNetwork
