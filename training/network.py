"""The speaker network: a small 2-D ResNet, time-delay layers and attentive pooling."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

BINS = 64
DIMENSIONS = 192
_FLOOR_DB = 45


def levelled(fbank: Tensor) -> Tensor:
    """Remove the gain, and flood what lies far below the speech: it tells of the line alone."""
    power = fbank.exp()
    return (power / power.mean(dim=(1, 2), keepdim=True) + 10 ** (-_FLOOR_DB / 10)).log()


def _convolution(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _delay(inputs: int, outputs: int, width: int = 1, dilation: int = 1) -> nn.Sequential:
    """A 1-D layer written in 2-D, which keeps the fast channels-last kernels."""
    padding = (dilation * (width // 2), 0)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, (width, 1), 1, padding, (dilation, 1), bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


class SpeakerNetwork(nn.Module):
    """(batch, frames, BINS) log filterbanks -> (batch, DIMENSIONS)."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Sequential(
            nn.Conv2d(1, 16, 5, (2, 1), 2),
            nn.ReLU(inplace=True),
            _convolution(16, 32, (1, 2)),
            _convolution(32, 48, (2, 2)),
            _Residual(_convolution(48, 48)),
            _convolution(48, 64, (1, 2)),
            _Residual(_convolution(64, 64)),
        )
        self.temporal = nn.Sequential(
            _delay(64 * BINS // 8, 256),
            _Residual(_delay(256, 256, 3)),
            _Residual(_delay(256, 256, 3, 2)),
            _delay(256, 640),
        )
        self.attention = nn.Sequential(nn.Linear(640, 48), nn.Tanh(), nn.Linear(48, 8))
        self.head = nn.Sequential(
            nn.BatchNorm1d(1280), nn.Linear(1280, DIMENSIONS), nn.BatchNorm1d(DIMENSIONS)
        )

    def forward(self, fbank: Tensor) -> Tensor:
        # The mean spectrum stays in: it tells of the voice, and augmentation hides the microphone.
        spectra = (levelled(fbank)[:, None] + 4) / 3
        maps = self.local(spectra.contiguous(memory_format=torch.channels_last))
        stacked = maps.permute(0, 2, 3, 1).flatten(2)[:, :, None].permute(0, 3, 1, 2)
        frames = self.temporal(stacked).permute(0, 2, 3, 1).flatten(2)
        weights = self.attention(frames).softmax(dim=1)[..., None]
        heads = frames.unflatten(2, (8, 80))
        mean = (weights * heads).sum(dim=1)
        variance = (weights * heads * heads).sum(dim=1) - mean * mean
        deviation = variance.clamp(min=1e-4).sqrt()
        return self.head(torch.cat([mean.flatten(1), deviation.flatten(1)], dim=1))


class MarginLoss(nn.Module):
    """Additive angular margin softmax (Deng, Guo, Xue and Zafeiriou, 2019)."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.randn(classes, DIMENSIONS) / math.sqrt(DIMENSIONS))

    def forward(self, embeddings: Tensor, labels: Tensor, margin: float) -> Tensor:
        cosines = functional.normalize(embeddings) @ functional.normalize(self.centres).T
        own = cosines.gather(1, labels[:, None]).clamp(-0.999, 0.999)
        harder = cosines.scatter(1, labels[:, None], (own.acos() + margin).cos())
        return functional.cross_entropy(30 * harder, labels)
