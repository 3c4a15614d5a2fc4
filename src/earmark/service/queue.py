"""Inference on threads of its own, behind a bounded queue."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from earmark.cores import core_count
from earmark.errors import AttemptBusyError
from earmark.service.limits import Limits
from earmark.service.problems import Problem

Result = TypeVar("Result")
_TOKENS = ""  # which no key can be named


class ScoringQueue:
    """Used from the event loop alone, so its counts need no lock."""

    def __init__(self, limits: Limits) -> None:
        self._held: Counter[str] = Counter()
        self._speaking: set[str] = set()
        self.streams = 0
        self._depth = limits.queue
        # One more than there are cores, since a call also waits for the store and the GIL.
        slots = limits.workers or core_count() + 1
        # Twice the threads, so that a core is not idle while its last verdict goes to the disk.
        self.slots = threading.Semaphore(slots)
        self._pool = ThreadPoolExecutor(2 * slots, "earmark-worker")

    @property
    def admitted(self) -> int:
        return sum(list(self._held.values()))  # a copy, since metrics read this from a thread

    @contextmanager
    def place(self, key_name: str) -> Iterator[None]:
        """Taken before the upload is read, so that it bounds memory too.

        A key holds no more places than it leaves free, so it can never take them all.
        """
        if self._held[key_name] >= self._depth - self.admitted:
            raise Problem(503, "busy", "too many requests are waiting already", wait_s=1)
        self._held[key_name] += 1
        try:
            yield
        finally:
            self._held[key_name] -= 1

    @contextmanager
    def place_for_token(self, attempt_id: str) -> Iterator[None]:
        """Anybody may hold a token. So each has one place, and all together count as one key."""
        with self.speaking(attempt_id), self.place(_TOKENS):
            yield

    @contextmanager
    def speaking(self, attempt_id: str) -> Iterator[None]:
        if attempt_id in self._speaking:
            raise AttemptBusyError("this attempt is hearing other audio: send one at a time")
        self._speaking.add(attempt_id)
        try:
            yield
        finally:
            self._speaking.remove(attempt_id)

    async def run(
        self, work: Callable[..., Result], *arguments: object, **options: object
    ) -> Result:
        return await asyncio.wrap_future(self._pool.submit(work, *arguments, **options))

    def close(self) -> None:
        self._pool.shutdown()
