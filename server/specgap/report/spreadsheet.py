"""CSV, with a row for each entry and one for each task that has none."""

import csv
import io
import re

from specgap.report.messages import standing, why
from specgap.report.results import Entry, Results, Task, one_line

COLUMNS = (
    *("task", "repository", "task_status", "scored_tests", "entry", "rule", "severity", "confidence"),
    *("name", "kind", "owner", "module", "blocked_tests", "later_tasks", "place", "message", "why"),
    *("interface", "baseline"),
)
FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")
"""Where a formula could start. In some locales a spreadsheet starts a new cell at a semicolon."""


def render(results: Results) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for task in results.tasks:
        report = task.report
        common = {
            "task": report.id,
            "repository": report.repository,
            "task_status": task.outcome,
            "scored_tests": None if report.errors else report.scored_tests,
        }
        for row in [_row(results, task, entry) for entry in task.entries] or [{"message": standing(report)}]:
            writer.writerow({column: _cell(value) for column, value in (common | row).items()})
    return text.getvalue()


def _row(results: Results, task: Task, entry: Entry) -> dict[str, str | int | None]:
    row: dict[str, str | int | None] = {
        "entry": entry.kind,
        "rule": entry.rule,
        "severity": entry.severity if entry.kind in ("gap", "finding", "error") else None,
        "place": results.where(task, entry),
        "message": entry.message,
        "baseline": results.age(entry),
    }
    if need := entry.need:
        row |= {
            "confidence": need.confidence,
            "name": need.symbol.name,
            "kind": need.symbol.kind,
            "owner": need.symbol.owner,
            "module": need.symbol.module,
            "blocked_tests": need.blocked_tests,
            "later_tasks": len(need.reach),
            "why": why(need),
            "interface": need.interface,
        }
    return row


def _cell(value: str | int | None) -> str | int | None:
    return FORMULA.sub(r"\1'", one_line(value)) if isinstance(value, str) else value
