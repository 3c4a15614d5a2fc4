"""One voice under two names: each voiceprint is identified among the others."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from earmark.decision.population import AMPLE_MEMBERS
from earmark.decision.rule import Query
from earmark.decision.side import Side
from earmark.decision.takes import Take, pieces_of, reference_of
from earmark.errors import FormatError, UsageError
from earmark.methods import Method
from earmark.store import Store
from earmark.system import System
from earmark.verifier.index import Index
from earmark.verifier.indexes import Indexes
from earmark.verifier.populations import Populations
from earmark.verifier.results import Duplicate
from earmark.verifier.voiceprints import takes_of

# The work grows with the square of the speakers, and a score costs far more without vectors.
MOST_WITH_VECTORS, MOST_WITHOUT = 100_000, 1000
# An enrolment is kept from waiting for a large index.
_SHARE_AT_ENROLMENT = 0.2
# For each name. It is laxer than a verdict's, since a person reads the list and nobody is let in.
_RATE = 0.01
_NEIGHBOURS = 6
_PROBES_PER_PAGE = 256


class Duplicates:
    def __init__(self, store: Store, indexes: Indexes, populations: Populations) -> None:
        self._store, self._indexes, self._populations = store, indexes, populations

    def find(self, group: str | None) -> list[Duplicate]:
        indexes = self._indexes.of(group)
        for index in indexes:
            if len(index) > (most := _most(index.system)):
                raise UsageError(
                    f"duplicates are sought among at most {most:,} speakers of "
                    f"{index.system.name}, not {len(index):,}: name a smaller group"
                )
        found = [
            pair
            for index in indexes
            for page in self._probes(index)
            for pair in self._matches(index, page)
        ]
        best = {pair.names: pair for pair in sorted(found, key=lambda pair: pair.llr)}
        return sorted(best.values(), key=lambda pair: (-pair.llr, pair.names))

    def closest(self, system: System, name: str, takes: Sequence[Take]) -> str | None:
        """Another name that probably has this voice. Nothing here may stop an enrolment."""
        most = int(_SHARE_AT_ENROLMENT * _most(system))
        size = self._store.searching.count(system.fingerprint, most=most + 1)
        if not 0 < size <= most or not (probe := _probe_of(system.method, takes)):
            return None
        claims = self._populations.claims(system)
        if not system.has_thresholds(claims) or system.far < system.lowest_far:
            return None
        with suppress(FormatError):
            if found := self._matches(self._indexes.whole(system), {name: probe}):
                return next(n for n in max(found, key=lambda pair: pair.llr).names if n != name)
        return None

    def _probes(self, index: Index) -> Iterator[dict[str, Side]]:
        serials, method = index.serials.tolist(), index.system.method
        for at in range(0, len(serials), _PROBES_PER_PAGE):
            page = self._store.voiceprints.by_serial(serials[at : at + _PROBES_PER_PAGE])
            takes = {v.speaker.name: takes_of(v, with_pieces=not method.symmetric) for v in page}
            if probes := {
                n: probe for n, own in takes.items() if (probe := _probe_of(method, own))
            }:
                yield probes

    def _matches(self, index: Index, probes: Mapping[str, Side]) -> list[Duplicate]:
        system, askers = index.system, list(probes)
        nearest = index.nearest(list(probes.values()), _NEIGHBOURS)
        found = self._store.voiceprints.by_serial(np.unique(nearest).tolist())
        names = [each.speaker.name for each in found]
        row_of = {each.serial: at for at, each in enumerate(found)}
        trials = [
            (row_of[serial], column)
            for column, serials in enumerate(nearest.tolist())
            for serial in serials
            if serial in row_of and names[row_of[serial]] != askers[column]
        ]
        if not trials:
            return []
        claims = self._populations.claims(system, *names)
        system.require_thresholds(claims)
        # A few duplicates would be all that a small population knows of its impostors.
        is_heeded = len(index) >= AMPLE_MEMBERS or system.calibration is None
        rows, columns = np.transpose(trials)
        scores = system.score(
            [reference_of(system.method, takes_of(each, with_pieces=False)) for each in found],
            list(probes.values()),
            (rows, columns),
            claims=claims if is_heeded else None,
            query=Query(len(index), far=max(_RATE, system.far)),
        )
        pairs = [sorted((names[row], askers[column])) for row, column in trials]
        return [
            Duplicate((first, second), float(scores.score[at]), float(scores.llr[at]))
            for at, (first, second) in enumerate(pairs)
            if scores.accepted[at]
        ]


def _probe_of(method: Method, takes: Sequence[Take]) -> Side | None:
    return reference_of(method, takes) if method.symmetric else next(iter(pieces_of(takes)), None)


def _most(system: System) -> int:
    return MOST_WITH_VECTORS if system.scorer.has_vectors else MOST_WITHOUT
