"""`specgap fix`"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from specgap.cli import options
from specgap.cli.common import CLEAN, FAILED, FOUND, audit, complain, complain_of_errors, show, show_json
from specgap.model import Confidence, Place, Report, SpecgapError
from specgap.report.messages import count

if TYPE_CHECKING:
    from specgap.repair.plan import Loss, Repair
    from specgap.tasks.task import Source


class Change(NamedTuple):
    number: int
    id: str
    stated: list[str]
    path: Path
    repair: "Repair"


@click.command()
@options.paths
@click.option("--diff", is_flag=True, help="Show the changes and write nothing.")
@click.option(
    "--output",
    type=options.PATH,
    metavar="PATH",
    help="Where to write a repaired copy of a data set or a folder.",
)
@click.option(
    "--waive", is_flag=True, help="Leave the texts, and drop the blocked tests from the scored ones."
)
@options.form("text", "json")
@options.repos
@options.jobs
@options.scheduler
@options.min_confidence
def fix(
    paths: tuple[Path, ...],
    diff: bool,
    output: Path | None,
    waive: bool,
    form: str,
    repos: Path | None,
    jobs: int | None,
    scheduler: str | None,
    min_confidence: Confidence,
) -> None:
    """Write the missing interface lines into each task's addendum.

    Lines from an earlier run are brought up to date, or removed if nothing needs them. It exits with 1 if
    --diff has something to write, or if --waive leaves a gap because its task lists no test ids.
    """
    from specgap.repair.copies import InPlace, destination
    from specgap.repair.plan import drop_blocked, state_gaps
    from specgap.report.data import VERSION
    from specgap.tasks.rows import RowTask

    sources: list[Source] = []
    place = InPlace()

    def keep(found: "Sequence[Source]") -> "list[Source]":
        # A wrong destination is refused before the audit, which may take long.
        nonlocal place
        place = place if diff else destination(paths, found, output)
        sources.extend(found)
        return sources

    reports = audit(paths, repos, min_confidence, jobs, keep, scheduler)
    failed = complain_of_errors(reports)
    edited: dict[Path, str] = {}
    left: list[tuple[int, str]] = []
    awaited: set[tuple[Path, str]] = set()

    def plan(number: int, source: "Source", report: Report) -> "Repair | None":
        if not waive:
            return state_gaps(source, report, edited)
        if ids := frozenset(report.blocked_ids).union(*(gap.blocked_ids for gap in report.inherited)):
            return drop_blocked(source, report, ids, edited)
        if report.gaps or report.inherited:
            left.append((number, report.id))
        return None

    changes: list[Change] = []
    rows: dict[Path, dict[int, dict[str, Any]]] = defaultdict(dict)
    with place.writing(rows):
        for number in _order(reports, waive):
            source, report = sources[number], reports[number]
            try:
                if report.errors or (repair := plan(number, source, report)) is None:
                    continue
                if report.key in awaited:
                    raise SpecgapError(
                        "was left as it is, since a later task was not saved", Place(report.home)
                    )
                targets = [place.target(file) for file in repair.edits or [report.home]]
                for file, edit in () if diff else repair.edits.items():
                    place.save(file, edit)
            except SpecgapError as error:
                complain(str(error))
                awaited.update(report.earlier if waive else ())
                failed = True
                continue
            if isinstance(source, RowTask):
                rows[source.home][source.number] = repair.fields
            path = output if diff and output and repair.fields else targets[0]
            stated = [] if repair.loss else [gap.symbol.name for gap in report.gaps]
            changes.append(Change(number, report.id, stated, path, replace(repair, edits={})))
    changes.sort(key=lambda change: change.number)
    unlisted = [task for _, task in sorted(left)]
    if form == "json":
        document = {"version": VERSION, "written": not diff, "tasks": list(map(_entry, changes))}
        show_json(document | {"cost": _cost(changes, unlisted)} if waive else document)
    else:
        show([*_lines(changes, diff), *_warnings(changes, unlisted), _summary(changes, reports, diff)])
    raise SystemExit(FAILED if failed else FOUND if unlisted or (diff and changes) else CLEAN)


def _order(reports: Sequence[Report], waive: bool) -> Sequence[int]:
    """A gap that blocks no test at its origin is not traced, so origins are changed last."""
    numbers = range(len(reports))
    return sorted(numbers, key=lambda number: -len(reports[number].earlier)) if waive else numbers


def _entry(change: Change) -> dict[str, Any]:
    _, task, stated, path, repair = change
    entry = {"id": task, "path": str(path), "stated": stated, "diff": repair.diff}
    if (loss := repair.loss) is None:
        return entry
    return entry | {
        "dropped": loss.dropped,
        "scored_left": loss.scored_left,
        "fail_to_pass_left": loss.failing_left,
    }


def _losses(changes: list[Change]) -> "list[tuple[str, Loss]]":
    return [(change.id, loss) for change in changes if (loss := change.repair.loss)]


def _cost(changes: list[Change], unlisted: list[str]) -> dict[str, Any]:
    losses = _losses(changes)
    return {
        "dropped_tests": sum(len(loss.dropped) for _, loss in losses),
        "no_fail_to_pass": [task for task, loss in losses if loss.is_fatal],
        "no_ids": unlisted,
    }


def _lines(changes: list[Change], diff: bool) -> Iterator[str]:
    for _, task, stated, path, repair in changes:
        where = f"{Place(path)}: {task}" if repair.fields else str(Place(path))
        if diff:
            yield repair.diff.rstrip("\n")
        elif loss := repair.loss:
            scored = count(len(loss.dropped) + loss.scored_left, "scored test")
            left = "" if loss.failing_left is None else f"; {loss.failing_left} fail-to-pass left"
            yield f"{where}: dropped {len(loss.dropped)} of {scored}{left}"
        elif stated:
            yield f"{where}: stated {', '.join(stated)}"
        else:
            yield f"{where}: brought the addendum up to date"


def _warnings(changes: list[Change], unlisted: list[str]) -> Iterator[str]:
    if hollow := _cost(changes, unlisted)["no_fail_to_pass"]:
        yield f"Left with no fail-to-pass test, so that doing nothing passes: {', '.join(hollow)}"
    if unsure := [task for task, loss in _losses(changes) if loss.failing_left is None and not loss.is_fatal]:
        yield f"Check that a fail-to-pass test is left in: {', '.join(unsure)}"
    if unlisted:
        yield f"Left with gaps, since no listed test id is known to be blocked: {', '.join(unlisted)}"


def _summary(changes: list[Change], reports: Sequence[Report], diff: bool) -> str:
    tasks = count(len(reports), "task")
    line = f"{'Would change' if diff else 'Changed'} {len(changes)} of {tasks}"
    if not changes:
        line = f"Nothing to write in {tasks}"
    elif dropped := _cost(changes, [])["dropped_tests"]:
        line += f", at the cost of {count(dropped, 'scored test')}"
    unsure = sum(not report.is_complete for report in reports)
    return f"{line} ({unsure} not fully checked)" if unsure else line
