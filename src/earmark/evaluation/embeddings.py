"""Unit embeddings of many recordings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.errors import UsageError
from earmark.evaluation.corpus import Recording, file_problem, require_none
from earmark.evaluation.find_audio import find_audio
from earmark.evaluation.sides import Failure, make_sides
from earmark.evaluation.workers import Workers
from earmark.methods import vector_method
from earmark.methods.embedding import unit
from earmark.system import System


@dataclass(frozen=True, eq=False)
class Embeddings:
    """`vectors` is (paths, dims) of float32, in the order given. `failures` have no row."""

    paths: list[str]
    vectors: np.ndarray
    failures: list[Failure]


def embed(
    system: System,
    sources: Sequence[str | Path],
    *,
    channel: int | None = None,
    workers: Workers | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Embeddings:
    """A source is a file, or a folder that stands for all the recordings under it."""
    if (method := vector_method(system.method)) is None:
        raise UsageError(f"{system.name} makes no embeddings: choose a neural method")
    paths, problems = [], []
    for source in map(str, sources):
        if not os.path.isdir(source):
            paths.append(source)
        elif names := find_audio(Path(source))[0]:
            paths += [os.path.join(source, name) for name in names]
        else:
            problems.append(f"{source}: no recordings in this folder")
    problems += [f"{path}: {problem}" for path in paths if (problem := file_problem(path))]
    require_none("nothing was embedded", problems)
    recordings = [Recording(os.path.realpath(path), channel) for path in paths]
    (made,) = make_sides([system], [], recordings, workers=workers, cache=cache)
    kept = [path for path, side in zip(paths, made.probes, strict=True) if side]
    templates = [side.template for side in made.probes if side]
    vectors = method.vectors(templates) if templates else np.zeros((0, 0), np.float32)
    return Embeddings(kept, unit(vectors), made.failures)
