"""From an edit, or from launch, to the diagnostics, with one task in the workspace."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from statistics import median

from .author import Author
from .client import Client
from .options import Options
from .real import Named, named
from .table import Row, figure, percentile


@dataclass(frozen=True)
class Alone:
    """Seconds."""

    launches: list[float]
    tests: list[float]
    keys: list[float]
    solutions: list[float]
    kibibytes: float


@cache
def alone(options: Options, task: Named) -> Alone:
    author = Author(options, task, options.folder())
    launches = []
    for _ in range(options.repeats - 1):
        with Client(options, author.home) as client:
            launches.append(author.open(client) - client.launched)
    with Client(options, author.home) as client:
        launches.append(author.open(client) - client.launched)
        tests = author.saves_of_test(client, options.samples)
        keys = author.keystrokes(client, options.samples)
        solutions = author.saves_of_solution(client, options.samples)
    return Alone(launches, tests, keys, solutions, author.test.stat().st_size / 1024)


def p95_row(what: str, seconds: list[float], most: float | None, more: str = "") -> Row:
    times = [1000 * each for each in seconds]
    detail = f"median {figure(median(times))} ms, most {figure(max(times))} ms, of {len(times)}{more}"
    return Row(f"{what}, p95", percentile(times, 95), " ms", most, detail=detail, samples=times)


def measure(options: Options) -> Iterator[Row]:
    for task in named(options, "latency"):
        times = alone(options, task)
        yield p95_row(f"{task.id}: save a test", times.tests, 50, f"; {times.kibibytes:.0f} KiB")
        yield p95_row(f"{task.id}: save the solution", times.solutions, 50)
        yield p95_row(f"{task.id}: keystroke in the text", times.keys, 20)
        what, detail = f"{task.id}: launch to first diagnostics", f"median of {len(times.launches)}"
        yield Row(what, median(times.launches), " s", 1.5, detail=detail, samples=times.launches)
