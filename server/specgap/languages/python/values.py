"""What an expression may hold, and what looking a name up may give."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from specgap.languages.python.facts import MODULE, Binding, Class, Defined, Function, Outline, Scope
from specgap.model import Confidence

MAX_OPTIONS = 12


@dataclass(eq=False)
class File:
    """A source file, which is not parsed until something is asked of it."""

    path: str
    load: Callable[[str], Outline]

    @cached_property
    def outline(self) -> Outline:
        return self.load(self.path)


class Site(NamedTuple):
    """A module's, class's or function's scope in a file."""

    file: File
    scope: int = MODULE

    @property
    def facts(self) -> Scope:
        return self.file.outline.scopes[self.scope]

    @property
    def as_class(self) -> Class:
        facts = self.facts
        assert isinstance(facts, Class)
        return facts

    @property
    def as_function(self) -> Function:
        facts = self.facts
        assert isinstance(facts, Function)
        return facts

    @property
    def is_class(self) -> bool:
        return isinstance(self.facts, Class)

    @property
    def parent(self) -> "Site":
        return Site(self.file, self.facts.parent)

    def child(self, name: str) -> "Site | None":
        """The class or function that this scope last defines under a name."""
        values = (binding.value for binding in reversed(self.facts.names.get(name, ())))
        return next((Site(self.file, value.scope) for value in values if isinstance(value, Defined)), None)

    @property
    def names(self) -> tuple[str, ...]:
        """Its qualified name within the file."""
        site, names = self, []
        while site.scope != MODULE:
            names.append(site.facts.name)
            site = site.parent
        return tuple(reversed(names))


@dataclass(frozen=True, slots=True)
class Module:
    """`folders` hold a package's submodules. A `compiled` module has no source to read."""

    path: str
    home: str = field(compare=False)
    file: File | None = None
    folders: tuple[str, ...] = ()
    compiled: bool = False


@dataclass(frozen=True, slots=True)
class Object:
    """A class, or an instance of it. Unless it is `exact`, a subclass may stand in for it.

    `is_self` marks a method's own receiver, which a caller replaces with the one that it holds.
    """

    site: Site
    instance: bool
    exact: bool = True
    is_self: bool = False


@dataclass(frozen=True, slots=True)
class Super:
    after: Site
    receiver: Object


@dataclass(frozen=True, slots=True)
class Routine:
    """A function or a bound method. If `wrapped`, a decorator may have changed what it takes."""

    site: Site
    receiver: Object | None = None
    wrapped: bool = False


@dataclass(frozen=True, slots=True)
class Container:
    """`items` are in order if there are several. A mapping has `keys`."""

    items: "tuple[Values, ...]"
    keys: "Values | None" = None


@dataclass(frozen=True, slots=True)
class Producer:
    """A callable or a context manager of which only the result is known."""

    gives: "Values"


@dataclass(frozen=True, slots=True)
class Caught:
    """What `pytest.raises` or `assertRaises` gives, which holds the exception under the name `attribute`."""

    attribute: str
    exception: "Values"


@dataclass(frozen=True, slots=True)
class Standard:
    """Something from the standard library, by its dotted name."""

    name: str


@dataclass(frozen=True, slots=True)
class Absent:
    """A module that the tests import and the tree lacks, a name that a module lacks, or its instance."""

    path: str
    home: str
    confidence: Confidence
    name: str | None = None
    instance: bool = False


@dataclass(frozen=True, slots=True)
class Unknown:
    """It is `foreign` if it comes from a dependency."""

    foreign: bool = False


Value: TypeAlias = (
    Module | Object | Super | Routine | Container | Producer | Caught | Standard | Absent | Unknown
)
Values: TypeAlias = tuple[Value, ...]

UNKNOWN: Values = (Unknown(),)
FOREIGN: Values = (Unknown(foreign=True),)
LITERAL = Standard("")


class Declaration(NamedTuple):
    """A name, and what its scope binds to it."""

    site: Site
    name: str
    bindings: Sequence[Binding]


@dataclass(frozen=True, slots=True)
class Doubt:
    """A look-up that found nothing, though not every supplier is known. `foreign`: a dependency is one."""

    damaged: str | None = None
    foreign: bool = False


@dataclass(frozen=True, slots=True)
class Supplied:
    """A look-up that the standard library answers."""


def union(groups: Iterable[Values]) -> Values:
    merged = tuple(dict.fromkeys(value for group in groups for value in group))
    return merged if len(merged) <= MAX_OPTIONS else merged[:MAX_OPTIONS] + UNKNOWN


def loosened(values: Values) -> Values:
    return tuple(replace(value, exact=False) if isinstance(value, Object) else value for value in values)


def rebound(values: Values, receiver: Object | None) -> Values:
    """The values as the caller of a method sees them."""

    def rebind(value: Value) -> Value:
        if receiver and isinstance(value, Super):
            return Super(value.after, receiver)
        if isinstance(value, Object) and value.is_self:
            return replace(receiver, instance=value.instance) if receiver else replace(value, is_self=False)
        return value

    return tuple(map(rebind, values))
