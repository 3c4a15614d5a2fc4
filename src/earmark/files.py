"""Paths, and files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]


@contextmanager
def atomic_file(path: Path, *, private: bool, durable: bool = True) -> Iterator[BinaryIO]:
    """A `private` file is for its owner's eyes alone, as any that holds biometric data must be."""
    draft = path.with_name(f".earmark-{secrets.token_hex(8)}")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
