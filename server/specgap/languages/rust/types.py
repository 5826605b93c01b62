"""Types, and what a written type means. References are left out, since method calls see through them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from specgap.languages.rust.modules import Def, Module
from specgap.languages.rust.names import Door, Meaning, Names, Outside
from specgap.languages.rust.terms import Block, Path, Segment, Shape, Term

MAX_TYPE_DEPTH = 24


class Ty(NamedTuple):
    """`head` is a declaration, the name of a standard type or trait, a dependency's item, or a door behind
    which the type is still to be written. The arguments of "bounds" are traits, that of "Fn" is its result,
    and that of "Iterator" is its item.
    """

    head: Def | str | Outside | Door | None = None
    arguments: "tuple[Ty, ...]" = ()

    def argument(self, at: int = 0) -> "Ty":
        return self.arguments[at] if at < len(self.arguments) else UNKNOWN


UNKNOWN = Ty()


@dataclass(eq=False)
class Frame:
    """Where terms are read: in the item `own`, with what its `Self` and its type parameters stand for."""

    own: Def
    bound: dict[str, Ty] = field(default_factory=dict)
    known: dict[Term, Ty] = field(default_factory=dict)

    def scope(self, block: Block | None) -> Module:
        return self.own.module.enter(block, self.own)

    def parameter(self, name: str) -> tuple[Term, ...] | None:
        """The bounds of a type parameter, if the name is one."""
        own: Def | None = self.own
        while own and name not in own.item.generics:
            own = own.owner
        return own.item.generics[name] if own else None

    @property
    def container(self) -> Def | None:
        """The impl, trait or type that `Self` means."""
        own = self.own
        while own.owner:
            own = own.owner
        return own if own.item.form in ("impl", "trait", "struct", "enum") else None


class Types:
    def __init__(self, names: Names) -> None:
        self.names = names
        self._depth = 0
        self._left = 0
        self._implemented: dict[Def, Ty] = {}
        self._traits: dict[Def, Ty] = {}

    def written(self, term: Term, frame: Frame) -> Ty:
        """The effort is bounded, since aliases and bounds may refer to themselves."""
        if not self._depth:
            self._left = 500
        self._left -= 1
        if self._depth >= MAX_TYPE_DEPTH or self._left < 0:
            return UNKNOWN
        self._depth += 1
        found = UNKNOWN
        if isinstance(term, Shape):
            found = Ty(term.head, tuple(self.written(each, frame) for each in term.arguments))
        elif isinstance(term, Path):
            found, count = self.prefix(term, frame)
            found = found if count == len(term.segments) else self._projected(found, term.last)
        self._depth -= 1
        return found

    def prefix(self, path: Path, frame: Frame) -> tuple[Ty, int]:
        """The type that a path starts with, and how many segments name it."""
        if path.qualifier:
            sides = [self.written(each, frame) for each in path.qualifier.arguments]
            return (sides[0] if len(sides) == 1 else Ty("bounds", tuple(sides))), 0
        name = path.segments[0].name.text
        if name == "Self" or frame.parameter(name) is not None:
            return self._parameter(name, frame), 1
        steps = self.names.steps(path, frame.scope(path.block))
        found, segment = steps[-1], path.segments[len(steps) - 1]
        if not found.meanings:
            is_unwritten = found.door and not (found.is_open or found.damaged)
            return (Ty(found.door) if is_unwritten else UNKNOWN), len(steps)
        return self.named(found.meanings, segment, frame), len(steps)

    def named(self, meanings: tuple[Meaning, ...], segment: Segment, frame: Frame) -> Ty:
        """Of `cfg` alternatives, one is taken only if the others are for other platforms."""
        live = [each for each in meanings if isinstance(each, Outside) or not each.is_off]
        meaning = live[0] if len(live) == 1 else meanings[0] if len(meanings) == 1 else None
        written = (*segment.arguments, *(term for _, term in segment.bindings))
        arguments = tuple(self.written(each, frame) for each in written)
        if isinstance(meaning, Outside):
            return Ty(meaning.name if meaning.is_standard else meaning, arguments)
        if not isinstance(meaning, Def):
            return UNKNOWN
        if meaning.item.form == "alias":
            return self.written(meaning.item.type, Frame(meaning, bind(meaning, arguments)))
        return Ty(meaning, arguments)

    def implemented(self, impl: Def) -> Ty:
        """The type that an impl is for."""
        if impl not in self._implemented:
            self._implemented[impl] = UNKNOWN
            self._implemented[impl] = self.written(impl.item.type, Frame(impl))
        return self._implemented[impl]

    def trait_of(self, impl: Def) -> Ty | None:
        if impl.item.bounds and impl not in self._traits:
            self._traits[impl] = self.written(impl.item.bounds[0], Frame(impl))
        return self._traits.get(impl)

    def _parameter(self, name: str, frame: Frame) -> Ty:
        if name in frame.bound:
            return frame.bound[name]
        if name == "Self":
            container = frame.container
            return (
                self.implemented(container) if container and container.item.form == "impl" else Ty(container)
            )
        frame.bound[name] = UNKNOWN
        frame.bound[name] = Ty(
            "bounds", tuple(self.written(each, frame) for each in frame.parameter(name) or ())
        )
        return frame.bound[name]

    def _projected(self, owner: Ty, name: str) -> Ty:
        return owner.argument() if name == "Item" and owner.head == "Iterator" else UNKNOWN


def bind(own: Def, arguments: tuple[Ty, ...]) -> dict[str, Ty]:
    """An item's type parameters, each unknown unless it has an argument."""
    return dict.fromkeys(own.item.generics, UNKNOWN) | dict(zip(own.item.generics, arguments, strict=False))


def unify(term: Term, actual: Ty, bound: dict[str, Ty]) -> None:
    """Gives the parameters that are still unknown the types that make `term` be `actual`."""
    if isinstance(term, Path) and len(term.segments) == 1 and term.last in bound:
        if bound[term.last].head is None:
            bound[term.last] = actual
    elif isinstance(term, Path | Shape):
        inner = term.arguments if isinstance(term, Shape) else term.segments[-1].arguments
        head = actual.head.name if isinstance(actual.head, Def | Outside) else actual.head
        if head == (term.head if isinstance(term, Shape) else term.last):
            for each, argument in zip(inner, actual.arguments, strict=False):
                unify(each, argument, bound)


def completed(written: Ty, value: Ty, depth: int = 3) -> Ty:
    """A type whose `_` are filled in from another view of it."""
    if written.head is None:
        return value
    if written.head != value.head or not depth:
        return written
    count = range(max(len(written.arguments), len(value.arguments)))
    return Ty(
        written.head, tuple(completed(written.argument(at), value.argument(at), depth - 1) for at in count)
    )


def frame_for(own: Def, receiver: Ty) -> Frame:
    """The frame in which a member's types are read, when it is reached through a type."""
    frame = Frame(own, {"Self": receiver})
    container = frame.container
    if container and container.item.form == "impl":
        frame.bound |= bind(container, ())
        unify(container.item.type, receiver, frame.bound)
    elif container:
        frame.bound |= bind(container, receiver.arguments if receiver.head is container else ())
    if own is not container:
        frame.bound |= bind(own, ())
    return frame
