"""Java's view of one tree: the answer for each use, and what a solution adds to it."""

from collections.abc import Sequence

from specgap.languages.java import paths
from specgap.languages.java.absence import Absence
from specgap.languages.java.comparison import Comparison, Sighting
from specgap.languages.java.declarations import Scope
from specgap.languages.java.hierarchy import Hierarchy
from specgap.languages.java.impact import Radius
from specgap.languages.java.inference import Inference
from specgap.languages.java.sources import Source, Sources
from specgap.languages.java.surroundings import Surroundings
from specgap.languages.java.symbols import declared_symbol, lacking_symbol
from specgap.languages.java.terms import Call, Name, Override, Select, Term, Use
from specgap.languages.java.values import Outcome, Variable
from specgap.languages.protocol import (
    Answer,
    CannotTell,
    Focus,
    Found,
    Ground,
    Impact,
    Missing,
    Neighbour,
    Test,
)
from specgap.model import Span, Symbol
from specgap.trees.tree import Tree


class JavaProgram:
    def __init__(self, tree: Tree) -> None:
        self._sources = Sources(tree)
        self._hierarchy = Hierarchy(self._sources)
        self._inference = Inference(self._hierarchy)
        self._absence = Absence(self._hierarchy, self._inference)
        self._comparison = Comparison(self._hierarchy, self._absence)
        self._surroundings = Surroundings(self._hierarchy, self._comparison)
        self._radii: dict[str, Radius] = {}

    def references(self, path: str, focus: Focus | None = None) -> Sequence[Use]:
        source = self._sources.with_uses(path)
        return source.uses if source else ()

    def damage(self, path: str) -> Span | None:
        source = self._sources.at(path)
        return source.outline.error if source else None

    def neighbours(self, symbol: Symbol) -> Sequence[Neighbour]:
        return self._surroundings.neighbours(symbol)

    def grounds(self, symbol: Symbol, found: Found | None) -> Sequence[Ground]:
        return self._surroundings.grounds(symbol, found if isinstance(found, Sighting) else None)

    def tests(self, path: str) -> Sequence[Test]:
        source = self._sources.with_uses(path)
        return self._radius(source).source_set.tests if source else ()

    def impact(self, path: str, reference: Use) -> Impact:
        source = self._sources.with_uses(path)
        return self._radius(source).impact(source, reference) if source else Impact(frozenset(), frozenset())

    def unmet(self, found: Found) -> Symbol | None:
        source = self._sources.with_uses(found.path) if isinstance(found, Sighting) else None
        return self._comparison.unmet(found, source) if source and isinstance(found, Sighting) else None

    def resolve(self, path: str, reference: Use) -> Answer:
        source = self._sources.with_uses(path)
        if source is None:
            return CannotTell()
        outcome, term = self._inference.outcome(source, reference.term), source.terms[reference.term]
        if outcome.hits:
            return self._found(source, term, outcome)
        if isinstance(outcome.value, Variable):
            return Found()
        lack = outcome.lack
        if lack is None or reference.may_fail or source.has_extension_methods:
            return CannotTell(outcome.damaged)
        if not self._absence.is_certain(source, lack):
            return CannotTell()
        return Missing(lacking_symbol(self._sources, source, lack, term), lack.confidence)

    def _found(self, source: Source, term: Term, outcome: Outcome) -> Answer:
        hit, holder = outcome.hits[0], outcome.holder
        if not hit.source.path:
            # A new type of the package would hide one of `java.lang` or of a wildcard.
            may_be_hidden = isinstance(term, Name) and hit.owner is None and term.name not in source.imports
            return CannotTell() if may_be_hidden else Found()
        if hit.source.path == source.path:
            return Found()
        is_inherited = holder and holder.is_product and holder.body is not hit.owner
        return Sighting(
            declared_symbol(outcome.hits),
            declared_symbol(outcome.hits, holder) if is_inherited else None,
            outcome=outcome,
            hierarchy=self._hierarchy,
            path=source.path,
            scope=_scope_of(term),
        )

    def _radius(self, source: Source) -> Radius:
        """Fixtures are compiled before the tests of their module, so those are in their radius."""
        if source.root not in self._radii:
            tests = paths.in_source_set(source.root, "test")
            is_fixtures = "fixtures" in source.root.rpartition("src/")[2].lower()
            roots = (source.root, tests) if tests and is_fixtures else (source.root,)
            self._radii[source.root] = Radius(self._sources, self._inference, roots)
        return self._radii[source.root]


def _scope_of(term: Term) -> Scope | None:
    """Where a use is, if Java's rules of access apply to it."""
    if isinstance(term, Override):
        return term.owner.inside
    is_loaded = isinstance(term, Select) and term.role == "loaded"
    return term.scope if isinstance(term, Name | Select | Call) and not is_loaded else None
