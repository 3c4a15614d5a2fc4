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
from earmark.packing import pack
from earmark.simulate import waveform
from earmark.simulate.chains import random_chain
from earmark.simulate.lines import loop, random_line, steady_noise
from earmark.speech.bands import MEL_BANDS, VOICE, band_power
from earmark.speech.network import DB_PER_UNIT, DILATIONS, network_input
from training.corpus import CorpusSpeaker, load_noises, load_speakers, speaker_chances

_CLIP = 40_960
_WIDTH = 2 * MEL_BANDS
_CLEAN_DB = 35.0
_PROCESSED_WEIGHT = 0.2
# Stranger devices make speech so like a bark or a saw that the network lets those in.
_DEVICES = ("microphone", "clipping", "denoising", "dynamics", "low-rate codec", "packet loss")


class Detector(nn.Module):
    """The network that `earmark.speech.network.network_output` runs."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv1d(_WIDTH, _WIDTH, 3, padding=step, dilation=step) for step in DILATIONS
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


def with_rumble(samples: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Wind or traffic, far louder than the sound but mostly below it; and the SNR in its band."""
    hertz = np.fft.rfftfreq(_CLIP, 1 / RATE).clip(min=rng.uniform(3, 40))
    rumble = fft.irfft(fft.rfft(rng.standard_normal(_CLIP)) / hertz ** rng.uniform(1, 2))
    own, other = (band_power(Audio(each, RATE))[:, VOICE].mean() for each in (samples, rumble))
    snr_db = rng.uniform(0, 30)
    return samples + rumble * np.sqrt(own / other) * 10 ** (-snr_db / 20), snr_db


def through_a_device(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    audio = Audio(samples, RATE)
    if rng.random() < 0.35:
        band_hz = {"low_hz": rng.uniform(200, 700), "high_hz": rng.uniform(1500, 3500)}
        return waveform.band_pass(audio, **band_hz, order=int(rng.integers(3, 11))).samples
    heard = random_chain([rng.choice(_DEVICES)], rng).carry(audio, rng).samples
    return np.pad(heard, (0, _CLIP))[:_CLIP]


def example(
    speaker: CorpusSpeaker, noises: Sequence[np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The detector's input and its three targets with the ratios' weight, for one clip."""
    speaks = rng.random() < 0.5
    stretch = round(_CLIP * rng.choice([0.75, 0.9, 0.9, 1, 1, 1, 1, 1.1, 1.1, 1.25, 1.4]))
    if speaks:
        session = speaker.sessions[rng.integers(len(speaker.sessions))]
        sound = change_speed(as_float(loop(session, stretch, rng)), _CLIP)
    elif rng.random() < 0.75:
        stretch = round(stretch * rng.choice([0.5, 0.75, 1, 1, 1.5]))
        sound = change_speed(loop(noises[rng.integers(len(noises) // 2)], stretch, rng), _CLIP)
    else:
        sound = synthetic_sound(rng)
    present = np.ones(_CLIP, bool)
    if rng.random() < 0.5:
        present = np.roll(np.arange(_CLIP) < rng.uniform(0.15, 0.9) * _CLIP, rng.integers(_CLIP))
    line = random_line(
        rng, noises, noise=0.6 if speaks else 0.3, snr_db=(-4, 32), far=rng.random() < 0.5
    )
    heard = line.carry(Audio(sound * present, RATE), rng).samples
    if rng.random() < 0.1:
        heard = heard.clip(*np.array([-1, 1]) * np.abs(heard).max() * rng.uniform(0.03, 0.5))
    snr_db = _CLEAN_DB if line.noise is None else line.snr_db - 10 * np.log10(present.mean())
    if rng.random() < 0.1:
        heard, rumble_snr_db = with_rumble(heard, rng)
        snr_db = min(snr_db, rumble_snr_db - 10 * np.log10(present.mean()))
    if processed := rng.random() < 0.2:
        heard = through_a_device(heard, rng)
    inputs = network_input(band_power(Audio(heard, RATE))).T
    targets = np.empty((4, inputs.shape[1]), np.float32)
    targets[0] = speaks * present[:: _CLIP // inputs.shape[1]]
    targets[1:3] = np.minimum([[snr_db], [line.clarity_db]], _CLEAN_DB) / DB_PER_UNIT
    # Processing leaves speech speech, but changes the two ratios by an unknown amount.
    targets[3] = targets[0] * (_PROCESSED_WEIGHT if processed else 1)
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
            outputs[:, 1:], wanted[:, 1:3], reduction="none", beta=0.3
        )
        optimiser.zero_grad()
        (speech + 0.5 * (ratios * wanted[:, 3:]).mean()).backward()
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
    network = fit_detector(speakers, noises, clips=40_000, steps=20_000, seed=0)
    options.output.write_bytes(pack("speech detector", {}, network.arrays()))


if __name__ == "__main__":
    main()
