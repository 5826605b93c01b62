"""`specgap feedback`"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from specgap.cli import options
from specgap.cli.common import CLEAN, FAILED, FOUND, complain, complain_of_errors, show, show_json
from specgap.model import Confidence, Place, SpecgapError

if TYPE_CHECKING:
    from specgap.audit.predictions import Attempt
    from specgap.tasks.task import Source


@click.command()
@click.argument("path", type=options.PATH, metavar="TASK")
@click.option(
    "--candidate",
    "candidates",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    required=True,
    multiple=True,
    metavar="FILE",
    help="A patch (`-` reads standard input), or a file of predictions. May be repeated.",
)
@click.option("--task", "wanted", metavar="ID", help="Which task of a data set or a folder of tasks.")
@options.form("text", "json")
@options.repos
@options.jobs
@options.min_confidence
def feedback(
    path: Path,
    candidates: tuple[Path, ...],
    wanted: str | None,
    form: str,
    repos: Path | None,
    jobs: int | None,
    min_confidence: Confidence,
) -> None:
    """Say which needed names an attempt lacks. Nothing is run.

    For one patch it prints a message for the solver. For predictions it says how often each hidden name was
    guessed. Exits with 0 if nothing is lacking, 1 if something is, and 2 if an input could not be used.
    """
    from specgap.audit.feedback import review_all
    from specgap.audit.predictions import STDIN, holds_predictions, read_patch, read_predictions
    from specgap.report.feedback import document, message, tally
    from specgap.tasks.discovery import discover, id_of

    if candidates.count(STDIN) > 1:
        raise click.UsageError("Standard input can be read only once.")
    is_single = len(candidates) == 1 and not holds_predictions(candidates[0])
    read = [
        each
        for file in candidates
        for each in (read_predictions(file) if holds_predictions(file) else [read_patch(file)])
    ]
    errors = [str(each) for each in read if isinstance(each, SpecgapError)]
    attempts = [each for each in read if not isinstance(each, SpecgapError)]
    for error in errors:
        complain(error)
    if not attempts:
        raise SpecgapError("holds no predictions", Place(candidates[0]))
    tasks = [(id_of(source), source) for source in discover([path])]
    work, skipped = _assigned(attempts, [task for task in tasks if wanted in (None, task[0])], path, wanted)
    results = review_all(work, repos, min_confidence, jobs)

    reviews = [review for result in results for review in result.reviews]
    if not complain_of_errors(result.report for result in results) or not is_single or form == "json":
        if form == "json":
            show_json(document(results, skipped, errors))
        else:
            show(message(results[0].report, reviews[0]) if is_single else tally(results, len(skipped)))
    failures = ("error", "not-applied") if is_single else ("error",)
    if errors or any(review.status in failures for review in reviews):
        raise SystemExit(FAILED)
    raise SystemExit(FOUND if any(review.having("lacks") for review in reviews) else CLEAN)


def _assigned(
    attempts: "Sequence[Attempt]", tasks: "Sequence[tuple[str, Source]]", path: Path, wanted: str | None
) -> "tuple[list[tuple[Source, list[Attempt]]], list[str]]":
    """Each task that has attempts with them, and the ids of the predictions for other tasks."""
    if not tasks:
        raise SpecgapError(f"has no task `{wanted}`", Place(path))
    by_id: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        if attempt.task is None and len(tasks) > 1 and wanted is None:
            raise SpecgapError(
                f"holds {len(tasks)} tasks; choose one with `--task {tasks[0][0]}`", Place(path)
            )
        by_id.setdefault(attempt.task or tasks[0][0], []).append(attempt)
    repeated = Counter(name for name, _ in tasks if name in by_id)
    if twice := next((name for name, number in repeated.items() if number > 1), None):
        raise SpecgapError(f"holds more than one task `{twice}`", Place(path))
    work = [(source, by_id.pop(name)) for name, source in tasks if name in by_id]
    if not work:
        cause = (
            f"no prediction is for a task here: the first is for `{attempts[0].task}`, and the first task is"
        )
        raise SpecgapError(f"{cause} `{tasks[0][0]}`", Place(path))
    return work, [name for name, others in by_id.items() for _ in others]
