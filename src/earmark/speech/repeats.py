"""Sound that has been heard before: a loop, or a copy of a recording, re-encoded or not.

Spectra propose where each stretch may have been heard, and the waveform decides. A person who says
a word twice gives like spectra, but never the same phases.
"""

import numpy as np

from earmark.audio import RATE
from earmark.features.framing import strided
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
_FRAME_SHARES = np.full((1, _STRETCH_FRAMES), 1 / _STRETCH_FRAMES, np.float32)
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
    bands = spectra.shape[1]
    flat = strided(spectra.ravel(), _STRETCH_FRAMES * bands, bands)[starts]
    stretches = flat.reshape(len(starts), _STRETCH_FRAMES, bands)
    stretches -= _FRAME_SHARES @ stretches
    flat *= 1 / (np.sqrt(np.vecdot(flat, flat))[:, None] + 1e-9)
    return np.asarray(flat)


def _coherence(samples: np.ndarray, starts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The peak of the phase transform's correlation (Knapp and Carter, 1976): 1 for a copy."""
    stretches = strided(samples, len(_TAPER), STEP_SAMPLES)[np.array([starts, others])]
    padded = np.zeros((2, len(starts), _FFT_SIZE), np.float32)
    np.multiply(stretches, _TAPER * _FFT_SIZE, out=padded[..., : len(_TAPER)])
    # Normalised transforms stay in float32, which is quicker.
    first, second = np.fft.rfft(padded, norm="forward")[..., _COMPARED_BINS]
    cross = first * second.conj()
    phases = cross * (1 / (np.abs(cross) + 1e-30))
    envelope = np.abs(np.fft.ifft(phases, _FFT_SIZE // 4))
    return np.asarray(envelope.max(axis=1) * envelope.shape[1] / phases.shape[1])
