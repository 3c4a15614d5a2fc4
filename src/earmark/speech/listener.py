"""Cuts a stream into pieces of speech, and leaves out of each whatever it has heard before.

Where it cuts depends on the samples alone, and not on the chunks in which they come.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from earmark.audio import RATE, Audio
from earmark.audio.streams import Resampler
from earmark.features.activity import STEP_S
from earmark.speech.detection import SpeechDetector, find_speech
from earmark.speech.pieces import PIECE_S, new_parts
from earmark.speech.repeats import SEARCHED_FRAMES
from earmark.speech.speech import Speech

_FIRST_PIECE_S = 2.5  # enough for most true speakers, who then need not wait for more
# The search for speech costs a fifth as much as an embedding, so it waits until it may succeed.
_CHECKS_APART_S, _SOUND_PER_SPEECH = (0.25, 0.8), 1.15


class _Cuts(NamedTuple):
    """A piece ends at `pause_s` of quiet after `least_s` of speech, or at `longest_s` of sound."""

    least_s: float
    pause_s: float
    longest_s: float


_FREE_SPEECH, _ANSWER = _Cuts(1.2, 0.8, 10), _Cuts(1.0, 4.0, 30)


class Heard(NamedTuple):
    """`speech` is None if all of it was heard before. A `whole` one is no part of a stream."""

    audio: Audio
    speech: Speech | None
    whole: bool


class Listener:
    """For `answers` to prompts, a piece is a whole answer, however long. Nothing is left out
    of it, since its digits vouch for just the sound that says them."""

    def __init__(self, *, answers: bool = False) -> None:
        self._answers, self._cuts = answers, _ANSWER if answers else _FREE_SPEECH
        self._piece_s = inf if answers else _FIRST_PIECE_S
        self._resampler = Resampler()
        self._waiting = np.zeros(0, np.float32)
        self._until_check = 0
        self._earlier: deque[Speech] | None = None if answers else deque()
        self._begin_piece()

    @property
    def wanted_s(self) -> float:
        """Less sound than this cannot end a piece."""
        return (self._until_check - len(self._waiting)) / RATE

    def watch(self) -> None:
        """From now on, pieces are only watched for a change of voice, which no repeat can hide."""
        self._answers, self._cuts, self._piece_s, self._earlier = False, _FREE_SPEECH, PIECE_S, None

    def recording(self, audio: Audio, origin: str) -> Heard:
        """A whole one, at 16 kHz."""
        return Heard(audio, self._new(find_speech(audio, origin)), whole=True)

    def pieces(self, chunk: Audio, *, flush: bool = False) -> Iterator[Heard]:
        """Those that this chunk completes and, with `flush`, the unfinished one too."""
        self._waiting = np.concatenate([self._waiting, self._resampler(chunk)])
        while len(self._waiting) >= self._until_check:
            speech = self._take(self._until_check)
            seconds, speech_s = speech.quality.duration_s, speech.quality.speech_s
            pause_s = seconds - speech.segments[-1].end_s if speech.segments else 0
            has_paused = speech_s >= self._cuts.least_s and pause_s >= self._cuts.pause_s
            if speech_s >= self._piece_s or has_paused or seconds >= self._cuts.longest_s:
                yield self._end_piece(speech)
            else:
                missing_s = (self._piece_s - speech_s) * _SOUND_PER_SPEECH
                self._until_check = round(np.clip(missing_s, *_CHECKS_APART_S) * RATE)
        if flush and (self._blocks or len(self._waiting)):
            yield self._end_piece(self._take(len(self._waiting)))

    def _take(self, count: int) -> Speech:
        block, self._waiting = np.split(self._waiting, [count])
        self._blocks.append(block)
        self._detector.hear(block)
        speech = self._detector.speech()
        self.has_speech = bool(speech.segments)
        return speech

    def _begin_piece(self) -> None:
        self._detector = SpeechDetector()
        self.has_speech = False  # in the unfinished piece
        self._blocks: list[np.ndarray] = []
        self._until_check = round(min(self._piece_s, PIECE_S) * _SOUND_PER_SPEECH * RATE)

    def _end_piece(self, speech: Speech) -> Heard:
        audio = Audio(np.concatenate(self._blocks), RATE)
        if speech.quality.speech_s:
            self._piece_s = max(self._piece_s, PIECE_S)
        self._begin_piece()
        return Heard(audio, self._new(speech), whole=self._answers)

    def _new(self, speech: Speech) -> Speech | None:
        if self._earlier is None or not speech.quality.speech_s:
            return speech
        if new := new_parts([*self._earlier, speech])[-1]:
            self._earlier.append(replace(new, uncanonical=None))
        while sum(each.audio.seconds for each in self._earlier) > SEARCHED_FRAMES * STEP_S:
            self._earlier.popleft()
        return new
