"""Reading a git repository, without writing to it or reaching a remote."""

import atexit
import contextlib
import os
import select
import subprocess
import sys
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO

from specgap.model import Place, SpecgapError
from specgap.trees.files import absolute
from specgap.trees.limits import MAX_FILE_BYTES, too_large

GIT = ("git", "-c", "core.fsmonitor=false")
SEALED = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
"""A repository's own settings can overrule `protocol.allow`, but not these."""
MAX_SECONDS = 120
LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
READERS_KEPT = 4
FRUGAL = [
    ("core.packedGitWindowSize", "2m"),
    ("core.packedGitLimit", "16m"),
    ("core.deltaBaseCacheLimit", "24m"),
]
"""A reader that runs for long would otherwise come to hold its repository's whole pack in memory."""

Settings = Sequence[tuple[str, str]]

_readers: OrderedDict[Path, subprocess.Popen[bytes]] = OrderedDict()
_readers_lock = threading.Lock()


class TooLarge(SpecgapError):
    pass


class Repository:
    """`checkout` is the top of its working tree, or None if it is bare."""

    def __init__(self, path: Path) -> None:
        stamp = _stamp(path)
        lines = _locate_once(path, stamp) if stamp else _locate(path)
        inside, git_dir, common_dir, up = [*os.fsdecode(lines).split("\n"), ""][:4]
        self.git_dir = absolute(path / git_dir)
        self.common_dir = absolute(path / common_dir)
        # `core.worktree` can name any folder, which is a checkout only if it has a `.git` of its own.
        is_checkout = inside == "true" and os.path.lexists(path / up / ".git")
        self.checkout = absolute(path / up) if is_checkout else None
        self.path = self.checkout or self.git_dir

    def commit(self, revision: str) -> str | None:
        """The full hash that a revision names now."""
        if not revision.isprintable():
            return None
        found = self._ask(f"{revision}^{{commit}}", MAX_FILE_BYTES)
        return found[0] if found else None

    def object(self, name: str, limit: int | None = None) -> bytes | None:
        """Raises `TooLarge` if it has more bytes than the limit."""
        found = self._ask(name, limit)
        return found[1] if found else None

    def changed(self, old: str, new: str) -> list[str]:
        return self._paths("diff-tree", "-r", "--no-renames", "--name-only", "-z", old, new, "--")

    def maybe_modified(self, commit: str) -> list[str]:
        """Tracked files that differ from the commit, and those whose time stamps say that they might."""
        options = ("--no-renames", "--ignore-submodules", "--name-only", "-z")
        return self._paths("diff-index", *options, commit, "--", settings=self._filters_off())

    def untracked(self) -> list[str]:
        """Files that are neither tracked nor ignored."""
        return [path for path in self._paths("ls-files", "-oz", "--exclude-standard") if path[-1] != "/"]

    def not_ignored(self, paths: list[str]) -> list[str]:
        if not paths:
            return []
        listed = b"".join(os.fsencode(path) + b"\0" for path in paths)
        ignored = _run(self.path, "check-ignore", "-z", "--stdin", stdin=listed, check=False).split(b"\0")
        return [path for path in paths if os.fsencode(path) not in ignored]

    def grep(self, commit: str, words: frozenset[str], suffixes: Sequence[str]) -> list[str]:
        patterns = "\n".join(sorted(words)).encode()
        options = ("-lwFz", "--no-color", "--no-recurse-submodules", "-f", "-")
        globs = (f"*{suffix}" for suffix in suffixes)
        found = _run(self.path, "grep", *options, commit, "--", *globs, stdin=patterns, check=False)
        return [os.fsdecode(hit).removeprefix(f"{commit}:") for hit in found.split(b"\0")[:-1]]

    def _paths(self, *arguments: str, settings: Settings = ()) -> list[str]:
        return [
            os.fsdecode(path) for path in _run(self.path, *arguments, settings=settings).split(b"\0")[:-1]
        ]

    def _filters_off(self) -> Settings:
        """To compare a file, git would run it through any program that the repository names as a filter."""
        keys = _run(self.path, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", check=False)
        return [(os.fsdecode(key), "") for key in keys.split(b"\0")[:-1]]

    def _ask(self, name: str, limit: int | None) -> tuple[str, bytes] | None:
        with _readers_lock:
            # A reader that has run for long may predate a new clone at the same path.
            was_running = self.git_dir in _readers
            return self._ask_reader(name, limit) or (self._ask_reader(name, limit) if was_running else None)

    def _ask_reader(self, name: str, limit: int | None) -> tuple[str, bytes] | None:
        reader = _reader(self.git_dir)
        assert reader.stdin
        assert reader.stdout
        with contextlib.suppress(BrokenPipeError):
            reader.stdin.write(os.fsencode(name) + b"\n")
            reader.stdin.flush()
            if not _answers(reader.stdout):
                _close(_readers.pop(self.git_dir))
                raise _too_slow("cat-file", self.path)
            header = reader.stdout.readline().split()
            if len(header) == 3 and header[2].isdigit():
                if limit and int(header[2]) > limit:
                    _close(_readers.pop(self.git_dir))
                    raise TooLarge(f"the object `{name}` is {too_large(limit)}", Place(self.path))
                return header[0].decode(), reader.stdout.read(int(header[2]) + 1)[:-1]
        _close(_readers.pop(self.git_dir))
        return None


def environment(settings: Settings = ()) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in LOCATING_VARIABLES}
    first = int(kept.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(settings, first):
        kept |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    kept["GIT_CONFIG_COUNT"] = str(first + len(settings))
    return kept | SEALED


def _locate(path: Path) -> bytes:
    return _run(path, "rev-parse", "--is-inside-work-tree", "--git-dir", "--git-common-dir", "--show-cdup")


@lru_cache(maxsize=256)
def _locate_once(path: Path, stamp: object) -> bytes:
    """The tasks of a data set open the same few repositories, and a process costs more than a small audit."""
    return _locate(path)


def _stamp(path: Path) -> tuple[tuple[int, int], ...] | None:
    """What changes if the repository at this very path is replaced or set up otherwise."""
    git_dir = path / ".git" if os.path.lexists(path / ".git") else path
    try:
        names = ("HEAD", "objects", *(["config"] if (git_dir / "config").exists() else []))
        return tuple((each.st_ino, each.st_ctime_ns) for each in ((git_dir / name).stat() for name in names))
    except OSError:
        return None


def _run(
    folder: Path, *arguments: str, stdin: bytes = b"", check: bool = True, settings: Settings = ()
) -> bytes:
    try:
        command = [*GIT, "-C", str(folder), *arguments]
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=environment(settings), timeout=MAX_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise _too_slow(arguments[0], folder) from error
    except FileNotFoundError as error:
        raise SpecgapError(
            "git is needed to read this repository, and is not on PATH", Place(folder)
        ) from error
    if check and done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise SpecgapError(cause.removeprefix("fatal: "), Place(folder))
    return done.stdout


def _too_slow(command: str, folder: Path) -> SpecgapError:
    return SpecgapError(f"`git {command}` took longer than the limit of {MAX_SECONDS} seconds", Place(folder))


def _answers(output: IO[bytes]) -> bool:
    """Git waits for ever on an object that is a named pipe. Windows has none among its files."""
    if sys.platform == "win32":
        return True
    waiting = select.poll()
    waiting.register(output, select.POLLIN)
    return bool(waiting.poll(1000 * MAX_SECONDS))


def _reader(git_dir: Path) -> subprocess.Popen[bytes]:
    """One process serves all of a repository's objects: starting one per object costs 6 ms each."""
    if git_dir not in _readers:
        _readers[git_dir] = subprocess.Popen(
            [*GIT, "-C", str(git_dir), "--git-dir=.", "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment(FRUGAL),
        )
        if len(_readers) > READERS_KEPT:
            _close(_readers.popitem(last=False)[1])
    _readers.move_to_end(git_dir)
    return _readers[git_dir]


def _close(reader: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), reader:
        reader.kill()


@atexit.register
def _close_all() -> None:
    while _readers:
        _close(_readers.popitem()[1])
