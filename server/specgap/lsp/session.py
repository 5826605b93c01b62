"""The two loops that turn news into audits, and audits into diagnostics.

One serves the tasks being edited, in a thread. The other watches, searches, and hands every other task to the
worker process. Only the event loop changes anything here, and each job has a snapshot of the buffers.
"""

import asyncio
import contextlib
import logging
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from specgap.lsp import search
from specgap.lsp.buffers import PROSE
from specgap.lsp.desk import TASKS_KEPT, Desk, Job, Outcome
from specgap.lsp.diagnostics import diagnostics
from specgap.lsp.idling import Collector, Debounce
from specgap.lsp.inbox import Inbox, News
from specgap.lsp.index import parents
from specgap.lsp.mapper import Mapper, path_of
from specgap.lsp.obligations import marks
from specgap.lsp.options import Options
from specgap.lsp.progress import ScanProgress
from specgap.lsp.publisher import Publisher
from specgap.lsp.rows import OpenRows
from specgap.lsp.views import Views
from specgap.lsp.watcher import Watcher, system
from specgap.lsp.worker import IDLE_SECONDS, Worker
from specgap.lsp.workspace import Workspace
from specgap.model import Need, Report
from specgap.obligations.model import Card
from specgap.tasks.discovery import is_mark
from specgap.tasks.folder import FolderTask
from specgap.tasks.manifest import MANIFEST
from specgap.trees.files import Files

T = TypeVar("T")

DID_CHANGE = "specgap/didChange"
REVIEW_PAUSE = 0.25
"""A preflight cannot be interrupted, so it waits for a pause in the typing unless a request needs it."""
ANNOUNCE_PAUSE_A_TASK = 0.0005
"""The client answers by asking for an overview, whose cost grows with the tasks."""
LONG_SCAN = 50
"""After so many tasks in a row, the worker is stopped as soon as it is idle."""

log = logging.getLogger(__name__)


class Session:
    def __init__(self, server: LanguageServer, options: Options) -> None:
        self._server = server
        self._options = options
        self._loop = loop = asyncio.get_running_loop()
        self.inbox = Inbox(self._take)
        self._workspace = Workspace()
        self._desk = Desk(options.repos_folder, options.min_confidence)
        self._worker = Worker(options.repos_folder, options.min_confidence)
        self._desk_is_free = threading.Event()
        self._desk_is_free.set()
        self._watcher = Watcher(
            system(),
            lambda path, is_folder: self._from_thread(lambda: self.inbox.changed_on_disk(path, is_folder)),
            lambda message: self._from_thread(lambda: self._warn(message)),
            self._desk_is_free.wait,
        )
        self._progress = ScanProgress(server)
        self.publisher = Publisher(server, self._is_held)
        self.rows = OpenRows(options, self.publisher, self.settled)
        self.views = Views(are_virtual=options.extended)
        self.reports = self._workspace.joint.reports
        self.cards: dict[Path, Card] = {}

        self._unplaced: dict[Path, None] = {}
        self._is_placing = False
        self._reshaped: set[Path] = set()
        self._replaced: set[Path] = set()
        self._unsearched: set[Path] = set()
        self._is_searching = False
        self._waiting_for_cards = 0
        self._gists: dict[Path, object] = {}
        self._has_news_for_client = True

        self._stepped = asyncio.Event()
        self._reviewing = Debounce(self._notify)
        self._announcing = Debounce(self._announce)
        self._collecting = Collector()
        self._dismissing = Debounce(self._worker.stop)
        self._loops = [loop.create_task(self._serve_near()), loop.create_task(self._serve_far())]

    def stop(self) -> None:
        for loop in self._loops:
            loop.cancel()
        for waiting in (self._reviewing, self._announcing, self._collecting, self._dismissing):
            waiting.cancel()
        self.rows.stop()
        self._worker.stop()
        self._watcher.stop()

    @cached_property
    def _mapper(self) -> Mapper:
        buffers = {path: each for path, each in self.inbox.open.items() if each.is_unsaved or each.stamp}
        return Mapper(self._server.workspace.position_encoding or "utf-16", buffers)

    def mapper(self) -> Mapper:
        """A buffer counts unless its file was deleted under it with nothing left to save."""
        return self._mapper.anew()

    def folders_changed(self) -> None:
        uris = [folder.uri for folder in self._server.workspace.folders.values()]
        roots = tuple(sorted({path for uri in uris if (path := path_of(uri))}))
        moved = self._workspace.set_roots(roots)
        self._reshaped |= moved
        self._unplaced |= dict.fromkeys(moved)
        self._step()

    def proved(self, home: Path) -> None:
        self._workspace.renew([home])
        self._step()

    def can_prove(self, report: Report, need: Need) -> bool:
        from specgap.runs.counterfactuals import NO_CHANGE

        return need.status == "gap" and need.symbol.kind not in NO_CHANGE and self.can_run(report.home)

    def can_run(self, home: Path) -> bool:
        """Whether the task's gaps can be proved, and its obligations assured."""
        outcome = self._workspace.outcomes.get(home)
        return self._options.trusted and outcome is not None and outcome.has_solution

    def task(self, home: Path) -> FolderTask:
        return FolderTask(home, self._workspace.root_of(home))

    def whole_reports(self) -> list[Report]:
        """In order, and with their rosters."""
        outcomes = self._workspace.outcomes
        return [replace(self.reports[home], roster=outcomes[home].roster) for home in sorted(self.reports)]

    def reports_on(self, path: Path) -> list[Report]:
        homes = sorted(self._workspace.concerned_with(path))
        return [self.reports[home] for home in homes if home in self.reports]

    def cards_on(self, path: Path) -> list[Card]:
        return [self.cards[report.home] for report in self.reports_on(path) if report.home in self.cards]

    async def current(self, path: Path | None = None) -> None:
        """As `settled`, for a user who has asked for something, and so has stopped typing."""
        self.inbox.stop_typing()
        await self.settled(path)

    async def audited(self, path: Path | None) -> None:
        """As `settled`, but an open file waits for its own task alone."""
        if path is None or path not in self.inbox.open:
            return await self.settled()
        return await self._until(lambda: path not in self.inbox.typing and not self._is_held(path))

    async def settled(self, path: Path | None = None) -> None:
        """Wait until the reports take in all that is known of one open file, or of the whole workspace."""
        await self._until(lambda: self._is_clear(path, self._workspace.unaudited))

    async def reviewed(self, path: Path | None = None) -> None:
        """As `settled`, for the cards too."""
        workspace = self._workspace
        self._waiting_for_cards += 1
        self._notify()
        try:
            await self._until(
                lambda: (
                    self._is_clear(path, workspace.unaudited) and self._is_clear(path, workspace.unreviewed)
                )
            )
        finally:
            self._waiting_for_cards -= 1

    async def paused(self) -> None:
        """Wait for a pause in the typing, before work on the whole workspace."""
        await self._until(lambda: not self._reviewing.is_waiting)

    def _is_clear(self, path: Path | None, due: set[Path]) -> bool:
        if path is None or path not in self.inbox.open:
            return self.inbox.is_empty and self._knows_all_tasks and not due
        concerned = self._workspace.concerned_with(path)
        return not self.inbox.typing and self._knows_all_tasks and due.isdisjoint(concerned)

    @property
    def _knows_all_tasks(self) -> bool:
        return not (self._unplaced or self._is_placing or self._reshaped or self._is_searching)

    def _is_held(self, path: Path) -> bool:
        """Whether an open file's diagnostics are still those of an earlier version."""
        workspace = self._workspace
        if path not in self.inbox.open:
            return False
        if owners := workspace.owners_of(path):
            return not workspace.unaudited.isdisjoint(owners)
        return not self._knows_all_tasks

    def _take(self, news: News) -> None:
        workspace, touched = self._workspace, news.touched
        vars(self).pop("_mapper", None)
        workspace.change(news.changed)
        self.rows.update(self.mapper(), news.changed, news.is_saved)
        if touched is None:
            self._replaced |= news.folders
            linked = (path for path in news.changed if path in workspace.homes or path in workspace.roots)
            self._reshaped.update(news.folders, linked, filter(is_mark, news.changed))
        else:
            self._touch(touched, news)
        self._step()

    def _touch(self, path: Path, news: News) -> None:
        """A save must find new tasks by itself, since there may be no watches."""
        workspace = self._workspace
        self.publisher.repeat(path)
        self._reviewing.after(REVIEW_PAUSE)
        if path.name == MANIFEST or (news.is_saved and is_mark(path) and not self._is_text(path)):
            self._reshaped.add(path)
        if news.is_saved:
            workspace.retry_failed()
            self._reshaped |= self._unsearched
            self._unsearched.clear()
        if path in self.inbox.open:
            workspace.attend_to(path)
            if not news.is_typed:
                self._unplaced[path] = None
        else:
            workspace.found_around(path, None)

    def _is_text(self, path: Path) -> bool:
        return path.suffix.lower() in PROSE and path.parent in self._workspace.homes

    async def _serve_near(self) -> None:
        workspace = self._workspace
        while True:
            stepped = self._stepped
            may_review = self._waiting_for_cards or not self._reviewing.is_waiting
            with self._surviving():
                if home := workspace.next_audit(is_near=True):
                    await self._work_near(home)
                elif self._unplaced:
                    await self._place()
                elif may_review and (home := workspace.next_review()):
                    await self._work_near(home)
                else:
                    await stepped.wait()
                    continue
            self._step()

    async def _serve_far(self) -> None:
        workspace = self._workspace
        await self._progress.begin()
        self._step()
        in_a_row = 0
        while True:
            stepped = self._stepped
            with self._surviving():
                if workspace.readers.due or self._reshaped:
                    await self._search()
                elif home := workspace.next_audit(is_near=False):
                    in_a_row += 1
                    await self._work_far(home)
                else:
                    if in_a_row:
                        self._dismissing.after(IDLE_SECONDS if in_a_row < LONG_SCAN else 0)
                    in_a_row = 0
                    await stepped.wait()
                    continue
            self._step()

    async def _work_near(self, home: Path) -> None:
        job = self._workspace.begin(home, self._mapper.files.buffers, is_near=True)
        self._store(job, await self._at_desk(lambda: self._desk.work(job)))

    async def _work_far(self, home: Path) -> None:
        job = self._workspace.begin(home, self._mapper.files.buffers, is_near=False)
        self._dismissing.cancel()
        self._store(job, await asyncio.to_thread(self._worker.work, job))

    async def _at_desk(self, work: Callable[[], T]) -> T:
        """Searches and new watches pause meanwhile."""
        self._desk_is_free.clear()
        self._collecting.cancel()
        try:
            return await asyncio.to_thread(work)
        finally:
            self._desk_is_free.set()

    async def _place(self) -> None:
        """Find the task around each of the latest open files, with no need of a search of the workspace."""
        workspace, files = self._workspace, Files(self._mapper.files.buffers)
        paths, roots = list(islice(reversed(self._unplaced), TASKS_KEPT)), workspace.roots
        for path in paths:
            del self._unplaced[path]
        self._is_placing = True
        try:
            homes = await self._at_desk(lambda: {path: search.around(path, roots, files) for path in paths})
        finally:
            self._is_placing = False
        for path in reversed(paths):
            home = homes[path] if path in self.inbox.open or path in workspace.roots else None
            is_new = home not in workspace.homes
            workspace.found_around(path, home)
            if home and is_new and path in self.inbox.open:
                workspace.attend_to(path)
                self._reshaped.add(home)

    async def _search(self) -> None:
        """Watches come first, so that nothing changes unseen after it is read."""
        workspace, files = self._workspace, Files(self._mapper.files.buffers)
        roots, due, workspace.readers.due = workspace.roots, workspace.readers.due, set()
        wanted = {path for path in due if path in workspace.readers or path in roots}
        reshaped, replaced, self._reshaped, self._replaced = self._reshaped, self._replaced, set(), set()

        def look() -> tuple[set[Path], set[Path], set[Path]]:
            fresh = self._watcher.update(wanted, due - wanted, replaced)
            places = search.scopes(reshaped)
            homes = {home for home in search.below(places, roots, files) if self._desk_is_free.wait()}
            return fresh, places, homes

        self._is_searching = bool(reshaped)
        self._unsearched |= reshaped
        try:
            fresh, places, homes = await asyncio.to_thread(look)
        finally:
            self._is_searching = False
        self._unsearched -= reshaped
        workspace.change(fresh)
        workspace.found_below(places, homes)
        for path in (*roots, *self.inbox.open) if places else ():
            if not places.isdisjoint((path, *parents(path))):
                self._unplaced[path] = None

    def _store(self, job: Job, outcome: Outcome) -> None:
        workspace, home = self._workspace, job.home
        if not workspace.end(job, outcome):
            return
        if home in self._gists and _has_gone(outcome.report):
            # The audit can come upon that before the watcher tells of it.
            self._reshaped.add(home)
        self.views.remember(home, workspace.outcomes[home].files)
        if card := outcome.card:
            old, self.cards[home] = self.cards.get(home, Card(card.report)), card
            self._has_news_for_client |= (old.obligations, old.findings) != (card.obligations, card.findings)
            self.publisher.store(home, marks.diagnostics(card, self.mapper()), "obligations")
        if job.audits:
            self._progress.report(len(workspace.outcomes), len(workspace.homes))

    def _step(self) -> None:
        with self._surviving():
            self._publish()
        if self._desk_is_free.is_set():
            self._collecting.schedule()
        self._notify()

    def _publish(self) -> None:
        workspace, mapper = self._workspace, self.mapper()
        if self._knows_all_tasks:
            workspace.join()
        for home in filterfalse(self._is_passing, workspace.joint.changed - workspace.unaudited):
            workspace.joint.changed.remove(home)
            report = self.reports.get(home)
            self._has_news_for_client |= self._gists.pop(home, None) != (gist := self._gist(home))
            if gist:
                self._gists[home] = gist
            self.publisher.store(home, diagnostics(report, mapper, self.views) if report else {})
            if report is None:
                self.publisher.store(home, {}, "obligations")
                self.cards.pop(home, None)
                self.views.remember(home, {})
        is_done = self._knows_all_tasks and not workspace.unaudited
        self.publisher.flush(mapper, is_done)
        if is_done:
            self._progress.end()
            if self._has_news_for_client:
                self._has_news_for_client = False
                self._announcing.after(ANNOUNCE_PAUSE_A_TASK * len(self.reports))

    def _is_passing(self, home: Path) -> bool:
        """Whether a new report would only flash by, so that the one on show had better stay.

        Its folder has gone, or the rest of its chain is due. The task being edited waits for no other.
        """
        workspace = self._workspace
        if home not in self._gists or home not in self.reports:
            return False
        if not self._knows_all_tasks and _has_gone(self.reports[home]):
            return True
        return workspace.joint.awaits_chain(home) and home not in workspace.near[:1]

    def _gist(self, home: Path) -> object:
        """What the overview and the lenses show of a task. Most keystrokes in its text leave that alone."""
        if not (report := self.reports.get(home)):
            return None
        bare = replace(report, text=None, addendum=None)
        return (
            bare,
            report.text and report.text.file,
            self._workspace.outcomes[home].files,
            self.can_run(home),
        )

    def _announce(self) -> None:
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self._server.workspace_code_lens_refresh(None)
        if self._options.extended:
            self._server.protocol.notify(DID_CHANGE, {})

    @contextlib.contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            log.exception("an update failed")
            self._warn(f"specgap could not update its warnings: {error}")

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._stepped.wait()

    def _notify(self) -> None:
        self._stepped.set()
        self._stepped = asyncio.Event()

    def _from_thread(self, action: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(action)

    def _warn(self, message: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))


def _has_gone(report: Report) -> bool:
    return bool(report.errors) and not os.path.isdir(report.home)  # noqa: PTH112
