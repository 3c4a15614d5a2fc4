"""Embeddings from files of any form, and to them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from earmark.errors import FormatError, MismatchError, UsageError
from earmark.evaluation.corpus import file_problem
from earmark.evaluation.embeddings.kaldi_files import (
    ARCHIVE,
    index_kind,
    read_ark,
    read_scp,
    write_ark,
)
from earmark.evaluation.embeddings.numpy_files import read_npy_folder, read_npz, write_npz
from earmark.evaluation.embeddings.vectors import Embeddings, Entry, stack_entries
from earmark.files import FilePath
from earmark.outputs import EMBEDDINGS, Kind, check_outputs

Source = FilePath | Sequence[FilePath] | Mapping[str, ArrayLike] | Embeddings


def read_embeddings(source: Source) -> Embeddings:
    """Read embeddings, and check that they can be scored.

    Args:
        source: A `.npz` file, a Kaldi `ark` or `scp` file, a folder of `.npy` files, or a list of
            those; or a mapping from ids to vectors; or what `embed` returned.

    Returns:
        The `ids`, and their `vectors` as the rows of a float32 array.

    Raises:
        FormatError: For a damaged file, mixed sizes, a NaN, a zero vector or a repeated id.
        MismatchError: If two of Earmark's files were made by different models.

    Examples:
        >>> read_embeddings({"ana": [3, 4], "bo": [0, 1]}).vectors.shape
        (2, 2)
    """
    if isinstance(source, Embeddings):
        checked = stack_entries("embeddings", list(zip(source.ids, source.vectors, strict=True)))
        return replace(source, vectors=checked.vectors)
    if isinstance(source, Mapping):
        arrays = [(str(name), np.asarray(vector)) for name, vector in source.items()]
        return stack_entries("embeddings", arrays)
    paths = paths_of(source)
    files = list(map(_read_file, paths))
    labels = {label.get("fingerprint", ""): label for _, label in files}
    origin = ", ".join(map(str, paths))
    if len(fingerprints := set(labels) - {""}) > 1:
        raise MismatchError(f"{origin}: these were made by different models")
    label = labels[fingerprints.pop()] if fingerprints else {}
    stacked = stack_entries(origin, [entry for entries, _ in files for entry in entries])
    return replace(
        stacked, method=label.get("method", ""), fingerprint=label.get("fingerprint", "")
    )


def write_embeddings(embeddings: Embeddings, path: FilePath) -> None:
    """Write embeddings, readable by their owner alone, in the form that the name's suffix says.

    Args:
        embeddings: From `embed` or `read_embeddings`.
        path: `.npz` for NumPy, `.ark` for a Kaldi archive, or `.scp` for an index with its archive.

    Raises:
        UsageError: For another suffix, or if a file of another kind is in the way.
        FormatError: For Kaldi's form, if an id has a space or is repeated.

    Examples:
        >>> write_embeddings(read_embeddings("voices.npz"), "voices.scp")
    """
    outputs = embedding_outputs(Path(path))
    check_outputs(outputs)
    first, *index = (place for place, _ in outputs)
    if outputs[0][1] is EMBEDDINGS:
        write_npz(embeddings, first)
    else:
        write_ark(embeddings, first, *index)


def embedding_outputs(path: Path) -> list[tuple[Path, Kind]]:
    """The files that `write_embeddings` makes of a name."""
    match path.suffix.lower():
        case ".npz":
            return [(path, EMBEDDINGS)]
        case ".ark":
            return [(path, ARCHIVE)]
        case ".scp":
            archive = path.with_suffix(".ark")
            return [(archive, ARCHIVE), (path, index_kind(archive))]
    raise UsageError(f"{path}: the output's name must end in .npz, .ark or .scp")


def paths_of(source: Source) -> list[Path]:
    """There are none for embeddings that are in memory."""
    if isinstance(source, Embeddings | Mapping):
        return []
    return [Path(source)] if isinstance(source, str | os.PathLike) else list(map(Path, source))


def _read_file(path: Path) -> tuple[list[Entry], dict[str, str]]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if path.is_dir():
            if not (entries := read_npy_folder(path)):
                raise FormatError(f"{path}: there are no .npy files in this folder")
            return entries, {}
        if problem := file_problem(str(path)):
            raise FormatError(f"{path}: {problem}")
        if suffix == ".npz":
            return read_npz(path)
        if suffix == ".npy":
            raise FormatError(f"{path}: a .npy file has no ids: give a folder of them, or a .npz")
        return read_scp(path) if suffix == ".scp" else read_ark(path), {}
    except OSError as error:
        raise FormatError(f"{error.filename or path}: {error.strerror}") from None
