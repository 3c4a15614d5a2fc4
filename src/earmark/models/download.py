"""Pinned files from the model hub, kept in Earmark's cache once their hash is right."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from platformdirs import user_cache_path

from earmark.errors import HubUnavailableError, ModelError
from earmark.models.catalogue import HubFile

_TIMEOUT_S = 5  # to connect, and between any two bytes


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
    # The client's connection honours its offline mode and proxies. Its own download function is
    # passed over: that retries for a minute, describes the machine, and takes any number of bytes.
    from huggingface_hub import get_session, hf_hub_url

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    url = hf_hub_url(file.repository, file.name, revision=file.revision, endpoint=endpoint)
    with ExitStack() as stack:
        # The client's errors share no base class.
        try:
            response = stack.enter_context(get_session().stream("GET", url, timeout=_TIMEOUT_S))
            response.raise_for_status()
        except Exception as error:
            raise HubUnavailableError(
                f"cannot get {file.name} from the model hub ({_cause(error)}); "
                "try again online, or give a copy with --model-file"
            ) from None
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent)), "draft")
            _save(response.iter_bytes(), draft, file)
        except Exception as error:
            cause = _cause(error)
            raise ModelError(f"{file.name}: the download failed ({cause}); try again") from None
        if sha256(draft) != file.sha256:
            raise ModelError(f"{file.name}: the download has the wrong SHA-256, and was discarded")
        draft.replace(path)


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


def _cause(error: Exception) -> str:
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"HTTP {status}"
    return str(error).strip().partition("\n")[0][:120] or type(error).__name__
