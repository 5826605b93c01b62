"""A file's expressions, reduced to what decides their types. Terms refer to each other by index."""

from dataclasses import dataclass
from typing import Literal

from specgap.languages.java.declarations import Class, Group, Scope, TypeRef
from specgap.model import Span

Role = Literal["value", "type", "qualifier", "imported", "loaded"]
"""What a name may be.

A qualifier is a value, a type or a package. What is imported is any static member, and what is loaded is a
type of any visibility.
"""


@dataclass(frozen=True, slots=True)
class Opaque:
    """An expression whose type is not followed."""


@dataclass(frozen=True, slots=True)
class Typed:
    """A value of a written type."""

    type: TypeRef
    scope: Scope


@dataclass(frozen=True, slots=True)
class Root:
    """The first segment of a fully qualified name."""

    name: str


@dataclass(frozen=True, slots=True)
class Name:
    name: str
    role: Role
    scope: Scope


@dataclass(frozen=True, slots=True)
class Select:
    target: int
    name: str
    role: Role
    scope: Scope


@dataclass(frozen=True, slots=True)
class Call:
    """A call, an annotation's element, or a method reference, whose `arguments` are None."""

    target: int | None
    name: str
    scope: Scope
    arguments: tuple[int, ...] | None = None
    type_arguments: tuple[TypeRef, ...] = ()


@dataclass(frozen=True, slots=True)
class This:
    """An instance of a class of this file. As `super`, it has only what that class inherits."""

    owner: Class
    is_super: bool = False


@dataclass(frozen=True, slots=True)
class Derived:
    """What follows from one other term.

    That is the `element` of an array or an iterable, the `class` object or an `instance` of a type, or a
    value of `some` type that has at least the members of the target's.
    """

    target: int
    how: Literal["element", "class", "instance", "some"]


@dataclass(frozen=True, slots=True)
class Contested:
    """A local variable, unless a field has its name: one of the class `inner`, or else any in scope."""

    target: int
    name: str
    scope: Scope
    inner: Class | None = None


@dataclass(frozen=True, slots=True)
class Argument:
    """The type that a call expects at a position."""

    call: int
    position: int


@dataclass(frozen=True, slots=True)
class Function:
    """A lambda or a method reference. The latter has no `arity`."""

    arity: int | None
    result: int


@dataclass(frozen=True, slots=True)
class LambdaParameter:
    """`target` is the functional interface that the lambda must be."""

    target: int
    position: int


@dataclass(frozen=True, slots=True)
class Case:
    """A bare name as a label of a `switch` on `target`."""

    target: int
    name: str
    scope: Scope


@dataclass(frozen=True, slots=True)
class Override:
    """A method of a test's class. Unless it `is_marked` with `@Override`, it may be the class's own."""

    owner: Class
    name: str
    is_marked: bool


@dataclass(frozen=True, slots=True)
class Reflected:
    """A member named by a string. `target` is a class object, or for a helper library an instance too."""

    target: int
    name: str
    group: Group
    takes_instance: bool = False


Term = (
    Opaque
    | Typed
    | Root
    | Name
    | Select
    | Call
    | This
    | Derived
    | Contested
    | Argument
    | Function
    | LambdaParameter
    | Case
    | Override
    | Reflected
)

OPAQUE = 0
"""The index of `Opaque()` in every file."""

Site = tuple[tuple[str, ...], str]
"""A class's names, and one of its members. The member is "" for what runs for each of the class's tests."""


@dataclass(frozen=True, slots=True)
class Use:
    """`site` is None in an import. A name in a string fails only when run, and may be meant to."""

    name: str
    span: Span
    term: int
    site: Site | None
    is_string: bool = False
    may_fail: bool = False
