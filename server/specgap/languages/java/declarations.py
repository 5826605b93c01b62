"""What a Java file declares, as written."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from specgap.model import Kind, Span

Group = Literal["field", "method", "type"]
"""Java's three kinds of names, which never hide each other."""

CONSTRUCTOR = "<init>"
DEEPEST_CLASS = 16


class TypeRef(NamedTuple):
    """A type as written. A wildcard is its bound."""

    names: tuple[str, ...] = ()
    arguments: tuple["TypeRef", ...] = ()
    dimensions: int = 0


UNTYPED = TypeRef()
RECEIVER = TypeRef(("this",))
"""The result of a generated method that returns whatever it is called on."""


@dataclass(eq=False, slots=True)
class Scope:
    """One layer of names that need a look-up: type variables, a class's members, or a local class."""

    parent: "Scope | None" = None
    variables: Mapping[str, TypeRef] = field(default_factory=dict)
    owner: "Class | None" = None
    local: "Class | None" = None


class Parameter(NamedTuple):
    name: str
    type: TypeRef
    written: str
    annotations: Mapping[str, str]


@dataclass(eq=False, slots=True)
class Member:
    """A field, a method or a type's header. Its types are read in `scope`.

    `modifiers` include the implied ones. `annotations` map simple names to the text of their arguments.
    `origin` is the field for which Lombok generates it. One that `is_implied` is the compiler's.
    """

    name: str
    kind: Kind
    modifiers: frozenset[str]
    scope: Scope
    type: TypeRef = UNTYPED
    written_type: str | None = None
    signature: str | None = None
    annotations: Mapping[str, str] = field(default_factory=dict)
    parameters: tuple[Parameter, ...] = ()
    is_variadic: bool = False
    value: str | None = None
    body: "Class | None" = None
    origin: str | None = None
    is_implied: bool = False

    @property
    def group(self) -> Group:
        return "type" if self.kind == "type" else "method" if self.kind == "method" else "field"


class Class:
    """A class, interface, enum, record or annotation. One that `is_open` has members that are not listed.

    `names` lead to it from its package, and are empty for a class inside a method or nested too deep.
    """

    def __init__(
        self, header: Member, form: str, supertypes: tuple[TypeRef, ...], names: tuple[str, ...]
    ) -> None:
        header.body = self
        self.header = header
        self.form = form
        self.supertypes = supertypes
        self.names = names
        self.inside = Scope(header.scope, owner=self)
        self.members: dict[tuple[Group, str], list[Member]] = {}
        self.is_open = False

    @property
    def is_abstract(self) -> bool:
        return self.form == "interface" or "abstract" in self.header.modifiers

    def add(self, member: Member) -> None:
        self.members.setdefault((member.group, member.name), []).append(member)

    def all_members(self) -> Iterator[Member]:
        return (member for members in self.members.values() for member in members)

    def names_of(self, nested: str) -> tuple[str, ...]:
        return (*self.names, nested) if 0 < len(self.names) < DEEPEST_CLASS else ()


class Import(NamedTuple):
    names: tuple[str, ...]
    is_static: bool
    is_wildcard: bool


@dataclass(slots=True)
class Outline:
    """One file. `classes` are by their offsets, and `doubts` are all that its damaged parts may declare."""

    package: str
    imports: tuple[Import, ...]
    types: dict[str, Class]
    classes: dict[int, Class]
    error: Span | None
    doubts: frozenset[str]
    mentions_lombok: bool
