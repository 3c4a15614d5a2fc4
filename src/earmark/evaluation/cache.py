"""Results kept by the content that they came from, so that a later run need not repeat them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from earmark.errors import StoreError
from earmark.files import atomic_file

_DIGEST_BYTES = 32


@dataclass(frozen=True)
class Cache:
    """A folder that many processes may share. An entry that is damaged counts as absent."""

    folder: Path

    def read(self, key: object) -> bytes | None:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        return content if hashlib.sha256(content).digest() == digest else None

    def write(self, key: object, content: bytes) -> None:
        """The file is for its owner's eyes alone, since templates are biometric data."""
        path = self._path(key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(path, private=True, durable=False) as file:
                file.write(hashlib.sha256(content).digest() + content)
        except OSError as error:
            raise StoreError(f"{self.folder}: cannot write the cache: {error.strerror}") from None

    def _path(self, key: object) -> Path:
        name = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        return self.folder / name[:2] / name[2:]
