"""The answer for each use: found, missing, or cannot tell."""

from dataclasses import dataclass, field, replace
from typing import Literal

from specgap.languages.protocol import Answer, CannotTell, Found, Missing
from specgap.languages.rust import standard
from specgap.languages.rust.inference import Inference
from specgap.languages.rust.members import Access, Member, Search
from specgap.languages.rust.modules import Def, Module
from specgap.languages.rust.names import Door, Lookup, Meaning, Outside, space_of
from specgap.languages.rust.symbols import Symbols
from specgap.languages.rust.terms import Call, Either, Path, Select, Shape, Space, Term
from specgap.languages.rust.types import Ty
from specgap.languages.rust.uses import Site
from specgap.model import Kind, Symbol

_UNWRAPPING = (
    (standard.TYPES["Option"] | standard.TYPES["Result"]) - standard.TYPES["Vec"] - standard.TYPES["slice"]
)
_KINDS: dict[str, Kind] = {"fn": "method", "const": "constant"}


@dataclass(frozen=True, slots=True, kw_only=True)
class NameSighting(Found):
    """A name of the solved code, and how the tests reach it."""

    door: Door = field(compare=False, repr=False)
    meaning: Meaning = field(compare=False, repr=False)
    space: Space
    viewer: Module = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class MemberSighting(Found):
    """A member of the solved code. It `is_guess` if only its name leads to it."""

    member: Member = field(compare=False, repr=False)
    access: Access
    viewer: Module = field(compare=False, repr=False)
    is_guess: bool = False


class Answers:
    def __init__(self, inference: Inference, is_solved: bool) -> None:
        self._inference = inference
        self._members = inference.members
        self._symbols = Symbols(inference.names)
        self._is_solved = is_solved

    def of(self, site: Site, words: frozenset[str]) -> Answer:
        """`words` are the names that the file uses outside its imports."""
        mention, frame = site.mention, site.frame
        if mention is None:
            return self._implementation(frame.own)
        if isinstance(mention, Select):
            return self._member(self._inference.selected(mention, frame), site, words)
        first = mention.segments[0].name.text
        if not (mention.qualifier or first == "Self" or frame.parameter(first) is not None):
            steps = self._inference.names.steps(mention, site.viewer)
            if site.at < len(steps):
                return self._name(steps[site.at], mention, site)
        associated = self._inference.associated(mention, frame)
        if associated is None or site.at < associated[1]:
            return Found()
        return self._member(associated[0], site, words) if site.at == associated[1] else CannotTell()

    def _name(self, found: Lookup, path: Path, site: Site) -> Answer:
        door, viewer = found.door, site.viewer
        for meaning in found.meanings[:1]:
            if isinstance(meaning, Module) and meaning.above is None:
                return self._crate(meaning, viewer)
            if door is None or (not isinstance(meaning, Outside) and meaning.is_test):
                return Found()
            symbol = self._symbols.of_meaning(door, meaning) if self._is_solved else None
            return NameSighting(
                symbol, door=door, meaning=meaning, space=space_of(path, site.at), viewer=viewer
            )
        if found.damaged or found.is_open or door is None or self._may_be_local(door, path, site):
            return CannotTell(found.damaged)
        holder = door.holder
        may_be_moved = door.below or (isinstance(holder, Module) and holder.holds(viewer))
        if (may_be_moved and self._is_known(door.name, viewer)) or _is_derived(door.name, viewer):
            return CannotTell()
        symbol = self._symbols.at_door(door, _kind_shown(door.name, path, site))
        return Missing(symbol, "likely" if len(path.segments) == 1 and path.role != "import" else "certain")

    def _crate(self, root: Module, viewer: Module) -> Answer:
        """Only a solution can show that a package which is still to be written has this name."""
        if root.is_absent:
            return CannotTell()
        symbol = Symbol(root.place, "module", root.place, root.home)
        return NameSighting(symbol, door=Door(root, ""), meaning=root, space="type", viewer=viewer)

    def _may_be_local(self, door: Door, path: Path, site: Site) -> bool:
        """Whether a path's first name may be a macro's own word, or a dependency that is to be added."""
        name = path.segments[0].name.text
        is_imported = any(
            self._inference.names.is_broken_import(each, name) for each in site.viewer.outwards()
        )
        if site.at or door.name != name or is_imported:
            return False
        is_plain_value = name.islower() and (path.role not in ("call", "macro") or len(path.segments) > 1)
        return is_plain_value or path.role == "derive" or name in site.body.loose

    def _implementation(self, own: Def) -> Answer:
        """What a test's type implements must be in the trait."""
        trait = own.owner and self._inference.types.trait_of(own.owner)
        if not trait or not isinstance(trait.head, Def):
            return Found() if trait and isinstance(trait.head, str | Outside) else CannotTell()
        search = self._members.find(trait, own.name, "path", own.module)
        if search.member or trait.head.is_test:
            return self._found(search.member, search) if search.member else CannotTell()
        if search.damaged or trait.head.contents.opaque:
            return CannotTell(search.damaged)
        return Missing(self._symbols.of_owner(trait.head, own.name, _KINDS.get(own.item.form, "type")))

    def _member(self, search: Search, site: Site, words: frozenset[str]) -> Answer:
        if search.member:
            return self._found(search.member, search)
        if search.damaged:
            return CannotTell(search.damaged)
        if self._is_solved and search.visited[-1].head is None:
            return self._guess(search, words)
        symbol = self._absent(search, site)
        if symbol is None or (symbol.kind == "method" and self._may_be_extended(search, words)):
            return CannotTell()
        return Missing(symbol, "certain" if isinstance(search.visited[0].head, Def) else "likely")

    def _found(self, member: Member, search: Search, is_guess: bool = False) -> Found:
        held, trait = member.receiver.head, member.trait
        source = member.declared or member.impl
        if not self._is_solved or source is None or source.is_test:
            return Found()
        is_own = isinstance(held, Def) and not held.is_test and not (member.impl and member.impl.is_test)
        of_type = (
            self._symbols.of_member(held, search.name, member) if isinstance(held, Def) and is_own else None
        )
        of_trait = self._symbols.of_member(trait, search.name, member) if isinstance(trait, Def) else None
        return MemberSighting(
            of_trait or of_type,
            of_type if of_trait and held is not trait else None,
            member=member,
            access=search.access,
            viewer=search.viewer,
            is_guess=is_guess,
        )

    def _guess(self, search: Search, words: frozenset[str]) -> Answer:
        """A member of a value of unknown type, by its name. It counts if nothing else could be meant."""
        types, name = self._inference.types, search.name
        candidates = self._members.named(name, search.access == "field", search.viewer.crate.near)
        if name in standard.MEMBERS or any(own.is_test for own in candidates):
            return CannotTell()
        members = [
            Member(Ty(own.owner), own, own.owner if own.owner.item.form == "trait" else None)
            if own.owner.item.form != "impl"
            else Member(types.implemented(own.owner), own)
            for own in candidates
            if own.owner and (search.access != "method" or own.item.has_self)
        ]
        owned = [(each, head) for each in members if isinstance(head := each.receiver.head, Def)]
        if not owned:
            return CannotTell()
        best, _ = min(owned, key=lambda each: (each[0].trait is None, each[1].name not in words))
        return self._found(best, search, is_guess=True)

    def _absent(self, search: Search, site: Site) -> Symbol | None:
        """The member that a use shows, if the types that were asked surely lack it."""
        name, kind = search.name, _member_kind(search)
        held = next((each for each in search.visited if each.head not in standard.POINTERS), Ty())
        held = held.argument() if held.head == "bounds" and len(held.arguments) == 1 else held
        head = held.head
        if search.is_open and not isinstance(head, Door):
            return None
        namesakes = self._members.named(name, kind == "field", search.viewer.crate.near)
        is_standard = name in standard.MEMBERS
        origin = _origin(site.mention.source) if isinstance(site.mention, Select) else "written"
        # The solution may have a function return another type.
        is_wrapped = origin != "written" and name in _UNWRAPPING
        if is_wrapped or (origin == "result" and isinstance(head, Def) and (namesakes or is_standard)):
            return None
        if isinstance(head, Door):
            is_new = isinstance(head.holder, Module) and not self._is_known(head.name, search.viewer)
            if (
                not is_new
                or _is_derived(head.name, search.viewer)
                or not head.name[0].isupper()
                or any(name in each for each in standard.TRAITS.values())
            ):
                return None
            if namesakes and name != "new":  # The type may be an old one under a new name.
                return None
            return replace(self._symbols.at_door(head, kind), name=name, owner=head.name)
        if name in ("clone", "to_owned") or any(self._is_stray(own) for own in namesakes):
            return None
        if isinstance(head, Def):
            if (
                head.item.form == "enum"
                and search.access == "path"
                and name[0].isupper()
                and not name.isupper()
            ):
                kind = "variant"
            is_extensible = head.item.form != "trait" or not (is_standard or namesakes)
            return self._symbols.of_owner(head, name, kind) if is_extensible and not head.is_test else None
        if search.access != "method" or namesakes or (is_standard and head not in ("Iterator", "Range")):
            return None
        traits = dict.fromkeys(
            trait for _, trait in self._members.in_sight(search.viewer) if isinstance(trait, Def)
        )
        fitting = [
            each for each in traits if not each.is_test and self._members.extends(each, held, search.viewer)
        ]
        return self._symbols.of_owner(fitting[0], name, kind) if len(fitting) == 1 else None

    def _is_known(self, name: str, viewer: Module) -> bool:
        """Whether something has this name already, so that a `use` or a move may be all it takes."""
        declared = (
            own for crate in viewer.crate.near for own in (*crate.declared(name), *crate.macros(name))
        )
        return name in standard.NAMES or any(not own.is_test for own in declared)

    def _is_stray(self, member: Def) -> bool:
        """Whether a member is in an impl whose type is not known, and so may be any type's."""
        impl = member.owner
        return bool(
            impl and impl.item.form == "impl" and self._inference.types.implemented(impl).head is None
        )

    def _may_be_extended(self, search: Search, words: frozenset[str]) -> bool:
        """Whether a dependency's trait may be in scope. An import that nothing names is there for that."""
        for own, meaning in self._members.in_sight(search.viewer):
            if isinstance(meaning, Def) or (meaning and meaning.is_standard):
                continue
            is_glob = own.item.form == "glob"
            is_extension = own.name.endswith(("Ext", "_", "tools"))
            if not (is_glob or is_extension or (own.is_test and own.name not in words)):
                continue
            subjects = standard.EXTENDS.get(meaning.path[0] if is_glob else meaning.name) if meaning else None
            if subjects is None or any(
                self._is_among(each, subjects, search.viewer) for each in search.visited
            ):
                return True
        return False

    def _is_among(self, held: Ty, subjects: tuple[str, ...], viewer: Module) -> bool:
        is_iterator = "Iterator" in subjects and self._members.associated(held, "Iterator", "Item", viewer)
        return bool(held.head in subjects or is_iterator or (subjects and held.head == "bounds"))


def _is_derived(name: str, viewer: Module) -> bool:
    """Whether a derive would declare this beside its type: `Builder` on `Job` makes a `JobBuilder`."""
    return any(
        derive[-1].text.endswith(suffix)
        for suffix in standard.DERIVED_SUFFIXES
        if name.endswith(suffix)
        for crate in viewer.crate.near
        for own in crate.declared(name.removesuffix(suffix))
        for derive in own.item.marks.derives
    )


def _kind_shown(name: str, path: Path, site: Site) -> Kind:
    """What a use shows of a name that nothing declares."""
    is_qualifier = site.at < len(path.segments) - 1 or site.frame.own.item.form == "glob"
    if is_qualifier:
        return "type" if name[0].isupper() else "module"
    if path.role in ("macro", "derive", "type"):
        return "type" if path.role == "type" else "macro"
    if name[0].isupper():
        return (
            "constant"
            if name.isupper() and len(name) > 1 and path.role != "import"
            else "name"
            if name.isupper()
            else "type"
        )
    return "function" if path.role == "call" else "name"


def _member_kind(search: Search) -> Kind:
    if search.access != "path":
        return "field" if search.access == "field" else "method"
    return "constant" if search.name.isupper() else "name" if search.name[0].isupper() else "method"


def _origin(term: Term) -> Literal["written", "constructor", "result"]:
    """Whether the test names a value's type, calls a function of that type, or takes what it is given."""
    term = term.choices[0] if isinstance(term, Either) and term.choices else term
    if isinstance(term, Path | Shape):
        return "written"
    if not (isinstance(term, Call) and isinstance(term.source, Path)):
        return "result"
    *owner, last = (segment.name.text[0].isupper() for segment in term.source.segments[-2:])
    return "written" if last else "constructor" if any(owner) else "result"
