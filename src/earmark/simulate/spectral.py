"""Processing that reshapes short-time spectra: noise suppression, and changes of voice."""

from collections.abc import Callable

import numpy as np
from scipy import fft, ndimage

from earmark.audio import Audio
from earmark.simulate.filters import ffmpeg_filter

_OVERLAP = 4
# Quefrencies under the period of the highest voices, so that the envelope holds no harmonics.
_ENVELOPE_CEPSTRA = 30


def spectral_gate(audio: Audio, *, threshold_db: float, depth: float, smoothing: int) -> Audio:
    """Turn down, by `depth`, all that is not `threshold_db` above its band's noise."""

    def gated(spectra: np.ndarray) -> np.ndarray:
        power = np.abs(spectra) ** 2
        is_open = power > _noise_power(power) * 10 ** (threshold_db / 10)
        mask = ndimage.uniform_filter(is_open.astype(np.float32), smoothing)
        return np.asarray(spectra * (1 - depth + depth * mask))

    return _reshaped(audio, gated)


def spectral_subtraction(
    audio: Audio, *, factor: float, floor_db: float, exponent: float, smoothing: int, size: int
) -> Audio:
    """Subtract `factor` times the noise (Berouti, Schwartz and Makhoul, 1979).

    An `exponent` of 0.5 subtracts power, and one of 1 is a Wiener filter.
    """

    def subtracted(spectra: np.ndarray) -> np.ndarray:
        power = np.abs(spectra) ** 2 + 1e-20
        smoothed = ndimage.uniform_filter1d(power, smoothing, axis=0).clip(min=1e-20)
        gain = (1 - factor * _noise_power(power) / smoothed).clip(min=0) ** exponent
        return np.asarray(spectra * gain.clip(min=10 ** (floor_db / 20)))

    return _reshaped(audio, subtracted, size)


def compress_bands(audio: Audio, *, ratio: float) -> Audio:
    """A multiband compressor. A `ratio` under 1 expands, as a speech enhancer does."""

    def compressed(spectra: np.ndarray) -> np.ndarray:
        power = ndimage.uniform_filter(np.abs(spectra) ** 2, (5, 24))
        relative = (power / (power.mean(axis=0) + 1e-20)).clip(min=1e-5)
        return np.asarray(spectra * relative ** ((1 / ratio - 1) / 2))

    return _reshaped(audio, compressed)


def whisper(audio: Audio, rng: np.random.Generator, *, share: float = 1) -> Audio:
    """Excite the spectral envelope with noise. A `share` under 1 gives a breathy voice."""

    def unvoiced(spectra: np.ndarray) -> np.ndarray:
        noise = _envelope(spectra) * np.exp(2j * np.pi * rng.random(spectra.shape, np.float32))
        return np.asarray((1 - share) * spectra + share * 2 * noise)

    return _reshaped(audio, unvoiced)


def monotone(audio: Audio, *, pitch_hz: float) -> Audio:
    """A vocoder whose carrier has one pitch for everyone."""

    def vocoded(spectra: np.ndarray) -> np.ndarray:
        pulses = np.arange(len(audio.samples)) % round(audio.rate / pitch_hz) == 0
        return np.asarray(_envelope(spectra) * _spectra(pulses.astype(np.float32), 512))

    return _reshaped(audio, vocoded)


def change_speed(audio: Audio, *, factor: float) -> Audio:
    """What a wrong sample rate in a header does: pitch, formants and tempo move together."""
    return Audio(audio.samples, round(audio.rate * factor / 50) * 50).resampled(audio.rate)


def shift_pitch(audio: Audio, *, factor: float) -> Audio:
    return ffmpeg_filter(change_speed(audio, factor=factor), "atempo", str(1 / factor))


def _noise_power(power: np.ndarray) -> np.ndarray:
    """Each band's mean in the quietest tenth of the frames."""
    quietest = np.argsort(power.sum(axis=1))[: 1 + len(power) // 10]
    return np.asarray(power[quietest].mean(axis=0))


def _envelope(spectra: np.ndarray) -> np.ndarray:
    cepstra = fft.irfft(np.log(np.abs(spectra) + 1e-9))
    cepstra[:, _ENVELOPE_CEPSTRA : 1 - _ENVELOPE_CEPSTRA] = 0
    return np.asarray(np.exp(fft.rfft(cepstra).real))


def _window(size: int) -> np.ndarray:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def _spectra(samples: np.ndarray, size: int) -> np.ndarray:
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, size), size)
    return np.asarray(fft.rfft(frames[:: size // _OVERLAP] * _window(size)))


def _reshaped(audio: Audio, change: Callable[[np.ndarray], np.ndarray], size: int = 512) -> Audio:
    """Weighted overlap-add of the changed (frames, bins)."""
    window = _window(size)
    frames = fft.irfft(change(_spectra(audio.samples, size))) * window
    hops = np.zeros((len(frames) + _OVERLAP, size // _OVERLAP), np.float32)
    for at, part in enumerate(np.split(frames, _OVERLAP, axis=1)):
        hops[at : at + len(frames)] += part
    gain = _OVERLAP * np.mean(window**2)
    return Audio(hops.ravel()[size : size + len(audio.samples)] / gain, audio.rate)
