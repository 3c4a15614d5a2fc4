"""What all of a model's vectors share, where no calibration has measured it.

Left in, it makes any two voices seem alike, and hides a second speaker.
"""

from functools import cache

import numpy as np

from earmark import examples
from earmark.audio import RATE, Audio
from earmark.methods import VectorMethod
from earmark.methods.embedding import unit
from earmark.speech import listen

# Played slower or faster, each example voice stands for several people.
_SPEEDS = (0.75, 0.875, 1, 1.25)
_WINDOW_S = 1.4
# Of different people's cosines. Trained networks have about 0.1, and spectral statistics over 0.2.
_MOST_SPREAD = 0.17


def common_part(method: VectorMethod) -> np.ndarray | None:
    """(dims,): the mean over the example voices, shrunk to the share that different ones have.

    None where the rest of a vector is too erratic to tell voices apart by a second of speech.
    """
    vectors = method.vectors([*map(method.probe, _stand_ins())])
    voices = np.arange(len(vectors)) // len(_SPEEDS)
    others, mean = voices[:, None] != voices, vectors.mean(axis=0)
    rests = unit(vectors - mean)
    if not 0 < (rests @ rests.T)[others].std() < _MOST_SPREAD:
        return None
    return np.asarray(mean * max((vectors @ vectors.T)[others].mean(), 0) / (mean @ mean))


@cache
def _stand_ins() -> list[Audio]:
    def at_speed(speech: Audio, speed: float, start_s: float) -> Audio:
        played = Audio(speech.cut(start_s, speech.seconds).samples, round(RATE * speed))
        return played.cut(0, _WINDOW_S).resampled(RATE)

    speeches = [listen(examples.probes(voice)[0]).audio for voice in examples.VOICES]
    return [
        at_speed(speech, speed, at * _WINDOW_S / 2)
        for speech in speeches
        for at, speed in enumerate(_SPEEDS)
    ]
