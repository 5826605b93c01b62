"""Changes on disk. The server watches for itself, since not every editor offers to."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from specgap.lsp.index import PathIndex
from specgap.lsp.observer import Listener, Observer
from specgap.trees.roots import real

NOISE = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"})
GIT_STATE = frozenset({"HEAD", "FETCH_HEAD", "index", "packed-refs", "refs", "reftable", "worktrees", "info"})


class System(Protocol):
    def watch(self, folder: Path, listener: Listener) -> Callable[[], None]: ...

    def stop(self) -> None: ...


def system() -> System:
    if sys.platform == "linux":
        from specgap.lsp.inotify import Inotify

        return Inotify()
    return Observer()


class _Use(NamedTuple):
    """A real folder in depth, or one `entry` of it, and the path by which a task knows that."""

    folder: Path
    entry: str | None
    named: Path


@dataclass
class _Watch:
    """`names` has the paths to tell of, by entry. `on_change` reads it from another thread."""

    is_live: bool = False
    end: Callable[[], None] = lambda: None
    names: dict[str | None, frozenset[Path]] = field(default_factory=dict)


class Watcher:
    """`on_change(path, is_folder)` and `on_failure(message)` are called from other threads, the latter once.

    A folder is watched in depth. Its parent is watched for that one entry, as is a lone file's, because a
    watch dies with its folder and must be made anew if another takes its place. `give_way` is called
    between the steps of a long job, and may block.
    """

    def __init__(
        self,
        system: System,
        on_change: Callable[[Path, bool], None],
        on_failure: Callable[[str], None],
        give_way: Callable[[], object],
    ) -> None:
        self._system = system
        self._on_change = on_change
        self._on_failure = on_failure
        self._give_way = give_way
        self._has_failed = False
        self._uses: dict[Path, tuple[_Use, ...]] = {}
        self._paths = PathIndex()
        self._counts: Counter[_Use] = Counter()
        self._deep: dict[Path, _Use] = {}
        self._watches: dict[tuple[Path, bool], _Watch] = {}

    def update(
        self, wanted: Collection[Path], unwanted: Collection[Path], replaced: Collection[Path]
    ) -> set[Path]:
        """Returns the paths that were not watched until now, at which a change may have been missed.

        `replaced` are the places at which a folder or a link may have come or gone.
        """
        again = {path for place in replaced for path in self._paths.within(place)}
        self._forget(again)
        fresh: set[Path] = set()
        for path in sorted(
            path for path in {*again, *wanted} if path not in unwanted and path not in self._uses
        ):
            self._give_way()
            self._paths.add(path)
            self._uses[path] = uses = tuple(self._uses_of(path))
            fresh.update(use.named for use in uses if self._take(use))
        self._forget(unwanted)
        return fresh

    def stop(self) -> None:
        self._system.stop()

    def _forget(self, paths: Collection[Path]) -> None:
        for path in paths:
            self._paths.discard(path)
            for use in self._uses.pop(path, ()):
                self._release(use)

    def _uses_of(self, path: Path) -> Iterator[_Use]:
        resolved = real(path)
        for use in filter(None, map(self._deep.get, (path, *path.parents))):
            if resolved == use.folder / path.relative_to(use.named):
                yield from (use, *self._entries(use.named))
                return
        if os.path.isdir(resolved):  # noqa: PTH112
            yield _Use(resolved, None, path)
        yield from self._entries(path)

    def _entries(self, path: Path) -> Iterator[_Use]:
        """Where it is or would come, and the same for each link on the way and its target."""
        if path in self._uses:
            yield from (use for use in self._uses[path] if use.entry is not None)
            return
        entry = _nearest(path)
        yield _Use(real(entry.parent), entry.name, entry)
        for link in filter(os.path.islink, (entry, *entry.parents)):
            target = _nearest(real(link))
            yield _Use(real(link.parent), link.name, link)
            yield _Use(target.parent, target.name, link)

    def _take(self, use: _Use) -> bool:
        self._counts[use] += 1
        key = use.folder, use.entry is None
        watch = self._watches.setdefault(key, _Watch())
        if watch.is_live and self._counts[use] > 1:
            return False
        watch.names[use.entry] = watch.names.get(use.entry, frozenset()) | {use.named}
        if use.entry is None:
            self._deep[use.named] = use
        if not watch.is_live:
            self._start(*key)
        return True

    def _release(self, use: _Use) -> None:
        self._counts[use] -= 1
        if self._counts[use]:
            return
        del self._counts[use]
        key = use.folder, use.entry is None
        names = self._watches[key].names
        names[use.entry] -= {use.named}
        if use.entry is None:
            del self._deep[use.named]
        if not names[use.entry]:
            del names[use.entry]
        if not names:
            self._watches.pop(key).end()

    def _start(self, folder: Path, is_deep: bool) -> None:
        watch = self._watches[folder, is_deep]
        watch.end()
        watch.is_live = True

        def enters(path: Path) -> bool:
            self._give_way()
            return _matters(path)

        def forward(path: Path, is_folder: bool) -> None:
            watch.is_live &= path != folder
            if is_deep and path.is_relative_to(folder):
                named = [
                    top / path.relative_to(folder) for top in watch.names.get(None, ()) if _matters(path)
                ]
            elif path == folder:
                named = [each for names in list(watch.names.values()) for each in names]
            else:
                named = list(watch.names.get(path.name, ()))
            for each in named:
                self._on_change(each, is_folder)

        watch.end = self._system.watch(folder, Listener(forward, self._fail, enters if is_deep else None))

    def _fail(self, folder: Path, error: OSError) -> None:
        if not self._has_failed:
            self._has_failed = True
            self._on_failure(
                f"specgap cannot watch {folder} ({error.strerror}), so it may miss changes on disk. "
                "It still sees what this editor saves."
            )


def _nearest(path: Path) -> Path:
    """The path, or the first folder on the way to it that does not exist."""
    return next((entry for entry in (path, *path.parents) if os.path.isdir(entry.parent)), path)  # noqa: PTH112


def _matters(path: Path) -> bool:
    parts = path.parts
    if ".git" in parts[:-1]:
        return parts[parts.index(".git") + 1] in GIT_STATE and path.suffix != ".lock"
    return NOISE.isdisjoint(parts)
