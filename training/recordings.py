"""Many recordings end to end in one tensor, so that a batch of stretches is one lookup."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


class PackedRecordings:
    def __init__(self, recordings: Sequence[np.ndarray]) -> None:
        self._samples = torch.as_tensor(np.concatenate(recordings))
        self._lengths = torch.tensor([len(recording) for recording in recordings])[:, None]
        self._starts = self._lengths.cumsum(dim=0) - self._lengths

    def __len__(self) -> int:
        return len(self._lengths)

    def stretches(self, recordings: Tensor, length: int) -> Tensor:
        """(recordings, length), each from a random start, and repeated if it is too short."""
        lengths = self._lengths[recordings]
        offsets = (torch.rand(lengths.shape) * lengths).long() + torch.arange(length)
        return self._samples[self._starts[recordings] + offsets % lengths].float()
