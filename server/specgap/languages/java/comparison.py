"""What the base lacks of a declaration that a use finds in the solved code."""

from dataclasses import dataclass, field

from specgap.languages.java.absence import Absence
from specgap.languages.java.declarations import Scope
from specgap.languages.java.hierarchy import Hierarchy
from specgap.languages.java.sources import Source, Type
from specgap.languages.java.values import Hit, Outcome, Package, TypeName, Value, Viewer
from specgap.languages.protocol import Found
from specgap.model import Symbol


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting(Found):
    """A declaration in the repository, with its program's view. `scope` is None if access does not matter."""

    outcome: Outcome = field(compare=False, repr=False)
    hierarchy: Hierarchy = field(compare=False, repr=False)
    path: str = field(compare=False)
    scope: Scope | None = field(compare=False, repr=False)


class Comparison:
    def __init__(self, hierarchy: Hierarchy, absence: Absence) -> None:
        self._hierarchy = hierarchy
        self._absence = absence

    def unmet(self, found: Sighting, source: Source) -> Symbol | None:
        hit, holder = found.outcome.hits[0], found.outcome.holder
        viewer = Viewer(source, found.scope) if found.scope else None
        if hit.owner is None:
            old = self._hierarchy.inside(
                Package(hit.source.package), hit.member.name, Viewer(source), bool(viewer)
            )
            return None if (old.hits and old.hits[0].source.path) or old.damaged else found.symbol
        owner = Type(hit.source, hit.owner)
        old_owner = self.counterpart(owner)
        old_holder = self.counterpart(holder) if holder and holder.is_product else None
        in_holder, in_owner = (
            self._hierarchy.member(old, hit.member.group, hit.member.name, viewer) if old else Outcome()
            for old in (old_holder, old_owner)
        )
        if in_holder.hits or in_holder.damaged or in_owner.damaged:
            return None
        if in_owner.hits:
            return found.through if in_holder.lack else None
        if in_owner.lack:
            return found.symbol
        if hit.member.is_implied or self._is_inherited(found):
            return None
        return found.symbol if old_owner else found.through or found.symbol

    def counterpart(self, solved: Type) -> Type | None:
        """The base's type of the same name."""
        value: Value = Package(solved.source.package) if solved.body.names else None
        for name in solved.body.names:
            value = self._hierarchy.inside(value, name, Viewer(solved.source), is_strict=False).value
        return value.type if isinstance(value, TypeName) and value.type.source.path else None

    def _is_inherited(self, found: Sighting) -> bool:
        """Whether a new declaration only overrides what the base, the JDK or a dependency has."""
        first, *others = found.outcome.hits
        above = [hit for hit in others if hit.owner is not first.owner]
        if not above:
            is_open = (
                first.owner
                and found.hierarchy.member(
                    Type(first.source, first.owner), "method", first.member.name, None, is_inherited=True
                ).lack
                is None
            )
            return "Override" in first.member.annotations and bool(is_open)
        return any(self.has(hit) for hit in above)

    def has(self, hit: Hit) -> bool:
        """Whether a member of the solved code is the JDK's, or is in the base too."""
        if not hit.source.path:
            return True
        old = self.counterpart(Type(hit.source, hit.owner)) if hit.owner else None
        return old is not None and any(
            "private" not in each.modifiers
            for each in old.body.members.get((hit.member.group, hit.member.name), ())
        )

    def has_moved(self, found: Sighting, source: Source) -> bool:
        """Whether the solution takes the member's type from elsewhere, where it had the member."""
        hit = found.outcome.hits[0]
        for old in self._absence.namesakes(source, hit.owner_names):
            now = found.hierarchy.sources.at(old.source.path)
            is_kept = now and any(body.names == old.body.names for body in now.outline.classes.values())
            members = old.body.members.get((hit.member.group, hit.member.name), ())
            if not is_kept and any("private" not in each.modifiers for each in members):
                return True
        return False
