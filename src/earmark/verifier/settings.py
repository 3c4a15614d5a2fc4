"""An argument, or else its EARMARK_* variable, or else the default."""

import os
from dataclasses import dataclass

from platformdirs import user_data_path

from earmark.errors import UsageError
from earmark.files import FilePath
from earmark.presets import PRESETS, open_system
from earmark.system import DEFAULT_FAR, System


@dataclass(frozen=True)
class Choice:
    """The method that was named, if any; its model file; and the false-accept rate."""

    method: FilePath | System | None
    model_file: FilePath | None
    far: float

    @classmethod
    def of(
        cls, method: FilePath | System | None, model_file: FilePath | None, far: float | None
    ) -> "Choice":
        if far is None:
            far = method.far if isinstance(method, System) else _far_variable()
        if not 0 < far < 1:
            raise UsageError(f"the false-accept rate must be between 0 and 1, not {far:g}")
        return cls(method or _variable("METHOD"), model_file or _variable("MODEL_FILE"), far)

    @property
    def is_preset(self) -> bool:
        return self.method is None or (isinstance(self.method, str) and self.method in PRESETS)

    def open(self) -> System:
        """Not yet at the rate, which another calibration than its own may have to support."""
        if isinstance(self.method, System):
            return self.method
        return open_system(self.method, self.model_file)


def store_location(store: FilePath | None) -> FilePath:
    if store == "":
        raise UsageError("the store's path is empty")
    return store or _variable("STORE") or user_data_path("earmark") / "voices.db"


def encryption_key(key: str | None) -> str | None:
    return key or _variable("KEY")


def _far_variable() -> float:
    text = _variable("FAR")
    try:
        return float(text or DEFAULT_FAR)
    except ValueError:
        raise UsageError(f"EARMARK_FAR must be a number such as 0.001, not {text!r}") from None


def _variable(name: str) -> str | None:
    return os.environ.get(f"EARMARK_{name}") or None
