"""A recording's voices, each with speech of its own by which to put a name to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from earmark.audio import RATE, Audio
from earmark.speech import Speech, Turn, find_speech
from earmark.turns.diarisation import Embed, Progress, find_turns

_AMPLE_S = 30  # more of one voice would change no verdict


class Voices:
    """Those of a 16 kHz recording, and of the `speech` that was found in it."""

    def __init__(
        self, audio: Audio, speech: Speech, embed: Embed, progress: Progress | None = None
    ) -> None:
        self._audio, self._speech = audio, speech
        self.turns = find_turns(audio, speech, embed, progress)

    @cached_property
    def speeches(self) -> list[Speech]:
        """In the order of their numbers. A silent recording has one, which no gate lets through."""
        voices = sorted({turn.voice for turn in self.turns})
        return [self._speech_of(voice) for voice in voices] or [self._speech]

    def named(self, names: Sequence[str | None]) -> tuple[Turn, ...]:
        """The turns, given a name or None for each voice. Voices with one name become one."""
        whos = [name or voice for voice, name in enumerate(names, 1)]
        numbers = {who: number for number, who in enumerate(dict.fromkeys(whos), 1)}
        return tuple(
            replace(turn, voice=numbers[whos[turn.voice - 1]], name=names[turn.voice - 1])
            for turn in self.turns
        )

    def _speech_of(self, voice: int) -> Speech:
        """From its longest turns, which are the least likely to be another's."""
        own = [turn for turn in self.turns if turn.voice == voice]
        parts, left_s = [], float(_AMPLE_S)
        for turn in sorted(own, key=lambda turn: turn.start_s - turn.end_s):
            if left_s > 0:
                parts.append(
                    self._audio.cut(turn.start_s, min(turn.end_s, turn.start_s + _AMPLE_S))
                )
                left_s -= parts[-1].seconds
        samples = np.concatenate([part.samples for part in parts])
        return find_speech(Audio(samples, RATE), self._speech.origin)
