"""The progress bar of the first scan."""

import asyncio

from lsprotocol import types
from pygls.lsp.server import LanguageServer

TOKEN = "specgap/first-scan"
PATIENCE = 2.0


class ScanProgress:
    """Does nothing for a client that has no progress bars, or does not grant one."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._is_running = False
        self._percentage = -1

    async def begin(self) -> None:
        window = self._server.client_capabilities.window
        if not (window and window.work_done_progress):
            return
        asking = asyncio.ensure_future(self._server.work_done_progress.create_async(TOKEN))
        await asyncio.wait([asking], timeout=PATIENCE)
        if asking.done() and not asking.exception():
            self._is_running = True
            self._server.work_done_progress.begin(
                TOKEN, types.WorkDoneProgressBegin("Auditing tasks", percentage=0)
            )

    def report(self, done: int, total: int) -> None:
        if self._is_running and (percentage := 100 * done // total) > self._percentage:
            self._percentage = percentage
            report = types.WorkDoneProgressReport(message=f"{done}/{total}", percentage=percentage)
            self._server.work_done_progress.report(TOKEN, report)

    def end(self) -> None:
        if self._is_running:
            self._is_running = False
            self._server.work_done_progress.end(TOKEN, types.WorkDoneProgressEnd())
