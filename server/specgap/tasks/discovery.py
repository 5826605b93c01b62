"""Finding the tasks at and below a path."""

import contextlib
import os
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from specgap.model import Place, SpecgapError
from specgap.tasks.folder import FORMATS, TEXT, FolderTask, layout_of
from specgap.tasks.harbor import SETTINGS
from specgap.tasks.manifest import MANIFEST, read_manifest
from specgap.tasks.plain import PARTS, Plain
from specgap.tasks.rows import SUFFIXES, looks_like_rows, read_rows
from specgap.tasks.swechain import ROWS, SPECS, ChainStep, chain_folders, chain_root
from specgap.tasks.swemilestone import METADATA, SELECTED
from specgap.tasks.task import Source
from specgap.tasks.terminalbench import RUNNER, SOLUTIONS
from specgap.trees.files import Files, absolute
from specgap.trees.limits import MAX_DEPTH
from specgap.trees.roots import real

TEXTS = frozenset({TEXT, *(layout.TEXT.lower() for layout in FORMATS if layout is not ChainStep)})
MARKS = frozenset({MANIFEST, *TEXTS, *PARTS, SETTINGS, RUNNER, *SOLUTIONS, METADATA, SELECTED})
NOT_SEARCHED = PARTS | {"environment"}
"""In a task's folder."""

MAX_PATH = 3000
"""The system refuses paths that are not much longer."""
TOO_FAR = f"was not searched: it is past the limit of {MAX_DEPTH} folders or {MAX_PATH:,} bytes of path"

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


def id_of(source: Source) -> str:
    """A folder's manifest may give it an id other than its name."""
    try:
        return source.default_id if source.record else source.brief(Files()).id
    except SpecgapError:
        return source.default_id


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
            raise SpecgapError(f"no tasks here; {advice}, or one of a known benchmark", Place(path))
        found.update(dict.fromkeys(sources))
    return list(found)


def task_folders(root: Path, files: Files) -> Iterator[FolderTask]:
    for folder, names, is_task in _walk(root, files):
        if is_task:
            yield FolderTask(folder, root)
        for rows in (folder / name for name in names if name.endswith(ROWS)):
            with contextlib.suppress(SpecgapError):
                yield from map(FolderTask, chain_folders(rows, files))


def is_mark(path: Path) -> bool:
    """Whether the coming, going or content of this file can make or unmake a task."""
    return path.name.lower() in MARKS or path.name.endswith((ROWS, SPECS))


def scope_of(path: Path) -> Path:
    """The folder in which tasks may have come or gone, after a change to a mark or a folder."""
    if path.name.endswith(ROWS):
        return chain_root(path)
    if path.name.endswith(SPECS):
        return path.parent.parent
    # The upgrades of a chain are tasks by their rows, whether or not they have folders.
    chains = (folder.parent for folder in (path, *path.parents[:3]) if folder.name in ("data", "metadata"))
    root = next((folder for folder in chains if folder == path.parent or _has_chains(folder)), None)
    return root or (path.parent if is_mark(path) else path)


def is_searched(folder: Path, root: Path, tasks: Container[Path]) -> bool:
    """Whether a search from the root, where these are the tasks, would come to the folder."""
    steps = (step for step in (folder, *folder.parents) if root in step.parents)
    is_skipped = any(
        step.name in NEVER_TASKS
        or (step.name in NOT_SEARCHED and _has_parts(step.parent, step.parent in tasks))
        for step in steps
    )
    return folder.is_relative_to(root) and not is_skipped


def enclosing_task(path: Path, files: Files) -> FolderTask | None:
    return next((FolderTask(folder) for folder in path.parents if _is_task(folder, files)), None)


def _at(path: Path) -> Iterator[Source]:
    if path.is_file() and path.name.lower().endswith(SUFFIXES) and not _is_part(path):
        yield from _rows(path)
        return
    files, is_empty = Files(), True
    tasks: set[Path] = set()
    for folder, names, is_task in _walk(path, files):
        if is_task:
            tasks.add(folder)
            is_empty = False
            yield FolderTask(folder, path)
        elif tasks.isdisjoint(folder.parents):
            if _is_too_deep(folder, path):
                is_empty = False
                yield Unreadable(folder, SpecgapError(TOO_FAR, Place(folder)))
            for data in filter(_is_data, (folder / name for name in sorted(names))):
                is_empty = False
                yield from _rows(data)
    if is_empty and (task := enclosing_task(path, files)):
        yield task


def _is_part(path: Path) -> bool:
    """Whether a file belongs to a benchmark's task, as the row in a converted one's `tests/` does."""
    task = enclosing_task(path, Files())
    return task is not None and not isinstance(layout_of(task.home, Files()), Plain)


def _is_data(path: Path) -> bool:
    return path.name.endswith(ROWS) or looks_like_rows(path)


def _rows(path: Path) -> list[Source]:
    try:
        if path.name.endswith(ROWS):
            return list(map(FolderTask, chain_folders(path, Files())))
        return list(read_rows(path))
    except SpecgapError as error:
        return [Unreadable(path, error)]


def _walk(root: Path, files: Files) -> Iterator[tuple[Path, list[str], bool]]:
    seen: set[Path] = set()
    for name, folders, names in os.walk(root):
        folder = Path(name)
        if _is_too_deep(folder, root):
            folders.clear()
            yield folder, [], False
            continue
        is_marked = MANIFEST in names or "synthetic" in folders or not TEXTS.isdisjoint(map(str.lower, names))
        is_task = is_marked and _is_task(folder, files)
        skipped = NEVER_TASKS | NOT_SEARCHED if _has_parts(folder, is_task) else NEVER_TASKS
        folders[:] = sorted(name for name in folders if name not in skipped)
        yield folder, names, is_task
        # A link is not walked into, which could loop, but it may itself be a task.
        for link in (folder / name for name in folders):
            if link.is_symlink() and real(link) not in seen and _is_task(link, files):
                seen.add(real(link))
                yield link, [], True


def _is_too_deep(folder: Path, root: Path) -> bool:
    return len(folder.parts) - len(root.parts) > MAX_DEPTH or len(os.fsencode(folder)) > MAX_PATH


def _has_parts(folder: Path, is_task: bool) -> bool:
    """A Harbor task with steps is no task itself."""
    return is_task or (folder / SETTINGS).is_file()


def _has_chains(folder: Path) -> bool:
    return any(any(place.glob(f"*{ROWS}")) for place in (folder, folder / "data"))


def _is_task(folder: Path, files: Files) -> bool:
    if layout_of(folder, files).fits():
        return True
    try:
        manifest = read_manifest(folder, files)
    except SpecgapError:
        # Its error is reported here, unless it plainly holds only settings for the tasks below.
        text = b""
        with contextlib.suppress(SpecgapError):
            text = Files().read(folder / MANIFEST) or b""
        return b"[task" in text or not any(table in text for table in (b"[rules", b"[waiver", b"[dataset"))
    return bool(manifest and manifest.contents.task)
