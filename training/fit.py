"""The training loop: seeded by step, so that a resumed run equals an unbroken one."""

import time
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.crops import Crops
from training.muon import Muon
from training.network import MarginLoss, SpeakerNetwork

_LEARNING_RATE = 4e-3
_WARM_UP_STEPS = 100
_MARGIN, _MARGIN_STEPS = 0.2, 1500
_DECAY_SHARE = 0.45
_LONG_CROP_SHARE = 0.15
_CHECKPOINT_STEPS = 100


def fit_network(crops: Crops, work: Path, *, steps: int, seed: int) -> SpeakerNetwork:
    """Train to `steps`, from the checkpoint in `work` if there is one. Gives averaged weights."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed)
    network = SpeakerNetwork().to(device, memory_format=torch.channels_last)
    loss = MarginLoss(crops.classes).to(device)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    matrices = [weight for weight in network.parameters() if weight.ndim > 1]
    others = [weight for weight in network.parameters() if weight.ndim == 1]
    muon = Muon(matrices, lr=_LEARNING_RATE, weight_decay=0.1)
    adam = torch.optim.AdamW([*others, loss.centres], _LEARNING_RATE, weight_decay=0.02, fused=True)
    parts = {"network": network, "loss": loss, "average": average, "muon": muon, "adam": adam}

    checkpoint, done = work / "checkpoint.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        done = saved["steps"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    started, losses = time.monotonic(), []
    for step in range(done + 1, steps + 1):
        left = 1 - step / steps
        rate = _LEARNING_RATE * min(1, step / _WARM_UP_STEPS, 0.02 + left / _DECAY_SHARE)
        for group in (*muon.param_groups, *adam.param_groups):
            group["lr"] = rate
        # Short crops teach more per second; long ones at the end match real recordings.
        count, seconds = (48, 2.56) if left < _LONG_CROP_SHARE else (96, 1.28)
        batch = crops.batch(count, seconds, np.random.default_rng([seed, step]))
        fbanks, labels = (torch.from_numpy(array).to(device) for array in batch)
        error = loss(network(fbanks), labels, _MARGIN * min(1, step / _MARGIN_STEPS))
        error.backward()
        for optimiser in (muon, adam):
            optimiser.step()
            optimiser.zero_grad()
        average.update_parameters(network)
        losses.append(error.item())
        if step % _CHECKPOINT_STEPS == 0 or step == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"steps": step, **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            elapsed_s = time.monotonic() - started
            print(f"step {step}/{steps}  loss {np.mean(losses):.3f}  {elapsed_s:.0f} s", flush=True)
            losses.clear()
    return average.module.cpu().eval()
