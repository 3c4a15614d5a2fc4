"""Systems by name: the shipped ones, saved ones, and those that an ONNX or TOML file describes."""

import logging
import os
import tomllib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.audio import RATE
from earmark.errors import EarmarkError, FormatError, HubUnavailableError, MismatchError, UsageError
from earmark.files import FilePath
from earmark.methods import Embedding, Method
from earmark.models.function import EmbeddingFunction, FunctionModel
from earmark.models.inputs import Waveform
from earmark.models.runtime import DATA, catalogue_name, require_labels
from earmark.presets.model_files import named_method, saved_method
from earmark.presets.saved import save_system, unpacked_system
from earmark.system import DEFAULT_FAR, System

__all__ = ["load_system", "save_system", "system_from_function"]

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
    """Load a method with its calibration, to pass as `method` or to evaluate.

    Args:
        method: A shipped method's name, or the path of a saved system, a labelled ONNX file or a
            TOML description. By default `campplus`; or, if the hub cannot supply that, `builtin`,
            with one logged warning.
        model_file: A local copy of the model, in place of a download.
        far: The share of impostors' attempts that may be accepted.

    Returns:
        The system, which threads may share.

    Raises:
        ModelError: The weights are missing, unlabelled, or not the named model's.
        CalibrationError: The rate is lower than the calibration supports.

    Examples:
        >>> earmark.load_system("builtin", far=0.01).name
        'builtin'
    """
    return open_system(method, model_file).at(far)


def system_from_function(
    function: EmbeddingFunction,
    *,
    identity: str,
    rate: int = RATE,
    shortest_s: float = Waveform.shortest_s,
    longest_s: float = Waveform.longest_s,
) -> System:
    """Make a system of your own model, with no export. It runs in this process alone.

    Args:
        function: From one window of speech, as float32 samples from -1 to 1, to a vector.
        identity: A name for these weights. Change it whenever the function's results change:
            voiceprints and cached templates are matched by it.
        rate: The sample rate that the function takes.
        shortest_s: Briefer speech is repeated to this length.
        longest_s: Longer speech is cut into equal windows, whose unit vectors are averaged.

    Returns:
        A system without a calibration. It gives verdicts once its store has 20 speakers.

    Raises:
        UsageError: The identity is empty, or a number is out of range.

    Examples:
        >>> import numpy as np
        >>> spectrum = lambda samples: np.abs(np.fft.rfft(samples, 512))
        >>> earmark.system_from_function(spectrum, identity="spectrum-1").name
        'spectrum-1'
    """
    if not (isinstance(identity, str) and identity.strip() and identity.isprintable()):
        raise UsageError("the function needs an identity: a name for its weights, on one line")
    inputs = Waveform(rate=rate, shortest_s=shortest_s, longest_s=longest_s)
    return System(identity, Embedding(FunctionModel(function, identity, inputs)))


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
        if path.suffix.lower() == ".onnx":
            return _from_labels(path)
        if path.stat().st_size > _MAX_SAVED_BYTES:
            raise FormatError(f"larger than the limit of {_MAX_SAVED_BYTES >> 20} MiB")
        if path.suffix.lower() != ".toml":
            return unpacked_system(path.read_bytes(), model_file=model_file)
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        name = str(settings.pop("name", path.stem))
        return System(name, named_method(settings, model_file, path.parent))
    except EarmarkError as error:
        cause = str(error).removeprefix(f"{path.absolute()}: ")
        raise type(error)(f"{path}: {cause}") from None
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


def _from_labels(file: Path) -> System:
    if name := catalogue_name(file):
        return open_system(name, file)
    require_labels(file)
    return System(file.stem, named_method({"kind": "embedding", "file": file}, None))


def _with_shipped_calibration(name: str, method: Method) -> System:
    shipped = DATA / f"{name}.system"
    if not shipped.exists():
        return System(name, method)
    return unpacked_system(shipped.read_bytes(), method=method)
