"""Sound that has been heard before: a loop, or a copy of a recording, re-encoded or not.

Spectra propose where each stretch may have been heard, and the waveform decides. A person who says
a word twice gives like spectra, but never the same phases.
"""

import numpy as np

from earmark.audio import RATE
from earmark.speech.bands import STEP_SAMPLES

_STRETCH_FRAMES, _HOP_FRAMES = 16, 8
# Copies are sought in this much of the start, which keeps the cost linear. It is more speech than
# any gate or threshold asks for.
SEARCHED_FRAMES = 1500
_STRETCHES_PER_BLOCK = 256
_MEL_BANDS = slice(4, 20)  # about 300 to 3000 Hz, which any line keeps
_LEAST_LIKENESS = 0.82
_LEAST_COHERENCE = 0.4
_FFT_SIZE = 8192
# Sharp ends would be in phase with each other, whatever lay between them.
_TAPER = np.hanning(_STRETCH_FRAMES * STEP_SAMPLES).astype(np.float32) ** 0.5
_COMPARED_BINS = slice(250 * _FFT_SIZE // RATE, 2250 * _FFT_SIZE // RATE)


def repeated_frames(samples: np.ndarray, mel_power: np.ndarray) -> np.ndarray:
    """A mask over the (frames, bands) of `mel_power`. `samples` holds a 20 ms step for each."""
    repeated = np.zeros(len(mel_power), bool)
    last = len(mel_power) - _STRETCH_FRAMES
    if last < _HOP_FRAMES:
        return repeated
    power = mel_power[:, _MEL_BANDS]
    spectra = np.log(power / (power.mean(axis=0) + 1e-30) + 1e-3)
    earlier = _patterns(spectra, np.arange(min(last, SEARCHED_FRAMES)))
    every_start = np.append(np.arange(_HOP_FRAMES, last, _HOP_FRAMES), last)
    for block in range(0, len(every_start), _STRETCHES_PER_BLOCK):
        starts = every_start[block : block + _STRETCHES_PER_BLOCK]
        likeness = _patterns(spectra, starts) @ earlier.T
        likeness *= np.arange(len(earlier)) <= starts[:, None] - _HOP_FRAMES
        if (alike := likeness.max(axis=1) > _LEAST_LIKENESS).any():
            coherence = _coherence(samples, starts[alike], likeness[alike].argmax(axis=1))
            copies = starts[alike][coherence > _LEAST_COHERENCE]
            repeated[copies[:, None] + np.arange(_STRETCH_FRAMES)] = True
    return repeated


def _patterns(spectra: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A unit vector for each stretch, without its gain and colour."""
    stretches = spectra[starts[:, None] + np.arange(_STRETCH_FRAMES)]
    stretches -= np.einsum("ijk->ik", stretches)[:, None] / _STRETCH_FRAMES
    flat = stretches.reshape(len(starts), -1)
    return np.asarray(flat / (np.sqrt(np.vecdot(flat, flat))[:, None] + 1e-9))


def _coherence(samples: np.ndarray, starts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The peak of the phase transform's correlation (Knapp and Carter, 1976): 1 for a copy."""
    offsets = np.arange(_STRETCH_FRAMES * STEP_SAMPLES)
    first, second = (
        np.fft.rfft(samples[each[:, None] * STEP_SAMPLES + offsets] * _TAPER, _FFT_SIZE)
        for each in (starts, others)
    )
    cross = first[:, _COMPARED_BINS] * second[:, _COMPARED_BINS].conj()
    phases = cross / (np.abs(cross) + 1e-30)
    envelope = np.abs(np.fft.ifft(phases, _FFT_SIZE // 4, norm="forward"))
    return np.asarray(envelope.max(axis=1) / phases.shape[1])
