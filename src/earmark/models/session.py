"""The one place that loads ONNX Runtime, and that decides how many cores a model gets.

One thread a call does the most work in all. But a call that is alone in its process leaves the
other cores idle, and is a third quicker with two.
"""

import os
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from earmark.cores import core_count
from earmark.errors import ModelError

# A second session is opened after this much lone work, about twice what opening it costs.
_WORTH_A_SECOND_CORE_S = 0.25

_running: list[object] = []  # appending and removing need no lock
_on_two_cores: weakref.WeakKeyDictionary["Session", Any] = weakref.WeakKeyDictionary()
if hasattr(os, "register_at_fork"):
    # A child that inherited a session's threads would hang at its exit.
    os.register_at_fork(before=_on_two_cores.clear, after_in_child=_running.clear)


class Session:
    """`runtime` is ONNX Runtime's own session, on one thread."""

    def __init__(self, path: Path, rewritten: bytes | None) -> None:
        self._path, self._rewritten, self._alone_s = path, rewritten, 0.0
        self.runtime = self._opened(threads=1)
        # A file is never read again, since it may have changed after it was hashed.
        self._may_widen = rewritten is not None and os.environ.get("OMP_NUM_THREADS") != "1"

    def run(self, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        with one_core():
            if len(_running) > 1 or not self._may_widen:
                return list(self.runtime.run(None, inputs))
            if self._alone_s > _WORTH_A_SECOND_CORE_S and self not in _on_two_cores:
                _on_two_cores[self] = self._opened(threads=2) if core_count() > 1 else self.runtime
            start = time.perf_counter()
            outputs = _on_two_cores.get(self, self.runtime).run(None, inputs)
            self._alone_s += time.perf_counter() - start
            return list(outputs)

    def _opened(self, *, threads: int) -> Any:
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # a plan is kept per input length, without bound
        model = self._rewritten or self._path
        try:
            return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception:  # ONNX Runtime's exceptions derive from this alone
            raise ModelError(f"{self._path}: not an ONNX model, or a damaged one") from None


@contextmanager
def one_core() -> Iterator[None]:
    """Meanwhile, no call that starts in this process takes a second core."""
    _running.append(mark := object())
    try:
        yield
    finally:
        with suppress(ValueError):  # a fork has cleared it
            _running.remove(mark)


def runtime_version() -> str:
    return str(_runtime().__version__)


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is first loaded
    import onnxruntime

    return onnxruntime
