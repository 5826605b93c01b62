"""The methods, fields and associated items of a type: its own, its traits', and those behind `Deref`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from specgap.languages.rust import standard
from specgap.languages.rust.modules import Crate, Def, Module
from specgap.languages.rust.names import Door, Outside, is_visible
from specgap.languages.rust.terms import Path
from specgap.languages.rust.types import UNKNOWN, Frame, Ty, Types, frame_for

Access = Literal["field", "method", "path"]

MAX_DEREFS = 8

_ITERATORS = ("Iterator", "Range")


@dataclass(frozen=True, slots=True)
class Member:
    """What `receiver` has under a name. `declared` is None if the repository does not write it out.

    `trait` is the trait that it belongs to, and `impl` is what gives the type that trait: an impl, or the
    type itself for a derive.
    """

    receiver: Ty
    declared: Def | None = None
    trait: Def | str | None = None
    impl: Def | None = None


@dataclass(slots=True)
class Search:
    """`visited` are the types that were asked. It `is_open` if one may have members that cannot be seen."""

    name: str
    access: Access
    viewer: Module
    visited: list[Ty]
    member: Member | None = None
    is_open: bool = False
    damaged: str | None = None


class Members:
    def __init__(self, types: Types) -> None:
        self._types = types
        self._impls: dict[tuple[Def, Module], list[Def]] = {}
        self._named: dict[tuple[Crate, str, bool], list[Def]] = {}
        self._sights: dict[Module, list[tuple[Def, Def | Outside | None]]] = {}

    def find(self, receiver: Ty, name: str, access: Access, viewer: Module) -> Search:
        search = Search(name, access, viewer, [])
        held: Ty | None = receiver
        while held and len(search.visited) < MAX_DEREFS:
            search.visited.append(held)
            search.member = self._field(held, search) if access == "field" else self._item(held, search)
            if search.member or access == "path":
                break
            held = self.dereferenced(held, viewer)
        return search

    def associated(self, receiver: Ty, trait: str, name: str, viewer: Module) -> Ty | None:
        """An associated type of a standard trait. None if the type does not have the trait."""
        impls = self.impls(receiver.head, viewer) if isinstance(receiver.head, Def) else []
        found = [
            self._types.written(own.item.type, frame_for(own, receiver))
            for impl in impls
            if self._trait_head(impl) == trait
            for own in impl.contents.named.get(name, ())
        ]
        return (
            None if not found else found[0] if all(each.head == found[0].head for each in found) else UNKNOWN
        )

    def dereferenced(self, held: Ty, viewer: Module) -> Ty | None:
        if held.head in standard.POINTERS:
            return held.argument()
        if isinstance(held.head, str) and held.head in standard.DEREFS:
            return Ty(standard.DEREFS[held.head], held.arguments)
        return self.associated(held, "Deref", "Target", viewer)

    def impls(self, own: Def, viewer: Module) -> list[Def]:
        """A type's impls that a module can see, those in blocks too. Inherent ones come first."""
        key = own, viewer
        if key not in self._impls:
            modules = [*own.module.outwards(), *viewer.outwards()]
            for crate in dict.fromkeys((own.module.crate, *viewer.crate.near)):
                if own.module.crate in crate.near:
                    modules += crate.modules_in(crate.index.implementing.get(own.name, ()))
            impls = (impl for module in dict.fromkeys(modules) for impl in module.contents.impls)
            own_impls = [impl for impl in impls if self._types.implemented(impl).head is own]
            self._impls[key] = sorted(own_impls, key=lambda impl: (bool(impl.item.bounds), impl.is_off))
        return self._impls[key]

    def named(self, name: str, is_field: bool, crates: Iterable[Crate]) -> list[Def]:
        """Every member of this name, whatever its owner."""
        found = []
        for crate in crates:
            if (crate, name, is_field) not in self._named:
                paths = (crate.index.with_field if is_field else crate.index.declaring).get(name, ())
                forms = ("struct",) if is_field else ("impl", "trait")
                self._named[crate, name, is_field] = [
                    member
                    for module in crate.modules_in(paths)
                    for own in module.contents.all
                    if own.item.form in forms
                    for member in own.contents.named.get(name, ())
                ]
            found += self._named[crate, name, is_field]
        return found

    def in_sight(self, viewer: Module) -> list[tuple[Def, Def | Outside | None]]:
        """Each import that may put a trait in scope, with the trait. It is None if it was not followed."""
        if viewer not in self._sights:
            self._sights[viewer] = [
                (own, meaning)
                for own, found in self._types.names.in_sight(viewer)
                for meaning in found.meanings or [None] * found.is_open
                if not isinstance(meaning, Module)
                and not (isinstance(meaning, Def) and meaning.item.form != "trait")
            ]
        return self._sights[viewer]

    def extends(self, trait: Def, receiver: Ty, viewer: Module) -> Def | None:
        """The impl that may give a trait to this type: a blanket one, or one for a type from outside."""
        crate = trait.module.crate
        for module in dict.fromkeys(
            (trait.module, *crate.modules_in(crate.index.implementing.get(trait.name, ())))
        ):
            for impl in module.contents.impls:
                written = next(iter(impl.item.bounds), None)
                # The trait is known only by its name if it has `cfg` alternatives.
                is_namesake = isinstance(written, Path) and written.last == trait.name
                if self._trait_head(impl) not in (trait, None if is_namesake else trait):
                    continue
                subject = self._types.implemented(impl)
                if subject.head == "bounds" and all(
                    self._meets(receiver, each, viewer) for each in subject.arguments
                ):
                    return impl
                if receiver.head is None or subject.head is None or _is_same_kind(subject, receiver):
                    return impl
        return None

    def _meets(self, receiver: Ty, bound: Ty, viewer: Module) -> bool:
        """Whether a type may have a trait."""
        if isinstance(receiver.head, str) and bound.head == "Iterator":
            return receiver.head not in standard.TYPES and receiver.head not in standard.PRIMITIVES
        if not isinstance(receiver.head, Def) or receiver.head.item.form == "trait":
            return True
        if (
            not isinstance(bound.head, str)
            or not standard.TRAITS.get(bound.head, standard.UNIVERSAL) - standard.UNIVERSAL
        ):
            return True
        heads = [*_derives(receiver.head), *map(self._trait_head, self.impls(receiver.head, viewer))]
        return any(bound.head in standard.with_implied(head) for head in heads if isinstance(head, str))

    def _trait_head(self, impl: Def) -> object:
        trait = self._types.trait_of(impl)
        return trait and trait.head

    def _field(self, held: Ty, search: Search) -> Member | None:
        own = held.head
        if not isinstance(own, Def):
            search.is_open |= own not in standard.POINTERS
            return None
        self._note_doubts(own, search)
        search.is_open |= own.item.form == "trait"
        return (
            _first_visible(held, own.contents.named.get(search.name, ()), search)
            if own.item.form != "enum"
            else None
        )

    def _item(self, held: Ty, search: Search) -> Member | None:
        head = held.head
        found = None
        if isinstance(head, Def) and head.item.form != "trait":
            found = self._of_declared(held, head, search)
        elif head == "bounds" or isinstance(head, Def) or head in standard.TRAITS:
            found = self._of_traits(held, [held], None, search)
            if found is None and isinstance(head, Def):
                found = self._of_objects(held, search)
        elif head == "Range":
            found = self._of_traits(held, [Ty("DoubleEndedIterator"), Ty("ExactSizeIterator")], None, search)
            found = found or (
                Member(held) if search.name in ("contains", "is_empty", "start", "end") else None
            )
        elif isinstance(head, str) and search.name in _standard_members(head):
            found = Member(held)
        elif not isinstance(head, str):
            search.is_open = True
        if found is None and search.name in ("from", "try_from") and isinstance(head, Def | Door):
            search.is_open = True  # A blanket impl has the name, but is seldom what a test means.
        elif (
            found is None
            and search.name in standard.UNIVERSAL
            and not (head is None or head in standard.POINTERS)
        ):
            found = Member(held)
        return found or self._of_extensions(held, search)

    def _of_declared(self, held: Ty, own: Def, search: Search) -> Member | None:
        self._note_doubts(own, search)
        if search.access == "path" and own.item.form == "enum" and search.name in own.contents.named:
            return Member(held, own.contents.named[search.name][0])
        impls = self.impls(own, search.viewer)
        for impl in (
            sorted(impls, key=lambda impl: _differ(self._subject(impl), held)) if held.arguments else impls
        ):
            self._note_doubts(impl, search)
            trait = self._types.trait_of(impl)
            written = _first_visible(held, impl.contents.named.get(search.name, ()), search)
            if trait is None:
                found = written
            else:
                found = self._of_traits(held, [trait], impl, search, with_supertraits=False)
                if written and not (found and isinstance(found.trait, Def)):
                    name = trait.head.name if isinstance(trait.head, Outside) else trait.head
                    found = Member(held, written.declared, name if isinstance(name, str) else None, impl)
            if found:
                return found
        found = self._of_traits(
            held, [Ty(derive) for derive in _derives(own)], own, search, with_supertraits=False
        )
        if found is None:
            crate = own.module.crate
            for module in (own.module, *crate.modules_in(crate.index.implementing.get(own.name, ()))):
                search.is_open |= module.contents.includes or module.contents.mentions_opaquely(own.name)
                search.is_open |= any(_has_local_impl(each, search.name) for each in module.contents.all)
                search.damaged = search.damaged or module.damaged_by(search.name)
            # An impl may call the type by another name.
            members = self.named(search.name, False, [crate])
            aliased = (each for each in members if each.owner and self._subject(each.owner).head is own)
            found = _first_visible(held, aliased, search)
        return found

    def _subject(self, container: Def) -> Ty:
        return self._types.implemented(container) if container.item.form == "impl" else UNKNOWN

    def _of_traits(
        self, held: Ty, traits: list[Ty], impl: Def | None, search: Search, with_supertraits: bool = True
    ) -> Member | None:
        seen = set()
        for trait in traits:
            head = trait.head.name if isinstance(trait.head, Outside) else trait.head
            if head == "bounds":
                traits += trait.arguments
            elif isinstance(head, Def) and head.item.form != "trait":
                if found := self._of_declared(trait, head, search):
                    return found
            elif isinstance(head, Def) and head not in seen:
                seen.add(head)
                self._note_doubts(head, search)
                if declared := head.contents.named.get(search.name):
                    return Member(held, declared[0], head, impl)
                if with_supertraits:
                    traits += [self._types.written(each, Frame(head)) for each in head.item.bounds]
            elif isinstance(head, str):
                # `Error` is also a derive that gives a type `Display`, and `Iterator` stands for any adaptor.
                more = ("DoubleEndedIterator", "ExactSizeIterator") if held.head == head == "Iterator" else ()
                for name in (*standard.with_implied(head), *more):
                    members = standard.members_of(name)
                    search.is_open |= members is None and self._may_be_in_scope(trait, impl, search.viewer)
                    if search.name in (members or ()):
                        return Member(trait if impl is None else held, None, head, impl)
            elif not isinstance(head, Def):
                search.is_open = True
        return None

    def _may_be_in_scope(self, trait: Ty, impl: Def | None, viewer: Module) -> bool:
        """The impl of a dependency's trait gives no method to code that has not imported the trait."""
        if impl is None or not isinstance(trait.head, Outside):
            return True
        return any(
            meaning is None
            or (isinstance(meaning, Outside) and (own.item.form == "glob" or meaning.name == trait.head.name))
            for own, meaning in self.in_sight(viewer)
        )

    def _of_objects(self, held: Ty, search: Search) -> Member | None:
        """The members of an `impl dyn Trait`."""
        crate = held.head.module.crate if isinstance(held.head, Def) else search.viewer.crate
        for member in self.named(search.name, False, [crate]):
            subject = self._subject(member.owner) if member.owner else UNKNOWN
            if subject.head == "bounds" and subject.argument().head is held.head:
                return Member(held, member)
        return None

    def _of_extensions(self, held: Ty, search: Search) -> Member | None:
        name, viewer = search.name, search.viewer
        if (
            not isinstance(held.head, Def)
            and name in standard.MEMBERS
            and held.head not in (*standard.TYPES, *_ITERATORS)
        ):
            return None
        if not any(name in crate.index.declaring for crate in viewer.crate.near):
            return None
        for _, trait in self.in_sight(viewer):
            if isinstance(trait, Def) and (declared := trait.contents.named.get(name)):
                impl = self.extends(trait, held, viewer)
                if impl:
                    return Member(held, declared[0], trait, impl)
        return None

    def _note_doubts(self, own: Def, search: Search) -> None:
        is_generated = own.item.marks.is_rewritten and not (
            search.access == "field" and own.item.form == "impl"
        )
        search.is_open |= is_generated or bool(own.contents.opaque)
        search.damaged = search.damaged or own.module.damaged_by(search.name)


def _derives(own: Def) -> Iterator[str]:
    return (path[-1].text for path in own.item.marks.derives)


def _differ(subject: Ty, held: Ty) -> bool:
    """Whether an impl is for other type arguments."""
    pairs = zip(subject.arguments, held.arguments, strict=False)
    return any(a.head != b.head and not {a.head, b.head} & {None, "bounds"} for a, b in pairs)


def _has_local_impl(own: Def, name: str) -> bool:
    """An impl inside a function or a `const _` holds everywhere."""
    code = own.item.code.data if own.item.code and own.item.form in ("fn", "const") else b""
    return b"impl" in code and f"fn {name}".encode() in code


def _standard_members(head: str) -> frozenset[str]:
    """A type that is not listed may have any standard name."""
    if head not in standard.TYPES:
        return frozenset() if head in standard.POINTERS else standard.MEMBERS
    common = {"clone", "default", "as_ref", "as_mut"}
    more = () if head in standard.POINTERS else ("to_string", "to_owned", "into_iter", "extend", "eq", "cmp")
    return standard.TYPES[head].union(common, more, standard.TYPES["array"] if head == "slice" else ())


def _is_same_kind(subject: Ty, receiver: Ty) -> bool:
    """A literal's type is only a guess at which number it is."""
    is_number = receiver.head in ("i32", "f64") and subject.head in standard.PRIMITIVES
    return subject.head != "bounds" and (subject.head == receiver.head or is_number)


def _first_visible(held: Ty, candidates: Iterable[Def], search: Search) -> Member | None:
    """Only a function with `self` can be called as a method."""
    for own in candidates:
        if is_visible(own, search.viewer) and (search.access != "method" or own.item.has_self):
            return Member(held, own)
    return None
