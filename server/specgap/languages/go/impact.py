"""Which tests use a name, and which stop compiling without it."""

from specgap.languages.go.ids import make_test
from specgap.languages.go.inference import Inference
from specgap.languages.go.packages import Package, Source
from specgap.languages.go.paths import is_source
from specgap.languages.go.terms import Name
from specgap.languages.go.uses import Use
from specgap.languages.protocol import Impact, Test
from specgap.trees.tree import parent

# A package-level declaration: its file, and `name` or `Type.method`.
Place = tuple[str, str]


class Radius:
    """The tests that are compiled together with a test-side file."""

    def __init__(self, inference: Inference, source: Source) -> None:
        self._inference = inference
        self._packages = source.package.packages
        files = source.package.test_files if source.is_test else _dependants(source.package)
        self._files = [
            file for file in files if source.is_for_other_platform or not file.is_for_other_platform
        ]
        self._tests = {
            (file.path, name): make_test(file.path, name, file.package.import_path)
            for file in self._files
            if file.is_test
            for name in file.facts.tests
        }
        self.tests = tuple(self._tests.values())
        self._blocked = frozenset(self.tests)
        self._callers: dict[Place, set[Place]] = {}
        self._users: dict[Place, frozenset[Test]] = {}

    def impact(self, source: Source, use: Use) -> Impact:
        within = _users_of_import(source, use) if use.role == "import" else use.within
        users = [self._users_of((source.path, name)) for name in within]
        return Impact(users[0] if len(users) == 1 else frozenset().union(*users), self._blocked)

    def _users_of(self, start: Place) -> frozenset[Test]:
        if start not in self._users:
            reached, pending = {start}, [start]
            while pending:
                place = pending.pop()
                if place not in self._tests:
                    callers = self._callers_of(place) - reached
                    reached |= callers
                    pending += callers
            self._users[start] = frozenset(self._tests[place] for place in reached if place in self._tests)
        return self._users[start]

    def _callers_of(self, place: Place) -> set[Place]:
        if place not in self._callers:
            path, name = place
            receiver, _, name = name.rpartition(".")
            callers = self._mentions(path, name, receiver or None)
            if receiver and not callers:
                # No test calls this method, so the code under test does, on behalf of whoever makes the type.
                callers = self._mentions(None, receiver, None)
            self._callers[place] = callers
        return self._callers[place]

    def _mentions(self, path: str | None, name: str, owner: str | None) -> set[Place]:
        """The declarations that use the one with this name and owner, in the file `path` if it is given."""
        places = set()
        for source in self._packages.mentioning(self._files, {name}):
            for use in source.uses_by_name.get(name, ()):
                declared = self._inference.resolve(source, use.term).declared
                if declared and declared.declaration.owner == owner and path in (None, declared.source.path):
                    places |= {(source.path, within) for within in use.within}
        return places


def _users_of_import(source: Source, imported: Use) -> set[str]:
    term = source.terms[imported.term]
    target = source.package.packages.imported(
        source.package.folder, term.name if isinstance(term, Name) else ""
    )
    names = {name for name, package in source.imports.named.items() if package == target}
    uses = source.uses.uses if source.uses else ()
    return {within for use in uses if use.role == "qualifier" and use.name in names for within in use.within}


def _dependants(helpers: Package) -> list[Source]:
    """The files of a package of helpers, of each package that imports it, and of each test that does."""
    packages = helpers.packages
    broken, tested, frontier = {helpers}, {helpers}, {helpers}
    while frontier:
        words = frozenset((package.import_path or package.folder).rpartition("/")[2] for package in frontier)
        folders = {parent(path) for path in packages.tree.search(words - {""}, ".go") if is_source(path)}
        candidates = [packages.at(folder) for folder in sorted(folders)]
        tested |= {each for each in candidates if _imports(each.test_files, frontier)}
        frontier = {
            each for each in candidates if each not in broken and _imports(each.code.sources, frontier)
        }
        broken |= frontier
    files = [file for package in broken for file in package.code.sources]
    files += [file for package in broken | tested for file in package.test_files]
    return sorted(files, key=lambda file: file.path)


def _imports(files: list[Source], targets: set[Package]) -> bool:
    return any(
        file.package.packages.imported(file.package.folder, spec.path) in targets
        for file in files
        for spec in file.facts.imports
    )
