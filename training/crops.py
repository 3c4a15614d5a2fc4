"""Degraded crops of speech, as the filterbanks that the model sees."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.fft import next_fast_len
from torch import Tensor

from earmark.audio import RATE
from earmark.features.fbank import FRAME_S, PRE_EMPHASIS, STEP_S, mel_filters, taper
from earmark.features.framing import fft_size
from training.corpus import CorpusSpeaker, coded_copies, speaker_chances
from training.lines import Lines
from training.network import BINS
from training.recordings import PackedRecordings
from training.sampling import uniform
from training.voices import change_speed, move_formants

# A voice played at another speed counts as another speaker.
SPEEDS = (0.82, 0.91, 1.0, 1.1, 1.2)
# Most speakers were recorded once. On another day their pitch would differ, but not their formants.
_PITCH_SPREAD = 0.12
_CODED_SHARE = 0.15
_FRAME, _STEP = round(FRAME_S * RATE), round(STEP_S * RATE)


class Crops:
    """Draws labelled crops on PyTorch's default device. A class is a speaker at one speed."""

    def __init__(self, speakers: Sequence[CorpusSpeaker], lines: Lines) -> None:
        self.classes = len(speakers) * len(SPEEDS)
        sessions = [session for speaker in speakers for session in speaker.sessions]
        counts = [len(speaker.sessions) for speaker in speakers]
        owners = np.repeat(np.arange(len(speakers)), counts)
        chances = np.outer(
            [1 - _CODED_SHARE, _CODED_SHARE], (speaker_chances(speakers) / counts)[owners]
        )
        self._tape = PackedRecordings(sessions + coded_copies(sessions))
        self._owners = torch.as_tensor(np.tile(owners, 2))
        self._bounds = torch.as_tensor(chances.cumsum()[:-1])
        self._speeds = torch.tensor(SPEEDS)[:, None]
        self._lines, self._filterbank = lines, Filterbank()

    def batch(self, count: int, length: int) -> tuple[Tensor, Tensor]:
        """(count, frames, BINS) from `length` samples each, and their classes."""
        sessions = torch.searchsorted(self._bounds, torch.rand(count, dtype=torch.float64))
        speeds = torch.randint(len(SPEEDS), (count,))
        pitches = ((uniform(count, 0, 1) - uniform(count, 0, 1)) * _PITCH_SPREAD).exp()
        needed = next_fast_len(math.ceil(length * max(SPEEDS) * math.exp(_PITCH_SPREAD) / 2), True)
        samples = self._tape.stretches(sessions, 2 * needed)
        samples = change_speed(samples, self._speeds[speeds] * pitches, length)
        samples = self._lines.carry(move_formants(samples, 1 / pitches))
        return self._filterbank(samples), self._owners[sessions] * len(SPEEDS) + speeds


class Filterbank:
    """`earmark.features.fbank.fbank` for (batch, samples)."""

    def __init__(self) -> None:
        self._taper = torch.tensor(taper("povey", _FRAME))
        self._filters = torch.tensor(mel_filters(BINS, fft_size(_FRAME), RATE))

    def __call__(self, samples: Tensor) -> Tensor:
        means = samples.unfold(1, _FRAME, _STEP).mean(dim=2, keepdim=True)
        emphasised = samples - PRE_EMPHASIS * samples.roll(1, dims=1)
        frames = emphasised.unfold(1, _FRAME, _STEP) - (1 - PRE_EMPHASIS) * means
        power = torch.fft.rfft(frames * self._taper, fft_size(_FRAME)).abs().square()
        return (power @ self._filters).clamp(min=1e-10).log()
