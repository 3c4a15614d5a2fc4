"""A weighted sum of other methods' scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from earmark.audio import Audio
from earmark.errors import UsageError
from earmark.methods.base import Method, Template, VectorMethod, vector_method
from earmark.methods.encoding import Encoding, encoded
from earmark.packing import prefixed, within


@dataclass(frozen=True)
class Fusion:
    """The weights also bring the methods' scores to one scale."""

    methods: tuple[Method, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        if not self.methods or len(self.methods) != len(self.weights):
            raise UsageError("a fusion needs one weight for each of its methods")
        if not all(0 < weight < np.inf for weight in self.weights):
            raise UsageError("a fusion's weights must be positive")

    @property
    def symmetric(self) -> bool:
        return all(method.symmetric for method in self.methods)

    def settings(self) -> dict[str, Any]:
        methods = [method.settings() for method in self.methods]
        return {"kind": "fusion", "methods": methods, "weights": list(self.weights)}

    def identity(self) -> dict[str, Any]:
        return {**self.settings(), "methods": [method.identity() for method in self.methods]}

    def reference(self, recordings: Sequence[Audio]) -> Template:
        return _joined(method.reference(recordings) for method in self.methods)

    def probe(self, recording: Audio) -> Template:
        return _joined(method.probe(recording) for method in self.methods)

    def encode(self, recording: Audio) -> Encoding:
        return _Encodings([encoded(method, recording) for method in self.methods])

    def merge(self, references: Sequence[Template]) -> Template:
        return _joined(
            method.merge(_part(at, references)) for at, method in enumerate(self.methods)
        )

    def score(self, references: Sequence[Template], probes: Sequence[Template]) -> np.ndarray:
        scores = [
            method.score(_part(at, references), _part(at, probes))
            for at, method in enumerate(self.methods)
        ]
        return np.tensordot(self.weights, scores, 1)


@dataclass(frozen=True)
class VectorFusion(Fusion):
    """Of vector methods alone. Their vectors, end to end, give the weighted sum."""

    methods: tuple[VectorMethod, ...]

    def vectors(self, templates: Sequence[Template]) -> np.ndarray:
        parts = [
            weight**0.5 * method.vectors(_part(at, templates))
            for at, (method, weight) in enumerate(zip(self.methods, self.weights, strict=True))
        ]
        return np.hstack(parts)


@dataclass(frozen=True)
class _Encodings:
    encodings: Sequence[Encoding]

    @property
    def whole(self) -> Template:
        return _joined(each.whole for each in self.encodings)

    def part(self, samples: slice) -> Template:
        return _joined(each.part(samples) for each in self.encodings)


def fuse(methods: Sequence[Method], weights: Sequence[float]) -> Fusion:
    vector_methods = tuple(filter(None, map(vector_method, methods)))
    if len(vector_methods) == len(methods):
        return VectorFusion(vector_methods, tuple(weights))
    return Fusion(tuple(methods), tuple(weights))


def _joined(parts: Iterable[Template]) -> Template:
    return {
        name: array
        for at, part in enumerate(parts)
        for name, array in prefixed(str(at), part).items()
    }


def _part(at: int, templates: Sequence[Template]) -> list[Template]:
    return [within(str(at), template) for template in templates]
