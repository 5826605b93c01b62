"""Any number of watches on Linux, with one inotify instance and its two threads.

watchdog's observer starts a thread for each watch, holds every event back for half a second after a move,
and only logs that it could not watch a new folder.
"""

import errno
import os
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from watchdog.observers.inotify_c import CallbackId, InotifyEvent, InotifyFD, Mask, WatchDescriptor
from watchdog.observers.inotify_c import InotifyConstants as In

from specgap.lsp.observer import Listener

ENTRIES = In.IN_CREATE | In.IN_DELETE | In.IN_MOVE
# Reads are left out, or the audit would set itself off.
MASK = Mask(ENTRIES | In.IN_MODIFY | In.IN_DELETE_SELF | In.IN_MOVE_SELF | In.IN_ONLYDIR | In.IN_DONT_FOLLOW)
EXHAUSTED = (errno.ENOSPC, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class Inotify:
    def __init__(self) -> None:
        self.lock = threading.RLock()

    @cached_property
    def instance(self) -> InotifyFD:
        instance = InotifyFD()
        instance.start()
        return instance

    def watch(self, folder: Path, listener: Listener) -> Callable[[], None]:
        with self.lock:
            return _Folder(self, str(folder), listener, is_top=True).close

    def stop(self) -> None:
        if "instance" in vars(self):
            self.instance.stop()


class _Folder:
    """A new folder is watched before it is told of, so whoever then reads it misses nothing."""

    def __init__(self, inotify: Inotify, path: str, listener: Listener, is_top: bool = False) -> None:
        self._inotify = inotify
        self._path = path
        self._listener = listener
        self._is_top = is_top
        self._children: dict[str, _Folder] = {}
        self._descriptor: WatchDescriptor | None = None
        if is_top:
            self._open_all()

    def close(self) -> None:
        with self._inotify.lock:
            folders = [self]
            for folder in folders:
                folders += folder._children.values()
                folder._children.clear()
                if folder._descriptor is not None:
                    self._inotify.instance.remove_callbacks([(folder._descriptor, CallbackId(id(folder)))])
                    folder._descriptor = None

    def on_event(self, event: InotifyEvent) -> None:
        with self._inotify.lock:
            name = os.fsdecode(event.name)
            if self._descriptor is None or not (name or self._is_top):
                return
            if name and event.is_directory and event.mask & ENTRIES:
                if old := self._children.pop(name, None):
                    old.close()
                if (event.is_create or event.is_moved_to) and (new := self._child(name)):
                    new._open_all()
        self._listener.on_change(Path(self._path, name), event.is_directory or not name)

    def on_events_lost(self) -> None:
        if self._is_top:
            self._listener.on_change(Path(self._path), True)

    def on_queue_overflow(self) -> None:
        """`on_events_lost` follows."""

    def on_watch_deleted(self, wd: WatchDescriptor) -> None:
        """Its parent tells of that."""

    def _child(self, name: str) -> "_Folder | None":
        path = Path(self._path, name)
        if self._listener.enters and self._listener.enters(path):
            self._children[name] = _Folder(self._inotify, str(path), self._listener)
        return self._children.get(name)

    def _open_all(self) -> None:
        folders = [self]
        for folder in folders:
            try:
                folder._descriptor = self._inotify.instance.add_callback(
                    os.fsencode(folder._path), MASK, folder, CallbackId(id(folder))
                )
                entries = list(os.scandir(folder._path)) if self._listener.enters else []
                names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
                folders += filter(None, map(folder._child, names))
            except OSError as error:
                if error.errno in EXHAUSTED:
                    self._listener.on_failure(Path(folder._path), error)
                    return
