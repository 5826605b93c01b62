"""The tests of one source set, inherited ones too."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from specgap.languages.java.census import Census, Suite, take_census
from specgap.languages.java.ids import make_test, make_unseen
from specgap.languages.java.paths import is_source
from specgap.languages.protocol import Test
from specgap.languages.shelf import FactCache
from specgap.trees.tree import Tree

LONGEST_LINEAGE = 64

_CENSUSES = FactCache(take_census, bulk=0.1)

ClassKey = tuple[str, tuple[str, ...]]
"""A file, and a class's names."""


@dataclass(eq=False)
class _Entry:
    path: str
    census: Census
    suite: Suite


class SourceSet:
    def __init__(self, tree: Tree, roots: tuple[str, ...]) -> None:
        self.paths = [path for root in roots for path in tree.walk(root) if is_source(path)]
        self._by_name: dict[str, list[_Entry]] = defaultdict(list)
        self._of_class: dict[ClassKey, list[Test]] = defaultdict(list)
        self._of_method: dict[tuple[ClassKey, str], list[Test]] = defaultdict(list)
        entries = [
            _Entry(path, census, suite)
            for path in self.paths
            if (census := _CENSUSES.get(tree, path))
            for suite in census.suites
        ]
        for entry in entries:
            self._by_name[entry.suite.names[-1]].append(entry)
        self.tests = tuple(test for entry in entries if entry.suite.runs for test in self._tests(entry))

    @cached_property
    def everything(self) -> frozenset[Test]:
        return frozenset(self.tests)

    def of_class(self, key: ClassKey) -> list[Test]:
        """The tests of a class, of its subclasses, and of the classes inside it."""
        return self._of_class.get(key, [])

    def of_method(self, key: ClassKey, name: str) -> list[Test]:
        """The tests that run this method: one for each class that has it."""
        return self._of_method.get((key, name), [])

    def _tests(self, entry: _Entry) -> list[Test]:
        lineage, outside = self._lineage(entry)
        is_test_case = any("Test" in name for name in outside)
        origins: dict[str, _Entry] = {}
        for each in lineage:
            for name in (*each.suite.marked, *(each.suite.named if is_test_case else ())):
                origins.setdefault(name, each)
        place, tests = (entry.path, entry.census.package, entry.suite.names), []
        for method, origin in origins.items():
            tests.append(make_test(*place, method))
            self._of_method[(origin.path, origin.suite.names), method].append(tests[-1])
        inherits_unseen = any("Test" in name for name in outside - {"TestCase"})
        has_unseen = inherits_unseen or any(each.suite.has_unseen for each in lineage)
        if has_unseen or any(each.suite.has_cases for each in lineage):
            tests.append(make_unseen(*place, is_alone=not tests, has_methods=has_unseen or not tests))
        for each in lineage:
            for end in range(len(each.suite.names)):
                self._of_class[each.path, each.suite.names[: end + 1]] += tests
        return tests

    def _lineage(self, entry: _Entry) -> tuple[list[_Entry], set[str]]:
        """The class and its supertypes in this source set, and the simple names of the others."""
        lineage, outside = [entry], set()
        for each in lineage:
            for written in each.suite.supertypes:
                above = self._supertype(each, written)
                if above is None:
                    outside.add(written.rpartition(".")[2])
                elif above not in lineage and len(lineage) < LONGEST_LINEAGE:
                    lineage.append(above)
        return lineage, outside

    def _supertype(self, entry: _Entry, written: str) -> _Entry | None:
        qualifier, _, name = written.rpartition(".")
        home = qualifier or entry.census.imports.get(name) or entry.census.package
        namesakes = [each for each in self._by_name.get(name, ()) if each is not entry]
        matching = (
            each
            for each in namesakes
            if f".{'.'.join((each.census.package, *each.suite.names[:-1]))}".endswith(f".{home}")
        )
        own = (each for each in namesakes if each.path == entry.path)
        is_bare = not qualifier and name not in entry.census.imports
        return next(own, None) or next(matching, None) or (namesakes[0] if is_bare and namesakes else None)
