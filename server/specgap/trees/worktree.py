"""What the user has changed in a checkout, committed or not, saved or not."""

from collections.abc import Collection
from pathlib import Path

from specgap.trees.commit import AbsentObject, CommitTree
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from specgap.trees.limits import most_bytes
from specgap.trees.overlay import Change
from specgap.trees.tree import Tree

INSTALLED = frozenset({"site-packages", "node_modules"})


def worktree_change(base: CommitTree, checkout: Path, files: Files, apart: Collection[Path]) -> Change:
    """The checkout's differences from the base, less the task's own files, which are `apart`."""
    repository = base.repository
    files.depend_on(repository.git_dir)
    disk = FolderTree(checkout, files.within(None))
    open_paths = [path.relative_to(checkout).as_posix() for path in files.buffers if checkout in path.parents]
    unsaved = repository.not_ignored([path for path in open_paths if not base.has(path)])
    new = [path for path in (*repository.untracked(), *unsaved) if INSTALLED.isdisjoint(path.split("/"))]
    paths = {*repository.maybe_modified(base.commit), *filter(base.has, open_paths), *new}
    return {
        path: disk if disk.has(path) else None
        for path in sorted(paths)
        if checkout / path not in apart and _differs(base, disk, checkout, path)
    }


def _differs(base: Tree, disk: Tree, checkout: Path, path: str) -> bool:
    if not (base.has(path) and disk.has(path)):
        return base.has(path) or disk.has(path)
    if (checkout / path).is_file() and (checkout / path).stat().st_size > most_bytes(path):
        return True
    if base.content_id(path) == disk.content_id(path):
        return False
    try:
        # Git may have converted line ends on checkout.
        return (base.read(path) or b"").splitlines() != (disk.read(path) or b"").splitlines()
    except AbsentObject:
        return True
