"""One task, cold, beside the checkers that find the same missing names."""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from .checkers import CHECKERS, Checker, Command, Export
from .options import Options, given
from .process import Finished, repeated
from .real import Named, check_out, named, write_folder
from .sandbox import Sandbox
from .table import TIMES, NotMeasured, Row, figure

COMMENTS = {"python": "#"}
ENOUGH_SECONDS = 30
FILE_NAME = re.compile(r"^\s*(vet: )?\S+\.\w+(?=[:(]\d)", re.MULTILINE)
IMPLICIT_ANY = re.compile(r".*error TS7\d{3}:.*")
"""These errors of tsc name a variable that has no type, and not what is missing."""


def export_all(options: Options, folder: Path) -> None:
    for task in named(options, "peers"):
        check_out(options, task.task, folder / task.id, solved=False)


def measure(options: Options) -> Iterator[Row]:
    for task in named(options, "peers"):
        try:
            yield from _task(options, task)
        except NotMeasured as error:
            yield Row(f"{task.id}: peers", None, detail=str(error))


def _task(options: Options, task: Named) -> Iterator[Row]:
    folder = write_folder(task.task, options.folder())
    runs = [options.check(folder) for _ in range(options.repeats)]
    said = [" ".join(need["name"] for need in report["needs"]) for _, (report,) in runs]
    times = [run.wall for run, _ in runs]
    detail = f"{figure(median(run.cpu for run, _ in runs))} s of CPU; {_found(task, 'specgap', said)}"
    yield Row(f"{task.id}: specgap, cold", median(times), " s", detail=detail, samples=times)

    top = options.folder()
    tests, _ = check_out(options, task.task, top / "code", solved=False)
    downloads = given(options.dependencies, "--dependencies") / task.id
    export = Export(top / "code", task.sources(tests), top / "cache", downloads)
    export.cache.mkdir()
    for make in CHECKERS[task.language]:
        yield from _beside(options, task, export, make(export), median(times))


def _beside(options: Options, task: Named, export: Export, checker: Checker, ours: float) -> Iterator[Row]:
    sandbox = Sandbox(export.code.parent, export.code, [export.downloads, *checker.shown], checker.env)

    def untimed(command: Command) -> Finished:
        done = sandbox.run(command)
        if done.status:
            raise NotMeasured(
                f"{Path(command[0]).name} {command[1:2]} failed: {(done.out + done.err)[-300:]}"
            )
        return done

    def cold() -> Finished:
        shutil.rmtree(export.cache)
        export.cache.mkdir()
        return sandbox.run(checker.command)

    def after_an_edit() -> Finished:
        for test in export.tests:
            with (export.code / test).open("a") as file:
                file.write(f"\n{COMMENTS.get(task.language, '//')} edited\n")
        return sandbox.run(checker.command)

    def row(state: str, runs: list[Finished], least: float | None) -> Row:
        times = [run.wall - entry for run in runs]
        found = _found(task, checker.name, [IMPLICIT_ANY.sub("", run.out + run.err) for run in runs])
        cpu = median(run.cpu for run in runs)
        detail = f"{figure(median(times))} s, {figure(cpu)} s of CPU, median of {len(runs)}; {found}"
        what = f"{task.id}: {checker.name} {version}, {state}, over specgap"
        return Row(what, median(times) / ours, TIMES, least=least, detail=detail, samples=times)

    entry = median(untimed(["true"]).wall for _ in range(5))
    version = re.findall(r"\d+(?:\.\d+)+", untimed(checker.version).out)[0]
    if checker.setup:
        untimed(checker.setup)
    yield row("cold", repeated(cold, options.repeats, ENOUGH_SECONDS), checker.least)
    if checker.build:
        untimed(checker.build)
    if checker.has_cache:
        yield row("already built", repeated(after_an_edit, options.repeats, ENOUGH_SECONDS), None)


def _found(task: Named, who: str, outputs: Sequence[str]) -> str:
    """A program that names none of them did some other work."""
    words = (set(re.findall(r"\w+", FILE_NAME.sub("", text))) for text in outputs)
    found = set(task.names).intersection(*words)
    if not found:
        raise NotMeasured(f"{who} found none of the missing names: {outputs[0][-300:]}")
    return f"found {len(found)} of {len(task.names)} names"
