"""Neural speaker embeddings, scored by cosine."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from earmark.audio import RATE, Audio
from earmark.features.cepstra import subtract_mean
from earmark.features.fbank import STEP_S, fbank
from earmark.methods.base import Template, require_frames
from earmark.models.runtime import Model

MAX_WINDOW_S = 12
_MIN_FRAMES = 16


@dataclass(frozen=True)
class Embedding:
    """A template is the mean of its windows' unit embeddings, weighted by their length."""

    model: Model
    symmetric: ClassVar[bool] = True

    def settings(self) -> dict[str, Any]:
        return {"kind": "embedding", **self.model.settings()}

    def identity(self) -> dict[str, Any]:
        return {"kind": "embedding", "weights": self.model.weights_id, **asdict(self.model.inputs)}

    def reference(self, recordings: Sequence[Audio]) -> Template:
        return self.merge([self.probe(recording) for recording in recordings])

    def probe(self, recording: Audio) -> Template:
        inputs = self.model.inputs
        features = fbank(
            recording.resampled(RATE), bins=inputs.bins, window=inputs.window, scale=inputs.scale
        )
        require_frames(len(features), _MIN_FRAMES)
        if inputs.subtract_mean:
            features = subtract_mean(features)
        # Equal windows, each run alone: the models take no lengths, so padding would change them.
        windows = np.array_split(features, -(-len(features) // round(MAX_WINDOW_S / STEP_S)))
        embeddings = unit(np.array([self.model.embed(window) for window in windows]))
        return _template(embeddings.mean(axis=0), len(features) * STEP_S)

    def merge(self, references: Sequence[Template]) -> Template:
        seconds = np.array([reference["seconds"] for reference in references])
        return _template(seconds @ stack(references) / seconds.sum(), seconds.sum())

    def score(self, references: Sequence[Template], probes: Sequence[Template]) -> np.ndarray:
        cosines: np.ndarray = unit(stack(references)) @ unit(stack(probes)).T
        return cosines


def stack(templates: Sequence[Template]) -> np.ndarray:
    """(templates, dims) of embeddings."""
    return np.array([template["embedding"] for template in templates], np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-20)
    return scaled


def _template(embedding: np.ndarray, seconds: float) -> Template:
    return {"embedding": embedding.astype(np.float32), "seconds": np.array(seconds, np.float32)}
