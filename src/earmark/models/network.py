"""The one place that loads ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import ModelError

_LENGTH_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}


class Network:
    """A speaker model on one thread. Callers get parallelism by running several calls at once."""

    precision = "float32"

    def __init__(self, path: Path, rewritten: bytes | None = None) -> None:
        self.path, self._session = path, open_session(path, rewritten)
        inputs = self._session.get_inputs()
        self._lengths = {e.name: _LENGTH_TYPES[e.type] for e in inputs if e.type in _LENGTH_TYPES}
        sources = [each for each in inputs if each.name not in self._lengths]
        if len(sources) != 1 or len(self._lengths) > 1:
            raise ModelError(f"{path}: a model must have one input, and at most its length besides")
        self._input_name = sources[0].name
        self.input_shape: list[int | str | None] = sources[0].shape

    @property
    def labels(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    @property
    def takes_lengths(self) -> bool:
        return bool(self._lengths)

    def outputs(self, features: np.ndarray, length: int = 0) -> list[np.ndarray]:
        """All that the model gives for one window, which is `length` frames or samples long."""
        single_axes = (1,) * max(len(self.input_shape) - features.ndim, 1)
        given = {name: np.array([length], kind) for name, kind in self._lengths.items()}
        given[self._input_name] = features.reshape(single_axes + features.shape)
        try:
            return list(self._session.run(None, given))
        except Exception:
            raise ModelError(
                f"{self.path}: its input is {self.input_shape}, and it fails on "
                f"{list(single_axes + features.shape)}: check its features, bins, shortest_s "
                "and longest_s"
            ) from None

    def embed(self, features: np.ndarray, length: int = 0) -> np.ndarray:
        """The last output, as (dims,)."""
        return usable_embedding(self.outputs(features, length)[-1], self.path)


def open_session(path: Path, rewritten: bytes | None) -> Any:
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # a plan is kept per input length, without bound
    try:
        return onnxruntime.InferenceSession(rewritten or path, options, ["CPUExecutionProvider"])
    except Exception:  # ONNX Runtime's exceptions derive from this alone
        raise ModelError(f"{path}: not an ONNX model, or a damaged one") from None


def usable_embedding(output: np.ndarray, origin: object) -> np.ndarray:
    if output.size not in output.shape or not (np.isfinite(output).all() and output.any()):
        raise ModelError(f"{origin}: its output must be one vector, finite and not all zero")
    return output.ravel()


def runtime_version() -> str:
    return str(_runtime().__version__)


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is first loaded
    import onnxruntime

    return onnxruntime
