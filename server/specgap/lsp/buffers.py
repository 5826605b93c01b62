"""An open file, and how long to wait before auditing an edit to it."""

import re
from dataclasses import dataclass
from pathlib import Path

from specgap.positions import differing
from specgap.trees.tree import decode

PROSE = (".md", ".markdown", ".rst", ".txt")
PAUSE_AFTER_EDIT = 0.15
PAUSE_IN_WORD = 1.2


@dataclass(frozen=True)
class Buffer:
    """`stamp` is its file's when that was last looked at, and None if there was no file."""

    uri: str
    version: int
    text: str
    is_unsaved: bool
    stamp: tuple[int, ...] | None = None


def stamp_of(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def differs_from_disk(path: Path, text: str) -> bool:
    try:
        return decode(path.read_bytes()).splitlines() != text.removeprefix("\ufeff").splitlines()
    except OSError:
        return True


def pause(path: Path, old: str, new: str) -> float:
    """Seconds of quiet to wait for. A name that is still being typed parses, and looks like a missing one."""
    if path.suffix.lower() in PROSE:
        return 0
    start, end, added = differing(old, new)
    removed = old[start:end]
    is_in_word = re.fullmatch(r"\w*", removed) and re.fullmatch(r"\w+", added or new[start - 1 : start])
    return PAUSE_IN_WORD if is_in_word else PAUSE_AFTER_EDIT
