"""A git commit as a tree. Nothing is checked out."""

import os
import re
from typing import NamedTuple

from specgap.model import Place, SpecgapError
from specgap.shelf import Shelf
from specgap.trees.limits import (
    MAX_DEPTH,
    MAX_FILE_BYTES,
    MAX_FILES,
    TOO_DEEP,
    TOO_MANY,
    most_bytes,
    too_large,
)
from specgap.trees.overlay import Change
from specgap.trees.repository import Repository, TooLarge
from specgap.trees.tree import Listing, Suffix, Tree


class AbsentObject(SpecgapError):
    """A partial clone lacks this file, or it is too large. That matters only if the audit reads it."""


class Folder(NamedTuple):
    """Object ids by name. Links and submodules are left out."""

    files: dict[str, str]
    folders: dict[str, str]
    listing: Listing


NO_FOLDER = Folder({}, {}, Listing())
NOT_NAMES = frozenset({b".", b"..", b".git"})
"""Git stores these, but would not check them out."""

_KEPT = Shelf(12 << 20)
"""Files, folders and searches by git's ids, since most are the same at the next save or in the next task."""
FOLDER_BULK = 4


class CommitTree(Tree):
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit
        self._folders: dict[str, Folder] = {}
        self._entries = 0

    def content_id(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        return self._folder(folder).files.get(name)

    def folder_id(self, folder: str) -> str | None:
        above, _, name = folder.rpartition("/")
        return self._folder(above).folders.get(name) if folder else f"{self.commit}^{{tree}}"

    def read(self, path: str) -> bytes | None:
        if (content_id := self.content_id(path)) is None:
            return None
        key = self.repository.git_dir, content_id, (limit := most_bytes(path))
        return _KEPT.get(key, lambda: (data := self._object(content_id, path, limit), len(data)))

    def listing(self, folder: str) -> Listing:
        return self._folder(folder).listing

    def search(self, words: frozenset[str], suffix: Suffix) -> tuple[str, ...]:
        def find() -> tuple[tuple[str, ...], int]:
            hits = self.repository.grep(self.commit, words, (suffix,) if isinstance(suffix, str) else suffix)
            return tuple(sorted(hits)), FOLDER_BULK * sum(map(len, (*hits, *words)))

        return _KEPT.get((self.repository.git_dir, self.commit, words, suffix), find) if words else ()

    def change_from(self, base: "CommitTree") -> Change:
        paths = self.repository.changed(base.commit, self.commit)
        return {path: self if self.has(path) else None for path in paths}

    def _folder(self, folder: str) -> Folder:
        if folder not in self._folders:
            if folder.count("/") >= MAX_DEPTH:
                raise SpecgapError(f"`{folder[:60]}…` {TOO_DEEP}", Place(self.repository.path))
            if (tree := self.folder_id(folder)) is None:
                return NO_FOLDER

            def parse() -> tuple[Folder, int]:
                data = self._object(tree, folder, MAX_FILE_BYTES)
                return _parse_folder(data, len(self.commit) // 2), FOLDER_BULK * len(data)

            parsed = _KEPT.get(tree, parse)
            # A few objects can stand for any number of folders.
            self._entries += len(parsed.files) + len(parsed.folders)
            if self._entries > MAX_FILES:
                raise SpecgapError(TOO_MANY, Place(self.repository.path))
            self._folders[folder] = parsed
        return self._folders[folder]

    def _object(self, name: str, path: str, limit: int) -> bytes:
        try:
            data = self.repository.object(name, limit)
        except TooLarge as error:
            cause = f"`{path or '.'}` at {self.commit[:10]} is {too_large(limit)}"
            raise AbsentObject(cause, Place(self.repository.path)) from error
        if data is None:
            cause = f"this clone lacks the content of `{path or '.'}` at {self.commit[:10]}"
            raise AbsentObject(cause, Place(self.repository.path))
        return data


def _parse_folder(data: bytes, id_length: int) -> Folder:
    files: dict[str, str] = {}
    folders: dict[str, str] = {}
    for mode, name, object_id in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % id_length, data):
        if name in NOT_NAMES or b"/" in name:
            continue
        if mode.startswith(b"100"):
            files[os.fsdecode(name)] = object_id.hex()
        elif mode.lstrip(b"0") == b"40000":
            folders[os.fsdecode(name)] = object_id.hex()
    return Folder(files, folders, Listing(tuple(sorted(files)), tuple(sorted(folders))))
