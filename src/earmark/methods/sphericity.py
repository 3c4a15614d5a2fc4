"""The symmetrical sphericity measure between covariances, as in the sphericity paper."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from earmark.audio import RATE, Audio
from earmark.audio.limits import check_rate
from earmark.features import framing
from earmark.features.cepstra import linear_cepstra, subtract_mean
from earmark.methods.base import Template, require_frames

_SMALLEST_EIGENVALUE = 1e-6  # of the largest


@dataclass(frozen=True)
class Sphericity:
    """Scores by minus the measure. The caller removes the silence."""

    cms: bool = True
    zero_mean: bool = True
    rate: int = RATE
    symmetric: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_rate(self.rate)

    def settings(self) -> dict[str, Any]:
        return {"kind": "sphericity", **asdict(self)}

    def identity(self) -> dict[str, Any]:
        return self.settings()

    def frame_vectors(self, recording: Audio) -> np.ndarray:
        """(frames, 13): 12 linear-frequency cepstra, and the log energy scaled to 0-1."""
        audio = recording.resampled(self.rate)
        if self.zero_mean and len(audio.samples):
            audio = framing.zero_mean(audio)
        frames = framing.frame(audio, length_s=0.025, step_s=0.010)
        require_frames(len(frames), 2)
        energy = framing.log_energy(frames)
        scaled = (energy - energy.min()) / (np.ptp(energy) + 1e-12)
        vectors = np.column_stack([linear_cepstra(frames), scaled])
        return subtract_mean(vectors) if self.cms else vectors

    def reference(self, recordings: Sequence[Audio]) -> Template:
        return self.merge([self.probe(recording) for recording in recordings])

    def probe(self, recording: Audio) -> Template:
        vectors = self.frame_vectors(recording)
        centred = subtract_mean(vectors)
        return gaussian(vectors.mean(axis=0), centred.T @ centred / len(vectors), len(vectors))

    def merge(self, references: Sequence[Template]) -> Template:
        frames, means = _stack(references, "frames"), _stack(references, "mean")
        shares = frames / frames.sum()
        mean = shares @ means
        between = (means - mean).T * shares @ (means - mean)
        within = np.tensordot(shares, _stack(references, "covariance"), 1)
        return gaussian(mean, within + between, frames.sum())

    def score(self, references: Sequence[Template], probes: Sequence[Template]) -> np.ndarray:
        """Minus mu, as reconstructed in docs/papers.md. Each trace is a dot product."""
        x, x_inverse, x_log_det, m = _flattened(references)
        y, y_inverse, y_log_det, n = _flattened(probes)
        dims = len(references[0]["mean"])
        reference_share = m[:, None] / (m[:, None] + n)
        probe_share = 1 - reference_share
        mu: np.ndarray = (
            reference_share * np.log(x_inverse @ y.T)
            + probe_share * np.log(x @ y_inverse.T)
            - (reference_share - probe_share) / dims * (y_log_det - x_log_det[:, None])
            - np.log(dims)
        )
        return -abs(mu)  # below zero by rounding, or from a damaged template


def gaussian(mean: np.ndarray, covariance: np.ndarray, frames: float) -> Template:
    """A template, with the covariance lifted clear of singular and its inverse made once."""
    values, axes = np.linalg.eigh(covariance)
    values = values.clip(min=max(values[-1] * _SMALLEST_EIGENVALUE, 1e-12))
    return {
        "mean": mean,
        "covariance": axes * values @ axes.T,
        "inverse": axes / values @ axes.T,
        "log_det": np.array(np.log(values).sum()),
        "frames": np.array(float(frames)),
    }


def _stack(templates: Sequence[Template], name: str) -> np.ndarray:
    return np.array([template[name] for template in templates], np.float64)


def _flattened(templates: Sequence[Template]) -> tuple[np.ndarray, ...]:
    matrices = (
        _stack(templates, name).reshape(len(templates), -1) for name in ("covariance", "inverse")
    )
    return (*matrices, _stack(templates, "log_det"), _stack(templates, "frames"))
