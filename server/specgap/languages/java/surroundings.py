"""What the base declares around a need, and the rules that could give the need its name."""

from collections.abc import Iterator

from specgap.languages.java import lombok, paths, stubs
from specgap.languages.java.census import code_only
from specgap.languages.java.comparison import Comparison, Sighting
from specgap.languages.java.declarations import CONSTRUCTOR, Member
from specgap.languages.java.hierarchy import Hierarchy
from specgap.languages.java.sources import Type
from specgap.languages.java.symbols import owner_names
from specgap.languages.java.values import Hit
from specgap.languages.protocol import Ground, Neighbour
from specgap.model import Symbol
from specgap.trees.tree import join


class Surroundings:
    def __init__(self, hierarchy: Hierarchy, comparison: Comparison) -> None:
        self._hierarchy = hierarchy
        self._sources = hierarchy.sources
        self._comparison = comparison

    def neighbours(self, symbol: Symbol) -> list[Neighbour]:
        if symbol.owner is None:
            names = (path.rpartition("/")[2].removesuffix(".java") for path in self._product_files(symbol))
            return [Neighbour(name, "type") for name in names if name.isidentifier()]
        owner = self._type(symbol, owner_names(symbol))
        members = owner.body.all_members() if owner and owner.is_product else ()
        found = (
            Neighbour(each.name, each.kind if _sets_example(each, symbol) else "name", each.written_type)
            for each in members
            if each.name != CONSTRUCTOR and not each.is_implied
        )
        return list(dict.fromkeys(found))

    def grounds(self, symbol: Symbol, found: Sighting | None) -> list[Ground]:
        source = self._sources.with_uses(found.path) if found and symbol.owner else None
        if found and source and self._comparison.has_moved(found, source):
            return [Ground(None, f"`{symbol.name}` is inside `{symbol.owner}` already, and moves with it")]
        if symbol.kind != "method":
            return []
        field = found.outcome.hits[0].member.origin if found else self._field_behind(symbol)
        grounds = (
            [Ground(field, f"Lombok generates `{symbol.name}` for the field `{field}`", is_interface=False)]
            if field
            else []
        )
        names = owner_names(symbol)
        owner, outer = (
            each and each.body for each in (self._type(symbol, names), self._type(symbol, names[:-1]))
        )
        grounds += (
            Ground(f"@{mark}", f"Lombok's `@{mark}` generates `{symbol.name}`", is_interface=False)
            for mark in lombok.marks_behind(owner, outer, symbol.owner or "", symbol.name)
        )
        for above in self._implemented(found) if found else self._implementable(symbol):
            noun = "interface" if above.body.form == "interface" else "abstract class"
            grounds.append(
                Ground(above.body.names[-1], f"`{symbol.name}` is a method of the {noun} `{above.name}`")
            )
        return list(dict.fromkeys(grounds))

    def _implemented(self, found: Sighting) -> Iterator[Type]:
        """The solved owner's abstract supertypes that have the method in the base already."""
        holder, name = found.outcome.holder, found.outcome.hits[0].member.name
        for above in list(found.hierarchy.ancestry(holder).steps)[1:] if holder else ():
            hits = found.hierarchy.member(above, "method", name, None).hits
            if above.body.is_abstract and any(_is_own(hit) and self._comparison.has(hit) for hit in hits):
                yield above

    def _implementable(self, symbol: Symbol) -> Iterator[Type]:
        """With no solution to tell, any everyday interface or abstract type of the package might be meant."""
        candidates = [self._hierarchy.jdk(name) for name in stubs.EVERYDAY_SUPERTYPES]
        for path in self._product_files(symbol):
            if symbol.name in code_only(self._sources.tree.read(path) or b"") and (
                source := self._sources.at(path)
            ):
                candidates += (Type(source, body) for body in source.outline.classes.values() if body.names)
        for each in candidates:
            hits = self._hierarchy.member(each, "method", symbol.name, None).hits
            if each.body.is_abstract and any(map(_is_own, hits)) and each.body.names != owner_names(symbol):
                yield each

    def _field_behind(self, symbol: Symbol) -> str | None:
        names = owner_names(symbol)
        owner, outer = self._type(symbol, names), self._type(symbol, names[:-1])
        if owner is None or not owner.source.outline.mentions_lombok:
            return None
        style = self._sources.lombok_style(owner.source.path)
        return lombok.field_behind(owner.body, outer.body if outer else None, symbol.name, style)

    def _type(self, symbol: Symbol, names: tuple[str, ...]) -> Type | None:
        source = self._sources.at(join(symbol.folder, f"{names[0]}.java")) if names else None
        body = source.outline.types.get(names[0]) if source else None
        for name in names[1:]:
            body = next((each.body for each in body.members.get(("type", name), ())), None) if body else None
        return Type(source, body) if source and body else None

    def _product_files(self, symbol: Symbol) -> list[str]:
        return [path for path in self._sources.layout.sources_in(symbol.folder) if not paths.is_test(path)]


def _sets_example(member: Member, symbol: Symbol) -> bool:
    """A private helper follows no pattern of names, and a final field can have no setter."""
    if member.kind == "method":
        return "private" not in member.modifiers
    return not (member.kind == "field" and "final" in member.modifiers and symbol.name.startswith("set"))


def _is_own(hit: Hit) -> bool:
    """Whether a method is passed on to subtypes, and is not one that every object has."""
    return hit.member.modifiers.isdisjoint(("static", "private")) and hit.owner_names != ("Object",)
