"""NumPy's `.npz` archives and `.npy` files. Nothing is unpickled."""

import io
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from earmark.errors import FormatError
from earmark.evaluation.embeddings.vectors import Embeddings, Entry
from earmark.evaluation.find_audio import find_audio
from earmark.outputs import EMBEDDINGS, output_file

_ID_ARRAYS = ("paths", "ids")
_LABELS = ("method", "fingerprint")


def read_npz(path: Path) -> tuple[list[Entry], dict[str, str]]:
    """The entries, and the method and fingerprint if the file names them."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [
                (name.removesuffix(".npy"), _array(archive.read(member), f"{path}, {name}"))
                for member in archive.infolist()
                if _is_array(name := member.filename)
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise FormatError(f"{path}: not a .npz file, or a damaged one") from None
    arrays = dict(entries)
    if "embeddings" not in arrays:
        return entries, {}
    vectors = arrays["embeddings"]
    ids = next((arrays[name] for name in _ID_ARRAYS if name in arrays), None)
    if ids is None or vectors.ndim < 2 or ids.shape != vectors.shape[:1]:
        raise FormatError(f"{path}: 'embeddings' needs an array 'ids', with an id for each row")
    names = [
        each.decode(errors="replace") if isinstance(each, bytes) else str(each)
        for each in ids.tolist()
    ]
    labels = {label: str(arrays[label]) for label in _LABELS if label in arrays}
    return list(zip(names, vectors, strict=True)), labels


def read_npy_folder(folder: Path) -> list[Entry]:
    """A file's id is its path from the folder, without `.npy`."""
    names = filter(_is_array, find_audio(folder)[1])
    return [(name.removesuffix(".npy"), read_npy(f"{folder}/{name}")) for name in names]


def read_npy(path: str) -> np.ndarray:
    with open(path, "rb", buffering=0) as file:
        return _array(file.read(), path)


def write_npz(embeddings: Embeddings, path: Path) -> None:
    with output_file(path, EMBEDDINGS) as file:
        np.savez(
            file,
            embeddings=embeddings.vectors,
            paths=embeddings.ids,
            method=embeddings.method,
            fingerprint=embeddings.fingerprint,
        )


def _is_array(name: str) -> bool:
    """macOS puts a hidden file of its own beside each one that it copies."""
    return name.endswith(".npy") and not name.rpartition("/")[2].startswith("._")


def _array(content: bytes, origin: str) -> np.ndarray:
    """`np.load` parses each header anew, which for small arrays is most of its time."""
    start = content.find(b"\n", content.find(b"}")) + 1
    try:
        shape, fortran_order, dtype = _header(content[:start])
        if dtype.hasobject:
            raise FormatError(
                f"{origin}: holds Python objects, which are never unpickled; "
                "save plain arrays of numbers or of strings"
            )
        values = np.frombuffer(content, dtype, offset=start)
        return values.reshape(shape, order="F" if fortran_order else "C")
    except (ValueError, TokenError):
        raise FormatError(f"{origin}: not a NumPy array, or a damaged one") from None


@lru_cache(maxsize=64)
def _header(content: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    file = io.BytesIO(content)
    first_version = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)
