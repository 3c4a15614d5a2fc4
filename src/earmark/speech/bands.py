"""The one spectral pass that detection and quality share."""

from functools import cache

import numpy as np

from earmark.audio import RATE, Audio
from earmark.features import activity
from earmark.features.fbank import mel_filters

MEL_BANDS = 32
EVEN_BAND_HZ = 250
# The columns of `band_power`.
MEL, VOICE, EVEN = slice(0, MEL_BANDS), MEL_BANDS, slice(MEL_BANDS + 1, None)
FRAME_SAMPLES, STEP_SAMPLES = round(activity.FRAME_S * RATE), round(activity.STEP_S * RATE)


def band_power(audio: Audio) -> np.ndarray:
    """(frames, columns) for 16 kHz audio: in mel bands, in the voice band, and in even bands."""
    return activity.short_spectra(audio, _filters())


@cache
def _filters() -> np.ndarray:
    hertz = np.fft.rfftfreq(FRAME_SAMPLES, 1 / RATE)
    even = hertz[:, None] // EVEN_BAND_HZ == np.arange(RATE // 2 // EVEN_BAND_HZ)
    bank = np.hstack([mel_filters(MEL_BANDS, FRAME_SAMPLES, RATE), activity.voice_band(RATE), even])
    bank[:2] = 0  # a DC offset
    return bank
