"""Random numbers for a batch, as columns that broadcast over its samples."""

import torch
from torch import Tensor


def uniform(count: int, low: float, high: float) -> Tensor:
    return low + (high - low) * torch.rand(count, 1)


def chance(count: int, probability: float) -> Tensor:
    return torch.rand(count, 1) < probability
