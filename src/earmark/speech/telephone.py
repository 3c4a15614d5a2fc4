"""One form for all telephone speech.

What a file holds above the telephone band is an accident of how it was saved. It is faint, but
log spectra make much of it.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from earmark.audio import RATE, Audio
from earmark.speech.speech import Speech

_TELEPHONE_RATE = 8000
_BAND_HZ = (300, 3600)  # where the response has fallen by 3 dB
_LINE_NOISE_DB = -45  # covers what a filter leaves of the voice outside the band, as a line does


def canonical_call(audio: Audio) -> Audio:
    """Telephone speech as it would be decoded from a file at 8 kHz."""
    return audio.resampled(_TELEPHONE_RATE).resampled(RATE)


def narrowed(speech: Speech) -> Speech:
    """Wideband speech, as a call would carry it."""
    samples = speech.audio.samples
    size = 1 << len(samples).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / RATE).clip(min=1).astype(np.float32)
    below, above = (_BAND_HZ[0] / hertz) ** 8, (hertz / _BAND_HZ[1]).clip(0.3, 2) ** 48
    passed = np.fft.irfft(np.fft.rfft(samples, size) / np.sqrt(1 + below + above))[: len(samples)]
    passed *= samples.std() / (passed.std() + 1e-20)
    passed += np.resize(_line_noise(), len(passed)) * samples.std()
    quality = replace(speech.quality, bandwidth_hz=min(speech.quality.bandwidth_hz, _BAND_HZ[1]))
    return replace(speech, audio=canonical_call(Audio(passed, RATE)), quality=quality)


@cache
def _line_noise() -> np.ndarray:
    """Seeded, so that a recording always gives the same template."""
    return np.random.default_rng(0).standard_normal(RATE, np.float32) * 10 ** (_LINE_NOISE_DB / 20)
