"""The one place that loads ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from earmark.errors import ModelError


class Network:
    """A speaker model on one thread. Callers get parallelism by running several calls at once."""

    def __init__(
        self, path: Path, rewritten: bytes | None = None, *, precision: str = "float32"
    ) -> None:
        self.precision = precision
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # a plan is kept per input length, without bound
        self._path = path
        # ONNX Runtime's exceptions derive from Exception alone.
        try:
            self._session = onnxruntime.InferenceSession(
                rewritten or path, options, ["CPUExecutionProvider"]
            )
            (source,) = self._session.get_inputs()
        except Exception:
            raise ModelError(
                f"{path}: not an ONNX model with one input, or a damaged one"
            ) from None
        self._input_name = source.name

    def outputs(self, features: np.ndarray) -> list[np.ndarray]:
        """All that the model gives for (frames, bins)."""
        try:
            return list(self._session.run(None, {self._input_name: features[None]}))
        except Exception:
            raise ModelError(
                f"{self._path}: does not take (batch, frames, {features.shape[1]}) filterbanks"
            ) from None

    def embed(self, features: np.ndarray) -> np.ndarray:
        """(frames, bins) -> (dims,)."""
        embedding = self.outputs(features)[-1].ravel()
        if not (np.isfinite(embedding).all() and embedding.any()):
            raise ModelError(f"{self._path}: its output is not a usable embedding")
        return embedding


def runtime_version() -> str:
    return str(_runtime().__version__)


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is first loaded
    import onnxruntime

    return onnxruntime
