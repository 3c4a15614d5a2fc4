"""Labelled sides, from which a calibration is fitted."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark.decision.side import Side
from earmark.labels import equal_labels

AS_RECORDED = "as recorded"


@dataclass(frozen=True, eq=False)
class Sample:
    """A side made of some pieces of one session. `pieces` has a bit set for each."""

    side: Side
    speaker: str
    session: str
    pieces: int


@dataclass(frozen=True, eq=False)
class Domain:
    """Speakers of one corpus, all heard through one device and line.

    `families` names the kinds of processing in the `condition`. An ordinary one has none.
    """

    corpus: str
    condition: str
    families: tuple[str, ...]
    references: list[Sample]
    probes: list[Sample]

    @property
    def weight(self) -> float:
        """Ordinary conditions are few in the material, and common in use."""
        return 1.0 if self.families else 3.0

    def among(self, keep: Callable[[str], bool]) -> "Domain":
        """With only some of its speakers."""
        references = [each for each in self.references if keep(each.speaker)]
        probes = [each for each in self.probes if keep(each.speaker)]
        return replace(self, references=references, probes=probes)


def gathered(parts: Sequence[Domain]) -> list[Domain]:
    """One domain for each corpus and condition that has any samples."""
    domains: dict[tuple[str, str], Domain] = {}
    for part in parts:
        empty = replace(part, references=[], probes=[])
        domain = domains.setdefault((part.corpus, part.condition), empty)
        domain.references.extend(part.references)
        domain.probes.extend(part.probes)
    return [domain for domain in domains.values() if domain.probes]


def alike(
    references: Sequence[Sample], probes: Sequence[Sample], label: Callable[[Sample], Hashable]
) -> np.ndarray:
    """A (references, probes) mask of the pairs with one label."""
    return equal_labels(list(map(label, references)), list(map(label, probes)))
