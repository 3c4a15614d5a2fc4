"""The Muon optimiser (Jordan and others, 2024), for convolutions and in float32.

PyTorch's own takes matrices only and works in bfloat16, which most processors emulate slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made nearly orthogonal, and scaled to the size of Adam's."""

    def __init__(self, weights: Iterable[Tensor], *, lr: Tensor, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                if not self.state[weight]:
                    self.state[weight]["velocity"] = torch.zeros_like(weight)
                velocity = self.state[weight]["velocity"]
                velocity.lerp_(weight.grad, 1 - _MOMENTUM)
                update = _orthogonal(weight.grad.lerp(velocity, _MOMENTUM).flatten(1))
                update = update.reshape(weight.shape) * (0.2 * max(update.shape) ** 0.5)
                weight.addcmul_(update.add_(weight, alpha=group["weight_decay"]), -group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that push every singular value toward one."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
