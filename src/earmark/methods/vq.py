"""Vector quantisation with string codebooks, as in the string-codebook paper."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from earmark.audio import RATE, Audio
from earmark.audio.limits import check_rate
from earmark.errors import UsageError
from earmark.features.cepstra import deltas
from earmark.features.framing import frame, log_energy, map_blocks, pre_emphasise
from earmark.features.lpc import lpc, lpc_cepstra
from earmark.methods.base import Template, require_frames
from earmark.methods.lbg import lbg, lifted_codewords, lifted_vectors

FEATURE_SETS = ("cc+dcc", "cc", "dcc", "lpc+dlpc", "lpc", "dlpc")
SCORINGS = ("sum", "mean", "string")
_VECTORS_PER_TILE = 2048
_LARGEST = {"codewords": 4096, "string_codewords": 4096, "delta_reach": 64, "order": 64}


@dataclass(frozen=True)
class VectorQuantisation:
    """Scores a probe by minus its quantisation error in the speaker's codebook.

    `scoring` is the `sum` or the `mean` over the probe's frames, or the mean over its own
    `string` codebook. `energy` adds the log energy and its delta to the features.
    """

    features: str = "cc+dcc"
    scoring: str = "string"
    energy: bool = False
    codewords: int = 64
    string_codewords: int = 32
    delta_reach: int = 2
    order: int = 8
    rate: int = RATE
    symmetric: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.features not in FEATURE_SETS:
            raise UsageError(f"features must be one of {', '.join(FEATURE_SETS)}")
        if self.scoring not in SCORINGS:
            raise UsageError(f"scoring must be one of {', '.join(SCORINGS)}")
        for name, most in _LARGEST.items():
            if type(value := getattr(self, name)) is not int or not 1 <= value <= most:
                raise UsageError(f"{name} must be a whole number from 1 to {most}")
        check_rate(self.rate)

    def settings(self) -> dict[str, Any]:
        return {"kind": "vq", **asdict(self)}

    def identity(self) -> dict[str, Any]:
        return self.settings()

    def frame_vectors(self, recording: Audio) -> np.ndarray:
        """(frames, dims) from 20 ms Hamming frames every 9 ms."""
        emphasised = pre_emphasise(recording.resampled(self.rate))
        frames = frame(emphasised, length_s=0.020, step_s=0.009)
        require_frames(len(frames), 1)
        window = np.hamming(frames.shape[1])
        predictor = map_blocks(lambda block: lpc(block * window, order=self.order), frames)
        static = lpc_cepstra(predictor) if "cc" in self.features else predictor
        tracks = [
            deltas(static, reach=self.delta_reach) if name.startswith("d") else static
            for name in self.features.split("+")
        ]
        if self.energy:
            energy = log_energy(frames)[:, None]
            tracks += [energy - energy.max(), deltas(energy, reach=self.delta_reach)]
        return np.hstack(tracks, dtype=np.float32)

    def reference(self, recordings: Sequence[Audio]) -> Template:
        return self._codebook(np.concatenate([self.frame_vectors(audio) for audio in recordings]))

    def probe(self, recording: Audio) -> Template:
        vectors = self.frame_vectors(recording)
        if self.scoring == "string":
            vectors, _ = lbg(vectors, self.string_codewords)
        return {"vectors": vectors}

    def merge(self, references: Sequence[Template]) -> Template:
        codewords = np.concatenate([reference["vectors"] for reference in references])
        return self._codebook(codewords, np.concatenate([each["frames"] for each in references]))

    def score(self, references: Sequence[Template], probes: Sequence[Template]) -> np.ndarray:
        counts = np.array([len(probe["vectors"]) for probe in probes])
        starts = np.cumsum(counts) - counts
        vectors = np.concatenate([probe["vectors"] for probe in probes])
        norms, lifted = np.vecdot(vectors, vectors), lifted_vectors(vectors)
        tiles = [
            np.ascontiguousarray(lifted[at : at + _VECTORS_PER_TILE].T)
            for at in range(0, len(lifted), _VECTORS_PER_TILE)
        ]
        errors = np.empty((len(references), len(probes)))
        for row, reference in zip(errors, references, strict=True):
            codebook = lifted_codewords(reference["vectors"])
            squared = np.concatenate([(codebook @ tile).min(axis=0) for tile in tiles]) + norms
            row[:] = np.add.reduceat(np.sqrt(squared.clip(min=0)), starts, dtype=np.float64)
        # A string codebook has a fixed size, so its mean ranks as the paper's sum does, and it
        # does not favour a probe with too few frames to fill the codebook.
        return -errors if self.scoring == "sum" else -errors / counts

    def _codebook(self, vectors: np.ndarray, weights: np.ndarray | None = None) -> Template:
        codewords, frames = lbg(vectors, self.codewords, weights=weights)
        return {"vectors": codewords, "frames": frames}
