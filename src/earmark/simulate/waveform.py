"""Processing that acts on the samples themselves: noise, gain, distortion and loss."""

import numpy as np
from scipy import ndimage, signal

from earmark.audio import Audio
from earmark.simulate.lines import loop

_PACKET_S = 0.02


def add_noise(audio: Audio, rng: np.random.Generator, *, noise: np.ndarray, snr_db: float) -> Audio:
    stretch = loop(noise, len(audio.samples), rng)
    gain = audio.samples.std() / (stretch.std() + 1e-9) * 10 ** (-snr_db / 20)
    return Audio(audio.samples + gain * stretch, audio.rate)


def band_pass(audio: Audio, *, low_hz: float, high_hz: float, order: int) -> Audio:
    sections = signal.butter(order, [low_hz, high_hz], "band", fs=audio.rate, output="sos")
    return Audio(signal.sosfilt(sections, audio.samples), audio.rate)


def compress(audio: Audio, *, ratio: float, window_s: float, range_db: float) -> Audio:
    """Gain control that lifts quiet sound by up to `range_db`."""
    gain = _level(audio, window_s) ** (1 / ratio - 1)
    return Audio(audio.samples * gain.clip(max=10 ** (range_db / 20)), audio.rate)


def noise_gate(audio: Audio, *, threshold_db: float, window_s: float) -> Audio:
    """Mute whatever is more than `threshold_db` under the mean level."""
    is_open = (_level(audio, window_s) > 10 ** (-threshold_db / 20)).astype(np.float32)
    return Audio(audio.samples * ndimage.uniform_filter1d(is_open, audio.rate // 200), audio.rate)


def clip(audio: Audio, *, share: float, soft: bool = False, bias: float = 0) -> Audio:
    """Overdrive it, so that this `share` of the samples reaches the limit."""
    driven = audio.samples / (np.quantile(np.abs(audio.samples), 1 - share) + 1e-9) + bias
    limited = np.tanh(driven) if soft else driven.clip(-1, 1)
    return Audio(limited - limited.mean(), audio.rate)


def quantise(audio: Audio, *, bits: float, hold: int = 1) -> Audio:
    """Round the samples, and keep every `hold`th with no filter, as a crude resampler does."""
    step = np.abs(audio.samples).max() / 2 ** (bits - 1) + 1e-12
    return Audio(np.repeat(np.round(audio.samples[::hold] / step) * step, hold), audio.rate)


def lose_packets(
    audio: Audio, rng: np.random.Generator, *, share: float, burst: int, concealed: bool
) -> Audio:
    """A lost packet is silent, or if `concealed` repeats the last one that came."""
    size = round(_PACKET_S * audio.rate)
    packets = audio.samples[: len(audio.samples) // size * size].reshape(-1, size)
    came = np.repeat(rng.random(len(packets)) >= share, burst)[: len(packets)]
    last_heard = np.maximum.accumulate(came * np.arange(len(packets)))
    return Audio(
        (packets[last_heard] if concealed else packets * came[:, None]).ravel(), audio.rate
    )


def _level(audio: Audio, window_s: float) -> np.ndarray:
    """The moving RMS, over that of the whole."""
    power = audio.samples.astype(np.float64) ** 2
    moving = ndimage.uniform_filter1d(power, round(window_s * audio.rate))
    return np.asarray(np.sqrt((moving / (power.mean() + 1e-20)).clip(min=1e-8)))
