"""The methods, and the table through which saved settings become one."""

from collections.abc import Callable, Mapping
from typing import Any

from earmark.errors import MismatchError, UsageError
from earmark.methods.base import Method, Template, VectorMethod, vector_method
from earmark.methods.embedding import Embedding, open_embedding
from earmark.methods.fusion import Fusion, fuse
from earmark.methods.sphericity import Sphericity
from earmark.methods.vq import VectorQuantisation
from earmark.models.function import FunctionModel
from earmark.models.runtime import Model

__all__ = [
    "METHODS",
    "Embedding",
    "Fusion",
    "Method",
    "Sphericity",
    "Template",
    "VectorMethod",
    "VectorQuantisation",
    "build_method",
    "is_portable",
    "precision_of",
    "vector_method",
]

METHODS: dict[str, Callable[..., Method]] = {
    "vq": VectorQuantisation,
    "sphericity": Sphericity,
    "embedding": open_embedding,
    "fusion": lambda methods, weights: fuse(list(map(build_method, methods)), weights),
}


def build_method(settings: Mapping[str, Any]) -> Method:
    """Make a method from its `kind` and that kind's options."""
    options = dict(settings)
    kind = options.pop("kind", None)
    if kind == "function":
        raise MismatchError(
            f"this needs the Python function {options.get('identity')!r}: make it a system with "
            "earmark.system_from_function, and pass that as the method"
        )
    if kind not in METHODS:
        raise UsageError(f"a method's kind must be one of {', '.join(METHODS)}, not {kind!r}")
    try:
        return METHODS[kind](**options)
    except TypeError as error:
        raise UsageError(f"bad options for {kind}: {error}") from None


def precision_of(method: Method) -> str | None:
    """That of its networks: `int8` or `float32`, or both. None if it has none."""
    return " and ".join(sorted({m.precision for m in _models(method) if m.precision})) or None


def is_portable(method: Method) -> bool:
    """Whether another process can build it from its settings. A Python function cannot travel."""
    return not any(isinstance(model, FunctionModel) for model in _models(method))


def _models(method: Method) -> list[Model | FunctionModel]:
    if isinstance(method, Fusion):
        return [model for part in method.methods for model in _models(part)]
    return [method.model] if isinstance(method, Embedding) else []
