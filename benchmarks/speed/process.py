"""The time and memory of a command with all its descendants. Linux only."""

import ctypes
import os
import resource
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str
    wall: float
    cpu: float
    mebibytes: float


def family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def mebibytes(pid: int) -> float:
    """The proportional set size, in which a page that processes share counts once."""
    total = 0
    for process in family(pid):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def timed(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None, sample_memory: bool = False
) -> Finished:
    """Must be called while this process has no other child."""
    # Orphans, such as a pool's fork server, become our children, so that their CPU time is counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _reap()
    with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile("w+") as err:
        peak, cpu, start = 0.0, _children_cpu(), time.perf_counter()
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=env) as process:
            while sample_memory and process.poll() is None:
                peak = max(peak, mebibytes(process.pid))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(SAMPLE_SECONDS)
        wall = time.perf_counter() - start
        _reap()
        out.seek(0)
        err.seek(0)
        return Finished(process.returncode, out.read(), err.read(), wall, _children_cpu() - cpu, peak)


def repeated(run: Callable[[], Finished], most: int, enough: float) -> list[Finished]:
    """Fewer runs once they have taken `enough` seconds of CPU, since a long run varies less."""
    runs = [run()]
    while len(runs) < most and sum(each.cpu for each in runs) < enough:
        runs.append(run())
    return runs


def pace() -> list[float]:
    """Milliseconds for the same work, a few times. They show whether the machine's speed varies."""
    return [
        1000 * seconds for seconds in timeit.repeat("{str(n % 5000): [n] for n in range(200_000)}", number=1)
    ]


def _reap() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
