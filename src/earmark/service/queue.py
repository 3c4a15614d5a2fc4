"""Inference on threads of its own, behind a bounded queue."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from loky import cpu_count

from earmark.service.limits import Limits
from earmark.service.problems import Problem

Result = TypeVar("Result")


class ScoringQueue:
    """Used from the event loop alone, so its counts need no lock."""

    def __init__(self, limits: Limits) -> None:
        self._held: Counter[str] = Counter()
        self._depth = limits.queue
        cores = limits.workers or cpu_count()
        # Twice the threads, so that a core is not idle while its last verdict goes to the disk.
        self.cores = threading.Semaphore(cores)
        self._pool = ThreadPoolExecutor(2 * cores, "earmark-worker")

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

    async def run(
        self, work: Callable[..., Result], *arguments: object, **options: object
    ) -> Result:
        return await asyncio.wrap_future(self._pool.submit(work, *arguments, **options))

    def close(self) -> None:
        self._pool.shutdown()
