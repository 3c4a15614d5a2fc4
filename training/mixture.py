"""A Gaussian mixture's supervector: a second view of the voice, which needs little data."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.network import BINS, levelled

_CEPSTRA = 30
_RELEVANCE = 3.0
_SOFTENING = 0.5


class Supervector(nn.Module):
    """(batch, frames, BINS) -> how far each component's mean moves toward the recording.

    This is the adaptation of Reynolds, Quatieri and Dunn (2000), over cepstra and their deltas.
    """

    def __init__(self, components: int = 64) -> None:
        super().__init__()
        angles = torch.outer(torch.arange(BINS) + 0.5, torch.arange(_CEPSTRA)) * math.pi / BINS
        self.register_buffer("cosines", angles.cos())
        self.register_buffer("means", torch.zeros(components, 2 * _CEPSTRA))
        self.register_buffer("variances", torch.ones(components, 2 * _CEPSTRA))
        self.register_buffer("shares", torch.full((components,), 1 / components))

    def frames(self, fbank: Tensor) -> Tensor:
        cepstra = levelled(fbank) @ self.cosines
        cepstra = cepstra - cepstra.mean(dim=1, keepdim=True)
        deltas = (
            2 * (cepstra[:, 4::2] - cepstra[:, :-4:2]) + cepstra[:, 3:-1:2] - cepstra[:, 1:-3:2]
        )
        return torch.cat([cepstra[:, 2:-2:2], deltas], dim=2)

    def log_likelihoods(self, frames: Tensor) -> Tensor:
        precisions = 1 / self.variances
        constant = (
            self.shares.log() - (self.means**2 * precisions + self.variances.log()).sum(1) / 2
        )
        return (
            frames @ (self.means * precisions).T - (frames * frames) @ precisions.T / 2 + constant
        )

    def forward(self, fbank: Tensor) -> Tensor:
        frames = self.frames(fbank)
        posteriors = (_SOFTENING * self.log_likelihoods(frames)).softmax(dim=2)
        counts = posteriors.sum(dim=1)[..., None]
        shifts = (posteriors.transpose(1, 2) @ frames - counts * self.means) / (counts + _RELEVANCE)
        scaled = shifts * (self.shares[:, None] / self.variances).sqrt()
        return functional.normalize(scaled.flatten(1))

    def fit(self, fbanks: Tensor, *, iterations: int = 12) -> None:
        """Expectation maximisation, from components placed on random frames."""
        frames = self.frames(fbanks).flatten(0, 1)
        spread = frames.var(dim=0)
        self.means[:] = frames[torch.randperm(len(frames))[: len(self.means)]]
        self.variances[:] = spread
        for _ in range(iterations):
            posteriors = self.log_likelihoods(frames).softmax(dim=1)
            counts = posteriors.sum(dim=0)[:, None] + 1e-3
            self.shares[:] = counts[:, 0] / counts.sum()
            self.means[:] = posteriors.T @ frames / counts
            variances = posteriors.T @ frames**2 / counts - self.means**2
            self.variances[:] = variances.maximum(0.02 * spread)
