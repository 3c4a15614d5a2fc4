"""A model's int8 form: derived on this machine, and kept only if it is faster and faithful."""

import logging
import os
import platform
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from earmark.errors import UsageError
from earmark.models.download import cache_folder, sha256
from earmark.models.quantise import quantise
from earmark.models.session import Session

_LEAST_MEAN_COSINE, _LEAST_COSINE = 0.985, 0.97
_LEAST_GAIN = 1.2

_log = logging.getLogger("earmark")


class FasterForm:
    """The cached outcome for one model file: an int8 file named by its own hash, or a refusal."""

    def __init__(self, digest: str) -> None:
        self._stem = f"{digest[:16]}-{platform.machine()}"
        self._refusal = cache_folder() / f"{self._stem}.float32"

    def session(self) -> Session | None:
        for path in sorted(cache_folder().glob(f"{self._stem}-*.int8.onnx")):
            if path == self._path_for(path):
                return Session(path)
        return None

    @property
    def refused(self) -> bool:
        return self._refusal.exists()

    def derive(self, source: Path, exact: Session, examples: Sequence[np.ndarray]) -> None:
        """Half of the examples set the ranges, and the other half check the result."""
        # Without a cache to keep it in, every start would pay for it again.
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
                _log.warning("Tuning the model for this processor. This is done once.")
                draft = Path(folder, "draft.onnx")
                if _quantises_well(source, draft, exact, examples):
                    draft.replace(self._path_for(draft))
                else:
                    self._refusal.touch()

    def _path_for(self, content: Path) -> Path:
        return cache_folder() / f"{self._stem}-{sha256(content)[:16]}.int8.onnx"


def faster_form_wanted() -> bool:
    """Only on request, since it costs a little accuracy."""
    precision = os.environ.get("EARMARK_PRECISION") or "float32"
    if precision not in ("float32", "int8"):
        raise UsageError(f"EARMARK_PRECISION must be float32 or int8, not {precision!r}")
    return precision == "int8"


def _quantises_well(
    source: Path, draft: Path, exact: Session, examples: Sequence[np.ndarray]
) -> bool:
    try:
        quantise(source, draft, [{exact.input_name: each[None]} for each in examples[::2]])
        quick = Session(draft)
    except OSError:
        raise
    except Exception:  # another export may hold what the quantiser cannot take
        return False
    cosines, gains = [], []
    for features in examples[1::2]:
        (right, right_s), (rough, rough_s) = _timed(exact, features), _timed(quick, features)
        cosines.append(right @ rough)
        gains.append(right_s / rough_s)
    faithful = np.mean(cosines) >= _LEAST_MEAN_COSINE and min(cosines) >= _LEAST_COSINE
    _log.debug("int8: cosines %s, gains %s", np.round(cosines, 3), np.round(gains, 2))
    return bool(faithful and np.median(gains) >= _LEAST_GAIN)


def _timed(session: Session, features: np.ndarray) -> tuple[np.ndarray, float]:
    start = time.thread_time()
    embedding = session.embed(features)
    return embedding / np.linalg.norm(embedding), time.thread_time() - start + 1e-6
