"""Quick fixes. Each carries its edit, and the client applies it: the server writes no file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol import types

from specgap.audit.waivers import PLACEHOLDER
from specgap.lsp.diagnostics import SOURCE, places
from specgap.lsp.mapper import Mapper
from specgap.model import Need, Place, Report
from specgap.positions import Lines
from specgap.repair import addendum, waiver
from specgap.repair.edit import Edit
from specgap.rules import STALE_ADDENDUM

QUICK_FIX, FIX_ALL = types.CodeActionKind.QuickFix, types.CodeActionKind.SourceFixAll
PLACEHOLDER_REASON = f"{PLACEHOLDER}: say why a solver can do without being told"


class Actions:
    def __init__(self, mapper: Mapper, client: types.ClientCapabilities) -> None:
        self._mapper = mapper
        support = client.workspace.workspace_edit if client.workspace else None
        self._takes_versions = bool(support and support.document_changes)
        self._can_create = bool(
            support and types.ResourceOperationKind.Create in (support.resource_operations or ())
        )

    def at(
        self, reports: Iterable[Report], path: Path, params: types.CodeActionParams
    ) -> list[types.CodeAction]:
        only = params.context.only
        actions = (action for report in reports for action in self._for_report(report, path, params))
        return [action for action in actions if not only or any(_is_a(action.kind, kind) for kind in only)]

    def waiving(self, report: Report, needs: list[Need], reason: str) -> types.WorkspaceEdit:
        manifest = self._mapper.files.text(report.manifest) or ""
        return self._workspace_edit(waiver.waive(report, needs, reason, manifest))

    def _for_report(
        self, report: Report, path: Path, params: types.CodeActionParams
    ) -> Iterator[types.CodeAction]:
        selection = self._mapper.span(path, params.range)

        def is_selected(place: Place) -> bool:
            return place.file == path and (place.span is None or place.span.touches(selection))

        gaps = [gap for gap in report.gaps if any(map(is_selected, places(gap)))]
        for gap in gaps:
            yield from self._for_gap(report, gap, params.context)
        stale = [finding.place for finding in report.findings if finding.rule == STALE_ADDENDUM.name]
        shown = [*stale, *(place for gap in report.gaps for place in places(gap))]
        if any(place.file == path for place in shown) and (whole := addendum.fix(report)):
            edit = self._workspace_edit(whole)
            title = (
                f"State all the gaps of {report.id} in the addendum" if report.gaps else "Update the addendum"
            )
            if any(map(is_selected, stale)):
                yield types.CodeAction("Update the addendum", QUICK_FIX, edit=edit)
            elif gaps and len(report.gaps) > 1:
                yield types.CodeAction(
                    f"State all {len(report.gaps)} gaps in the addendum", QUICK_FIX, edit=edit
                )
            yield types.CodeAction(title, FIX_ALL, edit=edit)

    def _for_gap(
        self, report: Report, gap: Need, context: types.CodeActionContext
    ) -> Iterator[types.CodeAction]:
        label = gap.symbol.label
        ranges = [self._mapper.range(place) for place in places(gap)]
        fixed = [
            d
            for d in context.diagnostics
            if d.source == SOURCE and d.range in ranges and gap.symbol.name in d.message
        ]
        if stated := addendum.state(report, [gap]):
            edit = self._workspace_edit(stated)
            yield types.CodeAction(
                f"State `{label}` in the addendum", QUICK_FIX, fixed, is_preferred=True, edit=edit
            )
        if gap.plain_word and gap.passage.place:
            edit = self._workspace_edit(self._as_code(gap.passage.place.file, gap))
            yield types.CodeAction(
                f"Write `{gap.symbol.name}` as code in the text", QUICK_FIX, fixed, edit=edit
            )
        edit = self.waiving(report, [gap], PLACEHOLDER_REASON)
        yield types.CodeAction(f"Waive `{label}` in {report.manifest.name}", QUICK_FIX, fixed, edit=edit)

    def _as_code(self, file: Path, gap: Need) -> Edit:
        text, span = self._mapper.files.text(file) or "", gap.passage.span
        line = Lines(text).start(span.line) - 1
        return Edit(
            file, text, f"{text[: line + span.column]}`{gap.symbol.name}`{text[line + span.end_column :]}"
        )

    def _workspace_edit(self, edit: Edit) -> types.WorkspaceEdit:
        assert edit.file, "the server audits only tasks that are folders"
        uri, change = self._mapper.uri(edit.file), self._mapper.text_edit(edit)
        must_create = self._can_create and not self._mapper.files.is_file(edit.file)
        if not (self._takes_versions or must_create):
            return types.WorkspaceEdit(changes={uri: [change]})
        document = types.OptionalVersionedTextDocumentIdentifier(uri, self._mapper.version(edit.file))
        create = types.CreateFile(uri, options=types.CreateFileOptions(ignore_if_exists=True))
        return types.WorkspaceEdit(
            document_changes=[*([create] if must_create else []), types.TextDocumentEdit(document, [change])]
        )


def _is_a(kind: str | None, wanted: str) -> bool:
    return not wanted or ((kind or "") + ".").startswith(wanted + ".")
