"""An experiment of a paper: which audio is enrolled and probed, and which trials are made."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.audio import Audio
from earmark.evaluation.corpus import Recording
from earmark.evaluation.experiment import PlannedSide, Trials

ADAPTED = "adapted"

_PADDING_LEVEL = 1e-3  # of the recording's peak


@dataclass(frozen=True)
class Cut:
    """A `share` of the first `most_s` seconds, which stands in for a number of digits.

    `padding_s` adds up to that much quiet noise at each end, to test a method's way with silence.
    """

    most_s: float = float("inf")
    share: float = 1.0
    centred: bool = False
    padding_s: float = 0.0

    def apply(self, recordings: Sequence[Audio]) -> list[Audio]:
        whole_s = min(sum(audio.seconds for audio in recordings), self.most_s)
        start_s = whole_s * (1 - self.share) / 2 if self.centred else 0.0
        end_s = start_s + whole_s * self.share
        pieces = []
        for audio in recordings:
            pieces.append(audio.cut(max(start_s, 0), max(end_s, 0)))
            start_s, end_s = start_s - audio.seconds, end_s - audio.seconds
        return [self._padded(piece) for piece in pieces if len(piece.samples)]

    def _padded(self, audio: Audio) -> Audio:
        if not self.padding_s:
            return audio
        random = np.random.default_rng(zlib.crc32(audio.samples.data))
        level = _PADDING_LEVEL * np.abs(audio.samples).max()
        before, after = (
            random.normal(0, level, round(seconds * audio.rate))
            for seconds in random.uniform(0, self.padding_s, 2)
        )
        return Audio(np.concatenate([before, audio.samples, after]), audio.rate)


@dataclass(frozen=True)
class Excerpt:
    """The audio behind one reference or probe."""

    speaker: str
    recordings: tuple[Recording, ...]
    cut: Cut = Cut()


@dataclass(frozen=True, eq=False)
class TrialSet:
    """One set of trials, run once for each way of enrolling. `enrolments` are parallel lists."""

    enrolments: Mapping[str, Sequence[Excerpt]]
    probes: Sequence[Excerpt]
    trials: Trials

    def claimed_speakers(self) -> np.ndarray:
        """(trials,) of numbers from 0. One speaker may have several references."""
        speakers = [take.speaker for take in next(iter(self.enrolments.values()))]
        claimed: np.ndarray = np.unique(speakers, return_inverse=True)[1][self.trials.reference]
        return claimed


@dataclass(frozen=True, eq=False)
class Design:
    """A name stands for the same takes throughout, be it a test's or an enrolment's.

    `notes` say what the paper leaves open, and where this corpus departs from it.
    """

    protocol: str
    tests: Mapping[str, TrialSet]
    notes: Sequence[str] = ()


def cut_takes(entries: Sequence[PlannedSide], cut: Cut) -> list[Excerpt]:
    return [Excerpt(entry.speaker, entry.recordings, cut) for entry in entries]
