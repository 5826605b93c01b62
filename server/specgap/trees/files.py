"""The user's disk, with the editor's buffers over it."""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from pathlib import Path
from typing import Any, TypeVar

from specgap.model import Place, SpecgapError
from specgap.trees.limits import most_bytes, too_large
from specgap.trees.roots import Roots

T = TypeVar("T")


def absolute(path: Path) -> Path:
    """Links stay as they are, since an editor knows a file by the path that it opened."""
    return Path(os.path.abspath(path))  # noqa: PTH100


class Changes:
    """Files and folders that were written, made, moved or deleted."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = frozenset(paths)
        self.inside: dict[Path, set[Path]] = defaultdict(set)
        for path in self.paths:
            for folder in (path, *path.parents):
                self.inside[folder].add(path)


class Files:
    """Reads files and remembers which, so that a later change on disk can be traced to its readers."""

    def __init__(self, buffers: Mapping[Path, str] | None = None) -> None:
        self.buffers = buffers or {}
        self.inputs: set[Path] = set()
        self.roots: Roots | None = None
        self._above: set[Path] = set()
        self._notes: dict[Hashable, Any] = {}
        self._earlier: Mapping[Hashable, Any] = {}
        self._changed: Set[Path] = frozenset()

    def following(self, earlier: "Files", changed: Set[Path]) -> "Files":
        """This view, for a reader that repeats an earlier one and knows all that has changed since."""
        self._earlier, self._changed = earlier._notes, changed
        return self

    def noted(self, key: Hashable, find: Callable[[], T], update: Callable[[T, Set[Path]], T | None]) -> T:
        """What is slow to find on disk. `update` is tried first, on the earlier note and the changes."""
        note = update(self._earlier[key], self._changed) if key in self._earlier else None
        self._notes[key] = note = find() if note is None else note
        return note

    def within(self, roots: Roots | None) -> "Files":
        """The same view and record, for a reader that may not leave the roots."""
        view = copy.copy(self)
        view.roots = roots
        return view

    def admit(self, path: Path) -> None:
        """Note a path that is in the roots. Of any other only a link is noted, which may be mended."""
        try:
            if self.roots:
                self.roots.admit(path)
        except SpecgapError:
            if os.path.islink(path):  # noqa: PTH114
                self.depend_on(path)
            raise
        self.depend_on(path)

    def depend_on(self, path: Path) -> None:
        """Note a file, or a folder with all that is below it."""
        self.inputs.add(path)
        self._above.clear()

    def is_affected(self, changes: Changes, apart: Set[Path] = frozenset()) -> bool:
        """Whether something changed at, below or above an input, other than the paths that are `apart`."""
        if not self._above:
            self._above.update(folder for path in self.inputs for folder in path.parents)
        below = any(changes.inside[path] - apart for path in self.inputs if path in changes.inside)
        return below or not self._above.isdisjoint(changes.paths)

    def is_file(self, path: Path) -> bool:
        self.depend_on(path)
        return path in self.buffers or path.is_file()

    def is_folder(self, path: Path) -> bool:
        self.admit(path)
        return path.is_dir()

    def read(self, path: Path) -> bytes | None:
        """None if there is no such file. A pipe or a device is none, and is not opened."""
        self.admit(path)
        if path in self.buffers:
            return self.buffers[path].encode(errors="replace")
        try:
            if not path.is_file():
                return None
            if path.stat().st_size > (limit := most_bytes(path.name)):
                raise SpecgapError(too_large(limit), Place(path))
            return path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise SpecgapError(f"cannot be read: {error.strerror}", Place(path)) from error

    def text(self, path: Path) -> str | None:
        """A file that people write, with its line ends as they are."""
        data = self.read(path)
        try:
            return None if data is None else data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise SpecgapError(f"not UTF-8 (byte {error.start}); save it as UTF-8", Place(path)) from error

    def untracked(self) -> "Files":
        """The same view, for a reader that has already declared the folder that it stays in."""
        return Files(self.buffers)
