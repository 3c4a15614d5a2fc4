"""Labelled sides, from which a calibration is fitted."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.decision.side import Side
from earmark.labels import equal_labels

AS_RECORDED = "as recorded"


@dataclass(frozen=True, eq=False)
class Take:
    """A side made of some pieces of one session. `pieces` has a bit set for each."""

    side: Side
    corpus: str
    condition: str
    speaker: str
    session: str
    pieces: int

    @property
    def voice(self) -> tuple[str, str]:
        return self.corpus, self.speaker


@dataclass(frozen=True, eq=False)
class Material:
    """Everyone in one corpus and condition is heard through the same device and line."""

    references: list[Take]
    probes: list[Take]

    @classmethod
    def joined(cls, parts: Sequence["Material"]) -> "Material":
        references = [take for part in parts for take in part.references]
        return cls(references, [take for part in parts for take in part.probes])

    def where(self, keep: Callable[[Take], bool]) -> "Material":
        return Material(list(filter(keep, self.references)), list(filter(keep, self.probes)))


def alike(
    references: Sequence[Take], probes: Sequence[Take], label: Callable[[Take], Hashable]
) -> np.ndarray:
    """A (references, probes) mask of the pairs with one label."""
    return equal_labels(list(map(label, references)), list(map(label, probes)))
