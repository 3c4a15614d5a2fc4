"""Pinned files from the model hub, kept in Earmark's cache once their hash is right."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path

from earmark.errors import ModelError
from earmark.models.catalogue import HubFile


def cache_folder() -> Path:
    return Path(os.environ.get("EARMARK_CACHE") or user_cache_path("earmark"))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached_path(file: HubFile) -> Path:
    return cache_folder() / f"{file.sha256[:16]}-{file.name}"


def fetch(file: HubFile) -> Path:
    """The file's path. The network is touched only if it is not in the cache."""
    path = cached_path(file)
    if not path.exists():
        _download(file, path)
    return path


def _download(file: HubFile, path: Path) -> None:
    from earmark.models.hub import receive  # the hub's client loads slowly

    receive(file, lambda chunks: _keep(chunks, path, file))


def _keep(chunks: Iterable[bytes], path: Path, file: HubFile) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            _save(chunks, draft, file)
            if sha256(draft) != file.sha256:
                raise ModelError(
                    f"{file.name}: the download has the wrong SHA-256, and was discarded"
                )
            draft.replace(path)
    except OSError as error:
        raise ModelError(f"{file.name}: the download failed ({error}); try again") from None


def _save(chunks: Iterable[bytes], draft: Path, file: HubFile) -> None:
    from huggingface_hub.utils.tqdm import tqdm

    # With `disable=None` there is a bar only on a terminal.
    bar = tqdm(  # type: ignore[no-untyped-call]
        desc="Downloading the model", total=file.size, unit="B", unit_scale=True, disable=None
    )
    with bar, draft.open("wb") as saved:
        for chunk in chunks:
            bar.update(saved.write(chunk))
            if saved.tell() > file.size:
                break
        saved.flush()
        os.fsync(saved.fileno())
