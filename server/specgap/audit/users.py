"""Which tests reach a place in the test-side files, and so fail if what it expects is not met."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

from specgap.audit.scene import Use, sketch_of
from specgap.languages.protocol import Impact, Language, Test
from specgap.languages.sketch import Node
from specgap.model import Span
from specgap.trees.tree import Tree

NEAREST_TRIED = 6
TITLE_START = re.compile(r"(?s)(?<!\w).")


class Impacts(NamedTuple):
    """`tests` are all those of the touched build units."""

    of: dict[Use, Impact]
    tests: frozenset[Test]

    @property
    def concerned(self) -> frozenset[Test]:
        return self.tests.union(*{impact.blocked for impact in self.of.values()})


def impacts(language: Language[Any], tree: Tree, sources: Sequence[str], uses: Iterable[Use]) -> Impacts:
    reach = _Reach(language, tree)
    everything = frozenset[Test]().union(*map(reach.unit, sources))
    found = {}
    for use in uses:
        places = [(use.path, use.span)] if language.is_source(use.path) else use.through
        users = frozenset[Test]().union(*(reach.users(*place) for place in places)) if places else everything
        found[use] = Impact(users, reach.unit(use.path) if use.breaks_build else users)
    return Impacts(found, everything)


class _Reach:
    """A language knows which tests reach a use of a name, so a place borrows from the names beside it."""

    def __init__(self, language: Language[Any], tree: Tree) -> None:
        self._program = program = language.open(tree)
        self.unit = cache(lambda path: frozenset(program.tests(path)))
        self._sketch = cache(partial(sketch_of, language, tree))
        self._of = cache(self._users_of)
        self._titles = cache(self._by_title)
        self._references = cache(lambda path: sorted(program.references(path), key=lambda use: use.span.line))

    def users(self, path: str, span: Span) -> frozenset[Test]:
        root = self._sketch(path)
        holders = list(_holders(root.at(span)))
        if users := self._first(path, holders):
            return users
        # A table of cases may use no name at all, and is reached by whatever uses its own.
        outermost = (holders[-1], *holders[-1].children)
        names = {bound.name for bound in outermost if bound.form in ("assign", "function")} - {""}
        mentions = (node for node in root.walk("name") if node.text in names) if names else ()
        users = frozenset[Test]().union(*(self._first(path, _holders(node)) for node in mentions))
        return users if users or any(node.form == "function" for node in outermost) else self._in_file(path)

    def _first(self, path: str, holders: Iterable[Node]) -> frozenset[Test]:
        return next(filter(None, (self._of(path, holder) for holder in holders)), frozenset())

    def _users_of(self, path: str, holder: Node) -> frozenset[Test]:
        uses, span = self._references(path), holder.span
        start = bisect_left(uses, span.line, key=lambda use: use.span.line)
        end = bisect_right(uses, span.end_line, key=lambda use: use.span.line)
        inside = [use for use in uses[start:end] if use.span.touches(span)]
        users = (self._program.impact(path, use).users for use in inside[-NEAREST_TRIED:])
        return min(filter(None, users), key=len, default=frozenset()) or self._titled(path, holder)

    def _titled(self, path: str, holder: Node) -> frozenset[Test]:
        """The test that a function is, by its name or its title, where it uses no name that others supply."""
        named = holder.tail if holder.form == "call" else next(holder.walk("function"), None)
        return frozenset(self._titles(path).get(named.name, ())) if named else frozenset()

    def _by_title(self, path: str) -> dict[str, list[Test]]:
        """Each test, under every ending of its name that does not start inside a word."""
        found = defaultdict(list)
        for test in self._in_file(path):
            for start in TITLE_START.finditer(test.name):
                found[test.name[start.start() :]].append(test)
        return found

    def _in_file(self, path: str) -> frozenset[Test]:
        return frozenset(test for test in self.unit(path) if test.path == path) or self.unit(path)


def _holders(node: Node) -> Iterator[Node]:
    """The calls that take a function which the node is in, innermost first.

    The last is its named function with any decorators, or else its statement at the top or in a class.
    """
    for each, outer in pairwise([node, *node.around()]):
        if each.form == "function" and outer.form == "call":
            yield outer
        elif each.form == "function" and each.heads and not any(each.around("function")):
            yield (
                outer
                if outer.children[0].form == "decorator" and outer.form == "other" and outer.parent
                else each
            )
            return
        elif outer.parent is None or (outer.parent.form == "type" and not any(each.around("function"))):
            yield each
            return
    yield node
