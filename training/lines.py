"""Rooms, noise, microphones and telephones for a whole batch at once, on any device.

Training needs tens of thousands of crops a second, which `earmark.simulate.lines` cannot give.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, fft
from torch.nn import functional

from earmark.audio import RATE
from earmark.simulate.lines import random_room
from training.recordings import PackedRecordings
from training.sampling import chance, uniform

_ROOMS = 4096
_ROOM_CHANCE, _NOISE_CHANCE, _BABBLE_CHANCE = 0.5, 0.6, 0.12
_TELEPHONE_CHANCE, _MU_LAW_CHANCE, _DULL_CHANCE = 0.45, 0.7, 0.25
_COLOUR_DB = (1, 8)
_SNR_DB = (5, 30)
_RIPPLES = 48


class Lines:
    """Sends each crop down a line of its own. Filtering is circular, so the length is kept."""

    def __init__(self, noises: Sequence[np.ndarray], rng: np.random.Generator) -> None:
        self._noises = PackedRecordings(noises)
        rooms = [torch.as_tensor(random_room(rng)) for _ in range(_ROOMS)]
        self._rooms = torch.nn.utils.rnn.pad_sequence(rooms, batch_first=True)

    def carry(self, samples: Tensor) -> Tensor:
        """(batch, samples) -> the same shape, at one level."""
        count, length = samples.shape
        hertz = torch.linspace(0, RATE / 2, length // 2 + 1).clamp(min=1)
        spectra = fft.rfft(samples)
        rooms = fft.rfft(self._rooms[torch.randint(_ROOMS, (count,))], length)
        spectra = _unit(torch.where(chance(count, _ROOM_CHANCE), spectra * rooms, spectra))
        spectra = spectra + self._noise(spectra, hertz)
        narrow = chance(count, _TELEPHONE_CHANCE)
        spectra = spectra * (_colour(hertz, uniform(count, *_COLOUR_DB)) * _band(hertz, narrow))
        spectra = torch.where(narrow & chance(count, _MU_LAW_CHANCE), _mu_law(spectra), spectra)
        return fft.irfft(_unit(spectra)) * length

    def _noise(self, speech: Tensor, hertz: Tensor) -> Tensor:
        count, length = len(speech), 2 * len(hertz) - 2
        recordings = torch.randint(len(self._noises), (count,))
        noise = fft.rfft(self._noises.stretches(recordings, length))
        babble = speech.roll(1, 0) + speech.roll(2, 0) + speech.roll(3, 0)
        noise = torch.where(chance(count, _BABBLE_CHANCE), babble, noise)
        # Even a quiet line gets some, to cover the hiss by which a recording could be known.
        snr_db = torch.where(
            chance(count, _NOISE_CHANCE), uniform(count, *_SNR_DB), uniform(count, 30, 60)
        )
        return _unit(noise * _colour(hertz, uniform(count, 2, 6))) * _gain(-snr_db)


def _colour(hertz: Tensor, depth_db: Tensor) -> Tensor:
    """Frequency responses with ripples, evenly spaced in mel, that shrink as they get finer."""
    mel, orders = (hertz / 700).log1p(), torch.arange(1, _RIPPLES + 1)[:, None]
    waves = (orders * mel * (math.pi / mel[-1])).cos() / orders**0.8
    return _gain((torch.randn(len(depth_db), _RIPPLES) * depth_db) @ waves)


def _band(hertz: Tensor, narrow: Tensor) -> Tensor:
    """Band-pass responses of any steepness: a telephone's, a dull microphone's, or none."""
    count = len(narrow)
    dull = chance(count, _DULL_CHANCE)
    telephone_low = torch.where(
        chance(count, 0.7), uniform(count, 250, 350), uniform(count, 50, 250)
    )
    low = torch.where(narrow, telephone_low, uniform(count, 40, 200) * dull)
    high = torch.where(dull, uniform(count, 5000, 7900), RATE)
    high = torch.where(narrow, uniform(count, 3200, 3900), high)
    below = (low / hertz).clamp(max=10) ** (4 * uniform(count, 0, 3).exp2())
    above = (hertz / high).clamp(0.1, 2) ** uniform(count, 12, 80)
    return (1 + below + above).rsqrt() * ~(narrow & (hertz > RATE / 4))


def _mu_law(spectra: Tensor) -> Tensor:
    """There and back through 8 kHz and 255 levels, with some headroom."""
    half = spectra.shape[1] // 2
    samples = fft.irfft(spectra[:, : half + 1])
    step = samples.abs().amax(dim=1, keepdim=True) * uniform(len(samples), 1, 4) / 255 + 1e-20
    levels = 127 / math.log(256)
    rounded = (((samples.abs() / step).log1p() * levels).round() / levels).expm1()
    return functional.pad(fft.rfft(rounded.copysign(samples) * step), (0, half))


def _gain(decibels: Tensor) -> Tensor:
    return (decibels * (math.log(10) / 20)).exp()


def _unit(spectra: Tensor) -> Tensor:
    return spectra * (1 / (torch.view_as_real(spectra).flatten(1).norm(dim=1, keepdim=True) + 1e-9))
