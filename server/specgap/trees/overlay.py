"""A tree with some files replaced, added or deleted."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from specgap.model import Place, Span
from specgap.trees.tree import Listing, Suffix, Tree, join

Change = Mapping[str, Tree | None]
"""For each changed path, the tree that has its new content, or None if it is deleted."""


class Overlay(Tree):
    def __init__(self, base: Tree, change: Change) -> None:
        self._base = base
        self._change = change
        self._listings: dict[str, Listing] = {}
        self._touched: dict[str, set[str]] = defaultdict(set)
        for path in change:
            while path:
                path, _, name = path.rpartition("/")
                self._touched[path].add(name)

    @property
    def parts(self) -> tuple[Tree, Change]:
        return self._base, self._change

    def read(self, path: str) -> bytes | None:
        tree = self._change.get(path, self._base)
        return tree.read(path) if tree else None

    def content_id(self, path: str) -> str | None:
        tree = self._change.get(path, self._base)
        return tree.content_id(path) if tree else None

    def folder_id(self, folder: str) -> str | None:
        return None if folder in self._touched else self._base.folder_id(folder)

    def locate(self, path: str, span: Span) -> Place | None:
        tree = self._change.get(path, self._base)
        return tree.locate(path, span) if tree else None

    def file(self, path: str) -> Path | None:
        tree = self._change.get(path, self._base)
        return tree.file(path) if tree else None

    def listing(self, folder: str) -> Listing:
        if folder not in self._touched:
            return self._base.listing(folder)
        if folder not in self._listings:
            files, folders = map(set, self._base.listing(folder))
            for name in self._touched[folder]:
                path = join(folder, name)
                if path in self._change:
                    (files.add if self._change[path] else files.discard)(name)
                if path in self._touched:
                    (folders.add if any(self.listing(path)) else folders.discard)(name)
            self._listings[folder] = Listing(tuple(sorted(files)), tuple(sorted(folders)))
        return self._listings[folder]

    def search(self, words: frozenset[str], suffix: Suffix) -> tuple[str, ...]:
        kept = [path for path in self._base.search(words, suffix) if path not in self._change]
        changed = self.search_among((path for path in self._change if path.endswith(suffix)), words)
        return tuple(sorted([*kept, *changed]))
