"""What every kind of tree offers."""

import hashlib
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from specgap.model import Place, Span, SpecgapError
from specgap.trees.limits import MAX_FILES, TOO_MANY

Suffix = str | tuple[str, ...]
"""How a file's name ends, or several such endings."""


class Listing(NamedTuple):
    """The sorted names directly inside a folder."""

    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()


class Tree(ABC):
    """An unchanging set of files. Paths are relative, with forward slashes; the root is ""."""

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if there is no such file."""

    @abstractmethod
    def listing(self, folder: str) -> Listing:
        """What the folder holds. It is empty if there is no such folder."""

    def has(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        files = self.listing(folder).files
        at = bisect_left(files, name)
        return files[at : at + 1] == (name,)

    def content_id(self, path: str) -> str | None:
        """A hash of the file's bytes, or None if there is no such file."""
        data = self.read(path)
        return None if data is None else blob_id(data)

    def folder_id(self, folder: str) -> str | None:
        """A hash of all that is below the folder, if there is one to be had without reading it."""
        return None

    def search(self, words: frozenset[str], suffix: Suffix) -> tuple[str, ...]:
        """The sorted paths that end in `suffix` and hold one of the words, whole.

        This reads the whole tree, so ask once for all the open words.
        """
        return self.search_among((path for path in self.walk() if path.endswith(suffix)), words)

    def locate(self, path: str, span: Span) -> Place | None:
        """Where the user can see this span, if it is in a file on disk."""
        return None

    def file(self, path: str) -> Path | None:
        """The file on disk that has this content, unless it exists only in a patch or a commit."""
        return None

    def walk(self, folder: str = "") -> Iterator[str]:
        """Every file below the folder."""
        pending, seen = [folder], 0
        while pending:
            current = pending.pop()
            listing = self.listing(current)
            if (seen := seen + len(listing.files) + len(listing.folders)) > MAX_FILES:
                raise SpecgapError(TOO_MANY)
            yield from (join(current, name) for name in listing.files)
            pending += [join(current, name) for name in reversed(listing.folders)]

    def search_among(self, paths: Iterable[str], words: frozenset[str]) -> tuple[str, ...]:
        if not words:
            return ()
        pattern = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(re.escape(word.encode()) for word in words))
        return tuple(sorted(path for path in paths if pattern.search(self.read(path) or b"")))


def words_in(tree: Tree, words: frozenset[str], suffix: Suffix) -> frozenset[str]:
    """Those of the words that some file holds."""
    left = set(words)
    for path in tree.search(words, suffix):
        left.difference_update(re.findall(r"\w+", decode(tree.read(path) or b"")))
        if not left:
            break
    return words - left


def changed_files(old: Tree, new: Tree, is_wanted: Callable[[str], bool], folder: str = "") -> Iterator[str]:
    """The wanted files of the old tree or the new that are not the same in both."""
    if (known := old.folder_id(folder)) and known == new.folder_id(folder):
        return
    ours, theirs = old.listing(folder), new.listing(folder)
    files = filter(is_wanted, (join(folder, name) for name in sorted({*ours.files, *theirs.files})))
    yield from (path for path in files if old.content_id(path) != new.content_id(path))
    for name in sorted({*ours.folders, *theirs.folders}):
        yield from changed_files(old, new, is_wanted, join(folder, name))


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def ancestors(folder: str) -> Iterator[str]:
    """The folder, then each one above it, ending with the root."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def blob_id(data: bytes) -> str:
    """The id that git gives these bytes, so that a file has one id in every kind of tree."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def decode(data: bytes) -> str:
    """Source code as text. Every position in a file counts in this text."""
    return data.decode("utf-8-sig", errors="replace")
