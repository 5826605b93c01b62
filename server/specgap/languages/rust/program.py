"""Rust's view of one tree."""

from collections.abc import Sequence

from specgap.languages.protocol import Answer, CannotTell, Focus, Found, Ground, Impact, Neighbour, Test
from specgap.languages.rust.answers import Answers, MemberSighting, NameSighting
from specgap.languages.rust.comparison import Comparison
from specgap.languages.rust.conventions import Conventions
from specgap.languages.rust.ids import doc_tests
from specgap.languages.rust.impact import Radius
from specgap.languages.rust.index import sources
from specgap.languages.rust.inference import Inference
from specgap.languages.rust.modules import Crates, Module
from specgap.languages.rust.uses import Use, Uses
from specgap.model import Span, Symbol
from specgap.trees.tree import Tree, parent


class RustProgram:
    def __init__(self, tree: Tree, is_solved: bool) -> None:
        self._crates = Crates(tree)
        inference = Inference()
        self._answers = Answers(inference, is_solved)
        self._comparison = Comparison(self._crates, inference)
        self._conventions = Conventions(self._crates, inference)
        self._uses: dict[str, Uses] = {}
        self._impacts: dict[tuple[str, Span], Impact] = {}
        self._radii: dict[Module, Radius] = {}

    def references(self, path: str, focus: Focus | None = None) -> Sequence[Use]:
        return list(self._uses_of(path).sites)

    def resolve(self, path: str, reference: Use) -> Answer:
        uses = self._uses_of(path)
        site = uses.sites.get(reference) or uses.sites.get(reference._replace(expansion=0))
        return self._answers.of(site, uses.words) if site else CannotTell()

    def unmet(self, found: Found) -> Symbol | None:
        if isinstance(found, NameSighting):
            return self._comparison.name(found)
        return self._comparison.member(found) if isinstance(found, MemberSighting) else None

    def impact(self, path: str, reference: Use) -> Impact:
        key = path, reference.span
        if key not in self._impacts:
            first, *others = map(self._radius, self._crates.mounts(path))
            users = frozenset[Test]().union(*map(first.users, self._uses_of(path).holders(reference)))
            blocked = first.tests.union(*(each.tests for each in others)) if others else first.tests
            self._impacts[key] = Impact(users, blocked)
        return self._impacts[key]

    def neighbours(self, symbol: Symbol) -> Sequence[Neighbour]:
        return self._conventions.neighbours(symbol)

    def grounds(self, symbol: Symbol, found: Found | None) -> Sequence[Ground]:
        return self._conventions.grounds(symbol, found)

    def tests(self, path: str) -> Sequence[Test]:
        mounts = self._crates.mounts(path)
        package = mounts[0].crate.package
        documented = doc_tests(package.folder, sources(self._crates.tree, parent(package.library.root)))
        return [documented, *(test for mount in mounts for test in self._radius(mount).tests)]

    def damage(self, path: str) -> Span | None:
        outline = self._crates.outline(path)
        return (outline and outline.error) or self._uses_of(path).unread

    def _uses_of(self, path: str) -> Uses:
        if path not in self._uses:
            self._uses[path] = Uses(self._crates.mounts(path)[0], path)
        return self._uses[path]

    def _radius(self, mount: Module) -> Radius:
        root = mount.crate.root
        key = root if root.at(mount.address) is mount else mount
        if key not in self._radii:
            self._radii[key] = Radius(mount.crate, [] if key is root else [mount])
        return self._radii[key]
