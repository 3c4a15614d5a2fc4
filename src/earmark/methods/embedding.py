"""Neural speaker embeddings, scored by cosine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from earmark import examples
from earmark.audio import Audio, load_audio
from earmark.errors import ModelError
from earmark.methods.base import Template, require_frames
from earmark.methods.encoding import Encoding, Unshared
from earmark.models.function import FunctionModel
from earmark.models.inputs import Inputs
from earmark.models.runtime import Model, open_model
from earmark.models.split import TIME_AXIS, Frames, SplitNetwork
from earmark.speech import find_speech

_LEAST_MS = 175  # 16 frames of filterbanks
_LONGEST_SHARED_S = 60  # its frames are several times the size of the audio


@dataclass(frozen=True)
class Embedding:
    """A template is the mean of its windows' unit embeddings, weighted by their length."""

    model: Model | FunctionModel
    symmetric: ClassVar[bool] = True

    def settings(self) -> dict[str, Any]:
        return {"kind": "embedding", **self.model.settings()}

    def identity(self) -> dict[str, Any]:
        return {
            "kind": "embedding",
            "weights": self.model.weights_id,
            **self.model.inputs.identity(),
        }

    def reference(self, recordings: Sequence[Audio]) -> Template:
        return self.merge([self.probe(recording) for recording in recordings])

    def probe(self, recording: Audio) -> Template:
        inputs = self.model.inputs
        track = model_features(recording, inputs)
        # Each window runs alone: most models take no lengths, so padding would change them.
        return _of_windows(
            [*map(self.model.embed, inputs.windows(track))], len(track) * inputs.step_s
        )

    def encode(self, recording: Audio) -> Encoding:
        network = self.model.split_network
        if network is None or recording.seconds > _LONGEST_SHARED_S:
            return Unshared(self, recording)
        inputs = self.model.inputs
        track = model_features(recording, inputs)
        windows = [network.frames(window) for window in inputs.windows(track)]
        whole = _of_windows([*map(network.pooled, windows)], len(track) * inputs.step_s)
        frames = [np.concatenate(each, TIME_AXIS) for each in zip(*windows, strict=True)]
        return _SharedPass(whole, network, frames, recording)

    def merge(self, references: Sequence[Template]) -> Template:
        seconds = np.array([reference["seconds"] for reference in references])
        return _template(seconds @ _stack(references) / seconds.sum(), seconds.sum())

    def score(self, references: Sequence[Template], probes: Sequence[Template]) -> np.ndarray:
        return np.asarray(self.vectors(references) @ self.vectors(probes).T)

    def vectors(self, templates: Sequence[Template]) -> np.ndarray:
        return unit(_stack(templates))


@dataclass(frozen=True)
class _SharedPass:
    """A part is pooled from the frames of the whole, at a small share of a pass's cost."""

    whole: Template
    network: SplitNetwork
    frames: Frames
    recording: Audio

    def part(self, samples: slice) -> Template:
        per_sample = self.frames[0].shape[TIME_AXIS] / len(self.recording.samples)
        within = slice(round(samples.start * per_sample), round(samples.stop * per_sample))
        embedding = self.network.pooled([each[:, :, within] for each in self.frames])
        return _of_windows([embedding], (samples.stop - samples.start) / self.recording.rate)


def open_embedding(**settings: Any) -> Embedding:
    return Embedding(open_model(**settings, examples=example_features))


def model_features(recording: Audio, inputs: Inputs) -> np.ndarray:
    require_frames(len(recording.samples) * 1000 // recording.rate, _LEAST_MS)
    return inputs.track(recording.resampled(inputs.rate))


def example_features(inputs: Inputs) -> list[np.ndarray]:
    """Pieces of the example voices, through random microphones, rooms and telephone lines."""
    from earmark.simulate.lines import random_line, steady_noise  # SciPy loads slowly

    rng = np.random.default_rng(0)
    noises = [steady_noise(rng) for _ in range(4)]
    clips = [clip for voice in examples.VOICES for clip in examples.enrolment(voice)]
    speeches = [find_speech(load_audio(clip)).audio for clip in clips]
    pieces = [audio.cut(at_s, at_s + 2.5) for audio in speeches for at_s in np.linspace(0, 5, 8)]
    return [model_features(random_line(rng, noises).carry(each, rng), inputs) for each in pieces]


def _stack(templates: Sequence[Template]) -> np.ndarray:
    """(templates, dims) of embeddings."""
    return np.array([template["embedding"] for template in templates], np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-20)
    return scaled


def _of_windows(embeddings: Sequence[np.ndarray], seconds: float) -> Template:
    if len(set(map(len, embeddings))) > 1:
        raise ModelError("the model's embeddings differ in size from one window to the next")
    return _template(unit(np.array(embeddings)).mean(axis=0), seconds)


def _template(embedding: np.ndarray, seconds: float) -> Template:
    return {"embedding": embedding.astype(np.float32), "seconds": np.array(seconds, np.float32)}
