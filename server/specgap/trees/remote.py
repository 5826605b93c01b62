"""Getting a repository from a remote. Only `specgap clone` comes here."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from specgap.model import SpecgapError
from specgap.trees.repository import Repository, environment

PROTOCOLS = "https:http:ssh:git:file"
"""The others run programs that the address names."""
MARK = "specgap.cloned"
CLONED_KEY = re.compile(
    r"core\.(?:repositoryformatversion|filemode|bare|ignorecase|precomposeunicode|symlinks|logallrefupdates)"
    rf"|extensions\.(?:objectformat|refstorage)|remote\.origin\.url|{re.escape(MARK)}"
)
"""What `git clone` sets. Anyone can write the mark, and other settings can make a fetch run programs."""
HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def clone(url: str, path: Path) -> None:
    """A bare clone, which appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        _git(
            "clone",
            "--bare",
            "--quiet",
            "--template=",
            f"--config={MARK}=true",
            "--",
            url,
            str(scratch / "git"),
        )
        (scratch / "git").rename(path)
    finally:
        shutil.rmtree(scratch)


def is_ours(repository: Repository) -> bool:
    """Whether `clone` made it. Any other repository is only read."""
    keys = _git(*_inside(repository), "config", "--local", "--name-only", "--list").split("\n")
    return MARK in keys and all(map(CLONED_KEY.fullmatch, keys))


def address(repository: Repository) -> str:
    """Where it was cloned from."""
    return _git(*_inside(repository), "config", "--local", "remote.origin.url")


def fetch(repository: Repository, url: str, revisions: list[str]) -> None:
    """Bring branches and tags up to date, then ask by hash for the commits that none of them leads to."""
    command = (*_inside(repository), "fetch", "--quiet", "--tags", "--force", "--", url)
    _git(*command, "+refs/heads/*:refs/heads/*")
    for revision in revisions:
        if HASH.fullmatch(revision) and repository.commit(revision) is None:
            _git(*command, f"{revision}:refs/specgap/{revision}", check=False)


def _inside(repository: Repository) -> tuple[str, ...]:
    return "-C", str(repository.git_dir), "--git-dir=.", "-c", f"core.hooksPath={os.devnull}"


def _git(*arguments: str, check: bool = True) -> str:
    # GitHub answers a name that does not exist by asking for a password.
    settings = {"GIT_ALLOW_PROTOCOL": PROTOCOLS, "GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(
            ["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True, env=environment() | settings
        )
    except FileNotFoundError as error:
        raise SpecgapError("git is not on PATH") from error
    except ValueError as error:
        raise SpecgapError("an address cannot hold a NUL character") from error
    if check and done.returncode:
        lines = os.fsdecode(done.stderr).strip().split("\n")
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
        raise SpecgapError(cause.removeprefix("fatal: "))
    return os.fsdecode(done.stdout).strip()
