"""One system's voiceprints in memory, searched exactly. They are known by serial, not by name."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from earmark.decision.side import Side
from earmark.system import System

_BLOCK_ROWS = 1 << 15
_SIDES_PER_TILE = 1024


class Index:
    """Search vectors in one dense run of blocks, so that growing never copies the gallery.

    A method without search vectors has its references kept whole, and scored one by one.
    """

    def __init__(self, system: System) -> None:
        self.system = system
        self._serials = np.empty(0, np.int64)
        self._blocks: list[np.ndarray] = []

    def __len__(self) -> int:
        return len(self._serials)

    def add(self, serials: Sequence[int], sides: Sequence[Side]) -> None:
        vectors = self.system.search_vectors(sides)
        rows = np.array(sides, object) if vectors is None else vectors
        for at, row in enumerate(rows, len(self)):
            block, offset = divmod(at, _BLOCK_ROWS)
            if block == len(self._blocks):
                self._blocks.append(np.zeros((_BLOCK_ROWS, *rows.shape[1:]), rows.dtype))
            self._blocks[block][offset] = row
        self._serials = np.append(self._serials, serials)

    def remove(self, serials: Sequence[int]) -> None:
        """The last row fills each gap."""
        for gap in np.flatnonzero(np.isin(self._serials, serials))[::-1].tolist():
            last = len(self) - 1
            source, offset = self._blocks[last // _BLOCK_ROWS], last % _BLOCK_ROWS
            self._blocks[gap // _BLOCK_ROWS][gap % _BLOCK_ROWS] = source[offset]
            source[offset] = 0
            self._serials[gap] = self._serials[last]
            self._serials = self._serials[:last]

    def nearest(self, probe: Side, count: int) -> list[int]:
        """The serials of the `count` best, in no order."""
        if len(self) <= count:
            return list(self._serials.tolist())
        starts = range(0, len(self), _BLOCK_ROWS)
        filled = [block[: len(self) - at] for at, block in zip(starts, self._blocks, strict=False)]
        if (query := self.system.search_vectors([probe])) is not None:
            # One core cannot draw a large gallery from memory as fast as several can.
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                scores = list(pool.map(lambda block: block @ query[0], filled))
        else:
            scores = [
                self.system.score(list(block[at : at + _SIDES_PER_TILE]), [probe]).score[:, 0]
                for block in filled
                for at in range(0, len(block), _SIDES_PER_TILE)
            ]
        best = np.argpartition(np.concatenate(scores), -count)[-count:]
        return list(self._serials[best].tolist())
