"""`specgap weigh`"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click
from click.core import ParameterSource

from specgap.cli import options, running
from specgap.cli.common import chosen_sources, show, show_json
from specgap.model import Missing, Place, SpecgapError
from specgap.report.control import printable
from specgap.scores.methods import Method

if TYPE_CHECKING:
    from specgap.runs.options import Options
    from specgap.scores.matrix import Matrix
    from specgap.scores.trials import Candidate, Trials

WITHOUT_RUN = ("paths", "method", "missing", "ks", "top", "save", "form", "ids", "repos", "run")


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH, required=True, metavar="PATH...")
@click.option(
    "--method", type=click.Choice(get_args(Method)), default="auto", show_default=True, help="How to weigh."
)
@click.option(
    "--missing",
    type=click.Choice(get_args(Missing)),
    default="unknown",
    show_default=True,
    help="What a missing result is.",
)
@click.option(
    "-k",
    "ks",
    type=running.LIMIT,
    multiple=True,
    default=(1, 2, 5),
    help="With labels, give Pass@k. May be repeated.",
)
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=10,
    show_default=True,
    metavar="N",
    help="The candidates and tests that the text shows of each task. 0 shows all.",
)
@click.option(
    "--save", type=options.PATH, metavar="FILE", help="Write the matrices to this file, as JSON lines."
)
@options.tasks
@options.form("text", "json")
@click.option("--run", is_flag=True, help="Build the matrix: PATH is a task, or a folder of Python tests.")
@click.option(
    "--candidates",
    type=running.EXISTING,
    metavar="DIR",
    help="What --run runs. The default is PATH/candidates.",
)
@click.option(
    "--module",
    default="solution",
    show_default=True,
    metavar="NAME",
    help="What a folder of Python tests imports each candidate as.",
)
@click.option(
    "--test-timeout",
    type=click.FloatRange(min=0, max=1e6, min_open=True),
    default=5,
    show_default=True,
    metavar="SECONDS",
    help="The CPU time for each test in a folder of Python tests.",
)
@running.sandbox_options
@options.repos
def weigh(
    paths: tuple[Path, ...],
    method: Method,
    missing: Missing,
    ks: tuple[int, ...],
    top: int,
    save: Path | None,
    ids: tuple[str, ...],
    form: str,
    run: bool,
    candidates: Path | None,
    module: str,
    test_timeout: float,
    choices: "Options | None",
    repos: Path | None,
) -> None:
    """Weigh tests and rank candidates, from run results and without labels.

    PATH is CSV, JSON lines, JUnit XML, the output of `go test -json`, SWE-bench's reports or a Harbor job,
    or a folder of them.
    """
    from specgap.report import weights
    from specgap.scores import weighing
    from specgap.scores.results import read_results

    _check_call(run, paths, module, save)
    tables: Sequence[tuple[Matrix, Mapping[str, str]]]
    if choices:
        path = paths[0].resolve()
        tables = list(_run(path, ids, candidates, module, test_timeout, choices, repos, missing))
    else:
        tables = [(each, {}) for each in read_results(paths, missing) if not ids or each.id in ids]
    if unknown := set(ids).difference(matrix.id for matrix, _ in tables):
        raise SpecgapError(f"no task has the id `{min(unknown)}`")
    if not tables:
        raise SpecgapError("no task has candidates")
    if save:
        _save([matrix for matrix, _ in tables], save)
    tasks = [weights.task_data(weighing.weigh(matrix, method), ks, problems) for matrix, problems in tables]
    data = weights.document(tasks, missing)
    if form == "json":
        show_json(data)
    else:
        show(weights.lines(data, top))


def _check_call(run: bool, paths: Sequence[Path], module: str, save: Path | None) -> None:
    context = click.get_current_context()
    for option in () if run else context.command.params:
        is_given = context.get_parameter_source(option.name or "") == ParameterSource.COMMANDLINE
        if is_given and option.name not in WITHOUT_RUN:
            raise click.UsageError(f"{option.opts[0]} needs --run.")
    if run and len(paths) > 1:
        raise click.UsageError("--run takes one PATH; give the candidates with --candidates.")
    if not module.isidentifier():
        raise click.UsageError("--module takes the name of a Python module, without `.py`.")
    if save and save.suffix != ".jsonl":
        raise click.UsageError("--save writes JSON lines, so its file must end in .jsonl.")
    if save and save.resolve() in map(Path.resolve, paths):
        raise click.UsageError("--save would overwrite the results that are being read.")


def _save(matrices: Sequence["Matrix"], file: Path) -> None:
    from specgap.repair.edit import write_atomically
    from specgap.scores.results.json_matrix import as_line

    write_atomically(file, "".join(f"{as_line(matrix)}\n" for matrix in matrices).encode())


def _run(
    path: Path,
    ids: Sequence[str],
    candidates: Path | None,
    module: str,
    seconds: float,
    choices: "Options",
    repos: Path | None,
    missing: Missing,
) -> Iterator["Trials"]:
    """Candidates that are Python files go with a folder of tests, and any others with a task."""
    from specgap.obligations.candidates.stored import stored_in
    from specgap.scores.plain import PlainTask, candidate_files
    from specgap.scores.trials import run_trials
    from specgap.trees.files import Files

    folder = (candidates or path / "candidates").resolve()
    if not path.exists():
        raise SpecgapError("there is no such task or folder of tests", Place(path))
    if not folder.exists():
        raise SpecgapError("has no folder `candidates`; give one with --candidates", Place(path))
    found: Sequence[Candidate]
    if candidate_files(folder):
        tests = path / "tests" if (path / "tests").is_dir() else path
        plain = PlainTask(path.name, tests, folder, module, seconds)
        found, reporting = plain.candidates(), running.reporting(choices, path.name)
        done = run_trials(plain.code, plain.brief, found, reporting, path, missing)
        yield done._replace(matrix=replace(done.matrix, tests=tuple(map(plain.test_id, done.matrix.tests))))
        return
    sources = chosen_sources([path], ids)
    for source in sources:
        brief, code = source.brief(Files()), source.code(Files(), repos)
        if code.problems:
            raise code.problems[0]
        stored = stored_in(folder, brief.id, code)
        found = [("/".join(filter(None, (each.model, each.seed))), each.edits) for each in stored]
        if found:
            yield run_trials(code, brief, found, running.reporting(choices, brief.id), source.home, missing)
            continue
        cause = f"has no candidates for `{brief.id}`: no patch, folder of files, prediction or Python file"
        if ids or len(sources) == 1:
            raise SpecgapError(cause, Place(folder))
        click.echo(printable(f"{Place(folder)}: {cause}"), err=True)
