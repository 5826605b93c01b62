"""Which tests count, and for how many scored ids each stands."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from specgap.languages import LANGUAGES
from specgap.languages.protocol import Language, Test
from specgap.trees.tree import Tree, decode


class Scoring:
    """With no ids, every declared test counts once."""

    def __init__(self, ids: Collection[str] | None, tests: Mapping[Language[Any], Iterable[Test]]) -> None:
        self.is_limited = ids is not None
        self._variants: dict[Test, set[str]] = defaultdict(set)
        self._ids: dict[Test, set[str]] = defaultdict(set)
        self._counts: dict[frozenset[Test], int] = {}
        matched: set[str] = set()
        for language, known in tests.items() if ids else ():
            by_key = _index(known)
            for scored in ids or ():
                reading = language.read_id(scored)
                for test in next((by_key[key] for key in reading.keys if key in by_key), ()):
                    self._variants[test].add(reading.variant if test.declared else scored)
                    self._ids[test].add(scored)
                    matched.add(scored)
        self.elsewhere = tuple(scored for scored in ids or () if scored not in matched)
        """The ids that name no test in the touched build units."""

    def counts(self, test: Test) -> int:
        return len(self._variants.get(test, ())) if self.is_limited else test.declared

    def count(self, tests: frozenset[Test]) -> int:
        if tests not in self._counts:
            self._counts[tests] = sum(map(self.counts, tests))
        return self._counts[tests]

    def ids(self, tests: Iterable[Test]) -> tuple[str, ...]:
        return tuple(sorted({scored for test in tests for scored in self._ids.get(test, ())}))


def unknown_ids(ids: Sequence[str], touched: Collection[str], tree: Tree) -> tuple[str, ...]:
    """Of the ids that match no test in the `touched` files, those that match none elsewhere either.

    Finding the test's name in another file will do, unless a touched file has it too: then the id may be
    a misspelling that hides a gap, and must match in full.
    """
    known = {
        scored for scored in ids if (path := scored.partition("::")[0]) not in touched and tree.has(path)
    }
    for language in LANGUAGES:
        readings = {scored: language.read_id(scored) for scored in ids}
        wanted = frozenset(reading.word for reading in readings.values() if reading.word)
        holding: dict[str, list[str]] = defaultdict(list)
        for path in filter(language.is_source, tree.search(wanted, language.suffixes)):
            for word in wanted.intersection(re.findall(r"\w+", decode(tree.read(path) or b""))):
                holding[word].append(path)
        program = language.open(tree)
        for scored, reading in readings.items():
            paths = holding.get(reading.word or "", [])
            others = [path for path in paths if path not in touched]
            tests = (test for path in others for test in program.tests(path))
            if others and (others == paths or any(set(test.keys) & set(reading.keys) for test in tests)):
                known.add(scored)
    return tuple(scored for scored in ids if scored not in known)


def _index(tests: Iterable[Test]) -> dict[str, list[Test]]:
    by_key = defaultdict(list)
    for test in tests:
        for key in test.keys:
            by_key[key].append(test)
    return by_key
