"""The protocol's handlers. Each passes its work on."""

import asyncio
import logging
from collections.abc import Callable
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcInternalError, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from specgap.lsp import commands, writing
from specgap.lsp.actions import FIX_ALL, QUICK_FIX, Actions
from specgap.lsp.buffers import PROSE
from specgap.lsp.diagnostics import SOURCE
from specgap.lsp.hover import hover
from specgap.lsp.mapper import path_of
from specgap.lsp.obligations import fixes
from specgap.lsp.obligations.assuring import assure_chosen
from specgap.lsp.obligations.marks import with_hover
from specgap.lsp.options import Options
from specgap.lsp.overview import Overview, Overviews
from specgap.lsp.proving import Job, Prover, prove_gaps, unlinked
from specgap.lsp.session import Session
from specgap.model import Confidence, Report, SpecgapError
from specgap.repair.edit import Edit
from specgap.report.data import document

ECHO_CHECKS, ECHO_PAUSE = 60, 0.05


class Protocol(LanguageServerProtocol):
    def _execute_handler(self, msg_id: int | str, *arguments: Any, **named: Any) -> None:
        """pygls keeps a future for each notification that it has handled, and so for each keystroke."""
        super()._execute_handler(msg_id, *arguments, **named)
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))


class Server(LanguageServer):
    def __init__(self) -> None:
        # Incremental sync in pygls splits lines at form feeds and U+2028, which corrupts such texts.
        super().__init__(
            "specgap",
            version("specgap"),
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
            protocol_cls=Protocol,
        )
        self.options = Options()
        self._editing = asyncio.Lock()
        self.open_paths: dict[str, Path] = {}
        """An open file keeps its path, whatever becomes of its name on disk."""
        self.is_shut_down = False
        self.exit_status = 0

    @cached_property
    def session(self) -> Session:
        return Session(self, self.options)

    @cached_property
    def prover(self) -> Prover:
        return Prover(self, self.options)

    @cached_property
    def overviews(self) -> Overviews:
        return Overviews(self.session.views, self.session.can_prove)

    def actions(self) -> Actions:
        return Actions(
            self.session.mapper(), self.client_capabilities, self.options.extended, self.session.can_prove
        )

    async def apply(
        self, label: str, make_edits: Callable[[], list[Edit]], preview: bool = False
    ) -> list[dict[str, str]]:
        """Have the client make a command's edits, and answer with each file's text before and after."""
        async with self._editing:
            await self.session.current()
            try:
                edits = make_edits()
                if self._unseen(edits) != edits:
                    raise SpecgapError("a file changed just now, so nothing was edited; try again")
            except SpecgapError as error:
                raise JsonRpcInvalidParams(unlinked(str(error))) from error
            if edits and not preview:
                params = types.ApplyWorkspaceEditParams(self.actions().workspace_edit(*edits), label)
                if not (await self.workspace_apply_edit_async(params)).applied:
                    raise JsonRpcInternalError("the editor did not apply the edit")
                # A file that was not open has no version, so an edit made from its old text would be applied.
                for _ in range(ECHO_CHECKS):
                    await self.session.current()
                    if not self._unseen(edits):
                        break
                    await asyncio.sleep(ECHO_PAUSE)
        mapper = self.session.mapper()
        return [
            {"uri": mapper.uri(edit.file), "old": edit.old, "new": edit.new} for edit in edits if edit.file
        ]

    async def mend(self, label: str, chosen: fixes.Chosen, fix: fixes.Fix) -> list[dict[str, str]]:
        """As `apply`, for an obligation."""
        session = self.session
        await session.current()
        await session.reviewed()
        return await self.apply(
            label, lambda: fix(fixes.card_of(session.cards, chosen), chosen, session.mapper().files)
        )

    def _unseen(self, edits: list[Edit]) -> list[Edit]:
        """The edits whose files still have their old text, as far as the server knows."""
        files = self.session.mapper().files
        return [edit for edit in edits if edit.file and (files.text(edit.file) or "") == edit.old]


server = Server()


def serve(repos: Path | None, min_confidence: Confidence) -> None:
    server.options = Options(str(repos) if repos else None, min_confidence)
    # pygls warns of each cancellation that comes after its answer, which editors send all the time.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    server.start_io()
    raise SystemExit(server.exit_status)


@server.feature(types.INITIALIZE)
def initialize(ls: Server, params: types.InitializeParams) -> None:
    try:
        ls.options = ls.options.updated(params.initialization_options)
    except msgspec.ValidationError as error:
        raise JsonRpcInvalidParams(f"bad initialization options: {error}") from error
    if ls.workspace.root_uri and not ls.workspace.folders:
        ls.workspace.add_folder(types.WorkspaceFolder(ls.workspace.root_uri, "root"))
    # Neovim does not pull an open file again when asked to refresh, so a fix in the text would leave the
    # warning in the test. It is not offered pulling, and gets pushed diagnostics.
    if not (params.client_info and params.client_info.name == "Neovim"):
        pulling = types.DiagnosticOptions(
            identifier=SOURCE, inter_file_dependencies=True, workspace_diagnostics=True
        )
        ls.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, pulling)(pull_file)
        ls.feature(types.WORKSPACE_DIAGNOSTIC)(pull_workspace)


@server.feature(types.INITIALIZED)
@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def scan(ls: Server, params: object) -> None:
    ls.session.folders_changed()


@server.feature(types.SHUTDOWN)
def shutdown(ls: Server, params: None) -> None:
    ls.is_shut_down = True
    ls.prover.stop()
    ls.session.stop()


@server.feature(types.EXIT)
def on_exit(ls: Server, params: None) -> None:
    ls.exit_status = 0 if ls.is_shut_down else 1


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    if path := path_of(opened.uri):
        ls.open_paths[opened.uri] = path
        ls.session.inbox.opened(path, opened.uri, opened.version, opened.text)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    edited = params.text_document
    if (path := ls.open_paths.get(edited.uri) or path_of(edited.uri)) and params.content_changes:
        ls.session.inbox.edited(path, edited.uri, edited.version, params.content_changes[-1].text)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    if path := ls.open_paths.get(params.text_document.uri) or path_of(params.text_document.uri):
        ls.session.inbox.saved(path)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if path := ls.open_paths.pop(params.text_document.uri, None):
        ls.session.inbox.closed(path)


async def pull_file(
    ls: Server, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    path = path_of(params.text_document.uri)
    await ls.session.audited(path)
    # A client that can be told to ask again need not wait for obligations, or every row of a data set.
    if not ls.session.publisher.refreshes:
        await ls.session.reviewed(path)
        await ls.session.rows.settled(path)
    return types.RelatedFullDocumentDiagnosticReport(items=ls.session.publisher.of(path) if path else [])


async def pull_workspace(
    ls: Server, params: types.WorkspaceDiagnosticParams
) -> types.WorkspaceDiagnosticReport:
    await ls.session.paused()
    await (ls.session.settled() if ls.session.publisher.refreshes else ls.session.reviewed())
    previous = {result.uri: result.value for result in params.previous_result_ids}
    return types.WorkspaceDiagnosticReport(ls.session.publisher.of_workspace(ls.session.mapper(), previous))


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL])
)
async def code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    path = path_of(params.text_document.uri)
    is_automatic = (
        params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not params.context.only
    )
    if path is None or (is_automatic and path in ls.session.inbox.typing):
        return []
    await (ls.session.settled(path) if is_automatic else ls.session.current(path))
    session = ls.session
    await session.reviewed(path)
    return [
        *ls.actions().at(session.reports_on(path), path, params),
        *fixes.code_actions(
            session.cards_on(path), session.can_run, session.mapper(), path, params, ls.options.extended
        ),
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def on_hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    if not (path := path_of(params.text_document.uri)):
        return None
    await ls.session.current(path)
    await ls.session.reviewed(path)
    mapper = ls.session.mapper()
    gaps = hover(ls.session.reports_on(path), mapper, path, params.position)
    return with_hover(gaps, ls.session.cards_on(path), mapper, path, params.position)


async def _tasks_written_in(ls: Server, uri: str) -> tuple[list[Report], Path]:
    """Answers at once in any other file, where the editor would hold up its other servers' answers."""
    path = path_of(uri) or Path()
    if writing.written_in(ls.session.reports_on(path), path) or path.suffix.lower() in PROSE:
        await ls.session.current(path)
    return writing.written_in(ls.session.reports_on(path), path), path


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["`"]))
async def complete(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    reports, path = await _tasks_written_in(ls, params.text_document.uri)
    return writing.completions(reports, ls.session.mapper(), path, params.position) if reports else []


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
@server.feature(types.TEXT_DOCUMENT_REFERENCES)
async def go_to_tests(ls: Server, params: types.TextDocumentPositionParams) -> list[types.Location]:
    reports, path = await _tasks_written_in(ls, params.text_document.uri)
    session = ls.session
    return (
        writing.tests_using(reports, session.mapper(), session.views, path, params.position)
        if reports
        else []
    )


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
async def code_lenses(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    reports, path = await _tasks_written_in(ls, params.text_document.uri)
    return list(writing.lenses(reports, ls.session.mapper(), path)) if reports else []


@server.feature("specgap/tasks")
async def tasks(ls: Server, params: object = None) -> dict[str, Any]:
    await ls.session.reviewed()
    return document(ls.session.whole_reports())


@server.feature("specgap/overview")
async def on_overview(ls: Server, params: object = None) -> Overview:
    session = ls.session
    # An extended client is told when the obligations come.
    await (session.settled() if ls.options.extended else session.reviewed())
    show = getattr(params, "show", ["gap"])
    return await asyncio.to_thread(
        ls.overviews.of,
        list(session.reports.values()),
        show,
        session.mapper(),
        dict(session.cards),
        session.can_run,
    )


@server.feature("specgap/content")
async def content(ls: Server, params: object = None) -> str:
    await ls.session.settled()
    text = ls.session.views.content(getattr(params, "uri", ""))
    if text is None:
        raise JsonRpcInvalidParams("no task has this version of the file any more")
    return text


@server.command(commands.FIX)
async def fix(ls: Server, target: commands.Target) -> list[dict[str, str]]:
    return await ls.apply("State gaps", lambda: commands.fix(ls.session.reports, target), target.preview)


@server.command(commands.WAIVE)
async def waive(ls: Server, target: commands.Target) -> list[dict[str, str]]:
    return await ls.apply(
        "Waive a gap",
        lambda: commands.waive(ls.session.reports, target, ls.session.mapper().files),
        target.preview,
    )


@server.command(commands.PROVE)
async def prove(ls: Server, target: commands.Target) -> None:
    await ls.session.current()
    try:
        report, gaps = commands.gaps_of(ls.session.reports, target)
        job = Job("Proving a gap", "proof", partial(prove_gaps, gaps))
        await ls.prover.run(ls.session.task(report.home), job, ls.session.mapper().files.buffers)
    except SpecgapError as error:
        raise JsonRpcInvalidParams(unlinked(f"Nothing was proved: {error}")) from error
    ls.session.proved(report.home)


@server.command(fixes.ASSURE)
async def assure(ls: Server, chosen: fixes.Chosen) -> None:
    await ls.session.current()
    try:
        home = commands.task_at(ls.session.reports, commands.Target(chosen.path)).home
        title = "Assuring an obligation" if chosen.obligation else "Assuring a task"
        job = Job(title, "run", partial(assure_chosen, chosen.obligation))
        await ls.prover.run(ls.session.task(home), job, ls.session.mapper().files.buffers)
    except SpecgapError as error:
        raise JsonRpcInvalidParams(unlinked(f"Nothing was assured: {error}")) from error
    ls.session.proved(home)


@server.command(fixes.RECORD)
async def record(ls: Server, chosen: fixes.Chosen) -> list[dict[str, str]]:
    return await ls.mend("Record an obligation", chosen, fixes.record)


@server.command(fixes.STATE)
async def state(ls: Server, chosen: fixes.Chosen) -> list[dict[str, str]]:
    return await ls.mend("State an obligation", chosen, fixes.state)


@server.command(fixes.DISMISS)
async def dismiss(ls: Server, chosen: fixes.Chosen) -> list[dict[str, str]]:
    return await ls.mend("Dismiss an obligation", chosen, fixes.dismiss)


@server.command(fixes.ADD_TEST)
async def add_test(ls: Server, chosen: fixes.Chosen) -> list[dict[str, str]]:
    def tell(note: str) -> None:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Warning, unlinked(note)))

    return await ls.mend(
        "Add a test", chosen, partial(fixes.add_test, ls.session.task, ls.options.repos_folder, tell)
    )


@server.command(commands.INIT)
async def init(ls: Server, task: commands.NewTask) -> list[dict[str, str]]:
    return await ls.apply("New task", lambda: commands.init(task, ls.options.repos_folder))
