"""Warnings on the rows of the `.jsonl` data sets that are open.

They are audited by a worker of their own, a row at a time and only while the session has nothing else to do.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types

from specgap.lsp.desk import Job
from specgap.lsp.diagnostics import INVALID_TASK
from specgap.lsp.idling import Debounce
from specgap.lsp.mapper import Mapper
from specgap.lsp.options import Options
from specgap.lsp.publisher import Publisher
from specgap.lsp.row_marks import marks
from specgap.lsp.worker import IDLE_SECONDS, Worker
from specgap.positions import LINE_END
from specgap.tasks.manifest import MANIFEST
from specgap.tasks.rows import lines_are_rows

SUFFIXES = (".jsonl", ".ndjson")
PUBLISH_EVERY = 0.5


@dataclass
class Sheet:
    """`marks` are by a row's text, so a row that only moves keeps them. `pending` has the next row last."""

    rows: list[str] = field(default_factory=list)
    marks: dict[str, list[types.Diagnostic]] = field(default_factory=dict)
    pending: list[str] = field(default_factory=list)

    def diagnostics(self) -> list[types.Diagnostic]:
        return [_on(line, mark) for line, row in enumerate(self.rows) for mark in self.marks.get(row, ())]


class OpenRows:
    def __init__(self, options: Options, publisher: Publisher, idle: Callable[[], Awaitable[None]]) -> None:
        self._worker = Worker(options.repos_folder, options.min_confidence)
        self._dismissing = Debounce(self._worker.stop)
        self._publisher = publisher
        self._idle = idle
        self._sheets: dict[Path, Sheet] = {}
        self._mapper = Mapper("utf-16", {})
        self._task: asyncio.Task[None] | None = None

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._dismissing.cancel()
        self._worker.stop()

    async def settled(self, path: Path | None) -> None:
        if self._task and path in self._sheets:
            await asyncio.wait([self._task])

    def update(self, mapper: Mapper, changed: Collection[Path], retry: bool) -> None:
        """Take in what happened. With `retry`, what a failed row lacked may have come."""
        self._mapper = mapper
        texts = mapper.files.buffers
        settings = {path.parent for path in changed if path.name == MANIFEST}
        for path in {*self._sheets, *(path for path in changed if path.name.lower().endswith(SUFFIXES))}:
            is_set_anew = not settings.isdisjoint(path.parents)
            if path in changed or is_set_anew or retry:
                self._read(path, texts.get(path, ""), is_set_anew, retry)
        if self._next() and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._work())

    def _read(self, path: Path, text: str, is_set_anew: bool, retry: bool) -> None:
        rows = LINE_END.split(text.removeprefix("\ufeff"))
        old = self._sheets.pop(path, None)
        if lines_are_rows(rows) or (old and text):
            old = old or Sheet()
            sheet = self._sheets[path] = Sheet(
                rows, {row: old.marks[row] for row in rows if row in old.marks}
            )
            fresh = set() if is_set_anew else sheet.marks.keys() - set(old.pending)
            if retry:
                fresh = {row for row in fresh if all(m.code != INVALID_TASK for m in sheet.marks[row])}
            due = [row for row in dict.fromkeys(reversed(rows)) if row not in fresh and row.strip()]
            # The rows that were just edited go before those that are left from opening the file.
            sheet.pending = sorted(due, key=set(rows).difference(old.rows).__contains__)
        if old or path in self._sheets:
            self._store(path)

    def _next(self) -> Path | None:
        """A short queue is an edit, which is not to wait for a long one."""
        due = [path for path, sheet in self._sheets.items() if sheet.pending]
        return min(due, key=lambda path: len(self._sheets[path].pending), default=None)

    async def _work(self) -> None:
        published = 0.0
        while True:
            await self._idle()
            if (path := self._next()) is None:
                self._dismissing.after(IDLE_SECONDS)
                return
            self._dismissing.cancel()
            sheet, mapper = self._sheets[path], self._mapper
            row = sheet.pending[-1]
            found = await asyncio.to_thread(self._audit, path, row, mapper)
            # If there was news meanwhile, the row is still due in the sheet that replaced this one.
            if self._sheets.get(path) is sheet:
                sheet.marks[sheet.pending.pop()] = found
                if not sheet.pending or time.monotonic() - published > PUBLISH_EVERY:
                    self._store(path)
                    self._publisher.flush(self._mapper, is_done=True)
                    published = time.monotonic()

    def _audit(self, path: Path, row: str, mapper: Mapper) -> list[types.Diagnostic]:
        job = Job(path, mapper.files.buffers, frozenset(), audits=True, reviews=False, row=row)
        return marks(self._worker.work(job).report, row, mapper)

    def _store(self, path: Path) -> None:
        found = self._sheets[path].diagnostics() if path in self._sheets else []
        self._publisher.store(path, {path: found} if found else {})


def _on(line: int, mark: types.Diagnostic) -> types.Diagnostic:
    start, end = (types.Position(line, position.character) for position in (mark.range.start, mark.range.end))
    moved = copy(mark)
    moved.range = types.Range(start, end)
    return moved
