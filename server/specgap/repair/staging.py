"""Writing a file or a folder so that it appears whole or not at all."""

import contextlib
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from specgap.model import Place, SpecgapError
from specgap.trees.roots import real

NAME_KEPT = 50
"""So many characters leave room for the rest of a draft's name, within the 255 bytes that a name may have."""
UNSEARCHED = "__pycache__"
"""No search for tasks enters a folder of this name, so half a copy that a kill left is never audited."""


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A reader sees the old file or the new one. A link to it, its permissions and its owner are kept."""
    with _draft(path) as (draft, target):
        with created(draft, like=target) as stream:
            yield stream
        draft.replace(target)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """An empty folder, which takes the path's name in the end. There may be an empty one at the path."""
    with _draft(path) as (draft, target):
        folder = draft / UNSEARCHED
        folder.mkdir(parents=True)
        if target.is_dir():
            shutil.copymode(target, folder)
        yield folder
        if os.name == "nt" and target.is_dir():
            target.rmdir()
        folder.replace(target)


@contextmanager
def created(path: Path, like: Path) -> Iterator[IO[bytes]]:
    """A file that is never more open than the other, and is on the disk in the end."""
    old = like.stat() if like.exists() else None
    mode = stat.S_IMODE(old.st_mode) if old else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        if old:
            # Only root may give a file away, and Windows has no such call.
            with contextlib.suppress(OSError, AttributeError):
                os.fchown(stream.fileno(), -1, old.st_gid)
                os.fchown(stream.fileno(), old.st_uid, -1)
            path.chmod(mode)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    """An unused name, of which nothing is left afterwards, beside what the path leads to."""
    target = real(path)
    start = f".{target.name[:NAME_KEPT]}."
    draft = target.with_name(f"{start}{os.getpid()}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _sweep(draft, start)
        yield draft, target
    except OSError as error:
        is_input = error.filename and not str(error.filename).startswith(str(draft))
        is_input = is_input and not str(error.filename2).startswith(str(draft))
        cause = f"{error.strerror or error}{f': {error.filename}' if is_input else ''}"
        raise SpecgapError(f"cannot be written: {cause}", Place(path)) from error
    finally:
        _remove(draft)


def _sweep(draft: Path, start: str) -> None:
    """Remove the drafts of runs that were killed. In a container, they may have had this run's number."""
    with contextlib.suppress(OSError):
        pattern = re.compile(rf"{re.escape(start)}(\d{{1,9}})\.[0-9a-f]{{8}}\.tmp")
        for found in filter(None, map(pattern.fullmatch, os.listdir(draft.parent))):  # noqa: PTH208
            from psutil import pid_exists

            if int(found[1]) == os.getpid() or not pid_exists(int(found[1])):
                _remove(draft.with_name(found[0]))


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        path.unlink()
