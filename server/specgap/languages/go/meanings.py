"""What a term turns out to be. A value is given as its type, and None is "not known"."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from specgap.languages.go.packages import Declared, Package, Source
from specgap.languages.go.terms import Collection, Function, Record
from specgap.languages.protocol import Answer, CannotTell, Found


@dataclass(frozen=True, slots=True)
class Basic:
    """A type with no members: `int`, `any`."""


@dataclass(frozen=True, slots=True)
class Foreign:
    """Something of a dependency or the standard library. `name` is `net/http.Handler`, if it is known."""

    name: str | None = None
    arguments: tuple[Meaning, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Named:
    """A declared type. It has several `variants` if build tags choose between declarations."""

    variants: list[Declared]
    arguments: tuple[Meaning, ...] = ()
    is_local: bool = False

    @property
    def name(self) -> str:
        return self.variants[0].declaration.name

    @property
    def source(self) -> Source:
        return self.variants[0].source


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """A type literal, looked into only on demand. `unbound` are a function's type parameters."""

    source: Source
    term: Collection | Function | Record
    bindings: Bindings
    unbound: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Undeclared:
    """A package-level name that the tests use and nothing declares."""

    package: Package
    name: str


@dataclass(frozen=True, slots=True)
class Unwritten:
    """A value that only the solution can describe. `type_name` is its undeclared type, if the test says."""

    package: Package
    type_name: str | None = None


@dataclass(frozen=True, slots=True)
class TypeName:
    """A type itself, rather than a value of it."""

    type: Meaning


@dataclass(frozen=True, slots=True)
class Results:
    values: tuple[Meaning, ...]


@dataclass(frozen=True, slots=True)
class Imported:
    package: Package | str


@dataclass(frozen=True, slots=True)
class Builtin:
    name: str


Meaning = (
    Basic | Foreign | Named | Shape | Undeclared | Unwritten | TypeName | Results | Imported | Builtin | None
)
Bindings = Mapping[str, Meaning]


class Resolved(NamedTuple):
    answer: Answer
    meaning: Meaning = None
    declared: Declared | None = None


UNRESOLVED = Resolved(CannotTell())
FOREIGN = Resolved(Found(), Foreign())


def bind(names: tuple[str, ...], arguments: tuple[Meaning, ...]) -> Bindings:
    """Type parameters with their arguments. Those without one are not known."""
    return dict.fromkeys(names) | dict(zip(names, arguments, strict=False))
