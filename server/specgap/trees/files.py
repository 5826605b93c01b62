"""The user's disk, with the editor's buffers over it."""

import copy
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from pathlib import Path

from specgap.model import Place, SpecgapError
from specgap.trees.limits import most_bytes, too_large
from specgap.trees.roots import Roots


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
