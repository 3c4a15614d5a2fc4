"""Embeddings with their ids, and what makes a set of them unfit to score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from earmark.evaluation.corpus import require_none
from earmark.evaluation.embeddings.ids import spelling
from earmark.evaluation.sides import Failure

Entry = tuple[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Embeddings:
    """`vectors` is (ids, dims) of float32. `failures` are recordings that have no row.

    `method` and `fingerprint` are "" unless Earmark made the vectors.
    """

    ids: list[str]
    vectors: np.ndarray
    failures: list[Failure] = field(default_factory=list)
    method: str = ""
    fingerprint: str = ""


def stack_entries(origin: object, entries: Sequence[Entry]) -> Embeddings:
    """Or an `InputError` that names the first case of each thing that is wrong."""
    require_none(origin, [] if entries else ["there are no embeddings"])
    require_none(origin, _shape_problems(entries))
    ids = [name for name, _ in entries]
    with np.errstate(over="ignore", invalid="ignore"):
        vectors = np.array([vector.ravel() for _, vector in entries], np.float32)
        squares = np.vecdot(vectors, vectors)
    repeated = [name for name, count in Counter(map(spelling, ids)).items() if count > 1]
    unfit = {
        "holds a NaN, or a number that is infinite or too large": ~np.isfinite(squares),
        "is all zeros, and so has no direction": squares == 0,
    }
    problems = first_of([f"the id {name!r} is there more than once" for name in repeated])
    for cause, flags in unfit.items():
        problems += first_of([f"{ids[row]!r} {cause}" for row in np.flatnonzero(flags)])
    require_none(origin, problems)
    return Embeddings(ids, vectors)


def first_of(problems: Sequence[str]) -> list[str]:
    """One problem to stand for all of its kind, since there may be a hundred thousand."""
    more = f" (and {len(problems) - 1:,} more like it)" if len(problems) > 1 else ""
    return [problems[0] + more] if problems else []


def _shape_problems(entries: Sequence[Entry]) -> list[str]:
    if odd := [
        f"{name!r} is no vector of numbers, but {vector.dtype} of shape {vector.shape}"
        for name, vector in entries
        if vector.dtype.kind not in "fiu" or vector.size < 2 or vector.size not in vector.shape
    ]:
        return first_of(odd)
    ((usual, _),) = Counter(vector.size for _, vector in entries).most_common(1)
    return first_of(
        [
            f"the sizes are mixed: {name!r} has {vector.size} numbers, where others have {usual}"
            for name, vector in entries
            if vector.size != usual
        ]
    )
