"""`specgap check`"""

from collections.abc import Sequence
from pathlib import Path

import click

from specgap.cli import options
from specgap.cli.common import CLEAN, FAILED, FOUND, audit, complain_of_errors, show, show_json
from specgap.model import Confidence, Report
from specgap.report import data, terminal


@click.command()
@options.paths
@options.form("full", "concise", "json")
@options.repos
@options.jobs
@options.min_confidence
def check(
    paths: tuple[Path, ...], form: str, repos: Path | None, jobs: int | None, min_confidence: Confidence
) -> None:
    """Audit tasks for gaps.

    Exits with 0 if there is nothing to mend, 1 on a warning or worse, and 2 if a task could not be audited.
    """
    reports = audit(paths, repos, min_confidence, jobs)
    if form == "json":
        show_json(data.document(reports))
        complain_of_errors(reports)
    else:
        show(terminal.full(reports) if form == "full" else terminal.concise(reports))
    raise SystemExit(_status(reports))


def _status(reports: Sequence[Report]) -> int:
    if any(report.errors for report in reports):
        return FAILED
    severities = {gap.severity for report in reports for gap in report.gaps}
    severities |= {finding.severity for report in reports for finding in report.findings}
    return FOUND if severities - {"hint"} else CLEAN
