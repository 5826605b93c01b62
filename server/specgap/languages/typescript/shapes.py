"""What inference knows of a value or a type: only enough to tell which members it has."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.project import Source
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import Holder


class Shape:
    """Shapes are compared by identity."""


UNKNOWN = Shape()
"""Possibly something of the project's."""
FOREIGN = Shape()
"""A dependency's, or the platform's."""
PRIMITIVE = Shape()
NOTHING = Shape()
"""`null`, `undefined`, `void` and `never`."""


class Lazy(Shape):
    def __init__(self, infer: Callable[..., Shape], *arguments: object) -> None:
        self.infer = infer
        self.arguments = arguments


@dataclass(frozen=True, eq=False)
class Env:
    """What type parameters stand for, by the site of their name, and what `this` is."""

    types: Mapping[Site, Shape] = field(default_factory=dict)
    this: Shape | None = None


EMPTY = Env()


@dataclass(frozen=True, eq=False)
class Declared(Shape):
    """A class, interface, enum, namespace, object type or object literal. Several may be merged."""

    sites: tuple[Site, ...]
    env: Env = EMPTY
    is_static: bool = False


@dataclass(frozen=True, eq=False)
class Function(Shape):
    """One function's overloads."""

    sites: tuple[Site, ...]
    env: Env = EMPTY


@dataclass(frozen=True, eq=False)
class Native(Shape):
    """A function of the platform or of a well-known library. `result` may depend on the first argument."""

    parameters: tuple[Shape, ...] = ()
    result: Shape | Callable[[Shape], Shape] = FOREIGN


@dataclass(frozen=True, eq=False)
class Module(Shape):
    source: Source


@dataclass(frozen=True, eq=False)
class Assigned(Shape):
    """The members that a file gives something by assigning to them."""

    source: Source
    holder: Holder


@dataclass(frozen=True, eq=False)
class Options(Shape):
    """An object with no type, known by what is read from it. `taker` is a parameter, or a component class."""

    taker: Site


@dataclass(frozen=True, eq=False)
class Text(Shape):
    """A string literal."""

    site: Site


@dataclass(frozen=True, eq=False)
class Generic(Shape):
    """`Array`, `Promise`, `Map`, `Record`, `Pick`, `Omit`, a tuple or a standard base, with its arguments."""

    name: str
    arguments: tuple[Shape, ...]

    def at(self, index: int) -> Shape:
        return self.arguments[index] if index < len(self.arguments) else UNKNOWN


@dataclass(frozen=True, eq=False)
class Wrapper(Shape):
    """A dependency's object, one of whose members holds something of the project's."""

    name: str
    inner: Shape


@dataclass(frozen=True, eq=False)
class Several(Shape):
    """A union or an intersection. Either has a member if any part does, since code may narrow a union."""

    parts: tuple[Shape, ...]


@dataclass(frozen=True, eq=False)
class Loose(Shape):
    """Has the members of `inner`, and the compiler would not object to others."""

    inner: Shape


@dataclass(frozen=True, eq=False)
class Unwritten(Shape):
    """A module that does not exist, or a `name` that a module lacks, or an instance of that."""

    module: str
    name: str | None = None
    is_instance: bool = False


@dataclass(frozen=True, eq=False)
class Unlocated(Shape):
    """Anything from a module that may be the project's, were the configuration not `damaged`."""

    damaged: str


@dataclass(frozen=True, eq=False)
class Member:
    """A name that was found. `shape` is given where the declarations do not tell it."""

    sites: tuple[Site, ...]
    env: Env = EMPTY
    shape: Shape | None = None
    is_loose: bool = False


class Doubt(IntEnum):
    NONE = 0
    """Declarations list every member."""
    UNTYPED = 1
    """Code elsewhere could assign to it."""
    OPEN = 2
    """An index signature or a dependency may supply it."""
    TOTAL = 3
    """The value could not be followed."""


@dataclass(frozen=True, eq=False)
class Lack:
    """A name that was not found. `holder` would have it, and `shape` is what it is if it exists anyway.

    One that `holds_data` is given values under computed keys, but by all signs no methods.
    """

    doubt: Doubt
    shape: Shape = UNKNOWN
    holder: Shape | None = None
    damaged: str | None = None
    is_loose: bool = False
    holds_data: bool = False


Lookup = Member | Lack

NO_IDEA = Lack(Doubt.TOTAL)
ELSEWHERE = Lack(Doubt.OPEN, FOREIGN)


def several(parts: Iterable[Shape]) -> Shape:
    kept = tuple(dict.fromkeys(part for part in parts if part is not NOTHING))
    return Several(kept) if len(kept) > 1 else kept[0] if kept else NOTHING


def array(element: Shape) -> Shape:
    return Generic("Array", (element,))


def first_of(lookups: Iterable[Lookup]) -> Lookup:
    """The first member that is found, or else all the doubts together."""
    lacks = []
    for lookup in lookups:
        if isinstance(lookup, Member):
            return lookup
        lacks.append(lookup)
    shapes = [lack.shape for lack in lacks if lack.doubt > Doubt.UNTYPED] or [
        lack.shape for lack in lacks[:1]
    ]
    return Lack(
        max((lack.doubt for lack in lacks), default=Doubt.NONE),
        several(shapes) if shapes else UNKNOWN,
        next((lack.holder for lack in lacks if lack.holder), None),
        next((lack.damaged for lack in lacks if lack.damaged), None),
        any(lack.is_loose for lack in lacks),
        any(lack.holds_data for lack in lacks),
    )


def loosened(lookup: Lookup) -> Lookup:
    if isinstance(lookup, Member):
        return replace(lookup, is_loose=True)
    return replace(lookup, doubt=max(lookup.doubt, Doubt.OPEN), is_loose=True)


@remembered((UNKNOWN,))
def parts(shape: Shape) -> tuple[Shape, ...]:
    """A shape's plain parts, none of which is lazy, loose or made of several."""
    if isinstance(shape, Lazy):
        return parts(force(shape))
    if isinstance(shape, Loose):
        return parts(shape.inner)
    if isinstance(shape, Several):
        return tuple(dict.fromkeys(each for part in shape.parts for each in parts(part)))
    return (shape,)


@remembered(UNKNOWN)
def force(lazy: Lazy) -> Shape:
    return lazy.infer(*lazy.arguments)


@remembered(UNKNOWN)
def across(shape: Shape, change: Callable[..., Shape], *arguments: object) -> Shape:
    """Changes each plain part of a shape. What comes of a loose part is loose."""
    if isinstance(shape, Lazy):
        return across(force(shape), change, *arguments)
    if isinstance(shape, Loose):
        return Loose(across(shape.inner, change, *arguments))
    if isinstance(shape, Several):
        return several(across(part, change, *arguments) for part in shape.parts)
    return shape if shape in (UNKNOWN, NOTHING) else change(shape, *arguments)
