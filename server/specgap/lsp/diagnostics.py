"""A report as diagnostics, file by file."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from specgap.lsp.mapper import Mapper
from specgap.model import Need, Place, Report, Severity
from specgap.report.messages import message
from specgap.rules import STALE_ADDENDUM, STALE_WAIVER, UNCHECKED_FILE
from specgap.tasks.discovery import TEXT

SOURCE = "specgap"
INVALID_TASK = "invalid-task"
RELATED_USES = 20
SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "hint": types.DiagnosticSeverity.Hint,
}

ByFile = dict[Path, list[types.Diagnostic]]


def use_places(need: Need) -> list[Place]:
    return list(dict.fromkeys(use.place for use in need.uses if use.place))


def places(need: Need) -> list[Place]:
    """Everywhere that a need shows."""
    return [*use_places(need), *filter(None, [need.passage.place])]


def diagnostics(report: Report, mapper: Mapper) -> ByFile:
    by_file: ByFile = defaultdict(list)
    for place, diagnostic in _diagnostics(report, mapper):
        by_file[place.file].append(diagnostic)
    return dict(by_file)


def _diagnostics(report: Report, mapper: Mapper) -> Iterator[tuple[Place, types.Diagnostic]]:
    def at(
        place: Place,
        rule: str,
        severity: Severity,
        text: str,
        related: list[types.DiagnosticRelatedInformation] | None = None,
    ) -> tuple[Place, types.Diagnostic]:
        is_stale = rule in (STALE_ADDENDUM.name, STALE_WAIVER.name) and severity != "hint"
        return place, types.Diagnostic(
            range=mapper.range(place),
            message=text,
            severity=SEVERITIES[severity],
            code=rule,
            source=SOURCE,
            tags=[types.DiagnosticTag.Unnecessary] if is_stale else None,
            related_information=related or None,
        )

    for error in report.errors:
        if error.place and mapper.files.is_file(error.place.file):
            yield at(error.place, INVALID_TASK, "error", error.cause)
        else:
            front = report.manifest if report.manifest.is_file() else report.home / TEXT
            yield at(Place(front), INVALID_TASK, "error", str(error))
    for gap in report.gaps:
        uses, passage = use_places(gap), gap.passage.place
        to_text = [_related(mapper, passage, f"The passage of {report.id} closest to it")] if passage else []
        for use in uses:
            yield at(use, gap.rule, gap.severity, message(gap), to_text)
        if passage:
            to_uses = [
                _related(mapper, use, f"`{gap.symbol.name}` is used here") for use in uses[:RELATED_USES]
            ]
            first = gap.uses[0]
            text = message(gap) if uses else f"{message(gap)}; see {first.path}:{first.span.line}"
            yield at(passage, gap.rule, gap.severity, text, to_uses)
    for finding in report.findings:
        # Code is broken for as long as it is being typed. It is worth a word once it is saved so.
        if not (finding.rule == UNCHECKED_FILE.name and mapper.is_unsaved(finding.place.file)):
            yield at(finding.place, finding.rule, finding.severity, finding.message)


def _related(mapper: Mapper, place: Place, text: str) -> types.DiagnosticRelatedInformation:
    return types.DiagnosticRelatedInformation(mapper.location(place), text)
