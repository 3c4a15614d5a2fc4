"""An index for each fingerprint in the store, and for each group, kept current with the store."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from earmark.store import Store
from earmark.store.records import StoredVoiceprint
from earmark.store.voiceprints import PAGE_ROWS
from earmark.system import System
from earmark.verifier.index import Index
from earmark.verifier.pages import references_of
from earmark.verifier.search_rows import batch_of, search_rows
from earmark.verifier.systems import Systems

# The change feed carries whole voiceprints. Past this many changes, the search rows are quicker.
_MOST_FOLLOWED = 50_000
_REMEMBERED_GROUPS = 16
_PAGES_IN_HAND = 2  # are worked on while the next is read


class _Group(NamedTuple):
    store_serial: int
    serials: dict[str, list[int]]
    indexes: list[Index]


class Indexes:
    def __init__(self, store: Store, systems: Systems) -> None:
        self._store, self._systems = store, systems
        self._lock = threading.RLock()
        self._followed: dict[str, tuple[Index, int]] = {}  # with the store's serial
        self._groups: dict[str, _Group] = {}

    def of(self, group: str | None) -> list[Index]:
        """Those that hold the group's members, or everyone."""
        speakers = {each.fingerprint: each for each in self._store.searching.one_of_each()}
        with self._lock:
            for gone in self._followed.keys() - speakers.keys():
                del self._followed[gone]
            if group is None:
                return [self.whole(self._systems.for_speaker(each)) for each in speakers.values()]
            serial, last = self._store.voiceprints.serial(), self._groups.pop(group, None)
            unchanged = last and last.store_serial == serial
            serials = last.serials if last and unchanged else self._store.groups.serials(group)
            systems = [self._systems.for_speaker(s) for f, s in speakers.items() if f in serials]
            if last and last.serials == serials and [i.system for i in last.indexes] == systems:
                indexes = last.indexes
            else:
                indexes = [self._part(system, serials[system.fingerprint]) for system in systems]
            self._groups[group] = _Group(serial, serials, indexes)
            if len(self._groups) > _REMEMBERED_GROUPS:
                del self._groups[next(iter(self._groups))]
            return indexes

    def whole(self, system: System) -> Index:
        with self._lock:
            # Taken out meanwhile, since half a page of changes must not be applied twice.
            index, serial = self._followed.pop(system.fingerprint, (None, 0))
            latest = self._store.voiceprints.serial()
            # A new calibration may move every search vector.
            if index is None or index.system is not system or latest - serial > _MOST_FOLLOWED:
                index, serial = self._loaded(system, latest), latest
            while changes := self._store.voiceprints.changes(serial):
                own = [v for v in changes.added if v.speaker.fingerprint == system.fingerprint]
                _add(index, own)
                if changes.removed:
                    index.remove(changes.removed)
                serial = changes.serial
            self._followed[system.fingerprint] = index, serial
            return index

    def _part(self, system: System, serials: Sequence[int]) -> Index:
        """A household in a vast store need not wait for all the rest."""
        if len(serials) > PAGE_ROWS:
            return self.whole(system).subset(serials)
        _add(index := Index(system), self._store.voiceprints.by_serial(serials))
        return index

    def _loaded(self, system: System, latest: int) -> Index:
        """Those up to that serial. Whatever changes meanwhile is for the feed to bring."""
        searching, fingerprint, index = self._store.searching, system.fingerprint, Index(system)
        count = searching.count(fingerprint)

        def add(serials: np.ndarray, rows: np.ndarray) -> None:
            index.add(serials[serials <= latest], batch_of(system.scorer, rows[serials <= latest]))

        with ThreadPoolExecutor(_PAGES_IN_HAND) as pool:
            pending: deque[Future[None]] = deque()
            for read in searching.rows(fingerprint):
                pending.append(pool.submit(add, *read))
                if len(pending) > _PAGES_IN_HAND:
                    pending.popleft().result()
            for each in pending:
                each.result()
        if len(index) < count:
            every = np.array(searching.serials(fingerprint), np.int64)
            missing = np.setdiff1d(every[every <= latest], index.serials).tolist()
            for at in range(0, len(missing), PAGE_ROWS):
                page = self._store.voiceprints.by_serial(missing[at : at + PAGE_ROWS])
                if made := _add(index, page):
                    searching.supply(fingerprint, made)
        return index


def _add(index: Index, voiceprints: Sequence[StoredVoiceprint]) -> dict[int, bytes]:
    """Returns their search rows by serial, if they have any."""
    if not voiceprints:
        return {}
    system, serials = index.system, [each.serial for each in voiceprints]
    references = references_of(system.method, voiceprints)
    if (rows := search_rows(system.scorer, references)) is None:
        index.add(serials, np.array(references, object))
        return {}
    index.add(serials, batch_of(system.scorer, rows))
    return dict(zip(serials, map(bytes, rows), strict=True))
