"""Reports for a terminal: in full with excerpts, or one line a finding."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from specgap.model import Excerpt, Finding, Need, Place, Report
from specgap.report.control import printable
from specgap.report.messages import failures_line, first_few, first_uses, message, reach, summary, why

COLOURS = {"error": "bold red", "warning": "bold yellow", "hint": "bold cyan"}
GUTTER = "bold blue"
EXCERPT_WIDTH = 110


def full(reports: Sequence[Report]) -> Iterator[Text]:
    for report, findings in _distinct(reports):
        for error in report.errors:
            yield _headline("error", None, f"{report.id} could not be audited")
            yield _line(f"  {error}")
            yield Text()
        for gap in report.gaps:
            yield _headline(gap.severity, gap.rule, message(gap))
            yield from _evidence(report, gap)
            yield _note("fix", gap.interface)
            if gap.symbol.wording:
                yield _note("why", why(gap))
            yield Text()
        for finding in findings:
            yield _headline(finding.severity, finding.rule, finding.message)
            yield Text.assemble(("  --> ", GUTTER), _line(_position(finding.place)))
            yield Text()
    yield Text(summary(reports), "bold")


def concise(reports: Sequence[Report]) -> Iterator[Text]:
    for report, findings in _distinct(reports):
        for error in report.errors:
            yield _row(_position(error.place or Place(report.home)), "error", None, error.cause, report)
        for gap in report.gaps:
            yield _row(_where(gap.uses[0]), gap.severity, gap.rule, message(gap), report)
        for finding in findings:
            yield _row(_position(finding.place), finding.severity, finding.rule, finding.message, report)
    yield Text(summary(reports), "bold")


def explanation(report: Report, need: Need) -> Iterator[Text]:
    yield _line(f"{need.symbol.label}: {why(need)}", "bold")
    yield from _evidence(report, need)
    yield _note("interface", need.interface)


def _distinct(reports: Sequence[Report]) -> Iterator[tuple[Report, list[Finding]]]:
    """Each report with its findings, less those in a shared manifest that an earlier one showed."""
    seen: set[Finding] = set()
    for report in reports:
        yield report, [finding for finding in report.findings if finding not in seen]
        seen.update(report.findings)


def _evidence(report: Report, need: Need) -> Iterator[Text]:
    shown = first_uses(need)
    for use in shown:
        yield from _excerpt(use, "^", COLOURS[need.severity], "")
    if len(need.uses) > len(shown):
        yield _note("uses", f"{len(need.uses)} in all")
    if need.passage.line.strip():
        yield from _excerpt(need.passage, "-", GUTTER, _passage_label(need))
    if need.failures:
        yield _note("runs", failures_line(need.failures))
    if need.reach:
        yield _note("reach", reach(need))
    yield _note("task", f"{report.id}, used by {first_few(need.tests)}" if need.tests else report.id)


def _passage_label(need: Need) -> str:
    if need.status == "text":
        return "stated here"
    if need.misnamed:
        return f"the tests say `{need.symbol.name}`"
    if need.symbol.holds:
        return "say where this goes"
    return "write this as code" if need.plain_word else "the closest passage"


def _excerpt(excerpt: Excerpt, mark: str, style: str, label: str) -> Iterator[Text]:
    span, line = excerpt.span, printable(excerpt.line)
    start, end = span.column - 1, span.end_column - 1 if span.end_line == span.line else len(line)
    before, marked, after = (
        part.replace("\t", "    ") for part in (line[:start], line[start:end], line[end:])
    )
    before = _clip(before[::-1], max(EXCERPT_WIDTH - len(marked) - 10, 30))[::-1]
    marked = _clip(marked, EXCERPT_WIDTH)
    after = _clip(after, max(EXCERPT_WIDTH - len(before) - len(marked), 10))
    number = excerpt.place.span.line if excerpt.place and excerpt.place.span else span.line
    yield Text.assemble(("    --> ", GUTTER), _line(_where(excerpt)))
    yield Text.assemble((f"{number:>5} | ", GUTTER), before + marked + after)
    underline = f"{mark * max(cell_len(marked), 1)} {label}".rstrip()
    yield Text.assemble(("      | ", GUTTER), " " * cell_len(before), (underline, style))


def _clip(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _where(excerpt: Excerpt) -> str:
    return (
        _position(excerpt.place)
        if excerpt.place
        else f"{excerpt.path}:{excerpt.span.line}:{excerpt.span.column}"
    )


def _position(place: Place) -> str:
    return f"{place}:{place.span.column}" if place.span else str(place)


def _headline(severity: str, rule: str | None, text: str) -> Text:
    return Text.assemble(
        (f"{severity}[{rule}]" if rule else severity, COLOURS[severity]), _line(f": {text}", "bold")
    )


def _row(where: str, severity: str, rule: str | None, text: str, report: Report) -> Text:
    label = f"{severity}[{rule}]" if rule else severity
    return Text.assemble(_line(f"{where}: "), (label, COLOURS[severity]), _line(f" {text} [{report.id}]"))


def _note(label: str, text: str) -> Text:
    return Text.assemble(("      = ", GUTTER), (f"{label}: ", "bold"), _line(text))


def _line(text: str, style: str = "") -> Text:
    return Text(printable(text).replace("\n", " "), style)
