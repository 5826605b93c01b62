"""Rust's view of one tree."""

from collections.abc import Sequence

from specgap.languages.protocol import Answer, CannotTell, Found, Ground, Impact, Neighbour, Test
from specgap.languages.rust.answers import Answers, MemberSighting, NameSighting
from specgap.languages.rust.comparison import Comparison
from specgap.languages.rust.conventions import Conventions
from specgap.languages.rust.impact import Radius
from specgap.languages.rust.inference import Inference
from specgap.languages.rust.modules import Crates, Module
from specgap.languages.rust.uses import Site, Use, Uses
from specgap.model import Span, Symbol
from specgap.trees.tree import Tree


class RustProgram:
    def __init__(self, tree: Tree, is_solved: bool) -> None:
        self._crates = Crates(tree)
        inference = Inference()
        self._answers = Answers(inference, is_solved)
        self._comparison = Comparison(self._crates, inference)
        self._conventions = Conventions(self._crates, inference)
        self._uses: dict[str, Uses] = {}
        self._radii: dict[Module, Radius] = {}

    def references(self, path: str) -> Sequence[Use]:
        return list(self._uses_of(path).sites)

    def resolve(self, path: str, reference: Use) -> Answer:
        site = self._site(path, reference)
        return self._answers.of(site, self._uses_of(path).words) if site else CannotTell()

    def unmet(self, found: Found) -> Symbol | None:
        if isinstance(found, NameSighting):
            return self._comparison.name(found)
        return self._comparison.member(found) if isinstance(found, MemberSighting) else None

    def impact(self, path: str, reference: Use) -> Impact:
        first, *others = (self._radius(mount) for mount in self._crates.mounts(path))
        site = self._site(path, reference)
        users = first.users(site.within) if site else frozenset()
        return Impact(users, first.tests.union(*(each.tests for each in others)) if others else first.tests)

    def neighbours(self, symbol: Symbol) -> Sequence[Neighbour]:
        return self._conventions.neighbours(symbol)

    def grounds(self, symbol: Symbol, found: Found | None) -> Sequence[Ground]:
        return self._conventions.grounds(symbol, found)

    def tests(self, path: str) -> Sequence[Test]:
        return [test for mount in self._crates.mounts(path) for test in self._radius(mount).tests]

    def damage(self, path: str) -> Span | None:
        outline = self._crates.outline(path)
        return (outline and outline.error) or self._uses_of(path).unread

    def _site(self, path: str, use: Use) -> Site | None:
        sites = self._uses_of(path).sites
        return sites.get(use) or sites.get(use._replace(expansion=0))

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
