"""Which tests count, and for how many scored ids each stands."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from specgap.audit.needs import Analysis
from specgap.languages import LANGUAGES
from specgap.languages.protocol import Test
from specgap.trees.tree import Tree, decode


class Scoring:
    """With no ids, every declared test counts once."""

    def __init__(self, ids: Collection[str] | None, analyses: Sequence[Analysis]) -> None:
        self.is_limited = ids is not None
        self._variants: dict[Test, set[str]] = defaultdict(set)
        matched: set[str] = set()
        for analysis in analyses if ids else ():
            by_key = _index(analysis)
            for scored in ids or ():
                reading = analysis.language.read_id(scored)
                for test in next((by_key[key] for key in reading.keys if key in by_key), ()):
                    self._variants[test].add(reading.variant if test.declared else scored)
                    matched.add(scored)
        self.elsewhere = tuple(scored for scored in ids or () if scored not in matched)
        """The ids that name no test in the touched build units."""

    def count(self, tests: Iterable[Test]) -> int:
        if self.is_limited:
            return sum(len(self._variants.get(test, ())) for test in tests)
        return sum(test.declared for test in tests)


def unknown_ids(ids: Sequence[str], tree: Tree) -> tuple[str, ...]:
    """The ids whose test is in no file at all."""
    known: set[str] = set()
    for language in LANGUAGES:
        words = {scored: word for scored in ids if (word := language.read_id(scored).word)}
        present: set[str] = set()
        for path in tree.search(frozenset(words.values()), language.suffix):
            present.update(re.findall(r"\w+", decode(tree.read(path) or b"")))
        known.update(scored for scored, word in words.items() if word in present)
    return tuple(scored for scored in ids if scored not in known and not tree.has(scored))


def _index(analysis: Analysis) -> dict[str, list[Test]]:
    blocked = {hit.impact.blocked for hits in analysis.needs for hit in hits}
    by_key = defaultdict(list)
    for test in analysis.tests.union(*blocked):
        for key in test.keys:
            by_key[key].append(test)
    return by_key
