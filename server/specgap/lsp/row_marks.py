"""The audit of one line of a `.jsonl` data set, as diagnostics within that line."""

import re
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from specgap.lsp.diagnostics import INVALID_TASK, SEVERITIES, SOURCE
from specgap.lsp.mapper import Mapper
from specgap.model import Need, Report, Severity, SpecgapError
from specgap.positions import Lines
from specgap.report.messages import message
from specgap.tasks.rows.containers.json_rows import parse_row
from specgap.tasks.rows.containers.record import MARK, plain_name
from specgap.tasks.rows.json_text import Member, members

ESCAPE = re.compile(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|.)")
"""One character of a JSON string, which may be written as two surrogates."""

Stretch = tuple[int, int]


def marks(report: Report, row: str, mapper: Mapper) -> list[types.Diagnostic]:
    """They are on the first line, as the row may move. What has no name in it shows at its id."""
    fields, lines = _fields(row), Lines(row)
    named = fields.get("instance_id") or fields.get("number")
    at_id = (named.value_start, named.end) if named else (0, min(len(row), 80))

    def at(stretch: Stretch, rule: str, severity: Severity, text: str) -> types.Diagnostic:
        place = mapper.range_in(lines, lines.span(*stretch))
        return types.Diagnostic(place, text, SEVERITIES[severity], rule, source=SOURCE)

    found = [at(at_id, INVALID_TASK, "error", _cause(error, report.home)) for error in report.errors]
    for gap in report.gaps:
        use = gap.uses[0]
        stretch = next(_mentions(gap, row, fields.get(MARK)), at_id)
        found.append(at(stretch, gap.rule, gap.severity, f"{message(gap)}; see {use.path}:{use.span.line}"))
    return found + [at(at_id, finding.rule, finding.severity, finding.message) for finding in report.findings]


def _fields(row: str) -> dict[str, Member]:
    try:
        parse_row(row)
    except SpecgapError:
        return {}
    return {plain_name(member.key): member for member in members(row)}


def _cause(error: SpecgapError, home: Path) -> str:
    return str(error) if error.place and error.place.file != home else error.cause


def _mentions(gap: Need, row: str, patch: Member | None) -> Iterator[Stretch]:
    """Its uses on lines that the test patch shows, and then its name anywhere in that patch."""
    if patch is None or not isinstance(patch.value, str):
        return
    for use in gap.uses:
        line, column, end_line, end_column = use.span
        shown = re.search(rf"(?m)^[+ ]{re.escape(use.line)}\r?$", patch.value)
        if shown:
            end = end_column if end_line == line else len(use.line) + 1
            yield _stored(row, patch, shown.start() + column, shown.start() + end)
    if word := re.search(rf"(?<!\w){re.escape(gap.symbol.word)}(?!\w)", patch.value):
        yield _stored(row, patch, *word.span())


def _stored(row: str, string: Member, start: int, end: int) -> Stretch:
    """Where a stretch of a JSON string's value is written."""

    def offset(at: int) -> int:
        at += string.value_start + 1
        for escape in ESCAPE.finditer(row, string.value_start, string.end):
            if escape.start() >= at:
                break
            at += len(escape[0]) - 1
        return at

    return offset(start), offset(end)
