"""Changing the pitch and the formants of a batch of speech."""

import math

import torch
from torch import Tensor, fft

_OVERSAMPLING = 4  # enough that straight lines between samples add no audible images
_FRAME, _HOP = 512, 256
_CEPSTRA = 30  # under the period of the highest voices, so the envelope holds no harmonics
_MAX_LOG_GAIN = 1.75
_TOP = 0.97 * math.pi  # resamplers leave nothing above this


def change_speed(samples: Tensor, speeds: Tensor, length: int) -> Tensor:
    """Play (batch, samples) at (batch, 1) speeds, which moves pitch and formants alike."""
    fine = fft.irfft(fft.rfft(samples), _OVERSAMPLING * samples.shape[1]) * _OVERSAMPLING
    positions = torch.arange(length, dtype=torch.float64) * (_OVERSAMPLING * speeds.double())
    before = positions.long()
    return fine.gather(1, before).lerp(fine.gather(1, before + 1), (positions - before).float())


def move_formants(samples: Tensor, ratios: Tensor) -> Tensor:
    """Stretch each frame's spectral envelope by (batch, 1) ratios, and leave its harmonics.

    The length must be a multiple of 256.
    """
    window = torch.hann_window(_FRAME).sqrt()
    frames = torch.cat([samples, samples[:, :_HOP]], dim=1).unfold(1, _FRAME, _HOP)
    spectra = fft.rfft(frames * window)
    power = spectra.abs().square()
    log_amplitude = (power + 1e-5 * power.mean(dim=2, keepdim=True) + 1e-3).log() / 2
    orders, angles = torch.arange(_CEPSTRA)[:, None], torch.linspace(0, math.pi, _HOP + 1)
    cepstra = 2 * fft.irfft(log_amplitude)[..., :_CEPSTRA]
    moved = (orders * (angles / ratios).clamp(max=_TOP)[:, None]).cos()
    log_gain = cepstra @ (moved - (orders * angles.clamp(max=_TOP)).cos())
    frames = fft.irfft(spectra * log_gain.clamp(-_MAX_LOG_GAIN, _MAX_LOG_GAIN).exp()) * window
    return (frames[..., :_HOP] + frames[..., _HOP:].roll(1, dims=1)).flatten(1)
