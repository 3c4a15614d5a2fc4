"""Degraded crops of speech, as the filterbanks that the model sees."""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from earmark.audio import RATE, Audio
from earmark.features.fbank import fbank
from earmark.features.simulate import loop, random_line
from training.corpus import Speaker, as_float
from training.network import BINS

# A voice played at another speed counts as another speaker.
SPEEDS = (1.0, 0.9, 1.1)
_FULL_WEIGHT_S = 240


def change_speed(samples: np.ndarray, length: int) -> np.ndarray:
    return samples if len(samples) == length else fft.irfft(fft.rfft(samples), length)


class Crops:
    """Draws crops of labelled speakers. A class is a speaker at one speed."""

    def __init__(self, speakers: Sequence[Speaker], noises: Sequence[np.ndarray]) -> None:
        self.speakers, self.noises = speakers, noises
        self.classes = len(speakers) * len(SPEEDS)
        # Between equal speakers and equal seconds: neither single words nor long books dominate.
        weights = np.array([min(speaker.seconds, _FULL_WEIGHT_S) for speaker in speakers]) ** 0.7
        self._chances = np.tile(weights, len(SPEEDS)) / (weights.sum() * len(SPEEDS))

    def labels(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return rng.choice(self.classes, count, p=self._chances)

    def crop(self, label: int, seconds: float, rng: np.random.Generator) -> np.ndarray:
        """(frames, BINS) from a random session, down a random line."""
        speed, speaker = divmod(label, len(self.speakers))
        sessions = self.speakers[speaker].sessions
        length = round(seconds * RATE)
        source = loop(sessions[rng.integers(len(sessions))], round(length * SPEEDS[speed]), rng)
        clean = Audio(change_speed(as_float(source), length), RATE)
        return fbank(random_line(rng, self.noises).carry(clean, rng), bins=BINS, scale=32768)

    def batch(
        self, count: int, seconds: float, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        labels = self.labels(count, rng)
        return np.stack([self.crop(label, seconds, rng) for label in labels]), labels
