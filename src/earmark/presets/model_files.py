"""The one place that decides which file a model is read from.

A model file that the caller gives stands in for a download. It never displaces a file that the
settings name, and a copy of one known model is not taken for another. So one EARMARK_MODEL_FILE
can stay set while the method changes.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from earmark.errors import ModelError
from earmark.files import FilePath
from earmark.methods import Method, build_method
from earmark.models.catalogue import CATALOGUE
from earmark.models.runtime import holds_model, weights_id
from earmark.system import fingerprint

Settings = dict[str, Any]


def named_method(settings: Settings, model_file: FilePath | None, folder: Path = Path()) -> Method:
    """For a preset, or a description in `folder`. Weights must be those of the model named."""
    settings = deepcopy(settings)
    for part in _models(settings):
        if "file" in part:
            part["file"] = str(folder / str(part["file"]))
        elif model_file and not _is_another_models(model_file, part):
            part["file"] = os.fspath(model_file)
    method = build_method(settings)
    for part, identity in zip(_models(settings), _models(method.identity()), strict=True):
        # They would enrol people, and then lack the calibration that the name promises.
        if (name := part.get("model")) and identity["weights"] != weights_id(name):
            raise ModelError(
                f"{part.get('file', 'the downloaded model')}: not recognised as {name}; describe "
                "other weights in a TOML file, with 'file' and no 'model', and use it as --method"
            )
    return method


def saved_method(settings: Settings, expected: str, model_file: FilePath | None) -> Method:
    """For what was saved with that fingerprint, perhaps elsewhere. The caller checks it."""
    settings = deepcopy(settings)
    for part in _models(settings):
        file, known = part.get("file"), CATALOGUE.get(str(part.get("model")))
        if os.path.exists(file) if file else known and not known.hub:
            continue
        if model_file and not _is_another_models(model_file, part):
            part["file"] = os.fspath(model_file)
        elif known:
            part["file"] = None
    method = build_method(settings)
    if model_file and fingerprint(method) != expected:  # the file may be what was really used
        for part in _models(settings):
            part["file"] = os.fspath(model_file)
        with suppress(ModelError):
            if fingerprint(given := build_method(settings)) == expected:
                return given
    return method


def _models(settings: Settings) -> Iterator[Settings]:
    if settings.get("kind") == "embedding":
        yield settings
    for part in settings.get("methods", ()):
        if isinstance(part, dict):
            yield from _models(part)


def _is_another_models(file: FilePath, part: Settings) -> bool:
    named = part.get("model")
    return bool(named) and any(holds_model(Path(file), name) for name in CATALOGUE if name != named)
