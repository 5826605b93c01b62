"""Finding the tasks at and below a path."""

import os
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from specgap.model import Place, SpecgapError
from specgap.tasks.folder import TEXT, FolderTask, default_text
from specgap.tasks.manifest import MANIFEST, read_manifest
from specgap.tasks.rows import SUFFIXES, looks_like_rows, read_rows
from specgap.tasks.task import Source
from specgap.trees.files import Files, absolute

PARTS = frozenset({"base", "tests", "solution", "test.patch"})
MARKS = frozenset({MANIFEST, TEXT, *PARTS})
"""The names whose coming or going can make a folder a task."""

NEVER_TASKS = frozenset({".git", ".hg", ".tox", ".venv", "__pycache__", "node_modules", "site-packages"})


@dataclass(frozen=True)
class Unreadable:
    """A data file that cannot be read counts as one failed task, so that the others are still audited."""

    home: Path
    error: SpecgapError

    @property
    def manifest(self) -> Path:
        return self.home.parent / MANIFEST

    @property
    def default_id(self) -> str:
        return self.home.name

    @property
    def record(self) -> None:
        return None

    def origin(self, files: Files) -> NoReturn:
        raise self.error

    def brief(self, files: Files) -> NoReturn:
        raise self.error

    def code(self, files: Files, repos: Path | None) -> NoReturn:
        raise self.error


def discover(paths: Iterable[Path]) -> list[Source]:
    """Every task at the paths, once. A path that holds none is a wrong call."""
    found: dict[Source, None] = {}
    for path in map(absolute, paths):
        if not path.exists():
            raise SpecgapError("no such file or folder", Place(path))
        sources = list(_at(path))
        if not sources:
            advice = (
                f"a task is a folder with {TEXT}, base/ and tests/, or with a {MANIFEST} (see `specgap init`)"
            )
            raise SpecgapError(f"no tasks here; {advice}, or a SWE-bench row", Place(path))
        found.update(dict.fromkeys(sources))
    return list(found)


def task_folders(root: Path, files: Files) -> Iterator[FolderTask]:
    return (FolderTask(folder) for folder, _, is_task in _walk(root, files) if is_task)


def is_searched(folder: Path, root: Path, tasks: Container[Path]) -> bool:
    """Whether a search from the root, where these are the tasks, would come to the folder."""
    steps = (step for step in (folder, *folder.parents) if root in step.parents)
    is_skipped = any(
        step.name in NEVER_TASKS or (step.name in PARTS and step.parent in tasks) for step in steps
    )
    return folder.is_relative_to(root) and not is_skipped


def enclosing_task(path: Path, files: Files) -> FolderTask | None:
    return next((FolderTask(folder) for folder in path.parents if _is_task(folder, files)), None)


def _at(path: Path) -> Iterator[Source]:
    if path.is_file() and path.name.lower().endswith(SUFFIXES):
        yield from _rows(path)
        return
    files, is_empty = Files(), True
    tasks: set[Path] = set()
    for folder, names, is_task in _walk(path, files):
        if is_task:
            tasks.add(folder)
            is_empty = False
            yield FolderTask(folder)
        elif tasks.isdisjoint(folder.parents):
            for data in filter(looks_like_rows, (folder / name for name in sorted(names))):
                is_empty = False
                yield from _rows(data)
    if is_empty and (task := enclosing_task(path, files)):
        yield task


def _rows(path: Path) -> list[Source]:
    try:
        return list(read_rows(path))
    except SpecgapError as error:
        return [Unreadable(path, error)]


def _walk(root: Path, files: Files) -> Iterator[tuple[Path, list[str], bool]]:
    seen: set[Path] = set()
    for name, folders, names in os.walk(root):
        folder = Path(name)
        is_task = (MANIFEST in names or TEXT in map(str.lower, names)) and _is_task(folder, files)
        skipped = NEVER_TASKS | PARTS if is_task else NEVER_TASKS
        folders[:] = sorted(name for name in folders if name not in skipped)
        yield folder, names, is_task
        # A link is not walked into, which could loop, but it may itself be a task.
        for link in (folder / name for name in folders):
            if link.is_symlink() and link.resolve() not in seen and _is_task(link, files):
                seen.add(link.resolve())
                yield link, [], True


def _is_task(folder: Path, files: Files) -> bool:
    if any((folder / part).exists() for part in PARTS) and (folder / default_text(folder)).is_file():
        return True
    try:
        manifest = read_manifest(folder, files)
    except SpecgapError:
        # Its error is reported here, unless it plainly holds only settings for the tasks below.
        text = (folder / MANIFEST).read_bytes() if os.access(folder / MANIFEST, os.R_OK) else b""
        return b"[task" in text or not any(table in text for table in (b"[rules", b"[waiver", b"[dataset"))
    return bool(manifest and manifest.contents.task)
