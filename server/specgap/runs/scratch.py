"""The folder in which a task's code is laid out. Whatever is in it may have been put there by that code."""

import contextlib
import itertools
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from specgap.runs.entries import entries_of
from specgap.runs.process import MOST_OUTPUT, RunError
from specgap.trees.tree import Tree

Edits = Mapping[str, bytes | None]
"""New contents by path. None deletes."""
MOST_BUILT = 4 << 30


class Scratch:
    """`work` has the code, and `out` is for results. `build` outlasts the task, for a compiler's own use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._original = folder / "original"
        self.work, self.out, self.build = folder / "work", folder / "out", folder / "build"
        self._edits: Edits = {}
        self._removed: frozenset[str] = frozenset()
        self._times: dict[str, int] = {}
        self.build.mkdir(exist_ok=True)

    @property
    def absent(self) -> list[str]:
        """The files of another version of the code that this one must not have."""
        return sorted(path for path in {*self._removed, *self._edits} if self._edits.get(path) is None)

    def fill(self, tree: Tree, removed: frozenset[str] = frozenset()) -> None:
        """Take the tree that edits will apply to. `removed` are files that the base has and it has not."""
        self.clear()
        self._removed = removed
        self._original.mkdir()
        for path, entry in entries_of(tree).items():
            if (data := entry.read()) is None:
                continue
            if entry.is_link:
                self.link(self._original / _inside(path), os.fsdecode(data))
            else:
                self.put(self._original / _inside(path), data, entry.is_executable)

    def lay(self, edits: Edits) -> None:
        """A fresh copy with the edits. A file is newer than the last build just if it differs from then."""
        for folder in (self.work, self.out):
            remove(folder)
        self.out.mkdir()
        shutil.copytree(self._original, self.work, symlinks=True)
        for path, data in edits.items():
            file = self.work / _inside(path)
            if data is None:
                remove(self._cleared(file))
                with contextlib.suppress(OSError):  # An empty folder would still be a Python package.
                    os.removedirs(file.parent)
                self.work.mkdir(exist_ok=True)
            else:
                self.put(file, data, os.access(self._original / path, os.X_OK) or None)
        for path in {*edits, *self._edits}:
            if edits.get(path, ...) != self._edits.get(path, ...):
                self._times[path] = time.time_ns()
        self._edits = edits
        for path, changed in self._times.items():
            if self._is_own_file(self.work / path):
                os.utime(self.work / path, ns=(changed, changed))

    def put(self, file: Path, data: bytes, is_executable: bool | None = False) -> None:
        self._cleared(file).write_bytes(data)
        if is_executable or (is_executable is None and data.startswith(b"#!/")):
            file.chmod(0o755)

    def link(self, file: Path, target: str | Path) -> None:
        self._cleared(file).symlink_to(target)

    def read(self, file: Path) -> bytes | None:
        """A file of results. A link, which could lead to any file of the user's, is none."""
        if not self._is_own_file(file):
            return None
        if file.stat().st_size > MOST_OUTPUT:
            raise RunError(f"`{file.name}` is larger than the limit of {MOST_OUTPUT >> 20} MiB")
        return file.read_bytes()

    def clear(self) -> None:
        for folder in (self._original, self.work, self.out):
            remove(folder)

    def _is_own_file(self, file: Path) -> bool:
        return file.is_file() and file.resolve() == file

    def _cleared(self, file: Path) -> Path:
        """Make way for a file, so that writing it follows no link."""
        folder = self._folder
        for name in _inside(file.relative_to(self._folder).as_posix()).split("/")[:-1]:
            folder /= name
            if folder.is_symlink() or not folder.is_dir():
                remove(folder)
                folder.mkdir()
        remove(file)
        return file


@contextlib.contextmanager
def scratch_in(cache: Path) -> Iterator[Scratch]:
    """The first folder that no other run holds. Build caches go by paths, so the same few are used again."""
    import fcntl

    for number in itertools.count():
        folder = cache / str(number)
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            scratch = Scratch(folder.resolve())
            try:
                yield scratch
            finally:
                scratch.clear()
                with contextlib.suppress(OSError):  # A failure to tidy up must not cost the results.
                    if any(scratch.build.iterdir()) and _size(scratch.build) > MOST_BUILT:
                        remove(scratch.build)
            return


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # A test has left folders that are not writable, or too deep for Python. Neither tool follows links.
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, path.absolute()], capture_output=True)
        if path.exists():
            raise


def _size(folder: Path) -> int:
    """In bytes, without what its links lead to."""
    told = subprocess.run(["du", "-sk", folder], capture_output=True).stdout
    return int(told.partition(b"\t")[0] or 0) << 10


def _inside(path: str) -> str:
    if "\0" in path or not {"", ".", ".."}.isdisjoint(path.split("/")):
        raise RunError(f"the path `{path}` is not inside the repository")
    return path
