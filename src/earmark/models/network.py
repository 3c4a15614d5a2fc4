"""A speaker model, from a window of features to its embedding."""

from pathlib import Path

import numpy as np

from earmark.errors import ModelError
from earmark.models.session import Session

_LENGTH_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


class Network:
    """A model's file, or what has been `rewritten` from it. Threads may share it."""

    precision = "float32"

    def __init__(self, path: Path, rewritten: bytes | None = None) -> None:
        self.path, self._session = path, Session(path, rewritten)
        inputs = self._session.runtime.get_inputs()
        self._lengths = {e.name: _LENGTH_TYPES[e.type] for e in inputs if e.type in _LENGTH_TYPES}
        sources = [each for each in inputs if each.name not in self._lengths]
        if len(sources) != 1 or len(self._lengths) > 1:
            raise ModelError(f"{path}: a model must have one input, and at most its length besides")
        self._input_name = sources[0].name
        self.input_shape: list[int | str | None] = sources[0].shape

    @property
    def labels(self) -> dict[str, str]:
        return dict(self._session.runtime.get_modelmeta().custom_metadata_map)

    @property
    def takes_lengths(self) -> bool:
        return bool(self._lengths)

    def outputs(self, features: np.ndarray, length: int = 0) -> list[np.ndarray]:
        """All that the model gives for one window, which is `length` frames or samples long."""
        single_axes = (1,) * max(len(self.input_shape) - features.ndim, 1)
        given = {name: np.array([length], kind) for name, kind in self._lengths.items()}
        given[self._input_name] = features.reshape(single_axes + features.shape)
        try:
            return self._session.run(given)
        except Exception:
            raise ModelError(
                f"{self.path}: its input is {self.input_shape}, and it fails on "
                f"{list(single_axes + features.shape)}: check its features, bins, shortest_s "
                "and longest_s"
            ) from None

    def embed(self, features: np.ndarray, length: int = 0) -> np.ndarray:
        """The last output, as (dims,)."""
        return usable_embedding(self.outputs(features, length)[-1], self.path)


def usable_embedding(output: np.ndarray, origin: object) -> np.ndarray:
    is_vector = output.dtype.kind in "fiu" and output.size in output.shape
    if not (is_vector and np.isfinite(output).all() and output.any()):
        raise ModelError(f"{origin}: its output must be one vector, finite and not all zero")
    return output.astype(np.float32, copy=False).ravel()
