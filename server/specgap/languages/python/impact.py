"""The blast radius: which tests use a reference, and which fail if it is missing."""

from dataclasses import dataclass
from functools import cached_property

from specgap.languages.protocol import Impact, Test
from specgap.languages.python import paths
from specgap.languages.python.collection import Case, Collection
from specgap.languages.python.facts import MODULE, Reference
from specgap.languages.python.fixtures import fixture_mark
from specgap.languages.python.inference import Inference
from specgap.languages.python.reach import Reach
from specgap.languages.python.resolver import Resolver
from specgap.languages.python.sources import AS_PACKAGE, AS_WORD
from specgap.languages.python.values import File, Site
from specgap.trees.tree import ancestors, join, parent


@dataclass
class _Dependants:
    """The test-side files that load a file, itself included. The `shared` ones are loaded by another."""

    inference: Inference
    files: list[File]
    shared: set[File]
    cases: list[Case]

    @cached_property
    def tests(self) -> frozenset[Test]:
        return frozenset(case.test for case in self.cases)

    @cached_property
    def unseen(self) -> frozenset[Test]:
        return frozenset(test for test in self.tests if not test.declared)

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.inference, self.files, self.shared, self.cases)


class Radius:
    def __init__(self, resolver: Resolver) -> None:
        self._inference = resolver.inference
        self._sources = resolver.sources
        self._rivals = resolver.rivals
        self._collection = Collection(resolver.inference)
        self._dependants: dict[File, _Dependants] = {}

    def tests(self, file: File) -> list[Test]:
        own = paths.holds_tests(file.path)
        return [case.test for case in (self._collection.cases(file) if own else self._of(file).cases)]

    def impact(self, file: File, reference: Reference) -> Impact:
        dependants = self._of(file)
        reached = [dependants.reach.tests(file, unit) for unit in reference.units]
        users = reached[0] if len(reached) == 1 else frozenset().union(*reached)
        if reference.eager and reference.role not in ("override", "store"):
            return Impact(users, dependants.tests)
        return Impact(users, users or self._unreached(file, reference, dependants))

    def _unreached(self, file: File, reference: Reference, dependants: _Dependants) -> frozenset[Test]:
        """Code that no test names may still run: hooks, and whatever a framework calls in a helper module."""
        unit = reference.units[0]
        if unit.scope == MODULE and unit.name.startswith("pytest_"):
            return dependants.tests
        function = Site(file, unit.scope).child(unit.name) if unit.scope in file.outline.scopes else None
        if function and fixture_mark(function):
            return dependants.unseen
        return dependants.tests if reference.eager or not paths.is_test(file.path) else dependants.unseen

    def _of(self, file: File) -> _Dependants:
        if file not in self._dependants:
            files, shared = [file], set()
            seen = {file}
            for current in files:
                loaders = self._loaders(current)
                if loaders:
                    shared.add(current)
                files += [loader for loader in loaders if loader not in seen]
                seen.update(loaders)
            collected = [other for other in files if paths.holds_tests(other.path)] or [file]
            cases = [case for other in collected for case in self._collection.cases(other)]
            self._dependants[file] = _Dependants(self._inference, files, shared, cases)
        return self._dependants[file]

    def _loaders(self, file: File) -> list[File]:
        folder, _, name = file.path.rpartition("/")
        if name in ("conftest.py", "__init__.py"):
            return self._files([path for path in self._sources.below(folder) if paths.holds_tests(path)])
        nearby = self._sources.below(folder if paths.is_test(file.path) else self._suite_of(file.path))
        naming = [path for path in nearby if self._is_support(path) and self._may_import(path, file.path)]
        loaders = [
            other
            for other in self._files(naming)
            if other != file
            and (file in self._rivals.imported_by(other) or file in self._inference.fixtures.plugins(other))
        ]
        if paths.is_test(file.path) or (loaders and name != "models.py"):
            return loaders
        return list(dict.fromkeys([*loaders, *self._app_tests(file)]))

    def _is_support(self, path: str) -> bool:
        return paths.is_source(path) and self._sources.is_test_side(path)

    def _may_import(self, importer: str, path: str) -> bool:
        """A test of the bytes that spares parsing: an import names the module, and from afar its package."""
        folder, _, stem = path.removesuffix(".py").rpartition("/")
        if not self._sources.matches(importer, stem, AS_WORD):
            return False
        is_near = importer.startswith(f"{folder}/") or not self._sources.is_package(folder)
        return is_near or self._sources.matches(importer, folder.rpartition("/")[2], AS_PACKAGE)

    def _suite_of(self, path: str) -> str:
        """Where to look for a helper's importers: its top-level folder, or wider for a root conftest.py."""
        folders = list(ancestors(parent(path)))
        top = folders[-2] if len(folders) > 1 else ""
        return "" if self._sources.tree.has("conftest.py") else top

    def _app_tests(self, file: File) -> list[File]:
        """Django loads an app's models and URLs by name, for the tests of the package that they are in."""
        folder = parent(file.path)
        while folder and self._sources.is_package(folder):
            beside = [join(folder, name) for name in self._sources.tree.listing(folder).files]
            if tests := [path for path in beside if paths.holds_tests(path)]:
                return self._files(tests)
            folder = parent(folder)
        return []

    def _files(self, found: list[str]) -> list[File]:
        return list(filter(None, map(self._sources.file, found)))
