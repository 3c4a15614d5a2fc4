"""A JSON header and named arrays as bytes, in the safetensors format. Nothing is pickled."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from earmark.errors import FormatError

FORMAT_VERSION = 2

_SIGNS_OF_DAMAGE = (
    SafetensorError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]


def pack(kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    text = json.dumps({"kind": kind, "version": FORMAT_VERSION, **header}, allow_nan=False)
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return save({"header": np.frombuffer(text.encode(), np.uint8), **contiguous})


@contextmanager
def unpack(kind: str, packed: bytes) -> Iterator[tuple[Header, Arrays]]:
    """Yield the header and arrays. A missing or misshapen part within is a `FormatError`."""
    try:
        arrays = load(packed)
        header = json.loads(arrays.pop("header").tobytes())
        if header["kind"] != kind:
            raise ValueError(kind)
        if header["version"] > FORMAT_VERSION:
            raise FormatError(f"this {kind} is from a newer Earmark: upgrade to read it")
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("not finite")
        yield header, arrays
    except _SIGNS_OF_DAMAGE:
        raise FormatError(f"not a {kind}, or a damaged one") from None


def within(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The arrays named `prefix/...`, without the prefix."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}
