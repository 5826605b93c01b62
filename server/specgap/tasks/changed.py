"""Which tasks differ from what a revision of their repository has."""

import hashlib
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from specgap.model import Place, SpecgapError
from specgap.tasks.manifest import MANIFEST, read_settings
from specgap.tasks.rows import RowTask, read_rows
from specgap.tasks.task import Source
from specgap.trees.commit import CommitTree
from specgap.trees.files import Changes, Files, absolute
from specgap.trees.repository import Repository
from specgap.trees.worktree import worktree_change


class Revision:
    """What a checkout has changed since a revision, committed or not. Its paths have no links in them."""

    def __init__(self, repository: Repository, revision: str) -> None:
        if repository.checkout is None:
            raise SpecgapError("--changed-since needs a working tree", Place(repository.path))
        self.checkout = checkout = repository.checkout
        commit = repository.commit(revision)
        if commit is None and revision != "HEAD":
            cause = f"--changed-since: this repository has no commit `{revision}`"
            raise SpecgapError(f"{cause}; if it is a shallow clone, fetch more history", Place(checkout))
        # Before the first commit there is no HEAD, and everything is new.
        self._tree = CommitTree(repository, commit) if commit else None
        paths = []
        if self._tree:
            paths = [checkout / path for path in worktree_change(self._tree, checkout, Files(), ())]
            touched = (*repository.maybe_modified(self._tree.commit), *repository.untracked())
            paths += [checkout / path for path in touched if (checkout / path).is_symlink()]
        self.changes = Changes(paths)
        self._old_rows = cache(self._read_rows)

    def lacks(self, home: Path) -> bool:
        """Whether this is only on disk, as a new task is, or an ignored one, or one in a submodule."""
        path = "/".join(home.relative_to(self.checkout).parts)
        return home.exists() and not (self._tree and (self._tree.has(path) or any(self._tree.listing(path))))

    def has_row(self, row: RowTask) -> bool:
        """Whether its data file had this very row, on whichever line."""
        return _digest(row) in self._old_rows(row.home)

    def _read_rows(self, home: Path) -> set[bytes]:
        assert self._tree
        with tempfile.TemporaryDirectory() as folder:
            old = Path(folder, home.name)
            try:
                old.write_bytes(self._tree.read(home.resolve().relative_to(self.checkout).as_posix()) or b"")
                # A reader keeps only the fields that are audited, and these may be among them.
                if fields := read_settings(home.parent, Files()).dataset.text:
                    old.with_name(MANIFEST).write_text(f"[dataset]\ntext = {json.dumps(fields)}\n")
                return set(map(_digest, read_rows(old)))
            except SpecgapError:
                return set()


def changed_since(
    revision: str, roots: Sequence[Path], repos: Path | None, sources: Sequence[Source]
) -> list[Source]:
    """The tasks that changed or that follow one that did. One that may have changed is kept."""
    repositories = {repository.path: repository for repository in map(_repository, roots)}
    revisions = [Revision(repositories[path], revision) for path in sorted(repositories, reverse=True)]
    later: dict[Source, list[Source]] = defaultdict(list)
    seen, pending, changed = set(sources), list(sources), []
    while pending:
        source = pending.pop()
        files, after = _inputs(source, repos)
        if _differs(source, files, revisions):
            changed.append(source)
        for earlier in after:
            later[earlier].append(source)
        pending += set(after) - seen
        seen.update(after)
    kept = set(changed)
    while changed:
        heirs = set(later[changed.pop()]) - kept
        kept |= heirs
        changed += heirs
    return [source for source in sources if source in kept]


def _repository(root: Path) -> Repository:
    folder = absolute(root).resolve()
    try:
        return Repository(folder if folder.is_dir() else folder.parent)
    except SpecgapError as error:
        raise SpecgapError(f"--changed-since needs a git checkout: {error.cause}", Place(root)) from error


def _inputs(source: Source, repos: Path | None) -> tuple[Files, tuple[Source, ...]]:
    """What reading the task looks at, and the tasks just before it."""
    files = Files()
    after: tuple[Source, ...] = ()
    try:
        after = source.brief(files).after
        source.code(files, repos)
    except (SpecgapError, OSError):
        # Reading stopped short of some inputs. If the task is kept, its audit reports why.
        files.depend_on(source.home)
    return files, after


def _differs(source: Source, files: Files, revisions: Sequence[Revision]) -> bool:
    home = source.home.resolve()
    revision = next((revision for revision in revisions if home.is_relative_to(revision.checkout)), None)
    if revision is None or revision.lacks(home) or any(map(_is_git_folder, files.inputs)):
        return True
    paths = {spelling for path in files.inputs for spelling in _spellings(path)}
    if isinstance(source, RowTask):
        if home in revision.changes.paths and not revision.has_row(source):
            return True
        paths = {*paths, *_spellings(source.home)} - {home}
    real = Files()
    for path in paths:
        real.depend_on(path)
    return real.is_affected(revision.changes)


def _spellings(path: Path) -> Iterator[Path]:
    """The file, and each link on the way to it, which may have led elsewhere."""
    yield path.resolve()
    yield from (step.parent.resolve() / step.name for step in (path, *path.parents) if step.is_symlink())


def _is_git_folder(path: Path) -> bool:
    """A task depends on one if it names a branch or a working tree, and where those stood is not recorded."""
    return (path / "HEAD").is_file() and (path / "refs").is_dir()


def _digest(row: RowTask) -> bytes:
    return hashlib.sha256(row.data).digest()
