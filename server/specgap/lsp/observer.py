"""Watches on systems other than Linux, which can watch a whole tree at once."""

import contextlib
from collections.abc import Callable
from os import fsdecode
from pathlib import Path
from typing import NamedTuple

from watchdog import events

# Reads are left out, or the audit would set itself off.
WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class Listener(NamedTuple):
    """`on_change(path, is_folder)`. A watch in depth `enters` the folders that matter."""

    on_change: Callable[[Path, bool], None]
    on_failure: Callable[[Path, OSError], None]
    enters: Callable[[Path], bool] | None


class Observer:
    def __init__(self) -> None:
        from watchdog import observers

        self._observer = observers.Observer()
        self._observer.start()

    def watch(self, folder: Path, listener: Listener) -> Callable[[], None]:
        """Returns what ends the watch."""
        handler = _Handler(listener)
        try:
            watch = self._observer.schedule(
                handler, str(folder), recursive=bool(listener.enters), event_filter=WRITES
            )
        except OSError as error:
            if listener.enters:
                listener.on_failure(folder, error)
            return lambda: None

        def end() -> None:
            with contextlib.suppress(KeyError):
                self._observer.unschedule(watch)

        return end

    def stop(self) -> None:
        self._observer.stop()


class _Handler(events.FileSystemEventHandler):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in filter(None, (event.src_path, event.dest_path)):
            self._listener.on_change(Path(fsdecode(name)), event.is_directory)
