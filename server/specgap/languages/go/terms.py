"""Types and expressions, cut down to what decides a member's owner.

A file's terms sit in one table and refer to each other by position, so a local variable is simply the
term that gave it its value. Types and expressions share the table because syntax alone cannot tell
`F[T](x)` from `list[i](x)`. Pointers are left out: `T` and `*T` offer the same names.
"""

from typing import Literal

import msgspec

from specgap.model import Kind

TermId = int
UNKNOWN: TermId = 0


class Fact(msgspec.Struct, frozen=True, tag=True, array_like=True):
    pass


class Declaration(Fact, frozen=True):
    """A package-level name, a method or a field. `term` is a type's definition, or else the value."""

    name: str
    kind: Kind
    term: TermId
    owner: str | None = None
    signature: str | None = None
    value: str | None = None
    type_parameters: tuple[str, ...] = ()
    is_alias: bool = False
    yields: str | None = None


class Unknown(Fact, frozen=True):
    pass


class Name(Fact, frozen=True):
    """An identifier that no enclosing function declares."""

    name: str


class Select(Fact, frozen=True):
    operand: TermId
    name: str


class Call(Fact, frozen=True):
    """A call or a conversion."""

    operand: TermId
    arguments: tuple[TermId, ...]


class Index(Fact, frozen=True):
    """An index or an instantiation."""

    operand: TermId
    arguments: tuple[TermId, ...]


class Result(Fact, frozen=True):
    """One of the values on the right of `a, b := operand`."""

    operand: TermId
    position: int


class Ranged(Fact, frozen=True):
    """One of the values that `range operand` yields."""

    operand: TermId
    position: int


class Slot(Fact, frozen=True):
    """What a function takes at a position, or a composite literal at a position or key."""

    operand: TermId
    key: int | str


class ValueOf(Fact, frozen=True):
    """Some value of the type `operand`."""

    operand: TermId


class Arithmetic(Fact, frozen=True):
    """An operation whose result has the type of either side."""

    operand: TermId
    other: TermId


class Collection(Fact, frozen=True):
    form: Literal["list", "map", "channel"]
    element: TermId
    key: TermId = UNKNOWN


class Function(Fact, frozen=True):
    """A function type. If it is variadic, the last parameter is the type of one argument."""

    parameters: tuple[TermId, ...]
    results: tuple[TermId, ...]
    is_variadic: bool


class Record(Fact, frozen=True):
    """A struct or an interface. An unnamed one is owned by the path to it: `Config.Server`."""

    owner: str | None
    members: tuple[Declaration, ...]
    embedded: tuple[TermId, ...]
    is_interface: bool


class TypeParameter(Fact, frozen=True):
    name: str
    constraint: TermId


class LocalType(Fact, frozen=True):
    declaration: Declaration


Derived = Select | Call | Index | Result | Ranged | Slot | ValueOf | Arithmetic
Term = Unknown | Name | Derived | Collection | Function | Record | TypeParameter | LocalType
