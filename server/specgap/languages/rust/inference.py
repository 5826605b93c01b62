"""The types of values, as far as declarations and the standard library's habits give them."""

from specgap.languages.rust import results, standard
from specgap.languages.rust.members import Access, Member, Members, Search
from specgap.languages.rust.modules import Def, Module
from specgap.languages.rust.names import Door, Names, Outside
from specgap.languages.rust.terms import (
    Call,
    Derived,
    Either,
    Given,
    Part,
    Path,
    Segment,
    Select,
    Shape,
    Term,
)
from specgap.languages.rust.types import UNKNOWN, Frame, Ty, Types, bind, completed, frame_for, unify

MAX_DEPTH = 40

_SOURCED = (Call, Select, Derived, Part, Given)


class Inference:
    def __init__(self) -> None:
        self.names = Names()
        self.types = Types(self.names)
        self.members = Members(self.types)
        self._depth = 0

    def type(self, term: Term, frame: Frame) -> Ty:
        """A chain is worked out from its start, so that its length costs no stack."""
        if self._depth >= MAX_DEPTH:
            return UNKNOWN
        chain, link = [], term
        while link is not None and link not in frame.known:
            chain.append(link)
            link = link.source if isinstance(link, _SOURCED) else None
        self._depth += 1
        for link in reversed(chain):
            frame.known[link] = self._type(link, frame)
        self._depth -= 1
        return frame.known.get(term, UNKNOWN)

    def selected(self, term: Select, frame: Frame) -> Search:
        access: Access = "field" if term.arguments is None else "method"
        return self.members.find(
            self.type(term.source, frame), term.segment.name.text, access, frame.scope(term.block)
        )

    def associated(self, path: Path, frame: Frame) -> tuple[Search, int] | None:
        """The search for the segment of a path that follows a type, and which segment that is."""
        owner, count = self.types.prefix(path, frame)
        if count == len(path.segments):
            return None
        return self.members.find(
            owner, path.segments[count].name.text, "path", frame.scope(path.block)
        ), count

    def _type(self, term: Term, frame: Frame) -> Ty:
        match term:
            case Path():
                return self._path(term, frame, None)
            case Shape(head, arguments):
                return Ty(head, tuple(self.type(each, frame) for each in arguments))
            case Call(Path() as path, arguments) if path.role in ("call", "type"):
                return self._path(path, frame, [self.type(each, frame) for each in arguments])
            case Call(source):
                callee = self.type(source, frame)
                callee = callee.argument() if callee.head in ("bounds", "Box") else callee
                return callee.argument() if callee.head == "Fn" else UNKNOWN
            case Select():
                return self._select(term, frame)
            case Derived(source, operator):
                return self._derived(self.type(source, frame), operator, frame.own.module)
            case Part():
                return self._part(term, frame)
            case Given(source, method) if method in results.GIVE_ITEMS:
                return self._item(self.type(source, frame), frame.own.module)
            case Either(choices):
                found = UNKNOWN
                for choice in choices:
                    found = completed(found, self.type(choice, frame))
                return found
        return UNKNOWN

    def _path(self, path: Path, frame: Frame, arguments: list[Ty] | None) -> Ty:
        """The type of a path's value or, with arguments, of a call of it or of a literal."""
        if associated := self.associated(path, frame):
            search, at = associated
            if at < len(path.segments) - 1:
                return UNKNOWN
            found = self._of_member(search, path.segments[at], frame, arguments)
            is_key_holder = path.role == "type" and arguments is None
            declared = search.member and search.member.declared
            return Ty(declared) if is_key_holder and declared and declared.item.form == "variant" else found
        named, _ = self.types.prefix(path, frame)
        if path.role == "type" and (arguments is None or not isinstance(named.head, Def)):
            return named
        if isinstance(named.head, Def):
            own = named.head
            owner = Ty(own.owner) if own.owner else named
            return self._of_declared(Member(owner, own), path.segments[-1], frame, arguments)
        if isinstance(named.head, str):
            return self._of_standard(path, frame, arguments)
        if isinstance(named.head, Door):
            return named if path.last[0].isupper() and not path.last.isupper() else UNKNOWN
        return _foreign(named, arguments or [], path.segments) if isinstance(named.head, Outside) else UNKNOWN

    def _of_standard(self, path: Path, frame: Frame, arguments: list[Ty] | None) -> Ty:
        if arguments is None:
            return Ty("Option") if path.last == "None" else UNKNOWN
        meanings = self.names.steps(path, frame.scope(path.block))[-1].meanings
        full = meanings[0].path if meanings and isinstance(meanings[0], Outside) else ()
        written = path.segments[-2].arguments if len(path.segments) > 1 else ()
        return results.of_function(full or [""], tuple(self.type(each, frame) for each in written), arguments)

    def _select(self, term: Select, frame: Frame) -> Ty:
        held, name = self.type(term.source, frame), term.segment.name.text
        if held.head == "tuple" and name.isdigit():
            return held.argument(int(name))
        arguments = None if term.arguments is None else [self.type(each, frame) for each in term.arguments]
        return self._of_member(self.selected(term, frame), term.segment, frame, arguments)

    def _of_member(self, search: Search, segment: Segment, frame: Frame, arguments: list[Ty] | None) -> Ty:
        member, held, name = search.member, search.visited[0], search.name
        if member and member.declared:
            skipped = search.access == "path" and member.declared.item.has_self
            return self._of_declared(member, segment, frame, arguments and arguments[skipped:])
        if isinstance(held.head, Outside):
            return _foreign(held, arguments or [], (segment,))
        if arguments is None:
            return UNKNOWN
        if search.access == "path":
            is_made = name in ("default", "from") or (name == "new" and not isinstance(held.head, Def))
            return held if is_made else Ty("Result", (held,)) if name == "try_from" else UNKNOWN
        if member is None:
            return UNKNOWN
        held = member.receiver
        if member.trait in ("Iterator", *standard.SUPERTRAITS) and name in standard.TRAITS["Iterator"] | {
            "into_iter"
        }:
            if name in ("into_iter", "by_ref"):
                return held
            held = Ty("Iterator", (self._item(held, search.viewer),))
        written = self.type(segment.arguments[0], frame) if segment.arguments else UNKNOWN
        found = results.of_method(held, name, written, arguments)
        if name == "parse" and found.head == "Result":
            return Ty(
                "Result",
                (written, self.members.associated(written, "FromStr", "Err", search.viewer) or UNKNOWN),
            )
        return found

    def _of_declared(self, member: Member, segment: Segment, frame: Frame, arguments: list[Ty] | None) -> Ty:
        own = member.declared
        if own is None:
            return UNKNOWN
        item = own.item
        if item.form in ("struct", "variant", "enum", "trait"):
            return self._constructed(own, member.receiver, arguments or [])
        is_blind = isinstance(member.receiver.head, Def) and member.receiver.head.item.form == "trait"
        inner = frame_for(own, UNKNOWN if is_blind and not item.has_self else member.receiver)
        if item.form != "fn":
            return self._declared_type(item.type, inner, member)
        inner.bound |= bind(own, tuple(self.type(each, frame) for each in segment.arguments))
        for parameter, argument in zip(item.parameters, arguments or (), strict=False):
            unify(parameter, argument, inner.bound)
        if (
            own.owner
            and own.owner.item.form == "impl"
            and not any(each.head for each in member.receiver.arguments)
        ):
            del inner.bound["Self"]
            inner.bound["Self"] = self.types.written(own.owner.item.type, inner)
        result = self._declared_type(item.type, inner, member)
        result = Ty("Future", (result,)) if item.is_async else result
        return Ty("Fn", (result,)) if arguments is None else result

    def _declared_type(self, term: Term, frame: Frame, member: Member) -> Ty:
        """A type as a member's declaration writes it, with each `Self::Name` taken from the impl."""
        if isinstance(term, Path) and member.impl:
            if len(term.segments) == 2 and term.segments[0].name.text == "Self":
                aliases = member.impl.contents.named.get(term.last, ())
                written = (
                    self.types.written(own.item.type, frame_for(own, member.receiver)) for own in aliases
                )
                if found := next(written, None):
                    return found
            elif (
                term.last in ("Option", "Result")
                and (named := self.types.written(term, frame)).head == term.last
            ):
                inner = tuple(
                    self._declared_type(each, frame, member) for each in term.segments[-1].arguments
                )
                return completed(named, Ty(named.head, inner))
        return self.types.written(term, frame)

    def _constructed(self, own: Def, named: Ty, arguments: list[Ty]) -> Ty:
        owner = own.owner or own
        bound = bind(owner, named.arguments)
        for field, argument in zip(own.item.members or (), arguments, strict=False):
            unify(field.type, argument, bound)
        return Ty(owner, tuple(bound.values()))

    def _derived(self, held: Ty, operator: str, viewer: Module) -> Ty:
        held = held.argument() if held.head == "bounds" and len(held.arguments) == 1 else held
        match operator:
            case "?":
                return held.argument() if held.head in ("Option", "Result") else UNKNOWN
            case "await":
                return held.argument() if held.head == "Future" else UNKNOWN
            case "for":
                return self._item(held, viewer)
            case "*":
                # This may only have taken a reference off, and a search goes through `Deref` anyway.
                return held.argument() if held.head == "pointer" else held
            case "[]" | "[..]" if isinstance(held.head, str):
                return results.indexed(held) if operator == "[]" else held
            case "[]":
                return self.members.associated(held, "Index", "Output", viewer) or UNKNOWN
        return self.members.associated(held, operator, "Output", viewer) or UNKNOWN

    def _item(self, held: Ty, viewer: Module) -> Ty:
        if held.head == "bounds":
            return self._item(held.argument(), viewer)
        own = self.members.associated(held, "Iterator", "Item", viewer)
        return own or self.members.associated(held, "IntoIterator", "Item", viewer) or results.item_of(held)

    def _part(self, term: Part, frame: Frame) -> Ty:
        held, pattern = self.type(term.source, frame), term.pattern
        if pattern is None:
            return held.argument(int(term.key)) if held.head == "tuple" else UNKNOWN
        associated = self.associated(pattern, frame)
        member = associated and associated[0].member
        own = member.declared if member else self.types.prefix(pattern, frame)[0].head
        if own in ("Some", "Ok", "Err") and held.head in ("Option", "Result"):
            return held.argument(own == "Err")
        fields = own.contents.named.get(term.key, ()) if isinstance(own, Def) else ()
        return next((self.types.written(each.item.type, frame_for(each, held)) for each in fields), UNKNOWN)


def _foreign(held: Ty, arguments: list[Ty], segments: tuple[Segment, ...]) -> Ty:
    """What a dependency returns is its own, unless it was handed something that it might give back."""
    is_plain = all(
        isinstance(each.head, Outside) or each.head in ("str", "String", *standard.PRIMITIVES)
        for each in arguments
    )
    is_generic = held.arguments or any(segment.arguments for segment in segments)
    return held if is_plain and not is_generic else UNKNOWN
