"""Changes on disk. The server watches for itself, since not every editor offers to."""

from collections.abc import Callable, Iterable
from os import fsdecode
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from specgap.tasks.manifest import MANIFEST

# Reads are left out, or the audit would set itself off.
WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]
NOISE = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"})
GIT_STATE = frozenset({"HEAD", "FETCH_HEAD", "index", "packed-refs", "refs", "reftable", "worktrees", "info"})


class Watcher(events.FileSystemEventHandler):
    """`on_change(path, is_folder)` and `on_failure(message)` are called from other threads."""

    def __init__(self, on_change: Callable[[Path, bool], None], on_failure: Callable[[str], None]) -> None:
        self._on_change = on_change
        self._on_failure = on_failure
        self._observer = Observer()
        self._observer.start()
        self._roots: tuple[Path, ...] = ()
        self._watches: dict[tuple[Path, bool], ObservedWatch | None] = {}

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in filter(None, (event.src_path, event.dest_path)):
            path = Path(fsdecode(name))
            if _matters(path):
                self._on_change(path, event.is_directory)

    def watch_roots(self, roots: tuple[Path, ...]) -> None:
        for root in set(self._roots).difference(roots):
            if watch := self._watches.pop((root, True), None):
                self._observer.unschedule(watch)
        self._roots = roots
        for root in roots:
            self._watch(root, recursive=True)

    def watch_inputs(self, inputs: Iterable[Path]) -> None:
        """Also watch what a task reads outside the roots, such as a checkout beside it."""
        for path in sorted(inputs):
            if any((folder, True) in self._watches for folder in (path, *path.parents)):
                continue
            if path.is_dir():
                self._watch(path, recursive=True)
            elif path.exists() or (path.name != MANIFEST and path.parent.is_dir()):
                self._watch(path.parent, recursive=False)

    def stop(self) -> None:
        self._observer.stop()

    def _watch(self, folder: Path, recursive: bool) -> None:
        if (folder, recursive) in self._watches:
            return
        try:
            watch = self._observer.schedule(self, str(folder), recursive=recursive, event_filter=WRITES)
        except OSError as error:
            watch = None
            self._on_failure(
                f"specgap cannot watch {folder} ({error}), so it sees only what this editor saves."
            )
        self._watches[folder, recursive] = watch


def _matters(path: Path) -> bool:
    parts = path.parts
    if ".git" in parts[:-1]:
        return parts[parts.index(".git") + 1] in GIT_STATE and path.suffix != ".lock"
    return NOISE.isdisjoint(parts)
