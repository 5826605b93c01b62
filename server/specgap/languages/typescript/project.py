"""The source files of one tree, parsed when they are first asked for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, get_args

from specgap.languages.shelf import FactCache
from specgap.languages.typescript import nodes, paths
from specgap.languages.typescript.augmentations import Augmentations
from specgap.languages.typescript.locations import Locator
from specgap.languages.typescript.parsing import Dialect, Syntax, dialect_of, parse
from specgap.languages.typescript.sites import Site
from specgap.trees.tree import Tree

_WORD = re.compile(rb"[\w$\x80-\xff]+")
_SYNTAX = {dialect: FactCache(partial(parse, dialect), bulk=2) for dialect in get_args(Dialect)}


class Source:
    def __init__(self, project: "Project", path: str, syntax: Syntax) -> None:
        self.project = project
        self.path = path
        self.syntax = syntax
        self.root = Site(self, syntax.root)
        self.module = paths.module_of(path)
        self.is_typed = paths.is_typed(path)
        self.is_test_side = paths.is_test_side(path)
        self.known: dict[object, Any] = {}
        self.parents: dict[int, Site] = {}

    def at(self, start: int, end: int) -> Site:
        """The smallest node that covers these bytes."""
        return Site(self, self.syntax.root.descendant_for_byte_range(start, end) or self.syntax.root)

    def occurrences(self, name: str) -> Iterator[Site]:
        """The identifiers with this name, whatever they refer to."""
        word = name.encode(errors="replace")
        sites = (self.at(start, start + len(word)) for start in self._offsets.get(word, ()))
        return (site for site in sites if site.kind in nodes.NAMES and site.text == name)

    def damaged_by(self, name: str) -> str | None:
        """The file's path, if a syntax error in it may hide a declaration of this name."""
        return self.path if name in self._damaged_words else None

    @cached_property
    def _offsets(self) -> dict[bytes, list[int]]:
        offsets = defaultdict(list)
        for word in _WORD.finditer(self.syntax.source):
            offsets[word[0]].append(word.start())
        return offsets

    @cached_property
    def _damaged_words(self) -> set[str]:
        """An error can throw the parser off for the rest of the file, and change how its line is read."""
        root = self.syntax.root
        if not root.has_error:
            return set()
        start = next((child.start_byte for child in root.children if child.has_error), 0)
        words = _WORD.findall(self.syntax.source, 0 if root.is_error else start)
        return {word.decode(errors="replace") for word in words}


class Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.locator = Locator(tree, self.source)
        self.augmentations = Augmentations(self)
        self._sources: dict[str, Source | None] = {}

    def source(self, path: str) -> Source | None:
        if path not in self._sources:
            syntax = _SYNTAX[dialect_of(path)].get(self.tree, path) if path.endswith(paths.SUFFIXES) else None
            self._sources[path] = Source(self, path, syntax) if syntax else None
        return self._sources[path]

    def module(self, name: str) -> Source | None:
        """The source of a `Symbol.module`."""
        path = self.locator.file(name)
        return self.source(path) if path else None
