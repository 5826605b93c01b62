"""One tree, as Python sees it."""

from collections.abc import Sequence

from specgap.languages.protocol import Answer, CannotTell, Focus, Found, Ground, Impact, Neighbour, Test
from specgap.languages.python.facts import Reference
from specgap.languages.python.grounds import grounds
from specgap.languages.python.impact import Radius
from specgap.languages.python.layout import FAULTS
from specgap.languages.python.neighbours import neighbours
from specgap.languages.python.resolver import Resolver, Sighting
from specgap.languages.python.sources import AS_CODE, AS_DECLARATION, Sources
from specgap.languages.python.untyped import Untyped
from specgap.languages.python.values import Doubt
from specgap.model import Span, Symbol
from specgap.trees.tree import Tree


class PythonProgram:
    def __init__(self, tree: Tree, is_solved: bool) -> None:
        self._sources = Sources(tree)
        self._resolver = Resolver(self._sources, is_solved)
        self._radius = Radius(self._resolver)
        self._is_solved = is_solved
        self._comparisons: dict[Resolver, Untyped] = {}

    def references(self, path: str, focus: Focus | None = None) -> Sequence[Reference]:
        return self._sources.uses(path).references(focus)

    def resolve(self, path: str, reference: Reference) -> Answer:
        self._sources.mark_audited(path)
        file = self._sources.file(path)
        if file is None:
            return CannotTell()
        outcome = self._resolver.resolve(file, reference)
        if not isinstance(outcome, Doubt):
            return outcome
        # Where types give no answer, the solved code reports a name that it holds anywhere, and leaves
        # `unmet` to say whether that name is new.
        # A private name is the project's own, even on something that a dependency hands back.
        may_be_own = not outcome.foreign or (reference.name.startswith("_") and reference.role != "module")
        solved = self._is_solved and not outcome.damaged and may_be_own
        shape = AS_DECLARATION if reference.role in ("read", "call", "starred") else AS_CODE
        if solved and self._sources.holds(reference.name, shape):
            seen = Symbol(reference.name, "name", ".", "")
            return Sighting(seen, resolver=self._resolver, file=file, reference=reference)
        return CannotTell(outcome.damaged)

    def unmet(self, found: Found) -> Symbol | None:
        return self._against(found.resolver).unmet(found) if isinstance(found, Sighting) else None

    def _against(self, solved: Resolver) -> Untyped:
        if solved not in self._comparisons:
            self._comparisons[solved] = Untyped(self._resolver, solved)
        return self._comparisons[solved]

    def impact(self, path: str, reference: Reference) -> Impact:
        file = self._sources.file(path)
        return self._radius.impact(file, reference) if file else Impact(frozenset(), frozenset())

    def neighbours(self, symbol: Symbol) -> Sequence[Neighbour]:
        return neighbours(self._resolver, symbol)

    def grounds(self, symbol: Symbol, found: Found | None) -> Sequence[Ground]:
        if not isinstance(found, Sighting):
            return grounds(self._resolver, symbol, None)
        reason = self._against(found.resolver).comparison.precedents.reason(found)
        return [Ground(None, reason)] if reason else grounds(self._resolver, symbol, found)

    def tests(self, path: str) -> Sequence[Test]:
        self._sources.mark_audited(path)
        file = self._sources.file(path)
        return self._radius.tests(file) if file else ()

    def damage(self, path: str) -> Span | None:
        return FAULTS.get(self._sources.tree, path)
