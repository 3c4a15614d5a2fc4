"""Inference on threads of its own, behind a bounded queue."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from loky import cpu_count

from earmark.service.limits import Limits
from earmark.service.problems import Problem

Result = TypeVar("Result")


class Workers:
    """Used from the event loop alone, so `admitted` needs no lock."""

    def __init__(self, limits: Limits) -> None:
        self.admitted = 0
        self._depth = limits.queue
        self._pool = ThreadPoolExecutor(limits.workers or cpu_count(), "earmark-worker")

    @contextmanager
    def place(self) -> Iterator[None]:
        """Taken before the upload is read, so that it bounds memory too."""
        if self.admitted >= self._depth:
            raise Problem(503, "busy", f"{self._depth} requests are waiting already", wait_s=1)
        self.admitted += 1
        try:
            yield
        finally:
            self.admitted -= 1

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._pool.submit(work))

    def close(self) -> None:
        self._pool.shutdown()
