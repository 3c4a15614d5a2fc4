"""The back end: embeddings centred and partly whitened."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.crops import Crops
from training.network import DIMENSIONS, SpeakerNetwork

_MAX_CROPS, _BATCH, _SAMPLES = 8192, 16, 3 * 2**14
_SHRINKAGE = 0.7


class BuiltinModel(nn.Module):
    """(batch, frames, BINS) -> (batch, DIMENSIONS), to be compared by cosine."""

    def __init__(self, network: SpeakerNetwork, projection: nn.Linear) -> None:
        super().__init__()
        self.network, self.projection = network, projection

    def forward(self, fbank: Tensor) -> Tensor:
        return self.projection(functional.normalize(self.network(fbank)))


@torch.no_grad()
def fit_backend(network: SpeakerNetwork, crops: Crops, *, seen: int, seed: int) -> BuiltinModel:
    """`seen` is how many crops the network was trained on. The back end draws no more."""
    torch.manual_seed(seed)
    batches = (crops.batch(_BATCH, _SAMPLES) for _ in range(0, min(seen, _MAX_CROPS), _BATCH))
    embedded = [(functional.normalize(network(fbanks)), labels) for fbanks, labels in batches]
    return BuiltinModel(network, whitening(*map(torch.cat, zip(*embedded, strict=True)))).eval()


def whitening(embeddings: Tensor, labels: Tensor) -> nn.Linear:
    """Shrink the directions in which one voice varies, across sessions and lines.

    The strongest of all, such as gender and language, shrink too: they would drown the rest.
    """
    labels, order = labels.sort(stable=True)
    changes = embeddings[order].diff(dim=0)[labels.diff() == 0]
    mean = embeddings.mean(dim=0)
    variances, axes = torch.linalg.eigh((_spread(changes) + _spread(embeddings - mean)) / 2)
    weights = (axes * (variances + _SHRINKAGE).rsqrt()) @ axes.T
    layer = nn.Linear(DIMENSIONS, DIMENSIONS)
    layer.weight.data, layer.bias.data = weights, -weights @ mean
    return layer


def _spread(rows: Tensor) -> Tensor:
    """Second moments, scaled so that the mean variance is one."""
    return rows.T @ rows * (DIMENSIONS / (rows.square().sum() + 1e-12))
