"""The protocol's handlers. Each passes its work on."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from specgap.audit.waivers import covers
from specgap.lsp.actions import FIX_ALL, QUICK_FIX, Actions
from specgap.lsp.diagnostics import SOURCE
from specgap.lsp.hover import hover
from specgap.lsp.mapper import path_of
from specgap.lsp.session import Session
from specgap.model import Confidence, Place, SpecgapError, Waiver
from specgap.report.data import document

TASKS_REQUEST = "specgap/tasks"
WAIVE_COMMAND = "specgap.waive"


class Server(LanguageServer):
    def __init__(self) -> None:
        # Incremental sync in pygls splits lines at form feeds and U+2028, which corrupts such texts.
        super().__init__(
            "specgap", version("specgap"), text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        self.repos: Path | None = None
        self.min_confidence: Confidence = "likely"
        self._session: Session | None = None

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = Session(self, self.repos, self.min_confidence)
        return self._session


@dataclass
class WaiveArguments:
    """`path` and `name` are a task's and a need's, as `specgap/tasks` gives them."""

    path: str
    name: str
    reason: str
    module: str | None = None
    owner: str | None = None


server = Server()


def serve(repos: Path | None, min_confidence: Confidence) -> None:
    server.repos, server.min_confidence = repos, min_confidence
    server.start_io()


@server.feature(types.INITIALIZE)
def initialize(ls: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options
    if isinstance(options, dict) and isinstance(options.get("repos"), str):
        ls.repos = Path(options["repos"]).expanduser()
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
    ls.session.stop()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    if path := path_of(opened.uri):
        ls.session.opened(path, opened.uri, opened.version, opened.text)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    edited = params.text_document
    if (path := path_of(edited.uri)) and params.content_changes:
        ls.session.edited(path, edited.uri, edited.version, params.content_changes[-1].text)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    if path := path_of(params.text_document.uri):
        ls.session.saved(path)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if path := path_of(params.text_document.uri):
        ls.session.closed(path)


async def pull_file(
    ls: Server, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    path = path_of(params.text_document.uri)
    await ls.session.settled(path)
    return types.RelatedFullDocumentDiagnosticReport(items=ls.session.publisher.of(path) if path else [])


async def pull_workspace(
    ls: Server, params: types.WorkspaceDiagnosticParams
) -> types.WorkspaceDiagnosticReport:
    await ls.session.settled()
    previous = {path_of(result.uri): result.value for result in params.previous_result_ids}
    return types.WorkspaceDiagnosticReport(ls.session.publisher.of_workspace(ls.session.mapper(), previous))


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL])
)
async def code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if not (path := path_of(params.text_document.uri)):
        return []
    await ls.session.settled(path)
    return Actions(ls.session.mapper(), ls.client_capabilities).at(ls.session.reports.values(), path, params)


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def on_hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    if not (path := path_of(params.text_document.uri)):
        return None
    await ls.session.settled(path)
    return hover(ls.session.reports.values(), ls.session.mapper(), path, params.position)


@server.feature(TASKS_REQUEST)
async def tasks(ls: Server, params: object = None) -> dict[str, Any]:
    await ls.session.settled()
    return document(list(ls.session.reports.values()))


@server.command(WAIVE_COMMAND)
async def waive(ls: Server, arguments: WaiveArguments) -> bool:
    """For a client that can ask for the reason. It answers whether the client applied the edit."""
    await ls.session.settled()
    home = Path(arguments.path)
    report = ls.session.reports.get(home)
    wanted = Waiver(arguments.name, arguments.reason, Place(home), arguments.module, arguments.owner)
    gaps = [gap for gap in report.gaps if covers(wanted, report.id, gap.symbol, gap.rule)] if report else []
    if not (report and gaps):
        raise JsonRpcInvalidParams(f"`{arguments.name}` is not a gap of a task at {home}")
    try:
        edit = Actions(ls.session.mapper(), ls.client_capabilities).waiving(report, gaps, arguments.reason)
    except SpecgapError as error:
        raise JsonRpcInvalidParams(str(error)) from error
    answer = await ls.workspace_apply_edit_async(
        types.ApplyWorkspaceEditParams(edit, f"Waive {arguments.name}")
    )
    return answer.applied
