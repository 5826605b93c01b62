"""The base's types that already have the name of a member which the tests need elsewhere."""

import re
from collections.abc import Iterator
from functools import cache

from specgap.languages.go import stdlib
from specgap.languages.go.inference import Inference
from specgap.languages.go.members import MemberSearch
from specgap.languages.go.packages import Declared, Package, Packages
from specgap.languages.go.paths import is_source, is_test
from specgap.languages.protocol import Found
from specgap.trees.tree import changed_files, decode, parent

FEWEST_KEPT = 2
FEWEST_METHODS = 3
"""A type may have fewer methods in common with an interface by chance."""


class Precedents:
    def __init__(self, packages: Packages, inference: Inference) -> None:
        self._packages = packages
        self._inference = inference
        self._changed = cache(lambda solved: list(changed_files(packages.tree, solved.tree, is_source)))

    def namesakes(
        self, home: Package, owner: str, member: str, solved: Packages | None = None
    ) -> Iterator[Declared]:
        """The types with the member that `owner`, if its package lacks it, may be by a move or an export.

        Given the `solved` code, a type can have moved only from a file that differs there.
        """
        if "." in owner or home.code.find(owner):
            return
        packages = self._packages
        others = (
            packages.declaring_among(self._changed(solved), owner) if solved else packages.declaring(owner)
        )
        elsewhere = [package.code.find(owner) for package in others]
        for declared in (home.code.find(owner[0].swapcase() + owner[1:]), *elsewhere):
            if self._has(declared, member):
                yield declared[0]

    def former(self, solved: Package, owner: str, member: str) -> str | None:
        """What had the member before the solution made `owner` of it, leaving at most an alias."""
        home = self._packages.at(solved.folder)
        for source, old in (
            *self.namesakes(home, owner, member, solved.packages),
            *_lookalikes(home, solved, owner, member),
        ):
            if all(own.is_alias for _, own in solved.packages.at(source.package.folder).code.find(old.name)):
                change = "moves" if old.name == owner else "renames"
                label = f"{source.package.name}.{old.name}"
                return f"`{member}` was a member of `{label}`, which the solution {change}"
        return None

    def implementer(self, home: Package, method: str, others: frozenset[str]) -> str | None:
        """A concrete type that has a method, and the other methods of the interface that gains it."""
        methods = others | {method}
        if len(methods) < FEWEST_METHODS:
            return None
        for package in self._declaring_method(method) if stdlib.is_exported(method) else [home]:
            for _, own in package.code.members.get(method, []):
                declared = package.code.find(own.owner or "")
                is_concrete = bool(package.code.find(method, own.owner))
                if is_concrete and all(self._has(declared, name) for name in methods):
                    return f"{package.name}.{own.owner}"
        standard = (path for path, own in stdlib.CONCRETE_TYPES.items() if methods <= own)
        return next((path.rpartition("/")[2] for path in standard), None)

    def _declaring_method(self, method: str) -> Iterator[Package]:
        tree = self._packages.tree
        header = re.compile(rf"^func \([^)]*\) {re.escape(method)}\(", re.MULTILINE)
        paths = (p for p in tree.search(frozenset({method}), ".go") if is_source(p) and not is_test(p))
        folders = {parent(path) for path in paths if header.search(decode(tree.read(path) or b""))}
        return map(self._packages.at, sorted(folders))

    def _has(self, declared: list[Declared], member: str) -> bool:
        if not declared or declared[0].declaration.kind != "type":
            return False
        search = MemberSearch(self._inference, declared[0].source, member)
        return isinstance(search.selected(self._inference.type_named(declared)).answer, Found)


def _lookalikes(home: Package, solved: Package, owner: str, member: str) -> Iterator[Declared]:
    """The package's types with the member, most of whose members a new type has."""
    if home.code.find(owner):
        return
    now = {own.name for own in solved.code.owned_by(owner)}
    for _, own in home.code.members.get(member, []):
        if own.owner:
            before = {each.name for each in home.code.owned_by(own.owner)}
            if len(before & now) >= FEWEST_KEPT and len(before & now) > len(before - now):
                yield from home.code.find(own.owner)[:1]
