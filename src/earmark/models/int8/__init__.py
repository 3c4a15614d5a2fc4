"""A model's int8 form: derived on this machine, and kept only if it is faster and faithful."""

import logging
import os
import platform
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from earmark.errors import UsageError
from earmark.models.download import cache_folder, sha256
from earmark.models.session import one_core, runtime_version
from earmark.models.split import AnyNetwork, Halves, SplitNetwork

# Raised by any change to the rebuild, so that a form cached by an earlier one is not used.
RECIPE_VERSION = 3
_LEAST_MEAN_COSINE, _LEAST_COSINE = 0.993, 0.97
_LEAST_GAIN = 1.2
_CHECK_EVERY = 4

_log = logging.getLogger("earmark")


class Int8Cache:
    """The cached outcome for one model file: an int8 file named by its own hash, or a refusal."""

    def __init__(self, digest: str) -> None:
        self._stem = f"{digest[:16]}-{platform.machine()}-{runtime_version()}-r{RECIPE_VERSION}"
        self._refusal = cache_folder() / f"{self._stem}.float32"

    def network(self) -> SplitNetwork | None:
        for path in sorted(cache_folder().glob(f"{self._stem}-*.int8")):
            if path == self._path_for(path):
                return int8_network(path)
        return None

    @property
    def exists(self) -> bool:
        return any(cache_folder().glob(f"{self._stem}-*.int8"))

    @property
    def refused(self) -> bool:
        return self._refusal.exists()

    def derive(
        self, source: Path, exact: AnyNetwork, examples: Callable[[], Sequence[np.ndarray]]
    ) -> None:
        """Most of the examples set the scales, and the others check the result."""
        # Without a cache to keep it in, every start would pay for it again.
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache_folder()) as folder, one_core():
                _log.warning("Tuning the model for this processor. This is done once.")
                draft = Path(folder, "draft")
                if _quantises_well(source, draft, exact, examples()):
                    draft.replace(self._path_for(draft))
                else:
                    self._refusal.touch()

    def _path_for(self, content: Path) -> Path:
        return cache_folder() / f"{self._stem}-{sha256(content)[:16]}.int8"


def int8_network(path: Path) -> SplitNetwork:
    return SplitNetwork(path, Halves.from_bytes(path.read_bytes()), precision="int8")


def int8_wanted() -> bool:
    precision = os.environ.get("EARMARK_PRECISION") or "int8"
    if precision not in ("float32", "int8"):
        raise UsageError(f"EARMARK_PRECISION must be float32 or int8, not {precision!r}")
    return precision == "int8"


def _quantises_well(
    source: Path, draft: Path, exact: AnyNetwork, examples: Sequence[np.ndarray]
) -> bool:
    from earmark.models.int8.quantise import quantise  # ONNX's own library loads slowly

    try:
        typical = [each for at, each in enumerate(examples) if at % _CHECK_EVERY]
        draft.write_bytes(quantise(source, typical).to_bytes())
        return _is_faster_and_faithful(int8_network(draft), exact, examples[::_CHECK_EVERY])
    except OSError:
        raise
    except Exception as error:  # another export may be built in another way
        _log.debug("no int8 form: %r", error)
        return False


def _is_faster_and_faithful(
    quick: AnyNetwork, exact: AnyNetwork, examples: Sequence[np.ndarray]
) -> bool:
    cosines, gains = [], []
    for features in examples:
        (right, right_s), (rough, rough_s) = _timed(exact, features), _timed(quick, features)
        cosines.append(right @ rough)
        gains.append(right_s / rough_s)
    faithful = np.mean(cosines) >= _LEAST_MEAN_COSINE and min(cosines) >= _LEAST_COSINE
    _log.debug("int8: cosines %s, gains %s", np.round(cosines, 4), np.round(gains, 2))
    return bool(faithful and np.median(gains) >= _LEAST_GAIN)


def _timed(network: AnyNetwork, features: np.ndarray) -> tuple[np.ndarray, float]:
    start = time.thread_time()
    embedding = network.embed(features)
    return embedding / np.linalg.norm(embedding), time.thread_time() - start + 1e-6
