"""What the user has changed in a checkout, committed or not, saved or not."""

import os
from collections.abc import Collection, Set
from functools import partial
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
    suspects = files.noted(
        (repository.git_dir, base.commit), partial(_suspects, base), partial(_with_edits, base, checkout)
    )
    open_paths = {path.relative_to(checkout).as_posix() for path in files.buffers if checkout in path.parents}
    unsaved = repository.not_ignored([path for path in open_paths - suspects if not base.has(path)])
    paths = {*suspects, *filter(base.has, open_paths), *filter(_is_own, unsaved)}
    return {
        path: disk if disk.has(path) else None
        for path in sorted(paths)
        if checkout / path not in apart and _differs(base, disk, checkout, path)
    }


def _is_own(path: str) -> bool:
    return INSTALLED.isdisjoint(path.split("/"))


def _suspects(base: CommitTree) -> frozenset[str]:
    """The files that may differ from the base. Git looks at every file of the checkout to tell."""
    repository = base.repository
    return frozenset((*repository.maybe_modified(base.commit), *filter(_is_own, repository.untracked())))


def _with_edits(
    base: CommitTree, checkout: Path, suspects: frozenset[str], changed: Set[Path]
) -> frozenset[str] | None:
    """The suspects now, or None unless all that happened is to known files, or to ones that came and went."""
    edited = set()
    for file in changed:
        if file.is_relative_to(base.repository.git_dir) or checkout.is_relative_to(file):
            return None
        if not file.is_relative_to(checkout):
            continue
        path = file.relative_to(checkout).as_posix()
        if file.name.startswith(".git") or file.is_dir() or any(base.listing(path)):
            return None
        if base.has(path):
            edited.add(path)
        elif path not in suspects and os.path.lexists(file):
            return None
    return suspects | edited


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
