"""Written types as values, with their type variables filled in."""

from collections.abc import Iterator

from specgap.languages.java.declarations import Member, TypeRef
from specgap.languages.java.hierarchy import Hierarchy
from specgap.languages.java.parsing import DEEPEST_TYPE
from specgap.languages.java.sources import Type
from specgap.languages.java.values import (
    Array,
    Bindings,
    Hit,
    Instance,
    Primitive,
    TypeName,
    Value,
    Variable,
    Viewer,
    instance_of,
    partial,
)

_PRIMITIVES = frozenset(zip(("boolean", "byte", "char", "short", "int", "long", "float", "double")))
_DEEPEST_BOUND = 2


class Generics:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy

    def value(self, viewer: Viewer, written: TypeRef, bindings: Bindings, bounds: int = 0) -> Value:
        """A value of a written type. A variable that is not bound is some subtype of its bound."""
        value: Value
        named = None if written.names in _PRIMITIVES else self._hierarchy.written(viewer, written.names)
        if isinstance(named, Variable):
            value = self._variable(viewer, named, bindings, bounds)
        elif isinstance(named, TypeName):
            arguments = tuple(self.value(viewer, each, bindings, bounds) for each in written.arguments)
            value = Instance(named.type, arguments)
        else:
            value = Primitive() if written.names in _PRIMITIVES else instance_of(named)
        for _ in range(written.dimensions):
            value = Array(value)
        return value

    def _variable(self, viewer: Viewer, variable: Variable, bindings: Bindings, bounds: int) -> Value:
        value, written = bindings.get(variable), variable.scope.variables[variable.name]
        if bounds >= _DEEPEST_BOUND or not written.names:
            return value
        bound = self.value(Viewer(viewer.source, variable.scope), written, bindings, bounds + 1)
        if isinstance(value, Instance) and isinstance(bound, Instance):
            # A wildcard has the members of the variable's bound as well as those of its own.
            return value if bound.type in self._hierarchy.ancestry(value.type).steps else partial(value)
        return value or partial(bound)

    def of_member(self, hit: Hit, written: TypeRef, bindings: Bindings) -> Value:
        return self.value(Viewer(hit.source, hit.member.scope), written, bindings)

    def as_supertype(self, instance: Instance, ancestor: Type) -> Instance | None:
        steps, path = self._hierarchy.ancestry(instance.type).steps, []
        if ancestor not in steps:
            return None
        while step := steps[ancestor]:
            path.append((ancestor, step[1]))
            ancestor = step[0]
        for above, written in reversed(path):
            viewer, bindings = Viewer(instance.type.source, instance.type.body.header.scope), _own(instance)
            instance = Instance(
                above, tuple(self.value(viewer, each, bindings) for each in written.arguments)
            )
        return instance

    def bindings(self, receiver: Value, hit: Hit) -> Bindings:
        """The variables of the class that declares a member, as the receiver has them."""
        if not (isinstance(receiver, Instance) and hit.owner and hit.owner.header.scope.variables):
            return {}
        seen = self.as_supertype(receiver, Type(hit.source, hit.owner))
        return _own(seen) if seen else {}

    def element(self, container: Value) -> Value:
        if isinstance(container, Array):
            return container.element
        iterable = self._hierarchy.jdk("java.lang.Iterable")
        seen = self.as_supertype(container, iterable) if isinstance(container, Instance) else None
        return seen.arguments[0] if seen and seen.arguments else None

    def function(self, interface: Value) -> Hit | None:
        """The method that a lambda of this type implements."""
        if not isinstance(interface, Instance) or interface.type.body.form != "interface":
            return None
        everywhere = self._hierarchy.jdk("java.lang.Object").body.members
        abstract = (
            Hit(each.source, each.body, member)
            for each in self._hierarchy.ancestry(interface.type).steps
            for member in each.body.all_members()
            if "abstract" in member.modifiers and member.kind == "method"
        )
        return next((hit for hit in abstract if ("method", hit.member.name) not in everywhere), None)

    def matches(self, pattern: Value, actual: Value, depth: int = 0) -> Iterator[tuple[Variable, Value]]:
        """What each variable in a parameter's type stands for, given an argument."""
        if isinstance(pattern, Variable):
            yield pattern, None if isinstance(actual, Primitive) else actual
        elif depth > DEEPEST_TYPE // 4:
            return
        elif isinstance(pattern, Array):
            yield from self.matches(pattern.element, self.element(actual), depth + 1)
        elif isinstance(pattern, Instance):
            seen = self.as_supertype(actual, pattern.type) if isinstance(actual, Instance) else None
            for inner, given in zip(pattern.arguments, seen.arguments if seen else (), strict=False):
                yield from self.matches(inner, given, depth + 1)


def variables_of(member: Member) -> list[Variable]:
    return [Variable(member.scope, name) for name in member.scope.variables]


def _own(instance: Instance) -> Bindings:
    return dict(zip(variables_of(instance.type.body.header), instance.arguments, strict=False))
