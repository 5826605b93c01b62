"""What the base lacks of something that the solved code declares."""

from collections.abc import Iterator

from specgap.languages.rust.answers import MemberSighting, NameSighting
from specgap.languages.rust.index import HINTS
from specgap.languages.rust.inference import Inference
from specgap.languages.rust.members import Access, Search
from specgap.languages.rust.modules import Crate, Crates, Def, Module
from specgap.languages.rust.names import Outside
from specgap.languages.rust.snippets import Name
from specgap.languages.rust.terms import Segment
from specgap.languages.rust.types import Frame, Ty
from specgap.model import Symbol


class Comparison:
    """`crates` and `inference` are the base's. Whatever a sighting holds is the solved code's."""

    def __init__(self, crates: Crates, inference: Inference) -> None:
        self._crates = crates
        self._inference = inference

    def name(self, found: NameSighting) -> Symbol | None:
        door, meaning, viewer = found.door, found.meaning, self._viewer(found.viewer)
        if isinstance(meaning, Outside):
            return None
        if isinstance(meaning, Module) and meaning.above is None:
            has_manifest = self._crates.packages.manifest(meaning.crate.package.folder)
            return None if has_manifest or self._module(meaning) else found.symbol
        if isinstance(meaning, Def) and meaning.owner:
            searches = self._searches(meaning.owner, meaning.name, "path", viewer)
            is_there = any(search.member or search.damaged for search in searches)
            return None if is_there and (door.is_borrowed or isinstance(door.holder, Def)) else found.symbol
        holder = self._module(door.holder) if isinstance(door.holder, Module) else None
        if holder:
            lookup = self._inference.names.within(holder, door.name, found.space, viewer)
            is_macro = (
                found.space == "macro" and holder.crate is viewer.crate and holder.crate.macros(door.name)
            )
            if lookup.meanings or lookup.damaged or is_macro or holder.contents.mentions_opaquely(door.name):
                return None
        if door.is_borrowed:
            return None if self._existed(meaning) else found.symbol
        # What moves to a new module keeps its name, so the module is all that the solver lacks.
        return (
            None
            if holder is None and isinstance(meaning, Def) and any(self._origins(meaning))
            else found.symbol
        )

    def member(self, found: MemberSighting) -> Symbol | None:
        member, viewer, symbol = found.member, self._viewer(found.viewer), found.symbol
        held, trait = member.receiver.head, member.trait
        if symbol is None:
            return None
        name = symbol.name
        if found.is_guess:
            namesakes = self._inference.members.named(name, found.access == "field", viewer.crate.near)
            return None if namesakes else symbol
        of_type = self._searches(held, name, found.access, viewer) if isinstance(held, Def) else []
        if any(_may_have(search) for search in of_type):
            return None
        if isinstance(trait, Def):
            if not any(_may_have(search) for search in self._searches(trait, name, "path", viewer)):
                return symbol
            return found.through if of_type else None
        if of_type or not isinstance(held, Def):
            return symbol
        if trait and not (_is_named(held, found.viewer) and (member.declared or member.impl is held)):
            # A new type has the members of its standard traits whatever the solver calls it.
            return None
        return None if self._is_renamed(held, found, viewer) else symbol

    def _crate(self, solved: Crate) -> Crate:
        return self._crates.get(self._crates.packages.at(solved.package.folder), solved.target)

    def _module(self, solved: Module) -> Module | None:
        module = self._crate(solved.crate).root.at(solved.address)
        return module if module and not module.is_absent else None

    def _viewer(self, solved: Module) -> Module:
        """The same module of tests, which the base may have only as a file that nothing declares."""
        normal = solved.normal
        if module := self._module(normal):
            return module
        mount = self._crates.mounts(normal.pieces[0].path)[0]
        return next(
            (each for each in mount.descendants(into_files=False) if each.address == normal.address), mount
        )

    def _existed(self, solved: Module | Def) -> bool:
        if isinstance(solved, Module):
            return self._module(solved) is not None
        module = self._module(solved.module)
        is_there = module and self._inference.names.within(module, solved.name, "any", module).meanings
        return bool(
            is_there or any(self._origins(solved)) or self._crate(solved.module.crate).macros(solved.name)
        )

    def _origins(self, solved: Def) -> Iterator[Def]:
        """The namesakes in the base that the solution no longer declares where they were."""
        crates = {self._crate(crate): crate for crate in solved.module.crate.near}
        for crate, later in crates.items():
            yield from (
                own for own in crate.declared(solved.name) if not own.is_test and _is_gone(own, later)
            )

    def _searches(self, solved: Def, name: str, access: Access, viewer: Module) -> list[Search]:
        """The search for a member in each type of the base that the solved type carries on."""
        return [
            self._inference.members.find(each, name, access, viewer) for each in self._counterparts(solved)
        ]

    def _counterparts(self, solved: Def) -> list[Ty]:
        if solved.owner:
            enums = (each.head for each in self._counterparts(solved.owner) if isinstance(each.head, Def))
            return [Ty(variant) for enum in enums for variant in enum.contents.named.get(solved.name, ())]
        module = self._module(solved.module)
        found = self._inference.names.within(module, solved.name, "type", module).meanings if module else ()
        declared = [each for each in found if isinstance(each, Def)] or list(self._origins(solved))
        return [self._inference.types.named((own,), Segment(Name(own.name)), Frame(own)) for own in declared]

    def _is_renamed(self, solved: Def, found: MemberSighting, viewer: Module) -> bool:
        """Whether a type with this member is gone from the file that the new type is in."""
        module, outermost = self._module(solved.module), solved.owner or solved
        name = found.symbol.name if found.symbol else ""
        old = [
            own
            for own in (module.contents.all if module else ())
            if own.item.form == outermost.item.form and _is_gone(own, solved.module.crate)
        ]
        return any(self._inference.members.find(Ty(own), name, found.access, viewer).member for own in old)


def _is_gone(old: Def, later: Crate) -> bool:
    module = later.root.at(old.module.address)
    return module is None or all(
        own.item.form != old.item.form for own in module.contents.named.get(old.name, ())
    )


def _may_have(search: Search) -> bool:
    head = search.visited[0].head
    is_hidden = isinstance(head, Def) and head.module.contents.mentions_opaquely(search.name)
    return bool(search.member or search.damaged or is_hidden)


def _is_named(own: Def, viewer: Module) -> bool:
    hints = HINTS.get(viewer.crate.tree, viewer.pieces[0].path)
    return bool(hints and own.name in hints.words)
