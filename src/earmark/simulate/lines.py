"""Simulated microphones, rooms, noise and telephone lines, for training and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import fft

from earmark.audio import RATE, Audio

# Frequency responses are drawn at these points, which are evenly spaced in mel.
_KNOTS_HZ = 700 * np.expm1(np.linspace(0, np.log1p(RATE / 2 / 700), 96))
_DIRECT_SAMPLES = 40
_EARLY_SAMPLES = RATE // 20


@dataclass(frozen=True, eq=False)
class Line:
    """What lies between a mouth and a file. The default changes nothing."""

    room: np.ndarray | None = None
    colour_db: np.ndarray = field(default_factory=lambda: np.zeros(len(_KNOTS_HZ)))
    noise: np.ndarray | None = None
    snr_db: float = 60.0
    band_hz: tuple[float, float] | None = None
    mu_law: bool = False

    @property
    def clarity_db(self) -> float:
        """C50: the energy that arrives within 50 ms, over the rest. 40 stands for no room."""
        if self.room is None:
            return 40.0
        early, late = np.split(self.room**2, [_EARLY_SAMPLES])
        return min(40.0, float(10 * np.log10(early.sum() / (late.sum() + 1e-9))))

    def carry(self, audio: Audio, rng: np.random.Generator) -> Audio:
        """Send 16 kHz audio down the line. Filtering is circular, so the length is kept."""
        length = len(audio.samples)
        size = 2 * fft.next_fast_len((length + 1) // 2, real=True)
        spectrum = fft.rfft(audio.samples, size)
        if self.room is not None:
            spectrum *= fft.rfft(self.room, size)
        if self.noise is not None:
            noise = fft.rfft(loop(self.noise, size, rng))
            ratio = np.linalg.norm(spectrum) / (np.linalg.norm(noise) + 1e-9)
            spectrum += noise * np.float32(ratio * 10 ** (-self.snr_db / 20))
        spectrum *= _gain(self.colour_db, size)
        if self.band_hz is not None:
            spectrum *= _band_pass(*self.band_hz, size)
        if self.mu_law:
            narrow = _mu_law(fft.irfft(spectrum[: size // 4 + 1], size // 2))
            spectrum = fft.rfft(narrow)
        samples = fft.irfft(spectrum, size)[:length]
        level = np.abs(audio.samples).max() / (np.abs(samples).max() + 1e-9)
        return Audio(samples * level, RATE)


def random_line(
    rng: np.random.Generator,
    noises: Sequence[np.ndarray],
    *,
    room: float = 0.4,
    noise: float = 0.55,
    telephone: float = 0.25,
    snr_db: tuple[float, float] = (6, 30),
    far: bool = False,
) -> Line:
    """A random microphone, and each other impairment with the probability given.

    `far` adds halls and distances at which nobody should be verified.
    """
    narrow = rng.random() < telephone
    band = None
    if narrow:
        band = (rng.choice([60, 200, 300, 300, 350]), rng.uniform(3200, 3900))
    elif rng.random() < 0.2:
        band = (rng.uniform(40, 200), rng.uniform(5000, 7900))
    return Line(
        room=random_room(rng, far=far) if rng.random() < room else None,
        colour_db=random_colour(rng, depth_db=rng.uniform(1, 6)),
        noise=noises[int(rng.integers(len(noises)))] if rng.random() < noise else None,
        snr_db=rng.uniform(*snr_db),
        band_hz=band,
        mu_law=narrow and rng.random() < 0.6,
    )


def random_room(rng: np.random.Generator, *, far: bool = False) -> np.ndarray:
    """An impulse response: the direct sound, sparse reflections, then a diffuse tail."""
    decay_s = rng.uniform(0.15, 1.8 if far else 0.8)
    time = np.arange(int(0.7 * decay_s * RATE), dtype=np.float32) / RATE
    tail = rng.standard_normal(len(time), np.float32) * np.exp(-6.9 * time / decay_s)
    density = (0.02 + (time / rng.uniform(0.01, 0.06)) ** 2).clip(max=1)
    tail *= (rng.random(len(time), np.float32) < density) / np.sqrt(density)
    tail[1:] += rng.uniform(0, 0.7) * tail[:-1]  # walls and air absorb the highs
    tail[:_DIRECT_SAMPLES] = 0
    direct_to_reverberant_db = rng.uniform(-14 if far else -6, 12)
    response: np.ndarray = tail / np.linalg.norm(tail) * 10 ** (-direct_to_reverberant_db / 20)
    response[0] = 1
    return response


def random_colour(rng: np.random.Generator, *, depth_db: float) -> np.ndarray:
    """A smooth frequency response in dB, with ripples that shrink as they get finer."""
    orders = np.arange(1, 17)
    waves = np.cos(np.outer(np.linspace(0, np.pi, len(_KNOTS_HZ)), orders))
    colour: np.ndarray = waves @ (rng.standard_normal(len(orders)) * depth_db / orders**0.8)
    return colour


def steady_noise(rng: np.random.Generator, *, seconds: float = 5) -> np.ndarray:
    """Hiss of a random colour, from white to brown."""
    size = round(seconds * RATE)
    slope_db = -rng.uniform(0, 6) * np.log2(_KNOTS_HZ.clip(min=80) / 80)
    gain = _gain(slope_db + random_colour(rng, depth_db=3), size)
    noise: np.ndarray = fft.irfft(fft.rfft(rng.standard_normal(size, np.float32)) * gain, size)
    return noise


def loop(samples: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """A stretch from a random start, repeated if the samples are too few."""
    if len(samples) >= length:
        start = rng.integers(len(samples) - length + 1)
        return samples[start : start + length]
    return np.resize(np.roll(samples, rng.integers(len(samples))), length)


def _hertz(size: int) -> np.ndarray:
    return np.linspace(0, RATE / 2, size // 2 + 1, dtype=np.float32)


def _gain(curve_db: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(np.interp(_hertz(size), _KNOTS_HZ, 10 ** (curve_db / 20)), np.float32)


def _band_pass(low_hz: float, high_hz: float, size: int) -> np.ndarray:
    """Butterworth magnitudes: gentle below the band, steep above it."""
    hertz = _hertz(size).clip(min=1)
    below = (np.float32(low_hz) / hertz) ** 8
    above = (hertz / np.float32(high_hz)).clip(0.3, 2) ** 48
    gain: np.ndarray = 1 / np.sqrt(1 + below + above)
    return gain


def _mu_law(samples: np.ndarray) -> np.ndarray:
    """Round to the 255 levels of continuous mu-law companding."""
    peak = 2 * np.abs(samples).max() + 1e-9
    steps = np.round(np.log1p(255 * np.abs(samples) / peak) * (127 / np.log(256, dtype=np.float32)))
    rounded: np.ndarray = np.copysign(
        np.expm1(steps * (np.log(256, dtype=np.float32) / 127)), samples
    )
    rounded *= peak / 255
    return rounded
