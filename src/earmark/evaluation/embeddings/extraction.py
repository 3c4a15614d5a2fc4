"""Unit embeddings of many recordings."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.errors import UsageError
from earmark.evaluation.corpus import Recording, file_problem, require_none
from earmark.evaluation.embeddings.vectors import Embeddings
from earmark.evaluation.find_audio import find_audio
from earmark.evaluation.sides import make_sides
from earmark.evaluation.workers import Workers
from earmark.methods import vector_method
from earmark.methods.embedding import unit
from earmark.system import System


def embed(
    system: System,
    sources: Sequence[str | Path],
    *,
    channel: int | None = None,
    workers: Workers | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Embeddings:
    """Make a unit embedding of each recording's speech.

    Args:
        system: One with a neural method, from `load_system`.
        sources: Files, or folders that stand for all the recordings under them.
        channel: The speaker's channel, counted from 1.
        workers: The processes or the cluster to work on.
        cache: A folder that keeps templates, so that a later run can resume.

    Returns:
        Rows in the order given, whose ids are the paths. Recordings with no row are `failures`.

    Raises:
        UsageError: If the method makes no embeddings.
        FormatError: If a file is missing or empty, before any work.

    Examples:
        >>> embed(voices.system, examples.probes("john")[:1]).vectors.shape
        (1, 256)
    """
    if (method := vector_method(system.method)) is None:
        raise UsageError(f"{system.name} makes no embeddings: choose a neural method")
    paths = recording_paths(sources)
    recordings = [Recording(os.path.realpath(path), channel) for path in paths]
    (made,) = make_sides([system], [], recordings, workers=workers, cache=cache)
    kept = [path for path, side in zip(paths, made.probes, strict=True) if side]
    templates = [side.template for side in made.probes if side]
    vectors = method.vectors(templates) if templates else np.zeros((0, 0), np.float32)
    return Embeddings(kept, unit(vectors), made.failures, system.name, system.fingerprint)


def recording_paths(sources: Sequence[str | Path]) -> list[str]:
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
    return paths
