"""Looking up a field or a method: after a dot, or bare, through enclosing classes and static imports."""

from collections.abc import Iterator
from dataclasses import replace

from specgap.languages.java import stubs
from specgap.languages.java.declarations import Group
from specgap.languages.java.hierarchy import Hierarchy, enclosing, is_type_like, scopes
from specgap.languages.java.terms import Call
from specgap.languages.java.values import Absent, Instance, Lack, Outcome, TypeName, Value, Viewer
from specgap.model import CONFIDENCES, Confidence


class Members:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy

    def selected(self, target: Value, group: Group, name: str, viewer: Viewer | None) -> Outcome:
        if isinstance(target, Absent):
            return Outcome(lack=Lack(target, name, group, min(target.confidence, "likely", key=_sureness)))
        if not isinstance(target, Instance | TypeName):
            return Outcome()
        found = self._hierarchy.member(target.type, group, name, viewer)
        return Outcome() if found.lack and isinstance(target, Instance) and target.is_partial else found

    def qualifier(self, target: Value, name: str, viewer: Viewer) -> Outcome:
        """A field, or else a type or a package."""
        field = self.selected(target, "field", name, viewer)
        if field.hits or isinstance(target, Instance):
            return field
        nested = self._hierarchy.inside(target, name, viewer)
        is_type = nested.hits or is_type_like(name) or not isinstance(target, TypeName | Absent)
        return nested if is_type and not (field.lack and field.lack.hidden) else field

    def imported(self, target: Value, name: str, viewer: Viewer) -> Outcome:
        """Any static member."""
        method, other = self.selected(target, "method", name, viewer), self.qualifier(target, name, viewer)
        if method.hits or other.hits:
            return other if other.hits else method
        is_called = any(_is_call(viewer, use.term) for use in viewer.source.uses_by_name.get(name, ()))
        is_read = len(viewer.source.uses_by_name.get(name, ())) > 1 and not is_called
        return method if is_called or (name[0].islower() and not is_read) else other

    def bare(self, group: Group, name: str, viewer: Viewer) -> Outcome:
        offers = []
        for offer in self._offers(group, name, viewer):
            if offer.hits:
                return offer
            offers.append(offer)
        imports = [each for each in viewer.source.imports.get(name, ()) if each.is_static]
        if imports:
            outer = self._hierarchy.qualified(viewer.source, imports[0].names[:-1])
            is_other_member = self.imported(outer, name, viewer).hits
            return Outcome() if is_other_member else self.selected(outer, group, name, viewer)
        if unsure := [each for each in offers if each.lack is None]:
            return max(unsure, key=lambda each: bool(each.damaged))
        lacks = [each.lack for each in offers if each.lack]
        likely = [each for each in lacks if each.confidence != "possible"]
        if hidden := [each for each in lacks if each.hidden]:
            return Outcome(lack=hidden[0])
        if len(likely) > 1:
            return Outcome(lack=replace(likely[-1], confidence="likely"))
        return Outcome(lack=(likely or lacks)[0]) if lacks else Outcome()

    def bare_qualifier(self, name: str, viewer: Viewer) -> Outcome:
        """A variable hides a type, and a type a package. The spelling tells which of them is missing."""
        field = self.bare("field", name, viewer)
        if field.hits:
            return field
        named = self._hierarchy.simple(viewer, name)
        if (
            named.hits
            or is_type_like(name)
            or any(not each.is_static for each in viewer.source.imports.get(name, ()))
        ):
            return named
        if name[0].islower():
            return field if name in viewer.source.imports else named
        return named if named.lack is None or (field.lack and field.lack.confidence == "possible") else field

    def _offers(self, group: Group, name: str, viewer: Viewer) -> Iterator[Outcome]:
        for owner in enclosing(viewer):
            yield self._hierarchy.member(owner, group, name, viewer)
        if None in scopes(viewer):
            yield Outcome()
        imports = viewer.source.imports
        named = [each.names[:-1] for each in imports.get(name, ()) if each.is_static]
        wildcards = (each.names for each in imports.get("*", ()) if each.is_static)
        for names in named or (each for each in wildcards if stubs.may_supply(".".join(each), name)):
            yield self.selected(self._hierarchy.qualified(viewer.source, names), group, name, viewer)


def _sureness(confidence: Confidence) -> int:
    return -CONFIDENCES.index(confidence)


def _is_call(viewer: Viewer, index: int) -> bool:
    term = viewer.source.terms[index]
    return isinstance(term, Call) and term.target is None
