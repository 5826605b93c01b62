"""What a test file passes to its own helpers."""

from collections import defaultdict
from collections.abc import Callable

from specgap.languages.python import paths
from specgap.languages.python.facts import OPAQUE, Argument, Call, Expr
from specgap.languages.python.sources import Sources
from specgap.languages.python.values import MAX_OPTIONS, UNKNOWN, File, Routine, Site, Values, union


class Callers:
    def __init__(self, sources: Sources, evaluate: Callable[[File, Expr], Values]) -> None:
        self._sources = sources
        self._evaluate = evaluate
        self._calls: dict[tuple[File, str], dict[Site, list[Call]]] = {}

    def passed(self, helper: Site, argument: Argument, is_bound: bool) -> Values:
        """A parameter's values. A helper that `is_bound` gets its first from the call's receiver."""
        calls = self._calls_of(helper) if paths.is_test(helper.file.path) else []
        if not 0 < len(calls) <= MAX_OPTIONS:
            return UNKNOWN
        function = helper.as_function
        earlier = function.parameters[: function.parameters.index(argument.name)]
        follows_star = any(function.names[name][0].value == OPAQUE for name in earlier)
        position = None if follows_star else len(earlier) - is_bound
        return union(self._evaluate(helper.file, _given(call, argument, position)) for call in calls)

    def _calls_of(self, helper: Site) -> list[Call]:
        file, name = helper.file, helper.facts.name
        if (file, name) not in self._calls:
            by_callee = self._calls[file, name] = defaultdict(list)
            for call in self._sources.uses(file.path).helper_calls(name):
                for callee in self._evaluate(file, call.of):
                    if isinstance(callee, Routine) and not callee.wrapped:
                        by_callee[callee.site].append(Call(call.of) if _is_unbound(callee) else call)
        return self._calls[file, name][helper]


def _is_unbound(method: Routine) -> bool:
    """`Base.check(self, x)` passes the receiver too."""
    is_of_class = method.receiver is not None and not method.receiver.instance
    return is_of_class and not method.site.facts.decorators


def _given(call: Call, argument: Argument, position: int | None) -> Expr:
    if argument.name in call.keywords:
        return call.keywords[argument.name]
    return call.arguments[position] if position is not None and position < len(call.arguments) else OPAQUE
