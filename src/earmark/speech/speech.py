"""A recording's speech, with its times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.audio import RATE, Audio
from earmark.speech.quality import Quality, pooled


class Segment(NamedTuple):
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Turn:
    """A stretch of a recording in which one voice speaks.

    Attributes:
        start_s: Its start, in seconds from the recording's.
        end_s: Its end.
        voice: Voices are numbered from 1 as they first speak.
        name: None unless that voice was accepted as someone who is enrolled.

    Examples:
        >>> earmark.Turn(0.5, 4.0, voice=2).label
        'voice 2'
    """

    start_s: float
    end_s: float
    voice: int
    name: str | None = None

    @property
    def label(self) -> str:
        return self.name or f"voice {self.voice}"


@dataclass(frozen=True, eq=False)
class Speech:
    """A recording's speech at one level, without silences, repeats or far fainter voices.

    `origin` names it in messages. `segments` say where the recording has speech, and the
    `clear_segments` leave out what is faint or doubtful. Speech that was cut or joined has none.
    """

    audio: Audio
    quality: Quality
    origin: str = "the recording"
    segments: tuple[Segment, ...] = ()
    uncanonical: Audio | None = None  # a call's `audio`, before it was brought to the one form
    clear_segments: tuple[Segment, ...] = ()


def joined(speeches: Sequence[Speech]) -> Speech:
    """Several recordings' speech, end to end."""
    if len(speeches) == 1:
        return speeches[0]
    audio = Audio(np.concatenate([speech.audio.samples for speech in speeches]), RATE)
    quality = pooled([speech.quality for speech in speeches])
    return Speech(audio, quality, origin_of(speeches))


def origin_of(speeches: Sequence[Speech]) -> str:
    more = f" and {len(speeches) - 1} more" if len(speeches) > 1 else ""
    return speeches[0].origin + more
