"""The training loop: seeded by step, so that a resumed run equals an unbroken one."""

import time
from functools import partial
from pathlib import Path

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.crops import Crops
from training.muon import Muon
from training.network import MarginLoss, SpeakerNetwork
from training.replay import replayed

_LEARNING_RATE, _WEIGHT_DECAY = 0.004, 0.15
_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.6
_MARGIN, _MARGIN_SHARE = 0.25, 0.25
# Short crops teach more per second; long ones at the end match real recordings.
_SHORT_SAMPLES, _LONG_SAMPLES = 2**15, 2**16
_LONG_SHARE = 0.12
_AVERAGE_EVERY = 20
_CHECKPOINT_S = 60


def fit_network(crops: Crops, work: Path, *, steps: int, batch: int, seed: int) -> SpeakerNetwork:
    """Train to `steps`, from the checkpoint in `work` if there is one. Gives averaged weights."""
    torch.manual_seed(seed)
    trainer, checkpoint = _Trainer(crops), work / "checkpoint.pt"
    done = trainer.load(checkpoint) if checkpoint.exists() else 0
    short = replayed(partial(trainer.step, batch, _SHORT_SAMPLES))
    long = replayed(partial(trainer.step, (2 * batch + 2) // 3, _LONG_SAMPLES))
    saved_at = time.monotonic()
    for step in range(done + 1, steps + 1):
        left = 1 - step / steps
        trainer.schedule(
            rate=_LEARNING_RATE * min(1, step / _WARM_UP_STEPS, 0.02 + left / _DECAY_SHARE),
            margin=_MARGIN * min(1, step / steps / _MARGIN_SHARE),
        )
        torch.manual_seed((seed << 20) + step)
        next(long if left < _LONG_SHARE else short)
        if (steps - step) % _AVERAGE_EVERY == 0:
            trainer.average.update_parameters(trainer.network)
        if time.monotonic() - saved_at > _CHECKPOINT_S or step == steps:
            trainer.save(checkpoint, step)
            saved_at = time.monotonic()
            print(f"step {step}/{steps}  loss {trainer.recent_loss:.3f}", flush=True)
    return trainer.average.module.eval()


class _Trainer:
    """All that a step changes or depends on is a tensor, so that it can be replayed."""

    def __init__(self, crops: Crops) -> None:
        self.network = SpeakerNetwork().to(memory_format=torch.channels_last)
        self.average = AveragedModel(self.network, None, None, get_ema_multi_avg_fn(0.9), True)
        self.recent_loss, self._margin = torch.zeros(()), torch.zeros(())
        self._crops, self._loss = crops, MarginLoss(crops.classes)
        matrices = [weight for weight in self.network.parameters() if weight.ndim > 1]
        others = [weight for weight in self.network.parameters() if weight.ndim == 1]
        rate = torch.tensor(_LEARNING_RATE)
        self._optimisers = (
            Muon(matrices, lr=rate, weight_decay=_WEIGHT_DECAY),
            torch.optim.AdamW(
                [*others, self._loss.centres],
                rate,
                weight_decay=0.02,
                fused=True,
                capturable=rate.is_cuda,
            ),
        )
        self._parts = (self.network, self.average, self._loss, *self._optimisers)

    def schedule(self, *, rate: float, margin: float) -> None:
        self._margin.fill_(margin)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"].fill_(rate)

    def step(self, count: int, length: int) -> None:
        fbanks, labels = self._crops.batch(count, length)
        loss = self._loss(self.network(fbanks), labels, self._margin)
        loss.backward()
        for optimiser in self._optimisers:
            optimiser.step()
            optimiser.zero_grad()
        self.recent_loss.lerp_(loss.detach(), 0.05)

    def save(self, path: Path, step: int) -> None:
        torch.save((step, [part.state_dict() for part in self._parts]), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)

    def load(self, path: Path) -> int:
        step, states = torch.load(path, torch.get_default_device(), weights_only=True)
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
        return step
