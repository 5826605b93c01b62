"""The names of types, their supertypes, and the members that they declare or inherit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from specgap.languages.java import generated, stubs
from specgap.languages.java.declarations import CONSTRUCTOR, Group, Member, Scope, TypeRef
from specgap.languages.java.memo import Guarded
from specgap.languages.java.sources import Source, Sources, Type
from specgap.languages.java.values import (
    Absent,
    Hit,
    Lack,
    Outcome,
    Package,
    TypeName,
    Value,
    Variable,
    Viewer,
)
from specgap.model import Confidence

MOST_ANCESTORS = 128
MOST_SCOPES = 128
DEEPEST_HEADER = 12


@dataclass(slots=True)
class Ancestry:
    """A type and its supertypes, nearest first, each with the subtype that names it and how.

    `unknown` has the supertypes that were not found.
    """

    steps: dict[Type, tuple[Type, TypeRef] | None] = field(default_factory=dict)
    unknown: list[Value] = field(default_factory=list)


class Hierarchy:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.ancestry = Guarded(self._ancestry, Ancestry({}, [None]), DEEPEST_HEADER)
        self._file_level = Guarded(self._in_file, Outcome(), DEEPEST_HEADER)

    def jdk(self, name: str) -> Type:
        found = self.sources.stub(*name.rsplit(".", 1))
        assert found
        return found

    # Members

    def member(
        self, holder: Type, group: Group, name: str, viewer: Viewer | None, is_inherited: bool = False
    ) -> Outcome:
        """With no viewer, private members count too. One that `is_inherited` is not the holder's own."""
        ancestry = self.ancestry(holder)
        types = [holder] if name == CONSTRUCTOR else list(ancestry.steps or [holder])[is_inherited:]
        hits = [
            Hit(each.source, each.body, member)
            for each in types
            for member in each.body.members.get((group, name), ())
            if each == holder or not _stays_in_interface(each, member)
        ]
        if visible := tuple(hit for hit in hits if viewer is None or self._is_visible(hit, holder, viewer)):
            return Outcome(visible, holder, value=_named_by(visible[0]))
        if damaged := next((each.source.path for each in types if each.source.doubts(name)), None):
            return Outcome(damaged=damaged)
        if not holder.source.path or (group != "type" and any(each.body.is_open for each in types)):
            return Outcome()
        if ancestry.unknown:
            first, *others = ancestry.unknown
            if isinstance(first, Absent) and not others and not any(each.is_product for each in types):
                return Outcome(lack=Lack(replace(first, is_instance=True), name, group, "likely"))
            return Outcome()
        if hidden := next((hit for hit in hits if hit.source.path and hit.owner), None):
            owner = Type(hidden.source, hidden.owner or holder.body)
            return Outcome(lack=Lack(owner, name, group, hidden=hidden), value=_named_by(hidden))
        owner = next((each for each in types if each.is_product), holder)
        return Outcome(lack=Lack(owner, name, group, "certain" if owner.is_product else "possible"))

    def _is_visible(self, hit: Hit, holder: Type | None, viewer: Viewer) -> bool:
        modifiers = hit.member.modifiers
        if "public" in modifiers or hit.source.path == viewer.source.path:
            return True
        if "private" in modifiers:
            return False
        if hit.source.package == viewer.source.package:
            return True
        if "protected" not in modifiers or hit.owner is None:
            return False
        # Every class extends `Object`, but may only clone itself.
        owner = Type(hit.source, hit.owner)
        wanted = (holder if holder and owner.name == "java.lang.Object" else owner).name
        return any(
            ancestry.unknown or any(each.name == wanted for each in ancestry.steps)
            for ancestry in map(self.ancestry, enclosing(viewer))
        )

    def _ancestry(self, start: Type) -> Ancestry:
        ancestry, pending = Ancestry({start: None}), [start]
        for each in pending:
            for written in each.body.supertypes:
                above = self.written(Viewer(each.source, each.body.header.scope), written.names)
                if not isinstance(above, TypeName) or len(pending) > MOST_ANCESTORS:
                    ancestry.unknown.append(above)
                elif above.type not in ancestry.steps:
                    ancestry.steps[above.type] = (each, written)
                    pending.append(above.type)
        ancestry.steps.setdefault(self.jdk("java.lang.Object"), (start, TypeRef()))
        return ancestry

    # Names of types

    def written(self, viewer: Viewer, names: Sequence[str]) -> Value:
        """The type with this dotted name."""
        if not names:
            return None
        return self._along(self.simple(viewer, names[0]).value, names[1:], viewer)

    def qualified(self, source: Source, names: Sequence[str]) -> Value:
        return self._along(Package(names[0]), names[1:], Viewer(source)) if names else None

    def _along(self, value: Value, names: Sequence[str], viewer: Viewer) -> Value:
        for name in names:
            value = self.inside(value, name, viewer).value
        return value

    def inside(self, outer: Value, name: str, viewer: Viewer, is_strict: bool = True) -> Outcome:
        """A type or a package, after a dot. Unless `is_strict`, access does not matter."""
        if isinstance(outer, Package):
            return self._in_package(outer.name, name, viewer, is_strict)
        if isinstance(outer, Absent):
            inner = replace(outer, names=(*outer.names, name), confidence="likely", is_instance=False)
            return Outcome(lack=Lack(outer, name, "type", "likely"), value=inner)
        if not isinstance(outer, TypeName):
            return Outcome()
        return _with_absent(self.member(outer.type, "type", name, viewer if is_strict else None))

    def simple(self, viewer: Viewer, name: str) -> Outcome:
        source, doubt = viewer.source, None
        for scope in scopes(viewer):
            if scope is None:
                return Outcome()
            if name in scope.variables:
                return Outcome(value=Variable(scope, name))
            if scope.local and scope.local.header.name == name:
                return _found(Type(source, scope.local))
            if scope.owner:
                found = self.member(Type(source, scope.owner), "type", name, Viewer(source, scope))
                if found.hits:
                    return found
                if found.lack is None or found.lack.hidden:
                    doubt = doubt or found
        found = self._file_level((source, name))
        return (
            doubt if doubt and found.lack and not found.lack.hidden and name not in source.imports else found
        )

    def _in_file(self, key: tuple[Source, str]) -> Outcome:
        source, name = key
        viewer = Viewer(source)
        if name in source.outline.types:
            return _found(Type(source, source.outline.types[name]))
        for each in source.imports.get(name, ()):
            found = self.inside(self.qualified(source, each.names[:-1]), name, viewer)
            if found.hits or not each.is_static or is_type_like(name):
                return found
        if own := self.sources.primary(source.package, name, source):
            return _found(own)
        if known := self.sources.stub("java.lang", name):
            # An explicit wildcard of a namesake would be ambiguous, but a class may be newer than the code.
            return next((each for each in self._on_demand(source, name) if each.hits), _found(known))
        offers = list(self._on_demand(source, name))
        if offered := next((each for each in offers if each.hits), None):
            return offered
        if name[0].islower():
            return Outcome(value=Package(name))
        if own := self.sources.secondary(source.package, name, source):
            return _found(own)
        if source.doubts(name):
            return Outcome(damaged=source.path)
        if decisive := next((each for each in offers if each.lack is None or each.lack.hidden), None):
            return decisive
        homes = [each.lack.holder for each in offers if each.lack and isinstance(each.lack.holder, Package)]
        if not (homes or self._ownership(source.package, source)):
            return Outcome()
        has_code = any(self.sources.product_folders(source.package, source))
        home = homes[0] if homes and not has_code else Package(source.package)
        return _with_absent(Outcome(lack=Lack(home, name, "type", "likely" if homes else "certain")))

    def _on_demand(self, source: Source, name: str) -> Iterator[Outcome]:
        """What each wildcard offers. One that is known to lack the name, and is not ours, is left out."""
        for each in source.imports.get("*", ()):
            outer = self.qualified(source, each.names)
            if isinstance(outer, Package):
                if known := self.sources.primary(outer.name, name, source):
                    yield self._visible(known, Viewer(source))
                elif outer.name not in stubs.listed_packages():
                    is_ours = self._ownership(outer.name, source)
                    yield Outcome(lack=Lack(outer, name, "type")) if is_ours else Outcome()
            else:
                found = self.inside(outer, name, Viewer(source))
                if found.hits or not isinstance(outer, TypeName) or outer.type.source.path:
                    yield found

    def _in_package(self, package: str, name: str, viewer: Viewer, is_strict: bool) -> Outcome:
        source, below = viewer.source, f"{package}.{name}"
        if found := self.sources.primary(package, name, source):
            return self._visible(found, viewer) if is_strict else _found(found)
        if not name[0].isupper() or self.sources.folders(below, source):
            return Outcome(value=Package(below))
        if found := self.sources.secondary(package, name, source):
            return self._visible(found, viewer) if is_strict else _found(found)
        confidence = self._ownership(package, source)
        return (
            _with_absent(Outcome(lack=Lack(Package(package), name, "type", confidence)))
            if confidence
            else Outcome()
        )

    def _visible(self, top: Type | str, viewer: Viewer) -> Outcome:
        found = _found(top)
        if not found.hits or self._is_visible(hit := found.hits[0], None, viewer):
            return found
        lack = Lack(Package(hit.source.package), hit.member.name, "type", hidden=hit)
        return Outcome(lack=lack, value=found.value)

    def _ownership(self, package: str, source: Source) -> Confidence | None:
        """How sure it is that a package is the repository's own: it has code, or one above it has."""
        names = package.split(".")
        for end in range(len(names), 0, -1):
            if any(self.sources.product_folders(".".join(names[:end]), source)):
                return "certain" if end == len(names) else "likely"
            if names[end - 1] in generated.RELOCATED:
                return None
        is_own = package == source.package and not self.sources.layout.is_foreign(package, source.root)
        return "likely" if is_own else None


def scopes(viewer: Viewer) -> Iterator[Scope | None]:
    """From the innermost outwards. None stands for the rest, if there are too many."""
    scope = viewer.scope
    for _ in range(MOST_SCOPES):
        if scope is None:
            return
        yield scope
        scope = scope.parent
    yield None


def enclosing(viewer: Viewer) -> Iterator[Type]:
    return (Type(viewer.source, scope.owner) for scope in scopes(viewer) if scope and scope.owner)


def is_type_like(name: str) -> bool:
    return name[0].isupper() and not name.isupper()


def _found(top: Type | str) -> Outcome:
    if isinstance(top, str):
        return Outcome(damaged=top)
    return Outcome((Hit(top.source, None, top.body.header),), value=TypeName(top))


def _with_absent(outcome: Outcome) -> Outcome:
    """Lets the names that follow a missing type be traced to it."""
    lack = outcome.lack
    if lack is None or lack.hidden or isinstance(lack.holder, Absent):
        return outcome
    if isinstance(lack.holder, Package):
        return replace(outcome, value=Absent(lack.holder.name, (lack.name,), lack.confidence))
    names = (*lack.holder.body.names, lack.name)
    return replace(outcome, value=Absent(lack.holder.source.package, names, lack.confidence, lack.holder))


def _named_by(hit: Hit) -> Value:
    return TypeName(Type(hit.source, hit.member.body)) if hit.member.body else None


def _stays_in_interface(owner: Type, member: Member) -> bool:
    return owner.body.form == "interface" and member.kind == "method" and "static" in member.modifiers
