"""Diagnostics stored by task and file, so that clearing one task leaves its neighbours."""

from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Literal

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from specgap.lsp.diagnostics import ByFile
from specgap.lsp.mapper import Mapper, path_of

Layer = Literal["gaps", "obligations"]
Key = tuple[Layer, Path]
FileReport = types.WorkspaceFullDocumentDiagnosticReport | types.WorkspaceUnchangedDocumentDiagnosticReport


class Publisher:
    """Pushes to a client that cannot pull, and asks one that can to pull again. What `is_held` waits."""

    def __init__(self, server: LanguageServer, is_held: Callable[[Path], bool]) -> None:
        self._server = server
        self._is_held = is_held
        self._owes_refresh = False
        client = server.client_capabilities
        can_pull = client.text_document and client.text_document.diagnostic
        self._pulls = bool(can_pull and server.server_capabilities.diagnostic_provider)
        self.refreshes = bool(
            client.workspace and client.workspace.diagnostics and client.workspace.diagnostics.refresh_support
        )
        self._by_task: dict[Key, ByFile] = {}
        self._tasks_in: dict[Path, set[Key]] = {}
        self._editions: dict[Path, int] = {}
        self._listed: set[Path] = set()
        self._pushed_as: dict[Path, str] = {}
        self._clock = count(1)
        self._unsent: set[Path] = set()

    def store(self, home: Path, by_file: ByFile, layer: Layer = "gaps") -> None:
        key = layer, home
        old = self._by_task.pop(key, {})
        if by_file:
            self._by_task[key] = by_file
        for path in {*old, *by_file}:
            if old.get(path) != by_file.get(path):
                keys = self._tasks_in.setdefault(path, set())
                (keys.add if path in by_file else keys.discard)(key)
                self._editions[path] = next(self._clock)
                self._unsent.add(path)
                if not keys:
                    del self._tasks_in[path], self._editions[path]

    def repeat(self, path: Path) -> None:
        """Push this file's diagnostics next time even if they are the same, as an answer to an edit."""
        if not self._pulls:
            self._unsent.add(path)

    def flush(self, mapper: Mapper, is_done: bool) -> None:
        """Until all `is_done`, a client that pulls is asked to do so only for the sake of an open file."""
        ready = [path for path in self._unsent if not self._is_held(path)]
        if not self._pulls:
            for path in sorted(ready, key=lambda path: (mapper.version(path) is None, path)):
                self._push(path, mapper)
        elif not (is_done or any(mapper.version(path) is not None for path in ready)):
            self._owes_refresh |= bool(ready)
        elif (ready or self._owes_refresh) and self.refreshes:
            self._owes_refresh = False
            self._server.workspace_diagnostic_refresh(None)
        self._unsent.difference_update(ready)

    def of(self, path: Path) -> list[types.Diagnostic]:
        """Tasks that share a manifest report the same findings in it, and each is shown once."""
        found = (d for key in sorted(self._tasks_in.get(path, ())) for d in self._by_task[key][path])
        return list({(repr(d.range), d.message, repr(d.related_information)): d for d in found}.values())

    def of_workspace(self, mapper: Mapper, previous: Mapping[str, str]) -> list[FileReport]:
        """A file that is clean again is listed with no items, which is how a client learns to clear it."""
        items: list[FileReport] = []
        known: dict[Path, str] = {}
        for uri, result_id in previous.items():
            if (path := path_of(uri)) and _is_same(uri, mapper.uri(path)):
                known[path] = result_id
            else:
                items.append(types.WorkspaceFullDocumentDiagnosticReport(uri=uri, items=[]))
        for path in {*self._editions, *known, *self._listed}:
            uri, version, result_id = mapper.uri(path), mapper.version(path), str(self._editions.get(path, 0))
            if known.get(path) == result_id:
                items.append(
                    types.WorkspaceUnchangedDocumentDiagnosticReport(
                        uri=uri, version=version, result_id=result_id
                    )
                )
            else:
                items.append(
                    types.WorkspaceFullDocumentDiagnosticReport(
                        uri=uri, version=version, items=self.of(path), result_id=result_id
                    )
                )
        self._listed = set(self._editions)
        return sorted(items, key=lambda item: item.uri)

    def _push(self, path: Path, mapper: Mapper) -> None:
        uri, found, send = mapper.uri(path), self.of(path), self._server.text_document_publish_diagnostics
        if not _is_same(old := self._pushed_as.pop(path, uri), uri):
            send(types.PublishDiagnosticsParams(old, []))
        send(types.PublishDiagnosticsParams(uri, found, mapper.version(path)))
        if found:
            self._pushed_as[path] = uri


def _is_same(uri: str, other: str) -> bool:
    """Editors see through escapes and a drive letter's case, but not the two spellings of an accent."""
    return uri == other or to_fs_path(uri) == to_fs_path(other)
