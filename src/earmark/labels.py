"""Labels of any kind, as numbers."""

import hashlib
from collections.abc import Hashable, Iterable, Sequence

import numpy as np


def numbered(labels: Iterable[Hashable]) -> np.ndarray:
    """A number for each label, counted from 0, and equal where the labels are."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.intp)


def equal_labels(first: Sequence[Hashable], second: Sequence[Hashable]) -> np.ndarray:
    """A (first, second) mask of the pairs that are equal."""
    numbers = numbered((*first, *second))
    mask: np.ndarray = numbers[: len(first), None] == numbers[len(first) :]
    return mask


def lot(name: str) -> int:
    """A number by which to draw a fair sample of names: the same one in any process or store."""
    return int.from_bytes(hashlib.sha256(name.encode(errors="surrogatepass")).digest()[:7])
