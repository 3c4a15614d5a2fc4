"""Systems by name: the shipped ones, saved ones, and those that a TOML file describes."""

import logging
import os
import tomllib
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError, FormatError, HubUnavailableError, ModelError, UsageError
from earmark.files import FilePath
from earmark.methods import Embedding, Fusion, Method, build_method
from earmark.models.runtime import DATA
from earmark.system import DEFAULT_FAR, System, own_file

PRESETS: dict[str, dict[str, Any]] = {
    "campplus": {"kind": "embedding", "model": "campplus"},
    "resnet34": {"kind": "embedding", "model": "resnet34"},
    "builtin": {"kind": "embedding", "model": "builtin"},
    "vq": {"kind": "vq"},
    "sphericity": {"kind": "sphericity"},
}
DEFAULT_METHOD = "campplus"
OFFLINE_METHOD = "builtin"
_MAX_SAVED_BYTES = 256 << 20

_log = logging.getLogger("earmark")


def load_system(
    method: FilePath | None = None, *, model_file: FilePath | None = None, far: float = DEFAULT_FAR
) -> System:
    """A preset's name, or the path of a saved system or a TOML description.

    With no method, the default; or, if the hub cannot supply that, the offline one, with one
    logged warning. `model_file` is ignored by methods that have no model, and by `builtin` if it
    holds one of the downloaded models. Other weights under a known model's name are refused,
    except in a saved system.
    """
    file = os.fspath(model_file) if model_file else None
    if method is None:
        try:
            return _preset(DEFAULT_METHOD, file, far)
        except HubUnavailableError:
            _log.warning(
                "The model hub is out of reach, so using %s. For the more accurate %s, "
                "go online or give its ONNX file with --model-file.",
                OFFLINE_METHOD,
                DEFAULT_METHOD,
            )
            return _preset(OFFLINE_METHOD, None, far)
    if isinstance(method, str) and method in PRESETS:
        return _preset(method, file, far)
    path = Path(method)
    if not os.path.isfile(path):
        raise UsageError(f"{path}: not a file, nor one of the methods {', '.join(PRESETS)}")
    try:
        if path.stat().st_size > _MAX_SAVED_BYTES:
            raise FormatError(f"larger than the limit of {_MAX_SAVED_BYTES >> 20} MiB")
        if path.suffix.lower() == ".toml":
            return _described(path, file, far)
        return System.from_bytes(path.read_bytes(), model_file=file, far=far)
    except EarmarkError as error:
        raise type(error)(f"{path}: {error}") from None
    except (OSError, ValueError) as error:
        raise FormatError(f"{path}: {error}") from None


def _preset(name: str, file: str | None, far: float) -> System:
    settings = PRESETS[name]
    file = own_file(settings, file)
    method = build_method({**settings, "file": file} if file and "model" in settings else settings)
    _refuse_misnamed_weights(method)
    shipped = DATA / f"{name}.system"
    if not shipped.exists():
        return System(name, method, None, far)
    return System.from_bytes(shipped.read_bytes(), method=method, far=far)


def _described(path: Path, file: str | None, far: float) -> System:
    settings = tomllib.loads(path.read_text("utf-8-sig"))
    name = str(settings.pop("name", path.stem))
    parts = [part for part in (settings, *settings.get("methods", ())) if isinstance(part, dict)]
    models = [part for part in parts if part.get("kind") == "embedding"]
    if file and len(models) > 1:
        raise UsageError("--model-file is one model's, and this describes several")
    for part in models:
        if (given := own_file(part, file)) or "file" in part:
            part["file"] = given or str(path.parent / str(part["file"]))
    method = build_method(settings)
    _refuse_misnamed_weights(method)
    return System(name, method, None, far)


def _refuse_misnamed_weights(method: Method) -> None:
    """They would enrol people and then give no verdicts. Saved systems bring their calibration."""
    if isinstance(method, Fusion):
        for part in method.methods:
            _refuse_misnamed_weights(part)
    elif isinstance(method, Embedding) and (model := method.model).misnamed:
        raise ModelError(
            f"{model.file or 'the downloaded model'}: not recognised as {model.name}; describe "
            "other weights in a TOML file, with 'file' and no 'model', and give that as --method"
        )
