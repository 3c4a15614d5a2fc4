"""The speaker network: a small 2-D ResNet, pooled over time at two depths."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

BINS = 72
DIMENSIONS = 256
_FLOOR_DB = 50
_HEADS = 8
_SCALE = 36


class SpeakerNetwork(nn.Module):
    """(batch, frames, BINS) log filterbanks -> (batch, DIMENSIONS)."""

    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(
            nn.Conv2d(2, 32, 5, (2, 1), 2),
            nn.ReLU(inplace=True),
            _convolution(32, 32, (1, 2)),
            _convolution(32, 64, (2, 2)),
            _Residual(64),
        )
        self.late = nn.Sequential(_convolution(64, 96, (1, 2)), _Residual(96), _Residual(96))
        late_width, early_width = 96 * BINS // 8, 64 * BINS // 4
        self.late_pooling, self.early_pooling = _Pooling(late_width), _Pooling(early_width)
        pooled = 2 * (late_width + early_width)
        self.head = nn.Sequential(
            nn.BatchNorm1d(pooled), nn.Linear(pooled, DIMENSIONS), nn.BatchNorm1d(DIMENSIONS)
        )

    def forward(self, fbank: Tensor) -> Tensor:
        views = _views(fbank)
        with torch.autocast("cuda", torch.bfloat16, enabled=fbank.is_cuda, cache_enabled=False):
            early = self.early(views)
            late = self.late(early)
        return self.head(torch.cat([self.late_pooling(late), self.early_pooling(early)], dim=1))


class MarginLoss(nn.Module):
    """Additive angular margin softmax (Deng, Guo, Xue and Zafeiriou, 2019)."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.randn(classes, DIMENSIONS) / math.sqrt(DIMENSIONS))

    def forward(self, embeddings: Tensor, labels: Tensor, margin: Tensor) -> Tensor:
        cosines = functional.normalize(embeddings) @ functional.normalize(self.centres).T
        own = cosines.gather(1, labels[:, None]).clamp(-0.999, 0.999)
        harder = cosines.scatter(1, labels[:, None], (own.acos() + margin).cos())
        return functional.cross_entropy(_SCALE * harder, labels)


def _views(fbank: Tensor) -> Tensor:
    """(batch, 2, frames, BINS): with and without the mean spectrum, half voice and half line."""
    power = fbank.exp()
    # The gain goes, and what lies far below the speech is flooded: it tells of the line alone.
    logs = (power / power.mean(dim=(1, 2), keepdim=True) + 10 ** (-_FLOOR_DB / 10)).log()
    views = [(logs + 4) / 3, (logs - logs.mean(dim=1, keepdim=True)) / 2]
    return torch.stack(views, dim=3).permute(0, 3, 1, 2)


def _convolution(inputs: int, outputs: int, stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        first, second = _convolution(channels, channels), _convolution(channels, channels)
        self.layers = nn.Sequential(first, second[:-1])  # the last ReLU comes after the sum

    def forward(self, maps: Tensor) -> Tensor:
        return (maps + self.layers(maps)).relu()


class _Pooling(nn.Module):
    """(batch, channels, frames, bins) -> means and deviations. Each head picks its own frames."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Sequential(nn.Linear(width, 64), nn.Tanh(), nn.Linear(64, _HEADS))
        self._heads = (_HEADS, width // _HEADS)

    def forward(self, maps: Tensor) -> Tensor:
        frames = maps.permute(0, 2, 3, 1).flatten(2).float()
        heads = frames.unflatten(2, self._heads)
        weighted = self.attention(frames).softmax(dim=1)[..., None] * heads
        mean = weighted.sum(dim=1)
        deviation = ((weighted * heads).sum(dim=1) - mean * mean).clamp(min=1e-4).sqrt()
        return torch.cat([mean.flatten(1), deviation.flatten(1)], dim=1)
