"""One system's voiceprints in memory, searched exactly. They are known by serial, not by name."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from earmark.cores import core_count
from earmark.decision.side import Side
from earmark.system import System

_BLOCK_ROWS = 1 << 15
_SIDES_PER_TILE = 1024


class Index:
    """Rows in one dense run of blocks, so that growing never copies them. Threads may share it.

    A row is a search vector. A method without those has its references kept whole instead.
    """

    def __init__(self, system: System) -> None:
        self.system = system
        self.serials = np.empty(0, np.int64)
        self._blocks: list[np.ndarray] = []
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.serials)

    def add(self, serials: Sequence[int] | np.ndarray, rows: np.ndarray) -> None:
        with self._lock:
            at = len(self)
            while len(rows):
                block, offset = divmod(at, _BLOCK_ROWS)
                if block == len(self._blocks):
                    self._blocks.append(np.zeros((_BLOCK_ROWS, *rows.shape[1:]), rows.dtype))
                fitting, rows = np.split(rows, [_BLOCK_ROWS - offset])
                self._blocks[block][offset : offset + len(fitting)] = fitting
                at += len(fitting)
            self.serials = np.append(self.serials, serials).astype(np.int64, copy=False)

    def remove(self, serials: Sequence[int]) -> None:
        """The last row fills each gap."""
        with self._lock:
            kept = self.serials.copy()
            for gap in np.flatnonzero(np.isin(kept, serials))[::-1].tolist():
                last = len(kept) - 1
                source, offset = self._blocks[last // _BLOCK_ROWS], last % _BLOCK_ROWS
                self._blocks[gap // _BLOCK_ROWS][gap % _BLOCK_ROWS] = source[offset]
                source[offset] = 0
                kept[gap] = kept[last]
                kept = kept[:last]
            self.serials = kept

    def subset(self, serials: Sequence[int]) -> "Index":
        chosen = Index(self.system)
        with self._lock:
            wanted = np.isin(self.serials, serials)
            for at, rows in self._filled():
                here = slice(at, at + len(rows))
                chosen.add(self.serials[here][wanted[here]], rows[wanted[here]])
        return chosen

    def nearest(self, probes: Sequence[Side], count: int) -> np.ndarray:
        """(probes, up to `count`): the serials of the best for each, in no order."""
        queries = self.system.search_vectors(probes)

        def best_of(block: tuple[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
            at, rows = block
            scores = self._scores(rows, probes) if queries is None else queries @ rows.T
            return _best(scores, self.serials[None, at : at + len(rows)], count)

        with self._lock:
            if len(self) <= count:
                return np.tile(self.serials, (len(probes), 1))
            # One core cannot draw a large gallery from memory as fast as several can.
            with ThreadPoolExecutor(core_count() if len(self) > _BLOCK_ROWS else 1) as pool:
                scores, serials = map(
                    np.hstack, zip(*pool.map(best_of, self._filled()), strict=True)
                )
        return _best(scores, serials, count)[1]

    def _filled(self) -> list[tuple[int, np.ndarray]]:
        starts = range(0, len(self), _BLOCK_ROWS)
        return [
            (at, rows[: len(self) - at]) for at, rows in zip(starts, self._blocks, strict=False)
        ]

    def _scores(self, references: np.ndarray, probes: Sequence[Side]) -> np.ndarray:
        tiles = np.array_split(references, -(-len(references) // _SIDES_PER_TILE))
        return np.vstack([self.system.score(list(tile), probes).score for tile in tiles]).T


def _best(scores: np.ndarray, serials: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    count = min(count, scores.shape[1])
    places = np.argpartition(scores, -count, axis=1)[:, -count:]
    return np.take_along_axis(scores, places, 1), np.take_along_axis(serials, places, 1)
