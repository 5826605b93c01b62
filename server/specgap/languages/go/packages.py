"""The packages of one tree, each read when it is first asked about."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from specgap.languages.go.constraints import is_for_other_platform, is_ignored
from specgap.languages.go.declarations import DECLARATIONS, FileFacts
from specgap.languages.go.modules import Modules
from specgap.languages.go.paths import is_source, is_test, likely_names
from specgap.languages.go.terms import Declaration, Name, Record, Term
from specgap.languages.go.uses import USES, FileUses, Use
from specgap.languages.kept import FactCache
from specgap.model import Kind, Symbol
from specgap.trees.tree import Tree, decode, join, parent

WORDS = FactCache(lambda data: frozenset(re.findall(r"\w+", decode(data))), bulk=0.3)


@dataclass(frozen=True, eq=False)
class Source:
    """A file in its package, with one of its two tables of terms: its declarations', or its uses'."""

    path: str
    package: Package
    facts: FileFacts
    uses: FileUses | None = None

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return (self.uses or self.facts).terms

    @cached_property
    def is_test(self) -> bool:
        return is_test(self.path)

    @property
    def is_test_side(self) -> bool:
        return self.is_test or self.uses is not None

    @cached_property
    def is_external(self) -> bool:
        """Whether it is in the folder's `_test` package, which sees the code only by importing it."""
        return (
            self.is_test and self.facts.package.endswith("_test") and self.facts.package != self.package.name
        )

    @cached_property
    def is_in_wrong_package(self) -> bool:
        """Whether it is a test that names neither its folder's package nor that package's `_test`."""
        if not self.is_test or self.is_for_other_platform:
            return False
        names = {source.facts.package for source in self.package.code.sources} - {""}
        return bool(names) and names.isdisjoint(
            {self.facts.package, self.facts.package.removesuffix("_test")}
        )

    @cached_property
    def is_for_other_platform(self) -> bool:
        return is_for_other_platform(self.path, self.facts.constraint)

    @cached_property
    def words(self) -> frozenset[str]:
        """A cheap way to rule a file out before its function bodies are read."""
        return WORDS.get(self.package.packages.tree, self.path) or frozenset()

    @cached_property
    def local_members(self) -> frozenset[str]:
        return frozenset(own.name for own in _members_in(self))

    @cached_property
    def uses_by_name(self) -> dict[str, list[Use]]:
        """The uses whose term is the name or selection itself."""
        by_name = defaultdict(list)
        for use in self.uses.uses if self.uses else ():
            if use.role not in ("import", "key", "method"):
                by_name[use.name].append(use)
        return dict(by_name)

    @cached_property
    def imports(self) -> Imports:
        return Imports(self)

    def has_member_nearby(self, name: str) -> bool:
        """Whether any type of this package, or of one that the file imports, has a member of that name."""
        nearby = [self.package, *self.imports.named.values(), *self.imports.dotted]
        return any(name in each.code.members for each in nearby if isinstance(each, Package))


class Declared(NamedTuple):
    source: Source
    declaration: Declaration

    def symbol(self) -> Symbol | None:
        """None for what the tests declare themselves."""
        if self.source.is_test_side:
            return None
        own = self.declaration
        return self.source.package.symbol(own.name, own.kind, own.owner, own.signature, own.value)


class Imports:
    """What a file's imports put in scope. A dependency or a standard package is just its path."""

    def __init__(self, source: Source) -> None:
        self.named: dict[str, Package | str] = {}
        self.dotted: list[Package | str] = []
        self._guesses: dict[str, set[str]] = {}
        for spec in source.facts.imports:
            target = source.package.packages.imported(source.package.folder, spec.path)
            if spec.alias == ".":
                self.dotted.append(target)
            elif name := spec.alias or (isinstance(target, Package) and target.name):
                self.named[name] = target
            else:
                self._guesses[spec.path] = likely_names(spec.path)
                for guess in self._guesses[spec.path]:
                    self.named.setdefault(guess, target)

    def unclaimed(self, qualifiers: frozenset[str]) -> list[str]:
        """The imports whose name was guessed and is never used. Go forbids that, so the guess is wrong."""
        return [path for path, guesses in self._guesses.items() if guesses.isdisjoint(qualifiers)]


class Layer:
    """The declarations of some files of a package. A name has several if build tags choose between them."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = sorted(sources, key=lambda source: source.is_for_other_platform)
        self._declared: dict[tuple[str | None, str], list[Declared]] = defaultdict(list)
        declared = [Declared(source, own) for source in self.sources for own in source.facts.declarations]
        aliases = {
            own.name: target.name
            for source, own in declared
            if own.is_alias and isinstance(target := source.terms[own.term], Name)
        }
        for each in declared:
            owner, name = each.declaration.owner, each.declaration.name
            self._declared[owner and aliases.get(owner, owner), name].append(each)
        self._damaged = [source for source in self.sources if source.facts.damaged_words]

    def find(self, name: str, receiver: str | None = None) -> list[Declared]:
        return self._declared.get((receiver, name), [])

    def owned_by(self, owner: str | None) -> list[Declaration]:
        """A type's own methods and fields or, for None, the package-level names."""
        declared = [each[0].declaration for (holder, _), each in self._declared.items() if holder == owner]
        listed = (own for each in self.members.values() for _, own in each if own.owner == owner)
        by_name = {own.name: own for own in (*declared, *listed)}
        return [own for name, own in by_name.items() if name != "_" and (owner or name != "init")]

    def damaged_by(self, name: str) -> str | None:
        """A file in which a declaration with a syntax error mentions the name."""
        return next((source.path for source in self._damaged if name in source.facts.damaged_words), None)

    @cached_property
    def members(self) -> dict[str, list[Declared]]:
        """Every method and field by name, whatever its owner."""
        members = defaultdict(list)
        for source in self.sources:
            for own in _members_in(source):
                members[own.name].append(Declared(source, own))
        return dict(members)


def _members_in(source: Source) -> Iterator[Declaration]:
    yield from (own for own in source.facts.declarations if own.owner)
    yield from (own for term in source.terms if isinstance(term, Record) for own in term.members)


@dataclass(frozen=True, eq=False)
class Package:
    """A folder, which may not exist yet. Its test files are read only for a test that is in it."""

    packages: Packages = field(repr=False)
    folder: str

    @cached_property
    def code(self) -> Layer:
        sources = self._read(tests=False)
        # A program beside a library can only be a script that some tag keeps out of the build.
        library = [source for source in sources if source.facts.package not in ("main", "documentation")]
        return Layer(library if any(source.facts.package for source in library) else sources)

    @cached_property
    def test_files(self) -> list[Source]:
        return self._read(tests=True)

    @cached_property
    def internal_tests(self) -> Layer:
        return Layer(source for source in self.test_files if not source.is_external)

    @cached_property
    def external_tests(self) -> Layer:
        return Layer(source for source in self.test_files if source.is_external)

    @cached_property
    def name(self) -> str | None:
        return next((source.facts.package for source in self.code.sources if source.facts.package), None)

    @cached_property
    def _name_in_tests(self) -> str | None:
        return next((source.facts.package.removesuffix("_test") for source in self.test_files), None)

    @cached_property
    def import_path(self) -> str | None:
        return self.packages.modules.import_path(self.folder)

    @cached_property
    def uses_c(self) -> bool:
        return any(spec.path == "C" for source in self.code.sources for spec in source.facts.imports)

    def has_dependency(self, import_path: str) -> bool:
        return self.packages.modules.is_dependency(self.folder, import_path)

    def layers(self, viewer: Source) -> Iterator[Layer]:
        """What a file that is in this package, or imports it, can see of it."""
        yield self.code
        if viewer.is_test and viewer.package is self:
            yield self.internal_tests

    def symbol(
        self,
        name: str,
        kind: Kind,
        owner: str | None = None,
        signature: str | None = None,
        value: str | None = None,
    ) -> Symbol:
        home = self.folder or self.import_path or self.name or self._name_in_tests or "."
        return Symbol(name, kind, self.folder or ".", home, owner, None, signature, value)

    def _read(self, tests: bool) -> list[Source]:
        tree = self.packages.tree
        names = (
            name for name in tree.listing(self.folder).files if is_source(name) and is_test(name) == tests
        )
        files = ((path, DECLARATIONS.get(tree, path)) for path in (join(self.folder, name) for name in names))
        return [
            Source(path, self, facts) for path, facts in files if facts and not is_ignored(facts.constraint)
        ]


class Packages:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.modules = Modules(tree)
        self._packages: dict[str, Package] = {}
        self._walked: dict[str, Source | None] = {}
        self._declaring: dict[str, list[Package]] = {}

    def at(self, folder: str) -> Package:
        if folder not in self._packages:
            self._packages[folder] = Package(self, folder)
        return self._packages[folder]

    def imported(self, importer: str, import_path: str) -> Package | str:
        folder = self.modules.locate(importer, import_path)
        return import_path if folder is None or "vendor" in folder.split("/") else self.at(folder)

    def declaring(self, type_name: str) -> list[Package]:
        """The packages that have a type of this name."""
        if type_name not in self._declaring:
            paths = self.tree.search(frozenset({type_name}), ".go")
            self._declaring[type_name] = self.declaring_among(paths, type_name)
        return self._declaring[type_name]

    def declaring_among(self, paths: Iterable[str], type_name: str) -> list[Package]:
        listed = re.compile(rf"^(?:type |\t){re.escape(type_name)}[ \[]", re.MULTILINE)
        sources = filter(is_source, paths)
        folders = {parent(path) for path in sources if listed.search(decode(self.tree.read(path) or b""))}
        return [
            package
            for package in map(self.at, sorted(folders))
            if any(own.kind == "type" for _, own in package.code.find(type_name))
        ]

    def mentioning(self, files: Iterable[Source], words: set[str]) -> Iterator[Source]:
        """Those of the files that hold one of the words, with their function bodies read."""
        return filter(None, (self.with_uses(file.path) for file in files if not words.isdisjoint(file.words)))

    def with_uses(self, path: str) -> Source | None:
        """A test-side file with its function bodies read. None if no build includes it."""
        if path not in self._walked:
            facts = DECLARATIONS.get(self.tree, path)
            self._walked[path] = None
            if facts and not is_ignored(facts.constraint):
                self._walked[path] = Source(path, self.at(parent(path)), facts, USES.get(self.tree, path))
        return self._walked[path]
