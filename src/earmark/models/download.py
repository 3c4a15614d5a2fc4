"""Pinned files from the model hub, kept in Earmark's cache once their hash is right."""

import hashlib
import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from earmark.errors import HubUnavailableError, ModelError
from earmark.models.catalogue import HubFile

_ANSWER_TIMEOUT_S = 5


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
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    endpoint = os.environ.get("HF_ENDPOINT")
    url = hub.hf_hub_url(file.repository, file.name, revision=file.revision, endpoint=endpoint)
    # The client's errors share no base class, and it retries at length: so ask once, briefly.
    try:
        hub.get_hf_file_metadata(url, token=False, timeout=_ANSWER_TIMEOUT_S, endpoint=endpoint)
    except Exception as error:
        raise HubUnavailableError(
            f"cannot get {file.name} from the model hub ({_cause(error)}); "
            "try again online, or give a copy with --model-file"
        ) from None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            arrived = hub.hf_hub_download(
                file.repository,
                file.name,
                revision=file.revision,
                local_dir=folder,
                token=False,
                endpoint=endpoint,
            )
            intact = sha256(Path(arrived)) == file.sha256
            if intact:
                os.replace(arrived, path)
    except Exception as error:
        raise ModelError(f"{file.name}: the download failed ({_cause(error)}); try again") from None
    if not intact:
        raise ModelError(f"{file.name}: the download has the wrong SHA-256, and was discarded")


def _cause(error: Exception) -> str:
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"HTTP {status}"
    return str(error).strip().partition("\n")[0][:120] or type(error).__name__
