"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterator

from specgap.model import Place
from specgap.report.messages import standing
from specgap.report.results import Results, Task, anchor, one_line

LEVELS = {"error": "error", "warning": "warning", "hint": "notice"}


def render(results: Results) -> str:
    lines = [line for task in results.tasks for line in _annotations(results, task)]
    return "".join(
        f"{line}\n" for line in (*lines, _command("notice", {"title": "specgap"}, results.summary))
    )


def _annotations(results: Results, task: Task) -> Iterator[str]:
    report = task.report
    for entry in task.entries:
        if entry.is_news:
            lines = [entry.message]
            if entry.need:
                lines += [f"Used at {results.where(task, entry)}", f"Add to the task: {entry.need.interface}"]
            title = f"{entry.rule} in {report.id}" if entry.rule else f"{report.id} could not be audited"
            yield _command(LEVELS[entry.severity], {**_at(results, entry.place), "title": title}, *lines)
    if task.outcome in ("incomplete", "no-tests") and not report.findings:
        title = f"{report.id} was not checked in full"
        yield _command("notice", {**_at(results, anchor(report)), "title": title}, standing(report))


def _at(results: Results, place: Place) -> dict[str, object]:
    """GitHub takes columns only within one line, and counts the last one in."""
    at: dict[str, object] = {"file": results.path(place)}
    if span := place.span:
        at |= {"line": span.line, "endLine": span.end_line}
        if span.line == span.end_line and span.column < span.end_column:
            at |= {"col": span.column, "endColumn": span.end_column - 1}
    return at


def _command(level: str, properties: dict[str, object], *lines: str) -> str:
    listed = ",".join(
        f"{key}={_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {listed}::{'%0A'.join(map(_data, lines))}"


def _data(text: str) -> str:
    return one_line(text).replace("%", "%25")
