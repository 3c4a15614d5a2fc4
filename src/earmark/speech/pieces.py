"""Cutting speech up: into pieces, and down to what has not been heard before."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from earmark.audio import RATE, Audio
from earmark.features.activity import STEP_S
from earmark.speech.bands import MEL, STEP_SAMPLES, band_power
from earmark.speech.quality import Quality
from earmark.speech.repeats import repeated_frames
from earmark.speech.speech import Speech, joined

PIECE_S = 3.0
_SHORTEST_PIECE_S, _END_S = 2.0, 2.5
# Less than this of a recording is only what the search for copies missed at its edges.
_LEAST_NEW_S = 0.3


class Piece(NamedTuple):
    """Those `samples` of some speech."""

    speech: Speech
    samples: slice

    @property
    def quality(self) -> Quality:
        return _lasting(self.speech.quality, self.samples.stop - self.samples.start)


def pieces(speeches: Sequence[Speech], most: int) -> list[Speech | Piece]:
    """Up to `most` stretches of about PIECE_S, spread evenly over the speech.

    A recording of about that length is a piece as it stands, so its template can serve twice.
    """
    found: list[Speech | Piece] = []
    scraps = []
    for speech in speeches:
        if speech.audio.seconds >= _SHORTEST_PIECE_S:
            found += _split(speech)
            continue
        scraps.append(speech)
        if sum(each.audio.seconds for each in scraps) >= _SHORTEST_PIECE_S:
            found.append(joined(scraps))
            scraps = []
    chosen = np.linspace(0, len(found) - 1, min(most, len(found))).round().astype(int)
    return [found[at] for at in chosen]


def ends(speech: Speech) -> tuple[Speech, Speech]:
    """Its start and its end, without overlap."""
    samples = speech.audio.samples
    count = min(len(samples) // 2, round(_END_S * RATE))
    return _part(speech, samples[:count]), _part(speech, samples[-count:])


def without_repeats(speeches: Sequence[Speech]) -> list[Speech]:
    """The recordings, less whatever an earlier one of them holds. A mere copy is left out."""
    return list(filter(None, new_parts(speeches)))


def new_parts(speeches: Sequence[Speech]) -> list[Speech | None]:
    """What each holds that no earlier one does."""
    if len(speeches) < 2:
        return list(speeches)
    steps = [_steps(speech) for speech in speeches]
    samples = np.concatenate([*steps, np.zeros((1, STEP_SAMPLES), np.float32)]).ravel()
    repeated = repeated_frames(samples, band_power(Audio(samples, RATE))[:, MEL])
    masks = np.split(repeated, np.cumsum([len(each) for each in steps])[:-1])
    return list(map(_unrepeated, speeches, masks))


def _unrepeated(speech: Speech, repeated: np.ndarray) -> Speech | None:
    if not repeated.any():
        return speech
    enough = np.count_nonzero(~repeated) * STEP_S >= _LEAST_NEW_S
    return _part(speech, _steps(speech)[~repeated].ravel()) if enough else None


def _split(speech: Speech) -> Sequence[Speech | Piece]:
    if (count := round(speech.audio.seconds / PIECE_S)) < 2:
        return [speech]
    edges = np.linspace(0, len(speech.audio.samples), count + 1).astype(int).tolist()
    return [Piece(speech, slice(*pair)) for pair in pairwise(edges)]


def _steps(speech: Speech) -> np.ndarray:
    samples = speech.audio.samples
    return samples[: len(samples) - len(samples) % STEP_SAMPLES].reshape(-1, STEP_SAMPLES)


def _part(speech: Speech, samples: np.ndarray) -> Speech:
    return Speech(Audio(samples, RATE), _lasting(speech.quality, len(samples)), speech.origin)


def _lasting(quality: Quality, samples: int) -> Quality:
    seconds = round(samples / RATE, 2)
    return replace(quality, duration_s=seconds, speech_s=seconds)
