"""`specgap check`"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import typer

from specgap.cli.common import (
    CLEAN,
    FAILED,
    FOUND,
    Jobs,
    MinConfidence,
    Paths,
    Repos,
    audit,
    complain_of_errors,
    show,
    show_json,
)
from specgap.model import Report
from specgap.report import data, terminal


class Format(StrEnum):
    full = "full"
    concise = "concise"
    json = "json"


def check(
    paths: Paths = None,
    output: Annotated[Format, typer.Option("--format", help="How to report.")] = Format.full,
    repos: Repos = None,
    jobs: Jobs = None,
    min_confidence: MinConfidence = "likely",
) -> None:
    """Audit tasks for gaps.

    Exits with 0 if there is nothing to mend, 1 on a warning or worse, and 2 if a task could not be audited.
    """
    reports = audit(paths, repos, min_confidence, jobs)
    if output is Format.json:
        show_json(data.document(reports))
        complain_of_errors(reports)
    else:
        show(terminal.full(reports) if output is Format.full else terminal.concise(reports))
    raise typer.Exit(_status(reports))


def _status(reports: Sequence[Report]) -> int:
    if any(report.errors for report in reports):
        return FAILED
    severities = {gap.severity for report in reports for gap in report.gaps}
    severities |= {finding.severity for report in reports for finding in report.findings}
    return FOUND if severities - {"hint"} else CLEAN
