"""The back end: each branch centred and projected, then joined into one embedding."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.linalg import eigh
from torch import Tensor, nn
from torch.nn import functional

from training.crops import Crops
from training.mixture import Supervector
from training.network import SpeakerNetwork

CROPS_PER_VOICE = 4
_CROP_S = 3.2
# With less speech the crops of one voice would overlap, and understate how much it varies.
_MIN_SPEAKER_S = 9
_PRINCIPAL_COMPONENTS = 500
_NETWORK_DIMENSIONS, _MIXTURE_DIMENSIONS = 160, 96
_MIXTURE_SHARE = 0.3


class BuiltinModel(nn.Module):
    """The cosine of two outputs is a weighted mean of the branches' cosines."""

    def __init__(self, branches: list[nn.Module], shares: list[float]) -> None:
        super().__init__()
        self.branches, self.shares = nn.ModuleList(branches), shares

    def forward(self, fbank: Tensor) -> Tensor:
        parts = zip(self.branches, self.shares, strict=True)
        return torch.cat([functional.normalize(run(fbank)) * share**0.5 for run, share in parts], 1)


def draw_voices(crops: Crops, voices: int, seed: int) -> tuple[Tensor, np.ndarray]:
    """Several crops of each voice, from any of its sessions and down different lines."""
    rng = np.random.default_rng([seed, 0])
    ample = Crops([each for each in crops.speakers if each.seconds >= _MIN_SPEAKER_S], crops.noises)
    labels = np.repeat(ample.labels(voices, rng), CROPS_PER_VOICE)
    fbanks = np.stack([ample.crop(label, _CROP_S, rng).astype(np.float16) for label in labels])
    return torch.from_numpy(fbanks), labels


@torch.no_grad()
def fit_backend(network: SpeakerNetwork, fbanks: Tensor, labels: np.ndarray) -> BuiltinModel:
    torch.manual_seed(0)
    mixture = Supervector()
    mixture.fit(fbanks[:: max(1, len(fbanks) // 1200)].float())
    branches = [
        nn.Sequential(branch, projection(_outputs(branch, fbanks), labels, dimensions))
        for branch, dimensions in ((network, _NETWORK_DIMENSIONS), (mixture, _MIXTURE_DIMENSIONS))
    ]
    return BuiltinModel(branches, [1 - _MIXTURE_SHARE, _MIXTURE_SHARE]).eval()


def projection(vectors: Tensor, labels: np.ndarray, dimensions: int) -> nn.Linear:
    """Centre, whiten the variation within a voice, and keep the directions that part voices."""
    mean = vectors.mean(dim=0)
    count = min(_PRINCIPAL_COMPONENTS, *vectors.shape)
    basis = torch.svd_lowrank(vectors - mean, count)[2]
    reduced = ((vectors - mean) @ basis).double().numpy()
    voices, members = np.unique(labels, return_inverse=True)
    centres = np.array([reduced[members == voice].mean(axis=0) for voice in range(len(voices))])
    within = np.cov((reduced - centres[members]).T)
    within += 0.05 * np.trace(within) / count * np.eye(count)
    ratios, axes = eigh(np.cov(centres.T), within)
    # The strongest directions, such as gender, would otherwise drown the rest in a cosine.
    weights = basis @ torch.from_numpy(axes * (1 + ratios) ** -0.25).float()[:, -dimensions:]
    layer = nn.Linear(*weights.shape)
    layer.weight.data, layer.bias.data = weights.T.contiguous(), -mean @ weights
    return layer


def _outputs(branch: Callable[[Tensor], Tensor], fbanks: Tensor) -> Tensor:
    return torch.cat([branch(batch.float()) for batch in fbanks.split(16)])
