"""How time and memory grow with ten times the tasks, the repository or the test file."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean, median

from . import generated
from .options import Options
from .process import Finished
from .real import write_folder
from .table import TIMES, NotMeasured, Row, figure

TASKS, MODULES, TESTS = 100, 1000, 500
FEW = 10
"""The modules or tests of an input that grows in another way."""
RESOLUTION = 0.05
"""Less CPU time than this cannot be told from the noise in start-up."""
FLAT = 1.2

Run = Callable[[], Finished]


def measure(options: Options) -> Iterator[Row]:
    for language in options.language:
        start = _one_task(options, language, FEW, FEW)
        sizes = _sizes(options, MODULES)
        runs = _by_turns(options, start, *(_one_task(options, language, FEW + n, FEW) for n in sizes))
        yield _time(f"{language}: ten times the repository", f"{sizes[0]:,} files", runs)
        sizes = _sizes(options, TESTS)
        runs = _by_turns(options, start, *(_one_task(options, language, FEW, FEW + n) for n in sizes))
        yield _time(f"{language}: ten times the test file", f"{sizes[0]:,} tests", runs)

    sizes = _sizes(options, TASKS)
    runs = _by_turns(options, *(_many_tasks(options, len(options.language) + n) for n in (0, *sizes)))
    yield _time("Ten times the tasks", f"{sizes[0]:,} tasks", runs)
    _, less, more = (median(run.mebibytes for run in each) for each in runs)
    detail = f"PSS from {figure(less)} MiB to {figure(more)} MiB"
    yield Row("Ten times the tasks, peak memory", more / less, TIMES, FLAT, detail=detail)


def _sizes(options: Options, full: int) -> tuple[int, int]:
    size = round(full * options.scale)
    return size, 10 * size


def _by_turns(options: Options, *runs: Run) -> list[list[Finished]]:
    """The two smaller inputs get as much time as the largest, so that a slow spell falls on all alike."""
    start, small, large = runs
    starts, smalls, larges = done = [list[Finished]() for _ in runs]
    for _ in range(options.repeats):
        larges.append(large())
        while sum(run.cpu for run in (*starts, *smalls)) < sum(run.cpu for run in larges):
            starts.append(start())
            smalls.append(small())
    return done


def _time(what: str, size: str, runs: list[list[Finished]]) -> Row:
    start, *others = samples = [fmean(run.cpu for run in each) for each in runs]
    less, more = (max(0, cpu - start) for cpu in others)
    detail = f"{figure(less)} s for {size}, then {figure(more)} s, past a start-up of {figure(start)} s"
    if less < RESOLUTION:
        detail += f"; the first counts as {RESOLUTION} s"
    return Row(f"{what}, CPU time", more / max(less, RESOLUTION), TIMES, 11, detail=detail, samples=samples)


def _one_task(options: Options, language: str, modules: int, tests: int) -> Run:
    repo = options.folder()
    task = generated.task(language, str(repo), generated.repository(language, modules, repo), tests)
    return partial(_run, options, write_folder(task, options.folder()), 1, tests)


def _many_tasks(options: Options, count: int) -> Run:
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
    return partial(_run, options, path, count, FEW, "--repos", repos)


def _run(options: Options, path: Path, tasks: int, tests: int, *more: str | Path) -> Finished:
    """It must find exactly the names that are missing."""
    done, reports = options.check(path, "--jobs", "1", *more, sample_memory=path.is_file())
    found = [sorted(need["name"] for need in report["needs"]) for report in reports]
    if found != tasks * [sorted(generated.missing_names(tests))]:
        raise NotMeasured(f"{reports[0]['id']} or one like it has other needs than were generated")
    return done
