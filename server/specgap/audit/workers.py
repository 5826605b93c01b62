"""Where work runs: in this process, on a pool of processes, or on a Dask cluster."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from specgap.model import SpecgapError
from specgap.shelf import sweep

if TYPE_CHECKING:
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing.process import BaseProcess

A = TypeVar("A")
T = TypeVar("T")

TASKS_PER_PROCESS = 12
"""Starting a process costs about as much as auditing this many small tasks."""
LONGEST_CHUNK = 8
CONNECT_SECONDS = 10
WORKER_SECONDS = 60
DIED = "the process that audited it died; it may have run out of memory"


class Workers(Protocol):
    def map(
        self, work: Callable[[A], T], items: Sequence[A], order: Sequence[int]
    ) -> Iterator[tuple[int, T | None]]:
        """The number and result of each item in `order`, as they come. None for one that kills its process.

        Items that are neighbours in the order mostly go to one process.
        """


@contextmanager
def workers_for(tasks: int, jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    jobs = min(jobs, tasks) if jobs else min(_cores(), tasks // TASKS_PER_PROCESS)
    if not scheduler and jobs <= 1:
        yield _Inline()
        return
    workers = _Cluster(scheduler) if scheduler else _Pool(jobs)
    try:
        yield workers
    finally:
        workers.close()


GROWTH = 1.3
"""By how much memory grows between full collections."""
TASKS_A_SWEEP = 16
"""What so many tasks in a row have not used is of another repository, or of another age of this one."""
_blocks = 0
_tasks = count(1)


def collect_seldom() -> None:
    """Facts are many small objects that last, which Python's collector would go over again and again."""
    gc.set_threshold(500_000, 20, 4)


def collect_now_and_then() -> None:
    """Between tasks. Sketches are cycles that hold syntax trees, whose size the collector does not see."""
    from specgap.languages.kept import RECENT

    global _blocks
    RECENT.clear()
    if next(_tasks) % TASKS_A_SWEEP == 0:
        sweep()
    if _blocks:
        gc.collect(0)
        if sys.getallocatedblocks() < GROWTH * _blocks:
            return
        gc.collect()
    _blocks = sys.getallocatedblocks()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(work: Callable[[A], T], chunk: Mapping[int, A]) -> list[tuple[int, T]]:
    return [(number, work(item)) for number, item in chunk.items()]


class _Inline:
    def map(
        self, work: Callable[[A], T], items: Sequence[A], order: Sequence[int]
    ) -> Iterator[tuple[int, T | None]]:
        return ((number, work(items[number])) for number in order)


class _Pool:
    """Each process works through a stretch of its own, and then takes half of the longest that is left."""

    def __init__(self, count: int) -> None:
        self._lanes = [_Lane() for _ in range(count)]

    def map(
        self, work: Callable[[A], T], items: Sequence[A], order: Sequence[int]
    ) -> Iterator[tuple[int, T | None]]:
        from concurrent.futures import FIRST_COMPLETED, wait

        self._lanes[0].waiting.extend(order)
        while True:
            for depth in (1, 2):
                # The second is there to be taken up at once, but not while another process could be idle.
                for lane in self._lanes:
                    self._share(lane)
                    if len(lane.running) < depth <= len(lane.waiting):
                        lane.start(work, items)
            busy = {lane.running[0][1]: lane for lane in self._lanes if lane.running}
            if not busy:
                return
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                yield from busy[future].finish()

    def close(self) -> None:
        for lane in self._lanes:
            lane.kill()
        for lane in self._lanes:
            lane.close()

    def _share(self, lane: "_Lane") -> None:
        if not (lane.waiting or lane.running):
            longest = max((other.waiting for other in self._lanes), key=len)
            for _ in range((len(longest) + 1) // 2):
                lane.waiting.appendleft(longest.pop())


class _Lane:
    """A pool of one process, since the death of any process ends the pool that it is in."""

    def __init__(self) -> None:
        self.waiting: deque[int] = deque()
        self.running: deque[tuple[int, Future[Any]]] = deque()
        self._pool: ProcessPoolExecutor | None = None
        self._processes: set[BaseProcess] = set()
        self._suspect: int | None = None

    def start(self, work: Callable[[A], object], items: Sequence[A]) -> None:
        """A new process imports from the folder that it starts in, and ours may be a stranger's data set."""
        folder = Path.cwd()
        with chdir(Path(sys.executable).parent):
            self._submit(work, items, folder)

    def _submit(self, work: Callable[[A], object], items: Sequence[A], folder: Path) -> None:
        """It may start a process, which is born deaf to Ctrl-C so that it prints no traceback."""
        from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
        from multiprocessing import active_children, get_context

        self._pool = self._pool or ProcessPoolExecutor(1, get_context("spawn"), _follow_parent, (folder,))
        number, others = self.waiting.popleft(), set(active_children())
        _hold_interrupts(True)
        try:
            future = self._pool.submit(work, items[number])
            self._processes |= set(active_children()) - others
        except BrokenExecutor as error:
            (future := Future()).set_exception(error)
        finally:
            _hold_interrupts(False)
        self.running.append((number, future))

    def finish(self) -> Iterator[tuple[int, Any]]:
        """The item under way when its process dies is given to one more."""
        from concurrent.futures import BrokenExecutor

        number, future = self.running[0]
        if not isinstance(future.exception(), BrokenExecutor):
            self.running.popleft()
            yield number, future.result()
            return
        self.close()
        self.waiting.extendleft(number for number, _ in reversed(self.running))
        self.running.clear()
        if number == self._suspect:
            yield self.waiting.popleft(), None
        self._suspect = number

    def kill(self) -> None:
        """Neither work that is under way is waited for, nor the freeing of all that a process has cached."""
        for process in self._processes:
            process.kill()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool, self._processes = None, set()


def _hold_interrupts(is_held: bool) -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK if is_held else signal.SIG_UNBLOCK, [signal.SIGINT])


def _follow_parent(folder: Path) -> None:
    """A worker ends at once, and in silence, if the run is interrupted or killed."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    os.chdir(folder)
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _hold_interrupts(False)
    threading.Thread(target=watch, daemon=True).start()


class _Cluster:
    """Dask gives the work of a lost worker to another."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise SpecgapError("--scheduler needs Dask: install specgap with its `cluster` extra") from error
        self._dask: Any = distributed
        self._address = address
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SpecgapError(f"cannot reach a Dask scheduler at `{address}`: {error}") from error
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            self.close()
            raise SpecgapError(f"the Dask scheduler at `{address}` has no workers") from error
        self._threads = max(1, sum(self._client.nthreads().values()))

    def map(
        self, work: Callable[[A], T], items: Sequence[A], order: Sequence[int]
    ) -> Iterator[tuple[int, T | None]]:
        running: dict[object, Mapping[int, A]] = {}
        done = self._dask.as_completed(loop=self._client.loop)

        def submit(chunk: Mapping[int, A]) -> None:
            # In a closure, so that Dask does not look for its own keys among the items.
            future = self._client.submit(lambda: _run(work, chunk), pure=False)
            running[future.key] = chunk
            done.add(future)

        size = max(1, min(LONGEST_CHUNK, len(order) // (4 * self._threads)))
        for start in range(0, len(order), size):
            submit({number: items[number] for number in order[start : start + size]})
        for future in done:
            chunk = running.pop(future.key)
            try:
                results = future.result()
            except self._dask.KilledWorker:
                results = [(number, None) for number in chunk] if len(chunk) == 1 else []
                for number, item in () if results else chunk.items():
                    submit({number: item})
            except Exception as error:
                advice = "every worker needs this version of specgap"
                raise SpecgapError(f"the cluster at `{self._address}` failed: {error!r}; {advice}") from error
            future.release()
            yield from results

    def close(self) -> None:
        self._client.close()
