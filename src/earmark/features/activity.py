"""Where a recording is louder than its own background."""

from functools import cache

import numpy as np

from earmark.audio import Audio
from earmark.features.framing import frame, map_blocks, power_spectrum

FRAME_S, STEP_S = 0.032, 0.020
_VOICE_BAND_HZ = (150, 4000)
RANGE_DB = 35  # speech spans about this much below its peaks
ABOVE_FLOOR_DB = 4
MARGIN_FRAMES = 5  # keeps the weak sounds at the edges of words, and pauses within them


def short_spectra(audio: Audio, filters: np.ndarray) -> np.ndarray:
    """(frames, filters) of power in 32 ms frames every 20 ms."""
    frames = frame(audio, length_s=FRAME_S, step_s=STEP_S)
    window = _window(frames.shape[1])
    return map_blocks(lambda block: power_spectrum(block, window) @ filters, frames)


@cache
def _window(length: int) -> np.ndarray:
    """Periodic, so that a DC offset stays in two bins."""
    return np.hanning(length + 1)[:-1].astype(np.float32)


def voice_band(rate: int) -> np.ndarray:
    """A (bins, 1) filter for `short_spectra` that leaves out rumble, hum and hiss."""
    hertz = np.fft.rfftfreq(round(FRAME_S * rate), 1 / rate)
    return ((hertz >= _VOICE_BAND_HZ[0]) & (hertz <= _VOICE_BAND_HZ[1])).astype(np.float32)[:, None]


def peak_power(power: np.ndarray) -> float:
    """The top of (frames,) of power, past any click."""
    rank = min(len(power), 5 + len(power) // 200)
    return float(np.partition(power, -rank)[-rank]) if rank else 0.0


def near_peak(power: np.ndarray, *, among: np.ndarray) -> np.ndarray:
    """(frames,) of power -> a mask of those within speech's range of the peak of `among`."""
    return power > peak_power(power[among]) * 10 ** (-RANGE_DB / 10)


def loud_frames(power: np.ndarray) -> np.ndarray:
    """(frames,) of power -> a mask of those near the peak, and above the background."""
    peak = peak_power(power)
    audible = np.sort(power[power >= peak * 1e-7])
    floor = audible[len(audible) // 20] if len(audible) else 0.0
    return power > max(peak * 10 ** (-RANGE_DB / 10), floor * 10 ** (ABOVE_FLOOR_DB / 10), 1e-20)


def moving_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean over `reach` frames each way, with zeros past the ends."""
    if not len(values):
        return np.zeros(0)
    width = 2 * reach + 1
    return np.convolve(values, np.full(width, 1 / width))[reach : reach + len(values)]


def with_margins(mask: np.ndarray) -> np.ndarray:
    return moving_mean(mask, MARGIN_FRAMES) > 0


def keep_frames(audio: Audio, mask: np.ndarray) -> Audio:
    """Join the 20 ms steps that a mask selects."""
    step = round(STEP_S * audio.rate)
    steps = audio.samples[: len(mask) * step].reshape(-1, step)
    return Audio(steps[mask].ravel(), audio.rate)


def trim_silence(audio: Audio) -> Audio:
    """Remove silence by level alone, from 16 kHz audio that is known to be speech."""
    power = short_spectra(audio, voice_band(audio.rate))[:, 0]
    return keep_frames(audio, with_margins(loud_frames(power)))
