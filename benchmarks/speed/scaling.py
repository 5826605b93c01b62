"""How time and memory grow with ten times the tasks, the repository or the test file."""

from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path

from . import generated
from .options import Options
from .process import Finished, repeated
from .real import write_folder
from .table import TIMES, NotMeasured, Row, figure

TASKS, MODULES, TESTS = 100, 1000, 500
FEW = 10
"""The modules or tests of an input that grows in another way."""
RESOLUTION = 0.05
"""Less CPU time than this cannot be told from the noise in start-up."""
FLAT = 1.2
ENOUGH_SECONDS = 4


def measure(options: Options) -> Iterator[Row]:
    for language in options.language:
        start = _one_task(options, language, FEW, FEW)
        sizes = _sizes(options, MODULES)
        runs = [_one_task(options, language, FEW + n, FEW) for n in sizes]
        yield _time(f"{language}: ten times the repository", f"{sizes[0]:,} files", start, *runs)
        sizes = _sizes(options, TESTS)
        runs = [_one_task(options, language, FEW, FEW + n) for n in sizes]
        yield _time(f"{language}: ten times the test file", f"{sizes[0]:,} tests", start, *runs)

    sizes = _sizes(options, TASKS)
    start, small, large = (_many_tasks(options, len(options.language) + n) for n in (0, *sizes))
    yield _time("Ten times the tasks", f"{sizes[0]:,} tasks", start, small, large)
    detail = f"PSS from {figure(small.mebibytes)} MiB to {figure(large.mebibytes)} MiB"
    yield Row(
        "Ten times the tasks, peak memory", large.mebibytes / small.mebibytes, TIMES, FLAT, detail=detail
    )


def _sizes(options: Options, full: int) -> tuple[int, int]:
    size = round(full * options.scale)
    return size, 10 * size


def _time(what: str, size: str, start: Finished, small: Finished, large: Finished) -> Row:
    less, more = (max(0, run.cpu - start.cpu) for run in (small, large))
    detail = f"{figure(less)} s for {size}, then {figure(more)} s, past a start-up of {figure(start.cpu)} s"
    if less < RESOLUTION:
        detail += f"; the first counts as {RESOLUTION} s"
    samples = [run.cpu for run in (start, small, large)]
    return Row(f"{what}, CPU time", more / max(less, RESOLUTION), TIMES, 11, detail=detail, samples=samples)


@cache
def _one_task(options: Options, language: str, modules: int, tests: int) -> Finished:
    repo = options.folder()
    task = generated.task(language, str(repo), generated.repository(language, modules, repo), tests)
    return _typical(options, write_folder(task, options.folder()), 1, tests)


@cache
def _many_tasks(options: Options, count: int) -> Finished:
    repos, bases = options.folder(), {}
    for language in options.language:
        (repos / "shop" / language).mkdir(parents=True)
        bases[language] = generated.repository(language, FEW, repos / "shop" / language)
    path = options.folder() / "rows.jsonl"
    with path.open("w") as file:
        for seed, language in zip(range(count), cycle(bases)):
            file.write(
                generated.as_row(generated.task(language, f"shop/{language}", bases[language], FEW, seed))
            )
    return _typical(options, path, count, FEW, "--repos", repos)


def _typical(options: Options, path: Path, tasks: int, tests: int, *more: str | Path) -> Finished:
    """The run of median CPU time. Each must find exactly the names that are missing."""

    def run() -> Finished:
        done, reports = options.check(path, "--jobs", "1", *more, sample_memory=path.is_file())
        found = [sorted(need["name"] for need in report["needs"]) for report in reports]
        if found != tasks * [sorted(generated.missing_names(tests))]:
            raise NotMeasured(f"{reports[0]['id']} or one like it has other needs than were generated")
        return done

    runs = sorted(repeated(run, 2 * options.repeats - 1, ENOUGH_SECONDS), key=lambda each: each.cpu)
    return runs[(len(runs) - 1) // 2]
