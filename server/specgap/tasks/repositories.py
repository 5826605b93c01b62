"""Finding the repository and commit that a task names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from specgap.model import Place, SpecgapError
from specgap.trees.commit import CommitTree
from specgap.trees.files import Files, absolute
from specgap.trees.repository import Repository

OWNER_AND_NAME = re.compile(r"\w[\w.-]*/(?!\.(?:\.|[Gg][Ii][Tt])?$)[\w.-]+")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("SPECGAP_CACHE") or user_cache_path("specgap"))


def given_roots(repos: Path | None) -> list[Path]:
    """The folders of repositories that the user has named, in the order that they are tried."""
    return [absolute(Path(root)) for root in (repos, os.environ.get("SPECGAP_REPOS")) if root]


def places_of(name: str, repos: Path | None, at: Place | None = None) -> Iterator[Path]:
    """Where the repository `owner/name` may be: under `--repos`, `$SPECGAP_REPOS` or the cache."""
    if not OWNER_AND_NAME.fullmatch(name):
        raise SpecgapError(f"the repository `{name}` is not of the form `owner/name`", at)
    for root in [*given_roots(repos), None]:
        path = absolute((root or cache_folder() / "repos") / name)
        yield from (path, path.with_name(f"{path.name}.git"))


def find_named(name: str, files: Files, repos: Path | None, at: Place) -> Repository:
    tried = []
    for path in places_of(name, repos, at):
        if is_repository(path):
            return Repository(path)
        files.depend_on(path)
        tried.append(str(path))
    cause = f"the repository `{name}` is not at {' or '.join(dict.fromkeys(tried[::2]))}"
    raise SpecgapError(
        f"{cause}; run `specgap clone`, or set --repos or SPECGAP_REPOS to the folder that holds it", at
    )


def is_named(name: str, folder: Path) -> bool:
    """Whether a task in this folder means `owner/name` rather than a path."""
    return bool(OWNER_AND_NAME.fullmatch(name)) and not is_repository(folder / name)


def find_repository(name: str, folder: Path, files: Files, repos: Path | None, at: Place) -> Repository:
    """The repository at a path from the task's folder, or else by `owner/name`."""
    if "\0" in name:
        raise SpecgapError("a path cannot hold a NUL character", at)
    path = absolute(folder / os.path.expanduser(name))  # noqa: PTH111
    if is_named(name, folder):
        files.depend_on(path)
        return find_named(name, files, repos, at)
    try:
        return Repository(path)
    except SpecgapError as error:
        files.depend_on(path)
        raise SpecgapError(f"cannot open the repository `{name}`: {error.cause}", at) from error


def find_commit(repository: Repository, revision: str, files: Files, at: Place) -> CommitTree:
    commit = repository.commit(revision)
    if commit is None or not commit.startswith(revision):
        # A branch moves, and a missing commit may be fetched.
        files.depend_on(repository.git_dir)
        files.depend_on(repository.common_dir)
    if commit is None:
        raise SpecgapError(f"the repository {repository.path} has no commit `{revision}`", at)
    return CommitTree(repository, commit)


def is_repository(path: Path) -> bool:
    """`Path.exists` raises on a name that is too long."""
    is_bare = os.path.isfile(path / "HEAD") and os.path.isdir(path / "objects")  # noqa: PTH112, PTH113
    return is_bare or os.path.exists(path / ".git")  # noqa: PTH110
