"""Systems by name: the shipped ones, saved ones, and those that a TOML file describes."""

import logging
import os
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.errors import EarmarkError, FormatError, HubUnavailableError, MismatchError, UsageError
from earmark.files import FilePath
from earmark.methods import Method
from earmark.models.runtime import DATA
from earmark.presets.model_files import named_method, saved_method
from earmark.presets.saved import save_system, unpacked_system
from earmark.system import DEFAULT_FAR, System

__all__ = ["load_system", "save_system"]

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
    """A preset's name, or the path of a saved system or a TOML description, at the rate `far`.

    With no method, the default; or, if the hub cannot supply that, the offline one, with one
    logged warning. `model_file` stands in for a download. Raises `ModelError` for weights that are
    missing or not the named model's, and `CalibrationError` for a rate that is not supported.
    """
    return open_system(method, model_file).at(far)


def open_system(method: FilePath | None, model_file: FilePath | None) -> System:
    """As `load_system`, for a caller who settles the calibration before the rate."""
    if method is None:
        try:
            return open_system(DEFAULT_METHOD, model_file)
        except HubUnavailableError:
            _log.warning(
                "The model hub is out of reach, so using %s. For the more accurate %s, "
                "go online or give its ONNX file with --model-file.",
                OFFLINE_METHOD,
                DEFAULT_METHOD,
            )
            return open_system(OFFLINE_METHOD, model_file)
    if isinstance(method, str) and method in PRESETS:
        return _with_shipped_calibration(method, named_method(PRESETS[method], model_file))
    path = Path(method)
    if not os.path.isfile(path):
        raise UsageError(f"{path}: not a file, nor one of the methods {', '.join(PRESETS)}")
    try:
        if path.stat().st_size > _MAX_SAVED_BYTES:
            raise FormatError(f"larger than the limit of {_MAX_SAVED_BYTES >> 20} MiB")
        if path.suffix.lower() != ".toml":
            return unpacked_system(path.read_bytes(), model_file=model_file)
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        name = str(settings.pop("name", path.stem))
        return System(name, named_method(settings, model_file, path.parent))
    except EarmarkError as error:
        raise type(error)(f"{path}: {error}") from None
    except (OSError, ValueError) as error:
        raise FormatError(f"{path}: {error}") from None


def stored_preset(name: str, fingerprint: str, model_file: FilePath | None) -> System:
    """The preset that a voiceprint names. The caller checks the fingerprint."""
    return with_current_calibration(
        System(name, saved_method(PRESETS[name], fingerprint, model_file))
    )


def with_current_calibration(system: System) -> System:
    """With the calibration that is shipped for its method now, unless it has one of its own."""
    if system.calibration and not system.calibration.shipped:
        return system
    # A preset's own file is the likeliest, so it is tried first.
    for shipped in sorted(DATA.glob("*.system"), key=lambda file: file.stem != system.name):
        with suppress(MismatchError):
            current = unpacked_system(shipped.read_bytes(), method=system.method)
            return replace(system, calibration=current.calibration)
    return system


def _with_shipped_calibration(name: str, method: Method) -> System:
    shipped = DATA / f"{name}.system"
    if not shipped.exists():
        return System(name, method)
    return unpacked_system(shipped.read_bytes(), method=method)
