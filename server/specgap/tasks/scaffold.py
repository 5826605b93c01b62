"""The files of a new task."""

import os
from pathlib import Path

import tomlkit

from specgap.model import Place, SpecgapError
from specgap.tasks.folder import TEXT, WORKTREE
from specgap.tasks.manifest import MANIFEST, VERSION
from specgap.tasks.repositories import OWNER_AND_NAME, find_commit, find_repository
from specgap.trees.files import Files, absolute
from specgap.trees.repository import Repository

BLANK_TEXT = "# Title\n\nWhat should the solver change, and how should the result behave?\n"


def scaffold(
    folder: Path, repo: str | None, base: str | None, commit: str | None, repos: Path | None, start: Path
) -> dict[Path, str]:
    """The files to create. A text that exists is kept, and a manifest that exists is an error.

    The change is the working tree, unless it is a commit that the checkout is not on. `start` is where the
    user is, from which `repo` is a path.
    """
    folder, files = absolute(folder), Files()
    at = Place(folder)
    if os.path.lexists(folder / MANIFEST):
        raise SpecgapError("already exists, and is left as it is", Place(folder / MANIFEST))
    repository = (
        find_repository(repo, start, files, repos, at) if repo else _nearest_repository(folder, start)
    )
    solved = find_commit(repository, commit, files, at).commit if commit else None
    first = find_commit(repository, base or (f"{commit}^" if commit else "HEAD"), files, at).commit
    if solved is None and repository.checkout is None:
        raise SpecgapError("a bare repository has no working tree; give --commit", Place(repository.path))
    is_checked_out = solved is None or (repository.checkout and repository.commit("HEAD") == solved)
    change = f'"{WORKTREE}"' if is_checked_out else f'{{ rev = "{solved}" }}'
    is_named = repo and OWNER_AND_NAME.fullmatch(repo) and not (start / repo).exists()
    location = repo if repo and is_named else Path(os.path.relpath(repository.path, folder)).as_posix()
    manifest = (
        f'version = {VERSION}\n\n[task]\ntext = "{TEXT}"\n'
        f'base = {{ repo = {tomlkit.string(location).as_string()}, rev = "{first}" }}\nchange = {change}\n'
    )
    text = (
        {} if os.path.lexists(folder / TEXT) else {folder / TEXT: _message(repository, solved) or BLANK_TEXT}
    )
    return {**text, folder / MANIFEST: manifest}


def _nearest_repository(folder: Path, start: Path) -> Repository:
    for path in (next(path for path in (folder, *folder.parents) if path.is_dir()), start):
        try:
            return Repository(path)
        except SpecgapError as error:
            cause = error.cause
    raise SpecgapError(f"{cause}; run this in a checkout of the project, or give --repo", Place(folder))


def _message(repository: Repository, commit: str | None) -> str | None:
    """A commit's message, as a first draft."""
    data = repository.object(commit) if commit else None
    message = data.partition(b"\n\n")[2].decode(errors="replace").strip() if data else ""
    return f"# {message}\n" if message else None
