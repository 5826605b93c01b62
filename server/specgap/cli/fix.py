"""`specgap fix`"""

from pathlib import Path
from typing import Any

import click

from specgap.cli import options
from specgap.cli.common import CLEAN, FAILED, FOUND, audit, complain, complain_of_errors, show, show_json
from specgap.model import Confidence, Place, Report, SpecgapError
from specgap.report.data import VERSION
from specgap.report.messages import count


@click.command()
@options.paths
@click.option("--diff", is_flag=True, help="Show the changes and write nothing.")
@click.option(
    "--output", type=options.PATH, metavar="FILE", help="Where to write a repaired copy of a data set."
)
@options.form("text", "json")
@options.repos
@options.jobs
@options.min_confidence
def fix(
    paths: tuple[Path, ...],
    diff: bool,
    output: Path | None,
    form: str,
    repos: Path | None,
    jobs: int | None,
    min_confidence: Confidence,
) -> None:
    """Write the missing interface lines into each task's addendum.

    Lines from an earlier run are brought up to date, or removed if nothing needs them. With --diff it exits
    with 1 if there is something to write.
    """
    from specgap.repair import addendum
    from specgap.repair.edit import save, write_atomically
    from specgap.tasks.swebench import with_texts

    reports = audit(paths, repos, min_confidence, jobs)
    if not diff:
        _check_destination(reports, output)
    failed = complain_of_errors(reports)
    edits = {
        n: edit for n, report in enumerate(reports) if not report.errors and (edit := addendum.fix(report))
    }
    changes: list[dict[str, Any]] = []
    for number, edit in edits.items():
        report = reports[number]
        try:
            if edit.file and not diff:
                save(edit.file, edit.old, edit.new)
        except SpecgapError as error:
            complain(str(error))
            failed = True
            continue
        file = edit.file or output or report.home
        changes.append(
            {
                "id": report.id,
                "path": str(file),
                "stated": [gap.symbol.name for gap in report.gaps],
                "diff": edit.diff(str(Place(edit.file)) if edit.file else report.id),
            }
        )
    if output and not diff:
        write_atomically(
            output, with_texts(reports[0].home, {n + 1: edit.new for n, edit in edits.items()}, output)
        )
    if form == "json":
        show_json({"version": VERSION, "written": not diff, "tasks": changes})
    else:
        show(_describe(changes, reports, diff))
    raise SystemExit(FAILED if failed else FOUND if diff and changes else CLEAN)


def _check_destination(reports: list[Report], output: Path | None) -> None:
    data_sets = sorted({report.home for report in reports if report.home.is_file()})
    if output and (len(data_sets) != 1 or any(report.home != data_sets[0] for report in reports)):
        raise SpecgapError("--output takes the repaired copy of one data set, so name just that file")
    if data_sets and not output:
        raise SpecgapError(
            "a data set is not changed in place; give --output FILE, or --diff", Place(data_sets[0])
        )


def _describe(changes: list[dict[str, Any]], reports: list[Report], diff: bool) -> list[str]:
    lines = []
    for change in changes:
        done = (
            f"stated {', '.join(change['stated'])}" if change["stated"] else "brought the addendum up to date"
        )
        lines.append(change["diff"].rstrip("\n") if diff else f"{Place(Path(change['path']))}: {done}")
    tasks = count(len(reports), "task")
    last = (
        f"{'Would change' if diff else 'Changed'} {len(changes)} of {tasks}"
        if changes
        else f"Nothing to write in {tasks}"
    )
    unsure = sum(not report.is_complete for report in reports)
    return [*lines, f"{last} ({unsure} not fully checked)" if unsure else last]
