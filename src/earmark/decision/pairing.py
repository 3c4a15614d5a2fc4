"""Which of a trial's sides are in the telephone band, and how the two are brought into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from earmark.decision.side import Side


class Pairing(IntEnum):
    """Each has thresholds of its own."""

    WIDEBAND = 0
    MIXED = 1  # only where a wideband side has no telephone side, as in format 1
    TELEPHONE = 2
    NARROWED = 3  # a call, against wideband speech that was narrowed to meet it

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def band(self) -> "Pairing":
        """The one whose population serves it, and whose thresholds do if it has none."""
        return Pairing.TELEPHONE if self is Pairing.NARROWED else self

    @classmethod
    def within(cls, *, narrow: bool) -> "Pairing":
        """Of two sides in one band."""
        return cls.TELEPHONE if narrow else cls.WIDEBAND


def pairings(narrow_sides: np.ndarray, narrowed_sides: np.ndarray) -> np.ndarray:
    """Trials' pairings as values, from how many of each one's sides are narrow, and narrowed."""
    return np.where(narrowed_sides, Pairing.NARROWED, narrow_sides)


@dataclass(frozen=True, eq=False)
class Faced:
    """Some sides, followed by their telephone sides. The arrays have a value for each of those.

    `origin` is the index of the side that was given, and `narrowed` marks telephone sides that hold
    no real call. For each side that was given, `on_a_call` is the index of the one to meet a call.
    """

    sides: list[Side]
    narrow: np.ndarray
    narrowed: np.ndarray
    origin: np.ndarray
    on_a_call: np.ndarray

    @classmethod
    def of(cls, given: Sequence[Side], *, meeting_calls: bool) -> "Faced":
        calls = {at: s.telephone for at, s in enumerate(given) if meeting_calls and s.telephone}
        sides, on_a_call = [*given, *calls.values()], np.arange(len(given))
        on_a_call[list(calls)] = np.arange(len(given), len(sides))
        narrow = np.array([side.quality.narrow for side in sides], np.intp)
        narrowed = np.array([0] * len(given) + [not given[at].has_calls for at in calls], np.intp)
        return cls(sides, narrow, narrowed, np.array([*range(len(given)), *calls]), on_a_call)
