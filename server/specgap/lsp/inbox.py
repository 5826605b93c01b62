"""The open files, and the pauses after which edits and changes on disk count as news."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from specgap.lsp.buffers import Buffer, differs_from_disk, pause, stamp_of

DISK_PAUSE = 0.04
"""A checkout or an atomic save is many events, and the states between them mean nothing."""
LONGEST_DISK_WAIT = 1.0


@dataclass
class News:
    """`folders` are the changed paths at which a folder or a link came or went.

    `touched` is the file that the editor spoke of. It `is_typed` if that was an edit.
    """

    changed: set[Path]
    folders: set[Path] = field(default_factory=set)
    touched: Path | None = None
    is_typed: bool = False
    is_saved: bool = False


class Inbox:
    def __init__(self, on_news: Callable[[News], None]) -> None:
        self._on_news = on_news
        self._loop = asyncio.get_running_loop()
        self.open: dict[Path, Buffer] = {}
        self.typing: dict[Path, tuple[Buffer, asyncio.TimerHandle]] = {}
        self._on_disk: dict[Path, bool] = {}
        self._written: set[Path] = set()
        self._disk_timer: asyncio.TimerHandle | None = None
        self._disk_deadline = 0.0

    @property
    def is_empty(self) -> bool:
        return not (self.typing or self._on_disk)

    def opened(self, path: Path, uri: str, version: int, text: str) -> None:
        self._accept(path, _buffer(path, uri, version, text))

    def edited(self, path: Path, uri: str, version: int, text: str) -> None:
        old = self._stop_waiting(path) or self.open.get(path)
        buffer = _buffer(path, uri, version, text)
        if old and buffer.is_unsaved and (seconds := pause(path, old.text, text)):
            self.typing[path] = buffer, self._loop.call_later(seconds, self._accept, path, buffer, True)
        else:
            self._accept(path, buffer, is_typed=True)

    def saved(self, path: Path) -> None:
        old = self.open.get(path)
        if buffer := self._stop_waiting(path) or old:
            self.open[path] = replace(buffer, is_unsaved=False, stamp=stamp_of(path))
            self._written.add(path)
        is_known = old is not None and old == self.open[path]
        self._on_news(News(set() if is_known else {path}, touched=path, is_saved=True))

    def closed(self, path: Path) -> None:
        self._stop_waiting(path)
        self.open.pop(path, None)
        self._written.discard(path)
        self._on_news(News({path}, touched=path))

    def stop_typing(self) -> None:
        for path, (buffer, _) in list(self.typing.items()):
            self._accept(path, buffer, is_typed=True)

    def changed_on_disk(self, path: Path, is_folder: bool) -> None:
        self._on_disk[path] = is_folder or self._on_disk.get(path, False)
        if self._disk_timer:
            self._disk_timer.cancel()
        else:
            self._disk_deadline = self._loop.time() + LONGEST_DISK_WAIT
        self._disk_timer = self._loop.call_at(
            min(self._loop.time() + DISK_PAUSE, self._disk_deadline), self._disk_is_quiet
        )

    def _accept(self, path: Path, buffer: Buffer, is_typed: bool = False) -> None:
        self._stop_waiting(path)
        old, self.open[path] = self.open.get(path), replace(buffer, stamp=stamp_of(path))
        if old is None or old.stamp != self.open[path].stamp:
            self._written.discard(path)
        self._on_news(News({path}, touched=path, is_typed=is_typed))

    def _stop_waiting(self, path: Path) -> Buffer | None:
        buffer, timer = self.typing.pop(path, (None, None))
        if timer:
            timer.cancel()
        return buffer

    def _disk_is_quiet(self) -> None:
        """The echo of the editor's own save is no news."""
        events, self._on_disk, self._disk_timer = self._on_disk, {}, None
        folders = {path for path, is_folder in events.items() if is_folder or os.path.islink(path)}  # noqa: PTH114
        changed = set(events)
        for path in self.open if folders else changed.intersection(self.open):
            if (stamp := stamp_of(path)) != self.open[path].stamp:
                self.open[path] = replace(self.open[path], stamp=stamp)
                self._written.discard(path)
                changed.add(path)
            elif path in self._written:
                changed.discard(path)
        self._on_news(News(changed, folders))


def _buffer(path: Path, uri: str, version: int, text: str) -> Buffer:
    return Buffer(uri, version, text, differs_from_disk(path, text))
