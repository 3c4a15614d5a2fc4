"""Train the speech detector: python -m training.detector CORPUS... --noise FOLDER --work FOLDER."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy import fft
from torch import Tensor, nn
from torch.nn import functional

from earmark.audio import RATE, Audio
from earmark.audio.samples import as_float
from earmark.features import detector
from earmark.features.speech import analyse_bands
from earmark.packing import pack
from earmark.simulate.lines import loop, random_line, steady_noise
from training.corpus import CorpusSpeaker, load_noises, load_speakers, speaker_chances

_CLIP = 40_960
_WIDTH = 2 * detector.BANDS
_CLEAN_DB = 35.0


class Detector(nn.Module):
    """The network that `earmark.features.detector.detect` runs."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv1d(_WIDTH, _WIDTH, 3, padding=step, dilation=step) for step in detector.DILATIONS
        )
        self.output = nn.Conv1d(_WIDTH, 3, 1)

    def forward(self, hidden: Tensor) -> Tensor:
        for index, layer in enumerate(self.layers):
            hidden = layer(hidden).relu() + (hidden if index else 0)
        return self.output(hidden)

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {"output": self.output.weight[..., 0].T, "output_bias": self.output.bias}
        for index, layer in enumerate(self.layers):
            weights[f"kernel{index}"] = layer.weight.permute(2, 1, 0)
            weights[f"bias{index}"] = layer.bias
        return {name: weight.detach().numpy() for name, weight in weights.items()}


def synthetic_sound(rng: np.random.Generator) -> np.ndarray:
    """Tones, hum, sirens, melodies and bursts of hiss, steady or pulsed."""
    time = np.arange(_CLIP, dtype=np.float32) / RATE
    if rng.random() < 0.3:
        sound = steady_noise(rng, seconds=_CLIP / RATE)
    else:
        sound = sum(_tone(time, rng) for _ in range(rng.choice([1, 1, 2, 3])))
    swell = np.sin(2 * np.pi * rng.uniform(0.5, 8) * time + rng.uniform(0, 6))
    envelope = (1, 1, swell > 0, swell.clip(min=0), 1 + swell)[rng.integers(5)]
    return (sound * envelope).astype(np.float32)


def _tone(time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    notes = rng.integers(-6, 7, 32)[(time * rng.uniform(1, 8)).astype(int)] / 12
    glide = rng.uniform(0, 0.6) * np.sin(2 * np.pi * rng.uniform(0.1, 6) * time)
    octaves = (0 * time, 0 * time, notes, glide, time * rng.uniform(-1, 1))[rng.integers(5)]
    hertz = np.exp(rng.uniform(np.log(45), np.log(3000))) * 2.0**octaves
    phase = (2 * np.pi * (np.cumsum(hertz) / RATE % 1)).astype(np.float32)
    count = min(rng.choice([1, 1, 4, 12, 30]), max(1, int(RATE / 2 / hertz.max())))
    orders = np.arange(1, count + 1, dtype=np.float32)
    return orders ** -np.float32(rng.uniform(0.3, 2)) @ np.sin(np.outer(orders, phase))


def change_speed(samples: np.ndarray, length: int) -> np.ndarray:
    return samples if len(samples) == length else fft.irfft(fft.rfft(samples), length)


def example(
    speaker: CorpusSpeaker, noises: Sequence[np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The detector's input and its three targets, for a clip with or without speech."""
    speaks = rng.random() < 0.55
    stretch = round(_CLIP * rng.choice([0.8, 0.9, 1, 1, 1.1, 1.25]))
    if speaks:
        session = speaker.sessions[rng.integers(len(speaker.sessions))]
        sound = change_speed(as_float(loop(session, stretch, rng)), _CLIP)
    elif rng.random() < 0.6:
        stretch = round(stretch * rng.choice([0.5, 0.75, 1, 1, 1.5]))
        sound = change_speed(loop(noises[rng.integers(len(noises) // 2)], stretch, rng), _CLIP)
    else:
        sound = synthetic_sound(rng)
    present = np.ones(_CLIP, bool)
    if rng.random() < 0.5:
        present = np.roll(np.arange(_CLIP) < rng.uniform(0.15, 0.9) * _CLIP, rng.integers(_CLIP))
    line = random_line(rng, noises, noise=0.6 if speaks else 0.3, snr_db=(-4, 32), far=True)
    heard = line.carry(Audio(sound * present, RATE), rng).samples
    if rng.random() < 0.1:
        heard = heard.clip(*np.array([-1, 1]) * np.abs(heard).max() * rng.uniform(0.03, 0.5))
    inputs = detector.detector_input(analyse_bands(Audio(heard, RATE))[0]).T
    snr_db = _CLEAN_DB if line.noise is None else line.snr_db - 10 * np.log10(present.mean())
    targets = np.empty((3, inputs.shape[1]), np.float32)
    targets[0] = speaks * present[:: _CLIP // inputs.shape[1]]
    targets[1:] = np.minimum([[snr_db], [line.clarity_db]], _CLEAN_DB) / detector.DB_PER_UNIT
    return inputs, targets


def fit_detector(
    speakers: Sequence[CorpusSpeaker],
    noises: Sequence[np.ndarray],
    *,
    clips: int,
    steps: int,
    seed: int,
) -> Detector:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    drawn = rng.choice(len(speakers), clips, p=speaker_chances(speakers))
    examples = [example(speakers[index], noises, rng) for index in drawn]
    inputs, targets = (torch.from_numpy(np.stack(part)) for part in zip(*examples, strict=True))
    network = Detector()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in range(steps):
        chosen = torch.randint(clips, (48,))
        outputs, wanted = network(inputs[chosen]), targets[chosen]
        speech = functional.binary_cross_entropy_with_logits(outputs[:, 0], wanted[:, 0])
        ratios = functional.smooth_l1_loss(
            outputs[:, 1:], wanted[:, 1:], reduction="none", beta=0.3
        )
        optimiser.zero_grad()
        (speech + 0.5 * (ratios * wanted[:, :1]).mean()).backward()
        optimiser.step()
        schedule.step()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--noise", type=Path, required=True, help="recordings without speech")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument(
        "--output", type=Path, default=Path("src/earmark/data/detector.safetensors")
    )
    options = parser.parse_args()
    noises = load_noises(options.noise, np.random.default_rng(0))
    speakers = load_speakers(options.corpora, options.work)
    network = fit_detector(speakers, noises, clips=16_000, steps=5000, seed=0)
    options.output.write_bytes(pack("speech detector", {}, network.arrays()))


if __name__ == "__main__":
    main()
