"""Choosing among overloads, and inferring a call's type arguments, as far as its result depends on them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from specgap.languages.java.declarations import RECEIVER, TypeRef
from specgap.languages.java.generics import Generics, variables_of
from specgap.languages.java.hierarchy import Hierarchy
from specgap.languages.java.stubs import NAME_ONLY
from specgap.languages.java.values import (
    Absent,
    Array,
    Bindings,
    Hit,
    Instance,
    Primitive,
    Value,
    Variable,
    partial,
)

_MISFIT, _UNSURE, _FITS, _EXACT = range(4)


class Lambda(NamedTuple):
    """An argument that is a lambda or a method reference. Its result is worked out only if it matters."""

    arity: int | None
    result: Callable[[], Value]


class Invocation(NamedTuple):
    """`arguments` are None for a method reference."""

    receiver: Value
    hits: Sequence[Hit]
    arguments: Sequence[Value | Lambda] | None
    type_arguments: Sequence[Value]


class Calls:
    def __init__(self, hierarchy: Hierarchy, generics: Generics) -> None:
        self._hierarchy = hierarchy
        self._generics = generics

    def result(self, call: Invocation) -> Value:
        """Where overloads differ, only a result that has the members of all the others is certain."""
        results = [self._result(call, hit) for hit in self._candidates(call)]
        known = [each for each in results if each and not isinstance(each, Primitive)]
        if not known:
            return results[0] if results else None
        best = next((each for each in known if all(self._covers(each, other) for other in known)), None)
        # An argument of a new type may call for a new overload.
        is_open = None in results or any(isinstance(each, Absent) for each in call.arguments or ())
        return partial(best) if is_open else best

    def expected(self, call: Invocation, position: int) -> Value:
        """The type of a parameter, if the candidates agree on it."""
        types = [
            self._generics.of_member(hit, written, self._bindings(call, hit, with_lambdas=False))
            for hit in self._candidates(call)
            if (written := self._parameter(call, hit, position))
        ]
        return types[0] if types and all(self._covers(types[0], other) for other in types) else None

    def _result(self, call: Invocation, hit: Hit) -> Value:
        if hit.member.type == RECEIVER:
            return call.receiver
        if hit.member.type.names == NAME_ONLY and not hit.source.path:
            return None
        return self._generics.of_member(hit, hit.member.type, self._bindings(call, hit, with_lambdas=True))

    def _covers(self, value: Value, other: Value) -> bool:
        if isinstance(value, Instance) and isinstance(other, Instance):
            return other.type in self._hierarchy.ancestry(value.type).steps
        return value == other

    def _candidates(self, call: Invocation) -> list[Hit]:
        """The overloads that may fit, or those that fit exactly. Overridden ones are left out."""
        if call.arguments is None:
            return list(call.hits)
        fits: dict[Hit, list[int]] = {}
        for hit in call.hits:
            is_overridden = any(_overrides(nearer, hit) for nearer in fits)
            if not is_overridden and takes(hit, len(call.arguments)):
                fit = [self._fit(call, hit, position, each) for position, each in enumerate(call.arguments)]
                if _MISFIT not in fit:
                    fits[hit] = fit
        exact = [hit for hit, fit in fits.items() if all(each == _EXACT for each in fit) and _is_typed(hit)]
        return [hit for hit in exact if not hit.member.is_variadic] or list(fits)

    def _parameter(self, call: Invocation, hit: Hit, position: int) -> TypeRef | None:
        parameters, arguments = hit.member.parameters, call.arguments or ()
        if not hit.member.is_variadic or position < len(parameters) - 1:
            return parameters[position].type if position < len(parameters) else None
        last = parameters[-1].type
        is_spread = len(arguments) == len(parameters) and isinstance(arguments[position], Array)
        return last if is_spread else last._replace(dimensions=max(0, last.dimensions - 1))

    def _fit(self, call: Invocation, hit: Hit, position: int, given: Value | Lambda) -> int:
        written = self._parameter(call, hit, position)
        wanted = self._generics.of_member(hit, written, {}) if written else None
        if wanted is None or given is None or isinstance(given, Absent):
            return _UNSURE
        if isinstance(wanted, Instance) and wanted.type.name == "java.lang.Object":
            return _FITS
        if isinstance(given, Lambda):
            method = self._generics.function(wanted)
            if method is None:
                is_interface = isinstance(wanted, Instance) and wanted.type.body.form == "interface"
                return _UNSURE if is_interface or isinstance(wanted, Absent) else _MISFIT
            is_known = given.arity is not None and _is_typed(method)
            return _MISFIT if is_known and given.arity != len(method.member.parameters) else _FITS
        if isinstance(wanted, Instance) and isinstance(given, Instance):
            ancestry = self._hierarchy.ancestry(given.type)
            if any(each.name == wanted.type.name for each in ancestry.steps):
                return _EXACT if given.type.name == wanted.type.name and not given.is_partial else _FITS
            return _UNSURE if ancestry.unknown or given.is_partial else _MISFIT
        if type(wanted) is type(given) or isinstance(wanted, Absent):
            return _FITS
        return _UNSURE if _may_box(wanted) or _may_box(given) else _MISFIT

    def _bindings(self, call: Invocation, hit: Hit, with_lambdas: bool) -> Bindings:
        bindings, variables = self._generics.bindings(call.receiver, hit), variables_of(hit.member)
        if call.type_arguments or not variables:
            return bindings | dict(zip(variables, call.type_arguments, strict=False))
        patterns: Bindings = bindings | {each: each for each in variables}
        offers: dict[Variable, list[Value]] = {each: [] for each in variables}
        for position, given in enumerate(call.arguments or ()):
            written = self._parameter(call, hit, position)
            pattern = self._generics.of_member(hit, written, patterns) if written else None
            if isinstance(given, Lambda):
                method = self._generics.function(pattern) if with_lambdas else None
                if method is None:
                    continue
                pattern = self._generics.of_member(
                    method, method.member.type, self._generics.bindings(pattern, method)
                )
                given = given.result() if pattern else None
            for variable, value in self._generics.matches(pattern, given):
                offers[variable].append(value)
        return bindings | {variable: self._agreed(values) for variable, values in offers.items()}

    def _agreed(self, values: list[Value]) -> Value:
        known = next(filter(None, values), None)
        is_same = all(self._covers(known, each) and self._covers(each, known) for each in values[1:])
        return known if is_same and None not in values else partial(known)


def _is_typed(hit: Hit) -> bool:
    return bool(hit.source.path) or hit.member.type.names != NAME_ONLY


def takes(hit: Hit, count: int) -> bool:
    wanted = len(hit.member.parameters)
    return count >= wanted - 1 if hit.member.is_variadic else count == wanted or not _is_typed(hit)


def _overrides(nearer: Hit, farther: Hit) -> bool:
    if nearer.owner is farther.owner:
        return False
    same = [each.written for each in nearer.member.parameters] == [
        each.written for each in farther.member.parameters
    ]
    return same or "Override" in nearer.member.annotations


def _may_box(value: Value) -> bool:
    return (
        isinstance(value, Instance) and not value.type.source.path and value.type.name != "java.lang.String"
    )
