"""Changes on disk. The server watches for itself, since not every editor offers to."""

import contextlib
from collections.abc import Callable, Collection, Iterable
from os import fsdecode
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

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


class Watcher:
    """`on_change(path, is_folder)` and `on_failure(message)` are called from other threads.

    A folder is watched in depth. Its parent is watched for that one entry, as is a lone file's, because a
    watch dies with its folder and must be made anew if another takes its place.
    """

    def __init__(self, on_change: Callable[[Path, bool], None], on_failure: Callable[[str], None]) -> None:
        self._on_change = on_change
        self._on_failure = on_failure
        self._observer = Observer()
        self._observer.start()
        self._roots: tuple[Path, ...] = ()
        self._covered: set[Path] = set()
        self._entries: set[Path] = set()
        self._watches: dict[tuple[Path, bool], ObservedWatch | None] = {}

    def watch_roots(self, roots: tuple[Path, ...], replaced: Collection[Path]) -> None:
        """`replaced` are the paths at which a folder may have come or gone."""
        gone = {*replaced, *self._roots} - set(roots).difference(replaced)
        for key in [key for key in self._watches if not gone.isdisjoint((key[0], *key[0].parents))]:
            self._covered.clear()
            if watch := self._watches.pop(key):
                with contextlib.suppress(KeyError):
                    self._observer.unschedule(watch)
        self._roots = roots
        self.watch_inputs(roots)

    def watch_inputs(self, inputs: Iterable[Path]) -> None:
        """Watch what a task reads outside the roots too: a checkout beside it, or through a link."""
        for path in sorted(set(inputs) - self._covered):
            self._covered.add(path)
            above = (folder for folder in (path, *path.parents) if (folder, True) in self._watches)
            if any(path.resolve() == folder.resolve() / path.relative_to(folder) for folder in above):
                continue
            if path.is_dir():
                self._watch(path, recursive=True)
            entry = next((entry for entry in (path, *path.parents) if entry.parent.is_dir()), path)
            self._entries.add(entry)
            self._watch(entry.parent, recursive=False)

    def stop(self) -> None:
        self._observer.stop()

    def _watch(self, folder: Path, recursive: bool) -> None:
        if (folder, recursive) in self._watches:
            return
        real = folder.resolve()

        def forward(path: Path, is_folder: bool) -> None:
            named = folder / path.relative_to(real) if path.is_relative_to(real) else path
            if _matters(named) if recursive else named in self._entries:
                self._on_change(named, is_folder)

        try:
            watch = self._observer.schedule(
                _Handler(forward), str(real), recursive=recursive, event_filter=WRITES
            )
        except OSError as error:
            watch = None
            if recursive:
                self._on_failure(
                    f"specgap cannot watch {folder} ({error}), so it sees only what this editor saves."
                )
        self._watches[folder, recursive] = watch


class _Handler(events.FileSystemEventHandler):
    def __init__(self, forward: Callable[[Path, bool], None]) -> None:
        self._forward = forward

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in filter(None, (event.src_path, event.dest_path)):
            self._forward(Path(fsdecode(name)), event.is_directory)


def _matters(path: Path) -> bool:
    parts = path.parts
    if ".git" in parts[:-1]:
        return parts[parts.index(".git") + 1] in GIT_STATE and path.suffix != ".lock"
    return NOISE.isdisjoint(parts)
