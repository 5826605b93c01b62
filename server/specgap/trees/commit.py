"""A git commit as a tree. Nothing is checked out."""

import os
import re
from collections import OrderedDict
from typing import NamedTuple

from specgap.model import Place, SpecgapError
from specgap.trees.limits import MAX_DEPTH, MAX_FILE_BYTES, TOO_DEEP, most_bytes, too_large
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
FOLDERS_KEPT = 4096
NOT_NAMES = frozenset({b".", b"..", b".git"})
"""Git stores these, but would not check them out."""

_recent: OrderedDict[str, Folder] = OrderedDict()
"""Folders by their ids, since most are the same in the next task's commit."""


class CommitTree(Tree):
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit
        self._folders: dict[str, Folder] = {}
        self._searches: dict[tuple[frozenset[str], Suffix], tuple[str, ...]] = {}

    def content_id(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        return self._folder(folder).files.get(name)

    def read(self, path: str) -> bytes | None:
        content_id = self.content_id(path)
        return None if content_id is None else self._object(content_id, path, most_bytes(path))

    def listing(self, folder: str) -> Listing:
        return self._folder(folder).listing

    def search(self, words: frozenset[str], suffix: Suffix) -> tuple[str, ...]:
        if (words, suffix) not in self._searches:
            suffixes = (suffix,) if isinstance(suffix, str) else suffix
            hits = self.repository.grep(self.commit, words, suffixes) if words else []
            self._searches[words, suffix] = tuple(sorted(hits))
        return self._searches[words, suffix]

    def change_from(self, base: "CommitTree") -> Change:
        paths = self.repository.changed(base.commit, self.commit)
        return {path: self if self.has(path) else None for path in paths}

    def _folder(self, folder: str) -> Folder:
        if folder not in self._folders:
            if folder.count("/") >= MAX_DEPTH:
                raise SpecgapError(f"`{folder[:60]}…` {TOO_DEEP}", Place(self.repository.path))
            above, _, name = folder.rpartition("/")
            tree = self._folder(above).folders.get(name) if folder else f"{self.commit}^{{tree}}"
            if tree is None:
                return NO_FOLDER
            if (parsed := _recent.pop(tree, None)) is None:
                parsed = _parse_folder(self._object(tree, folder, MAX_FILE_BYTES), len(self.commit) // 2)
            self._folders[folder] = _recent[tree] = parsed
            if len(_recent) > FOLDERS_KEPT:
                _recent.popitem(last=False)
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
