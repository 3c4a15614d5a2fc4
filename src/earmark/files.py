"""Paths, and writing files that hold biometric data."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]


@contextmanager
def private_file(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file for its owner's eyes alone, which appears whole or not at all."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".earmark-")
    try:
        with open(descriptor, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
