"""Saved systems: a method's settings and its calibration, as bytes or as a file."""

import hashlib
import json
from typing import Any

from earmark.decision.calibration import Calibration
from earmark.decision.format_1 import migrated
from earmark.errors import MismatchError, UsageError
from earmark.files import FilePath
from earmark.methods import Method
from earmark.outputs import SAVED_SYSTEM, output_file
from earmark.packing import Arrays, Header, pack, unpack
from earmark.presets.model_files import saved_method
from earmark.system import System, fingerprint

_KIND = "saved system"


def save_system(system: System, path: FilePath) -> None:
    """Write a file for `load_system`. Only its owner can read it, since it holds templates.

    Args:
        system: The method and calibration to save. A model's weights are named, and not copied.
        path: A new file, or an earlier saved system.

    Raises:
        UsageError: It cannot be written, or would replace a file of another kind.

    Examples:
        >>> earmark.save_system(voices.system, "mine.system")
    """
    try:
        with output_file(path, SAVED_SYSTEM) as file:
            file.write(packed_system(system))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def packed_system(system: System, method_settings: dict[str, Any] | None = None) -> bytes:
    """It names its model file, unless other settings are given for the method."""
    settings, arrays = system.calibration.parts() if system.calibration else (None, {})
    header = {
        "name": system.name,
        "method": method_settings or system.method.settings(),
        "fingerprint": system.fingerprint,
        "calibration": settings,
    }
    return pack(_KIND, {**header, "sha256": _digest(header, arrays)}, arrays)


def unpacked_system(
    packed: bytes, *, method: Method | None = None, model_file: FilePath | None = None
) -> System:
    """With the `method` given, or else the one that it names. Other weights are an error."""
    with unpack(_KIND, packed) as (header, arrays):
        # One flipped bit in a threshold could let everyone in.
        if header["sha256"] != _digest(header, arrays):
            raise ValueError("damaged")
        name = str(header["name"])
        method = method or saved_method(header["method"], header["fingerprint"], model_file)
        if header["fingerprint"] != fingerprint(method):
            raise MismatchError(
                f"the system {name} was saved with other weights ({header['fingerprint']}, not "
                f"{fingerprint(method)}): give those with --model-file, or calibrate again"
            )
        if (settings := header["calibration"]) is None:
            return System(name, method)
        if header["version"] == 1:
            settings, arrays = migrated(settings, arrays)
        return System(name, method, Calibration.from_parts(method, settings, arrays))


def _digest(header: Header, arrays: Arrays) -> str:
    described = [header[name] for name in ("name", "method", "fingerprint", "calibration")]
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
