"""What a name or an expression turns out to be."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from specgap.languages.java.declarations import Class, Group, Member, Scope
from specgap.languages.java.sources import Source, Type
from specgap.model import Confidence


@dataclass(frozen=True, slots=True)
class Primitive:
    pass


@dataclass(frozen=True, slots=True, eq=False)
class Instance:
    """One that `is_partial` may be of a subtype, so its type's lack of a member proves nothing."""

    type: Type
    arguments: tuple["Value", ...] = ()
    is_partial: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    element: "Value"


@dataclass(frozen=True, slots=True)
class TypeName:
    type: Type


@dataclass(frozen=True, slots=True)
class Package:
    name: str


@dataclass(frozen=True, slots=True)
class Variable:
    """A type variable, by the scope that declares it."""

    scope: Scope
    name: str


@dataclass(frozen=True, slots=True)
class Absent:
    """A type that should be the repository's and is not there, or an instance of it.

    `outer` is the innermost type around it that does exist.
    """

    package: str
    names: tuple[str, ...]
    confidence: Confidence = "certain"
    outer: Type | None = None
    is_instance: bool = False


Value = Primitive | Instance | Array | TypeName | Package | Variable | Absent | None
"""None is a type that is not known."""

Bindings = dict[Variable, Value]


class Hit(NamedTuple):
    """A declaration. A top-level type has no `owner`."""

    source: Source
    owner: Class | None
    member: Member

    @property
    def owner_names(self) -> tuple[str, ...]:
        return self.owner.names if self.owner else ()


class Viewer(NamedTuple):
    """The place from which a name is looked up."""

    source: Source
    scope: Scope | None = None


@dataclass(frozen=True, slots=True)
class Lack:
    """A name that `holder` should have. `hidden` is a declaration of it that the viewer may not see.

    `arity` is that of the call that needs it. One that `is_in_object` is sought by reflection in an object,
    which may be of a subclass.
    """

    holder: Type | Absent | Package
    name: str
    group: Group
    confidence: Confidence = "certain"
    hidden: Hit | None = None
    arity: int | None = None
    is_in_object: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    """The `hits` in `holder`, nearest first, or a `lack`, or neither if there is no telling.

    `value` is set for types and packages.
    """

    hits: tuple[Hit, ...] = ()
    holder: Type | None = None
    lack: Lack | None = None
    damaged: str | None = None
    value: Value = None


def instance_of(value: Value) -> Value:
    if isinstance(value, Absent):
        return replace(value, is_instance=True)
    return (
        Instance(value.type)
        if isinstance(value, TypeName)
        else value
        if isinstance(value, Instance)
        else None
    )


def partial(value: Value) -> Value:
    if isinstance(value, Instance):
        return replace(value, is_partial=True)
    return None if isinstance(value, Absent) else value
