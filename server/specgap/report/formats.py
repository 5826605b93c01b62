"""A run's results in each format that `check` offers."""

import json
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from itertools import pairwise

from rich.text import Text

from specgap.report import data, terminal
from specgap.report.results import Results, one_line

MODULES = {"sarif": "sarif", "github": "github", "markdown": "markdown", "csv": "spreadsheet", "html": "html"}
"""Each has `render(results)`, and is imported only if it is asked for."""


def render(form: str, results: Results) -> str:
    if form in MODULES:
        return str(import_module(f"specgap.report.{MODULES[form]}").render(results))
    return _json(results) if form == "json" else "".join(f"{line.plain}\n" for line in lines(form, results))


def lines(form: str, results: Results) -> Iterator[Text]:
    """The terminal's report on what the baseline lacks, with a last line that counts everything."""
    reports = results.reports
    if results.comparison:
        reports = [
            replace(
                report,
                needs=tuple(need for need in report.needs if need not in known),
                findings=tuple(finding for finding in report.findings if finding not in known),
            )
            for report, known in zip(reports, results.comparison.known, strict=True)
        ]
    shown = terminal.full(reports) if form == "full" else terminal.concise(reports)
    yield from (line for line, _ in pairwise(shown))
    for gone in results.comparison.mended if results.comparison else ():
        yield Text.assemble(("mended", "bold green"), one_line(f": {gone.what} [{gone.task}]"))
    yield Text(one_line(results.summary), "bold")


def _json(results: Results) -> str:
    """It keeps what the baseline has, so that it can be the next one."""
    document = data.document(results.reports)
    if results.since is not None:
        document["changed_since"] = {"revision": results.since, "unchanged_tasks": results.unchanged}
    if comparison := results.comparison:
        document["mended"] = [{"task": gone.task, "message": gone.what} for gone in comparison.mended]
        for task, report, known in zip(document["tasks"], results.reports, comparison.known, strict=True):
            gaps = [need for need in task["needs"] if need["status"] == "gap"]
            for saved, item in zip([*gaps, *task["findings"]], [*report.gaps, *report.findings], strict=True):
                saved["baseline"] = "known" if item in known else "new"
    return json.dumps(document, indent=2) + "\n"
