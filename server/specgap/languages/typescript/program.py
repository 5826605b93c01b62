"""TypeScript's view of one tree."""

import re
from collections.abc import Sequence

from specgap.languages.protocol import Answer, CannotTell, Focus, Found, Ground, Impact, Neighbour, Test
from specgap.languages.typescript import kin, paths
from specgap.languages.typescript.comparison import Comparison
from specgap.languages.typescript.demand import demand_of
from specgap.languages.typescript.impact import Radius
from specgap.languages.typescript.memory import Memory
from specgap.languages.typescript.project import Project, Source
from specgap.languages.typescript.resolver import Sighting, is_checked, resolve
from specgap.languages.typescript.suites import suites
from specgap.languages.typescript.suppliers import Suppliers
from specgap.languages.typescript.uses import Use, is_script, uses
from specgap.model import Span, Symbol
from specgap.trees.tree import Tree

_LOADED_BY_RUNNER = re.compile(
    r"(?i)setup[^/]*$|/__mocks__/|(?:\.d|(?:\btyp(?:e|ing)s?\b|dts).*)\.[cm]?tsx?$"
)


class TypeScriptProgram:
    def __init__(self, tree: Tree, is_solved: bool) -> None:
        self._project = Project(tree)
        self._question = Memory().question
        self._is_solved = is_solved
        self._suppliers = Suppliers(tree)
        self._comparison = Comparison(self._project, self._suppliers)
        self._radius = Radius(self._project)

    def references(self, path: str, focus: Focus | None = None) -> Sequence[Use]:
        source = self._project.source(path)
        return uses(source.root) if source and not self._is_data(source) else ()

    def resolve(self, path: str, reference: Use) -> Answer:
        source = self._project.source(path)
        with self._question():
            return (
                resolve(demand_of(source, reference), self._suppliers, self._is_solved)
                if source
                else CannotTell()
            )

    def unmet(self, found: Found) -> Symbol | None:
        if not isinstance(found, Sighting) or found.symbol is None:
            return None
        with self._question():
            symbol = self._comparison.unmet(found, found.symbol)
        return found.option or symbol if symbol and symbol.kind == "parameter" else symbol

    def impact(self, path: str, reference: Use) -> Impact:
        source = self._project.source(path)
        if source is None:
            return Impact(frozenset(), frozenset())
        with self._question():
            return self._radius.impact(source, reference, is_checked(demand_of(source, reference)))

    def neighbours(self, symbol: Symbol) -> Sequence[Neighbour]:
        with self._question():
            return kin.neighbours(self._project, symbol)

    def grounds(self, symbol: Symbol, found: Found | None) -> Sequence[Ground]:
        with self._question():
            if not isinstance(found, Sighting):
                return kin.grounds(self._project, symbol, None)
            return self._comparison.grounds(found, symbol) + kin.grounds(
                self._project, symbol, found.declared
            )

    def tests(self, path: str) -> Sequence[Test]:
        source = self._project.source(path)
        return suites(source.root).tests if source and _holds_tests(source) else ()

    def damage(self, path: str) -> Span | None:
        source = self._project.source(path)
        if source is None:
            return self._project.locator.settings.damage(path)
        error = source.syntax.first_error()
        return None if error and self._is_data(source) else error

    def _is_data(self, source: Source) -> bool:
        """Whether no test runs this file: it is a script for a web page, or input that tests only read."""
        if _holds_tests(source):
            return False
        if not source.is_test_side:
            return _is_script(source)
        is_loaded_by_runner = _LOADED_BY_RUNNER.search(source.path) and not _is_script(source)
        return not is_loaded_by_runner and not self._radius.importers(source)


def _is_script(source: Source) -> bool:
    return not source.is_typed and is_script(source.root)


def _holds_tests(source: Source) -> bool:
    return bool(suites(source.root).declared) or (paths.is_test(source.path) and not _is_script(source))
