"""One task over many jobs, on this machine's cores or on a Dask cluster."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from earmark.cores import core_count
from earmark.errors import EarmarkError, MismatchError, MissingExtraError, UsageError
from earmark.methods import is_portable
from earmark.models.session import one_core
from earmark.presets.saved import packed_system, unpacked_system
from earmark.system import System

Job = TypeVar("Job")
Result = TypeVar("Result")
Task = Callable[[Sequence[System], Job], Result]
Progress = Callable[[int, int], None]

# A process takes about this long to start, so shorter work is done without any.
_WORTH_STARTING_S = 1.0
_SAMPLE_S = 0.1
_MAX_BATCH = 16
_BATCHES_PER_WORKER = 2
_IDLE_S = 30  # so that helpers do not outlive a parent that was killed
_CONNECT_TIMEOUT_S = 10
_WORKER_TIMEOUT_S = 60
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerError(EarmarkError):
    """Workers that cannot be reached, or that keep dying."""


@dataclass(frozen=True)
class Workers:
    """Where the work on recordings runs.

    Args:
        jobs: How many single-threaded processes, this one included. By default, one for each core.
        cluster: The address of a Dask scheduler, whose workers are used instead.
        progress: A function that is called with the jobs done and their total.

    Raises:
        UsageError: `jobs` is under 1.

    Examples:
        >>> Workers(jobs=2).jobs
        2
    """

    jobs: int | None = None
    cluster: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UsageError(f"jobs must be at least 1, not {self.jobs}")

    def map(
        self, task: Task[Job, Result], jobs: Sequence[Job], systems: Sequence[System] = ()
    ) -> Iterator[tuple[int, Result]]:
        """Yield each job's index and `task(systems, job)`, in the order in which they finish."""
        backlog = _Backlog(task, jobs, systems)
        if all(is_portable(system.method) for system in systems):
            cluster = self.cluster
            results = _on_cluster(backlog, cluster) if cluster else _here(backlog, self.jobs)
        elif self.cluster:
            raise UsageError("a Python function cannot be sent to a cluster: export it to ONNX")
        else:  # with its threads left alone, as it may use every core by itself
            results = (backlog.run_one() for _ in jobs)
        progress = self.progress or (lambda done, total: None)
        progress(0, len(jobs))
        for done, result in enumerate(results, 1):
            yield result
            progress(done, len(jobs))


class _Shipped(NamedTuple):
    """A system as it travels to a worker."""

    packed: bytes
    far: float
    name: str


class _Backlog:
    """Hands out jobs in order. Few are in flight at once, so that memory stays flat."""

    def __init__(self, task: Task[Any, Any], jobs: Sequence[Any], systems: Sequence[System]):
        self._task, self._jobs, self._systems = task, jobs, systems
        self.shipped = [_Shipped(packed_system(s), s.far, s.name) for s in systems]
        self.started = 0
        self.flying: dict[Future[list[Any]], int] = {}

    @property
    def waiting(self) -> int:
        return len(self._jobs) - self.started

    def run_one(self) -> tuple[int, Any]:
        index, self.started = self.started, self.started + 1
        return index, self._task(self._systems, self._jobs[index])

    def send(self, submit: Callable[..., Future[list[Any]]], workers: int) -> None:
        """Keep `workers` supplied. Batches shrink towards the end, so that all finish together."""
        while self.waiting and len(self.flying) < _BATCHES_PER_WORKER * workers:
            size = min(self.waiting // (8 * workers) + 1, _MAX_BATCH)
            batch = self._jobs[self.started : self.started + size]
            # As one opaque call, since Dask would search plain arguments for tasks of its own.
            self.flying[submit(partial(_run_batch, self._task, self.shipped, batch))] = self.started
            self.started += size

    def collect(self, timeout_s: float | None) -> Iterator[tuple[int, Any]]:
        for future in wait(self.flying, timeout_s, FIRST_COMPLETED).done:
            yield from enumerate(future.result(), self.flying.pop(future))


def _here(backlog: _Backlog, jobs: int | None) -> Iterator[tuple[int, Any]]:
    """This process works from the start, and the others join it as they become ready."""
    with threadpool_limits(1), one_core(), ExitStack() as stack:
        began = time.monotonic()
        while backlog.waiting and (jobs == 1 or not _worth_help(backlog, began)):
            yield backlog.run_one()
        if not backlog.waiting:
            return
        # Unlike the standard library's pools, loky's needs no main guard in the caller's script.
        import loky

        helpers = min(jobs or core_count(), backlog.waiting) - 1
        pool = loky.ProcessPoolExecutor(
            max(helpers, 1),
            timeout=_IDLE_S,
            initializer=_start_worker,
            initargs=[backlog.shipped],
            env=_ONE_THREAD,
        )
        stack.callback(pool.shutdown)
        try:
            started = [pool.submit(int) for _ in range(helpers)]
            while backlog.waiting or backlog.flying:
                backlog.send(pool.submit, sum(future.done() for future in started))
                if backlog.waiting:
                    yield backlog.run_one()
                yield from backlog.collect(0 if backlog.waiting else None)
        except BrokenExecutor:
            raise WorkerError(
                "a worker process died, perhaps for lack of memory: try fewer --jobs"
            ) from None


def _worth_help(backlog: _Backlog, began: float) -> bool:
    spent_s = time.monotonic() - began
    return spent_s > _SAMPLE_S and spent_s * backlog.waiting > _WORTH_STARTING_S * backlog.started


def _on_cluster(backlog: _Backlog, address: str) -> Iterator[tuple[int, Any]]:
    """The scheduler gives a lost worker's batches to the others."""
    with _connected(address) as client, client.get_executor(pure=False) as executor:
        counted_at, threads = float("-inf"), 0
        try:
            while backlog.waiting or backlog.flying:
                if time.monotonic() - counted_at > 1:
                    counted_at, threads = time.monotonic(), _count_threads(client, address)
                backlog.send(executor.submit, threads)
                yield from backlog.collect(1)
        finally:
            executor.shutdown(wait=False)  # cancels what is in flight


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
        from distributed.comm.core import CommClosedError
    except ImportError:
        raise MissingExtraError("cluster") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise WorkerError(f"{address}: no Dask scheduler answers there") from None
    with client:
        try:
            yield client
        except distributed.KilledWorker:
            raise WorkerError(f"{address}: one job killed several workers in turn") from None
        except (ConnectionError, CommClosedError, distributed.CancelledError):
            raise WorkerError(f"{address}: the connection to the scheduler was lost") from None


def _count_threads(client: Any, address: str) -> int:
    if client.status != "running":
        raise ConnectionError
    try:
        client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_S)
    except TimeoutError:
        raise WorkerError(f"{address}: it has had no workers for {_WORKER_TIMEOUT_S} s") from None
    return sum(client.nthreads().values())


def _start_worker(shipped: Sequence[_Shipped]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to report
    with suppress(EarmarkError):  # the first batch meets it again, and carries it to the parent
        _systems(shipped)


def _run_batch(
    task: Task[Any, Any], shipped: Sequence[_Shipped], batch: Sequence[Any]
) -> list[Any]:
    systems = _systems(shipped)
    return [task(systems, job) for job in batch]


_rebuilding = threading.Lock()


def _systems(shipped: Sequence[_Shipped]) -> list[System]:
    with _rebuilding:
        return [_rebuilt(each) for each in shipped]


@lru_cache(maxsize=16)
def _rebuilt(shipped: _Shipped) -> System:
    try:
        return replace(unpacked_system(shipped.packed), far=shipped.far)
    except MismatchError:
        raise MismatchError(
            f"a worker has other weights for {shipped.name}, or another Earmark"
        ) from None
