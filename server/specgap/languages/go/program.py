"""Go's view of one tree: the answer for each use, and what a solution adds to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from specgap.languages.go import stdlib
from specgap.languages.go.fakes import Fakes
from specgap.languages.go.impact import Radius
from specgap.languages.go.inference import Inference
from specgap.languages.go.interfaces import Interfaces
from specgap.languages.go.meanings import Foreign, Meaning, Named, Shape, TypeName, Unwritten
from specgap.languages.go.members import MemberSearch
from specgap.languages.go.names import damage_among, find_name
from specgap.languages.go.packages import Package, Packages, Source
from specgap.languages.go.precedents import Precedents
from specgap.languages.go.terms import Collection, Name, Select
from specgap.languages.go.uses import Use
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
from specgap.model import Kind, Span, Symbol
from specgap.trees.tree import Tree


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting(Found):
    """A member that the solved code declares, with that code's packages."""

    packages: Packages = field(compare=False, repr=False)


class GoProgram:
    def __init__(self, tree: Tree) -> None:
        self._packages = Packages(tree)
        self._inference = Inference()
        self._fakes = Fakes(self._inference)
        self._interfaces = Interfaces(self._packages, self._inference)
        self._precedents = Precedents(self._packages, self._inference)
        self._radii: dict[tuple[Package, bool, bool], Radius] = {}

    def references(self, path: str, focus: Focus | None = None) -> Sequence[Use]:
        source = self._packages.with_uses(path)
        if source is None or source.uses is None:
            return ()
        implied = (
            structs.replace(assertion, name=method)
            for assertion in source.uses.assertions
            for method in sorted(self._methods_asserted(source, assertion))
        )
        return (*source.uses.uses, *implied)

    def damage(self, path: str) -> Span | None:
        source = self._packages.with_uses(path)
        if source is None:
            return None
        return source.facts.error or (source.facts.package_span if source.is_in_wrong_package else None)

    def neighbours(self, symbol: Symbol) -> Sequence[Neighbour]:
        declared = self._package_of(symbol).code.owned_by(symbol.owner)
        return [Neighbour(own.name, own.kind, own.yields) for own in declared]

    def grounds(self, symbol: Symbol, found: Found | None) -> Sequence[Ground]:
        """The base's types that have a member, or its interfaces that ask for it and are implemented."""
        if isinstance(found, Sighting) and (reason := self._former(found)):
            return [Ground(None, reason)]
        if symbol.kind != "method" or symbol.owner is None:
            return ()
        packages = found.packages if isinstance(found, Sighting) else self._packages
        declared = packages.at(symbol.folder).code.find(symbol.owner)
        owner = self._inference.type_named(declared)
        if self._inference.is_interface(owner):
            return self._implemented(symbol, owner)

        def has(method: str) -> bool:
            search = MemberSearch(self._inference, declared[0].source, method)
            return not isinstance(search.selected(owner).answer, Missing)

        return [
            Ground(interface.name, f"`{symbol.name}` is a method of the interface `{interface.label}`")
            for interface in self._interfaces.asking_for(symbol.name)
            if not (isinstance(found, Sighting) and declared) or all(map(has, interface.methods))
        ]

    def tests(self, path: str) -> Sequence[Test]:
        source = self._packages.with_uses(path)
        return self._radius(source).tests if source else ()

    def impact(self, path: str, reference: Use) -> Impact:
        source = self._packages.with_uses(path)
        return self._radius(source).impact(source, reference) if source else Impact(frozenset(), frozenset())

    def resolve(self, path: str, reference: Use) -> Answer:
        source = self._packages.with_uses(path)
        if source is None:
            return CannotTell()
        answer = self._answer(source, reference)
        if isinstance(answer, Found) and answer.symbol and answer.symbol.owner:
            return Sighting(answer.symbol, answer.through, packages=self._packages)
        if not isinstance(answer, Missing):
            return answer
        if source.facts.has_damaged_header:
            return CannotTell(path)
        symbol = answer.symbol
        if symbol.owner and any(
            self._precedents.namesakes(self._package_of(symbol), symbol.owner, symbol.name)
        ):
            return CannotTell()
        if symbol.kind != "name":
            return answer
        return replace(answer, symbol=replace(symbol, kind=_kind_shown(reference, symbol)))

    def unmet(self, found: Found) -> Symbol | None:
        symbol = found.symbol
        if symbol is None:
            return None
        package = self._package_of(symbol)
        if symbol.kind == "module":
            return None if package.code.sources else symbol
        if symbol.owner is None:
            return None if package.code.find(symbol.name) or package.code.damaged_by(symbol.name) else symbol
        if found.through and not self._lacks_member(found.through):
            return None
        if found.through and not package.code.find(symbol.owner.partition(".")[0]):
            return found.through
        return symbol if self._lacks_member(symbol) else None

    def _package_of(self, symbol: Symbol) -> Package:
        return self._packages.at(symbol.folder)

    def _former(self, found: Sighting) -> str | None:
        for symbol in filter(None, (found.through, found.symbol)):
            solved = found.packages.at(symbol.folder)
            if symbol.owner and (reason := self._precedents.former(solved, symbol.owner, symbol.name)):
                return reason
        return None

    def _implemented(self, symbol: Symbol, interface: Meaning) -> list[Ground]:
        """What an interface gains, its implementations must have. The base's may have it already."""
        home = self._package_of(symbol)
        old = self._inference.type_named(home.code.find(symbol.owner or ""))
        label = self._precedents.implementer(home, symbol.name, self._interfaces.methods(old or interface))
        reason = f"`{symbol.name}` is already a method of `{label}`, which implements `{symbol.owner}`"
        return [Ground(None, reason)] if label else []

    def _lacks_member(self, symbol: Symbol) -> bool:
        code = self._package_of(symbol).code
        root, *path = (symbol.owner or "").split(".")
        if code.damaged_by(symbol.name):
            return False
        declared = code.find(root)
        if not declared:
            return not code.damaged_by(root)
        viewer = declared[0].source
        held = self._inference.look_up(viewer, declared).meaning
        if path or not isinstance(held, TypeName):  # The owner is a struct or an interface with no name.
            return all(own.owner != symbol.owner for _, own in code.members.get(symbol.name, []))
        answer, meaning, _ = MemberSearch(self._inference, viewer, symbol.name).selected(held.type)
        # A new method may override one of an embedded dependency. A new field hardly ever hides one.
        is_behind_dependency = answer == CannotTell() and isinstance(meaning, Foreign)
        return isinstance(answer, Missing) or (is_behind_dependency and symbol.kind == "field")

    def _radius(self, source: Source) -> Radius:
        key = source.package, source.is_test, source.is_for_other_platform
        if key not in self._radii:
            self._radii[key] = Radius(self._inference, source)
        return self._radii[key]

    def _answer(self, source: Source, use: Use) -> Answer:
        term = source.terms[use.term]
        if use.role == "import" and isinstance(term, Name):
            return self._import(source, term.name)
        if use.role == "key":
            return self._key(source, use)
        if use.role == "method":
            return self._fakes.resolve(source, self._inference.type(source, use.term), use.name)
        if use.role == "implied":
            return self._implied(source, use)
        answer, meaning, _ = self._inference.resolve(source, use.term)
        if isinstance(answer, Missing) and use.role == "qualifier":
            return self._qualifier(source, answer)
        if answer == CannotTell() and isinstance(term, Select):
            return self._member_of_unknown(source, use, is_new=isinstance(meaning, Unwritten))
        return answer

    def _methods_asserted(self, source: Source, assertion: Use) -> frozenset[str]:
        return self._interfaces.methods(self._inference.evaluate(source, assertion.interface))

    def _implied(self, source: Source, use: Use) -> Answer:
        """A method that an interface asks of the product's type. The solution may have stopped it asking."""
        held = self._inference.evaluate(source, use.term)
        is_fake = isinstance(held, Named) and held.source.is_test_side
        if is_fake or use.name not in self._methods_asserted(source, use):
            return Found()
        return MemberSearch(self._inference, source, use.name).selected(held).answer

    def _import(self, source: Source, import_path: str) -> Answer:
        package = self._packages.imported(source.package.folder, import_path)
        if isinstance(package, str):
            return Found() if source.package.has_dependency(package) else CannotTell()
        symbol = package.symbol(package.folder or ".", "module")
        if package.code.sources:
            return Found(symbol)
        if package is source.package and package.internal_tests.sources:
            return CannotTell()
        # An import that nothing uses may be half-typed.
        return Missing(symbol, "possible" if import_path in _unclaimed(source) else "certain")

    def _qualifier(self, source: Source, missing: Missing) -> Answer:
        """The undeclared `x` of `x.Y` may be a package rather than a variable."""
        if _unclaimed(source):
            return CannotTell()
        if missing.symbol.name in stdlib.PACKAGE_NAMES:
            return replace(missing, confidence="possible")
        return missing

    def _key(self, source: Source, use: Use) -> Answer:
        """The `k` of `T{k: v}` is a field if T is a struct, and otherwise an expression."""
        held = self._inference.type(source, use.term)
        as_value = (
            Found() if use.is_local else self._inference.look_up(source, find_name(source, use.name)).answer
        )
        match self._inference.underlying(held)[0]:
            case Shape(term=Collection()):
                return as_value
            case Foreign(name):
                return as_value if name in stdlib.MAP_TYPES or not stdlib.is_exported(use.name) else Found()
            case Unwritten() if isinstance(as_value, Found) and _is_constant_or_variable(as_value):
                return CannotTell()
        return MemberSearch(self._inference, source, use.name).keyed(held).answer

    def _member_of_unknown(self, source: Source, use: Use, is_new: bool) -> Answer:
        """An unexported member can only be the package's own, whatever it is selected from."""
        name, package = use.name, source.package
        if stdlib.is_exported(name) or source.is_external or package.uses_c or name in source.local_members:
            return CannotTell()
        layers = list(package.layers(source))
        if damaged := damage_among(layers, name):
            return damaged.answer
        candidates = [each for layer in layers for each in layer.members.get(name, [])[:2]]
        if not candidates:
            return Missing(package.symbol(name, "method" if use.role == "call" else "field"))
        return Found(candidates[0].symbol()) if len(candidates) == 1 and not is_new else CannotTell()


def _unclaimed(source: Source) -> list[str]:
    return source.imports.unclaimed(source.uses.qualifiers if source.uses else frozenset())


def _is_constant_or_variable(found: Found) -> bool:
    return found.symbol is not None and found.symbol.kind in ("constant", "variable")


def _kind_shown(use: Use, symbol: Symbol) -> Kind:
    """What a use shows of a name that nothing declares."""
    if use.role == "type":
        return "type"
    if symbol.owner:
        return "method" if use.role in ("call", "implied") else "field"
    return "function" if use.role == "call" else "name"
