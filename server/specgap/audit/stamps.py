"""Telling from the file system's own records whether files and folders have changed."""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

Stamps = dict[str, str]

MOST_FILES = 20_000
"""A folder with more takes about as long to stamp as its task does to audit."""
CLOCK_TICK_NS = 20_000_000


def stamps_of(paths: Iterable[Path | str], unchanged_since: int | None = None) -> Stamps | None:
    """None if a folder is too large, or if something was written so late that a reader may have missed it."""
    stamps = {}
    for path in map(str, paths):
        found = list(islice(_statuses(path), MOST_FILES + 1))
        latest = max((status.st_ctime_ns for _, status in found), default=0)
        if len(found) > MOST_FILES or (unchanged_since and latest > unchanged_since - CLOCK_TICK_NS):
            return None
        facts = sorted((name, s.st_size, s.st_ino, s.st_mtime_ns, s.st_ctime_ns) for name, s in found)
        stamps[path] = hashlib.blake2b(ascii(facts).encode(), digest_size=12).hexdigest()
    return stamps


def _statuses(top: str) -> Iterator[tuple[str, os.stat_result]]:
    below = (f"{folder}/{name}" for folder, folders, names in os.walk(top) for name in folders + names)
    for path in chain([top], below):
        with contextlib.suppress(OSError):
            yield path, Path(path).stat()
