"""Light type inference: what an expression may hold, worked out on demand."""

import builtins
from collections.abc import Iterable
from dataclasses import replace

from specgap.languages.python import facts as f
from specgap.languages.python.annotations import described
from specgap.languages.python.callers import Callers
from specgap.languages.python.classes import Classes, Lineage
from specgap.languages.python.expressions import CATCHERS
from specgap.languages.python.facts import Expr, last_name
from specgap.languages.python.fixtures import Fixtures, fixture_mark
from specgap.languages.python.modules import Modules
from specgap.languages.python.names import Names
from specgap.languages.python.sources import Sources
from specgap.languages.python.values import (
    FOREIGN,
    LITERAL,
    MAX_OPTIONS,
    UNKNOWN,
    Absent,
    Caught,
    Container,
    Declaration,
    File,
    Module,
    Object,
    Producer,
    Routine,
    Site,
    Standard,
    Super,
    Unknown,
    Value,
    Values,
    loosened,
    rebound,
    union,
)

MAX_DEPTH = 48

MANAGER_DECORATORS = frozenset({"contextmanager", "asynccontextmanager"})
PLAIN_DECORATORS = MANAGER_DECORATORS | {
    *("staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "no_type_check"),
    *("lru_cache", "cache", "wraps", "fixture", "yield_fixture"),
}
IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
KEEP_THEIR_ARGUMENT = frozenset({"copy.copy", "copy.deepcopy", "functools.partial", "importlib.reload"})
LIST_THEIR_ARGUMENT = frozenset(
    f"builtins.{name}" for name in ("list", "tuple", "sorted", "reversed", "iter")
)


def marks(site: Site) -> set[str]:
    return {last_name(decorator) for decorator in site.facts.decorators}


def is_property(site: Site) -> bool:
    return any("property" in mark.lower() or mark in ("setter", "getter") for mark in marks(site))


def _parametrizing(test: Site, name: str) -> f.Call | None:
    for mark in (*test.facts.decorators, *test.parent.facts.decorators):
        match mark:
            case f.Call(_, (names, _, *_), keywords) if last_name(mark) == "parametrize":
                if name in f.strings(names) and "indirect" not in keywords:
                    return mark
    return None


def known(values: Values) -> Values:
    return tuple(value for value in values if not isinstance(value, Unknown))


class Inference:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.modules = Modules(sources)
        self.names = Names(sources, self.modules)
        self.classes = Classes(self.evaluate)
        self.fixtures = Fixtures(sources, self.modules, self.names, self.classes)
        self._callers = Callers(sources, self.evaluate)
        self._values: dict[tuple[File, Expr], Values] = {}
        self._results: dict[Site, Values] = {}
        self._depth = 0

    def evaluate(self, file: File, expr: Expr) -> Values:
        """Nothing at all stands for `None`. What depends on itself, or lies too deep, is unknown."""
        key = (file, expr)
        if key not in self._values:
            if self._depth >= MAX_DEPTH:
                return UNKNOWN
            self._values[key] = UNKNOWN
            self._depth += 1
            self._values[key] = self._evaluate(file, expr)
            self._depth -= 1
        return self._values[key]

    def annotated(self, file: File, annotation: Expr | None) -> Values:
        return UNKNOWN if annotation is None else described(self.evaluate, file, annotation)

    def lineage(self, value: Object | Super) -> Lineage:
        if isinstance(value, Super):
            return self.classes.lineage(value.receiver.site).after(value.after)
        return self.classes.lineage(value.site)

    def _each(self, file: File, exprs: Iterable[Expr]) -> Values:
        return union([self.evaluate(file, expr) for expr in exprs])

    def _evaluate(self, file: File, expr: Expr) -> Values:
        match expr:
            case f.Name():
                found = self.names.in_scope(file, expr)
                if isinstance(found, Declaration):
                    return self._declared(found)
                builtin = hasattr(builtins, expr.name) and not (found and found.damaged)
                return (Standard(f"builtins.{expr.name}"),) if builtin else UNKNOWN
            case f.Attribute(of, name):
                return self._attributes(file, self.evaluate(file, of), name)
            case f.Imported(name=name):
                module = (self.modules.imported(file, expr),)
                return self._attributes(file, module, name) if name else module
            case f.Call(of):
                return union([self._call(file, expr, value) for value in self.evaluate(file, of) or UNKNOWN])
            case f.Subscript(of):
                return union([self._subscript(value) for value in self.evaluate(file, of) or UNKNOWN])
            case f.Element(of, position):
                return self._elements(self.evaluate(file, of), position)
            case f.Entered(of):
                return self._entered(self.evaluate(file, of))
            case f.Items(items):
                return (Container(tuple(self._flat(self.evaluate(file, item)) for item in items)),)
            case f.Either(options):
                return self._each(file, options)
            case f.Typed(annotation, value):
                declared = self.annotated(file, annotation)
                assigned = self.evaluate(file, value) if value else ()
                if not known(declared):
                    return assigned or UNKNOWN
                # A dependency's proxy is often annotated as what it stands for.
                return union((FOREIGN if assigned == FOREIGN else known(assigned), declared))
            case f.Defined(scope):
                return self._defined(Site(file, scope))
            case f.Argument():
                return self._argument(Site(file, expr.scope), expr)
            case f.Constant():
                return (LITERAL,)
            case f.Nothing():
                return ()
        return UNKNOWN

    def _flat(self, values: Values) -> Values:
        """Containers are followed two deep, or `x = [x, x]` over and over would grow without bound."""

        def nests(value: Value) -> bool:
            inner = value.items if isinstance(value, Container) else ()
            return any(isinstance(item, Container) for group in inner for item in group)

        return tuple(Unknown() if nests(value) else value for value in values)

    def _declared(self, declaration: Declaration) -> Values:
        bindings = declaration.bindings
        values = self._each(declaration.site.file, (binding.value for binding in bindings[:MAX_OPTIONS]))
        return values if 0 < len(bindings) <= MAX_OPTIONS else union((values, UNKNOWN))

    def _attributes(self, file: File, receivers: Values, name: str) -> Values:
        return union([self.attribute(file, receiver, name) for receiver in receivers or UNKNOWN])

    def attribute(self, file: File, receiver: Value, name: str) -> Values:
        match receiver:
            case Module():
                return self._module_attribute(file, receiver, name)
            case Object() if name == "__class__":
                return (replace(receiver, instance=False),) if receiver.instance else UNKNOWN
            case Object() | Super():
                return self._member(receiver, name)
            case Standard(dotted) if dotted:
                return (Standard(f"{dotted}.{name}"),)
            case Absent(name=None):
                return (replace(receiver, name=name),)
            case Container(items, keys) if keys is not None and name in ("values", "items", "get", "pop"):
                gives = {
                    "values": (Container(items),),
                    "items": (Container(((Container((keys, *items)),),)),),
                }
                return (Producer(gives.get(name, items[0])),)
            case Caught(attribute, exception):
                return exception if name == attribute else FOREIGN
            case Unknown():
                return (receiver,)
        return UNKNOWN

    def _module_attribute(self, file: File, module: Module, name: str) -> Values:
        found, submodule = self.names.in_module(module, name), self.modules.submodule(module, name)
        if isinstance(found, Declaration):
            return union((self._declared(found), (submodule,) if submodule else ()))
        if submodule:
            return (submodule,)
        if found or not self.sources.is_test_side(file.path) or self.modules.is_built(module, name):
            return UNKNOWN
        return (Absent(module.path, module.home, "likely", name),)

    def _member(self, holder: Object | Super, name: str) -> Values:
        lineage = self.lineage(holder)
        found = lineage.declaration(name)
        if found is None:
            return UNKNOWN
        receiver = holder.receiver if isinstance(holder, Super) else holder
        groups: list[Values] = []
        for value in self._declared(found):
            if isinstance(value, Routine) and value.receiver is None:
                if not is_property(value.site):
                    groups.append((replace(value, receiver=receiver),))
                else:
                    groups.append(self.result(value.site, receiver) if receiver.instance else UNKNOWN)
            elif isinstance(value, Object) and value.instance and self.lineage(value).declaration("__get__"):
                groups.append(UNKNOWN)
            else:
                groups.append(loosened(rebound((value,), receiver)))
                # A metaclass may swap what the class body assigns, as an ORM does with its fields.
                swapped = (lineage.dynamic or lineage.foreign) and name in found.site.facts.names
                groups.append(UNKNOWN if swapped else ())
        is_enum = any(base.startswith("enum.") for base in lineage.standard)
        if is_enum and not receiver.instance and not any(isinstance(v, Routine) for g in groups for v in g):
            return (Object(receiver.site, instance=True),)
        return union(groups) or UNKNOWN

    def _defined(self, site: Site) -> Values:
        if site.is_class:
            return (Object(site, instance=False),)
        wrappers = [mark for mark in site.facts.decorators if last_name(mark) not in PLAIN_DECORATORS]
        if not wrappers or is_property(site):
            return (Routine(site),)
        for wrapper in wrappers if not site.parent.is_class else ():
            results = union([self._result_of(value) for value in self.evaluate(site.file, wrapper)])
            if objects := tuple(value for value in results if isinstance(value, Object) and value.instance):
                return loosened(objects)
        return (Routine(site, wrapped=True),)

    def _argument(self, site: Site, argument: f.Argument) -> Values:
        function, owner = site.as_function, site.parent
        is_bound = owner.is_class and "staticmethod" not in marks(site)
        if is_bound and function.parameters[0] == argument.name:
            is_class = "classmethod" in marks(site) or function.name in IMPLICIT_CLASS_METHODS
            return (Object(owner, instance=not is_class, exact=False, is_self=True),)
        annotated = self.annotated(site.file, argument.annotation)
        if argument.default is None and (function.name.startswith("test") or fixture_mark(site)):
            injected = self._injected(site, argument.name)
            return union((known(injected), annotated)) if known(annotated) else injected
        default = known(self.evaluate(site.file, argument.default)) if argument.default else ()
        if argument.annotation is None:
            return union((self._callers.passed(site, argument, is_bound), default)) or UNKNOWN
        return union((annotated, default))

    def _injected(self, test: Site, name: str) -> Values:
        """What pytest passes for a parameter."""
        if mark := _parametrizing(test, name):
            names = f.strings(mark.arguments[0])
            rows = self._elements(self.evaluate(test.file, mark.arguments[1]), None)
            single = len(names) == 1 and isinstance(mark.arguments[0], f.Constant)
            return rows if single else self._elements(rows, names.index(name))
        return self._fixture_value(test, name)

    def _fixture_value(self, asker: Site, name: str) -> Values:
        fixture = self.fixtures.named(asker.parent, name, asker)
        if fixture is None:
            return UNKNOWN
        result = self.result(fixture, None)
        return self._elements(result, None) if fixture.as_function.yields else result

    def _requested(self, asker: Site, wanted: Expr) -> Values:
        """What `request.getfixturevalue` gives for a string, or a parameter that is one of several."""
        if isinstance(wanted, f.Name):
            mark = _parametrizing(asker, wanted.name)
            wanted = mark.arguments[1] if mark and len(f.strings(mark.arguments[0])) == 1 else f.OPAQUE
        options = wanted.items if isinstance(wanted, f.Items) else (wanted,)
        return union(
            self._fixture_value(asker, each.text) if isinstance(each, f.Constant) else UNKNOWN
            for each in options
        )

    def result(self, site: Site, receiver: Object | None) -> Values:
        """What a function returns."""
        if site not in self._results:
            self._results[site] = UNKNOWN
            self._results[site] = self._returned(site)
        return rebound(self._results[site], receiver)

    def _returned(self, site: Site) -> Values:
        function, file = site.as_function, site.file
        if last_name(function.returns) == "Self" and site.parent.is_class:
            return (Object(site.parent, instance=True, exact=False, is_self=True),)
        values = self.annotated(file, function.returns)
        if function.yields:
            yielded = self._flat(self._each(file, function.yields[:MAX_OPTIONS]))
            values = values if known(self._elements(values, None)) else (Container((yielded,)),)
            return (Producer(self._elements(values, None)),) if marks(site) & MANAGER_DECORATORS else values
        if known(values) and not site.parent.is_class and not self.sources.is_test_side(file.path):
            return values
        results = self._each(file, function.results[:MAX_OPTIONS])
        if known(values):
            is_self = results and all(isinstance(value, Object) and value.is_self for value in results)
            return results if is_self else union((values, known(results)))
        return union((results, UNKNOWN)) if len(function.results) > MAX_OPTIONS else results or UNKNOWN

    def _call(self, file: File, call: f.Call, callee: Value) -> Values:
        name = last_name(call.of)
        first = call.arguments[0] if call.arguments else None
        if (
            name in ("import_module", "importorskip")
            and isinstance(first, f.Constant)
            and first.text[:1].isalpha()
        ):
            return (self.modules.imported(file, f.Imported(tuple(first.text.split(".")))),)
        if name == "param" and callee in FOREIGN and len(call.arguments) > 1:
            return (Container(tuple(self._flat(self.evaluate(file, item)) for item in call.arguments)),)
        if name == "param" and callee in FOREIGN and first:
            return self.evaluate(file, first)
        if name in CATCHERS and first and isinstance(callee, Unknown):
            return (Producer((Caught(CATCHERS[name], self._raised(file, first)),)),)
        match call.of:
            case f.Attribute(f.Name(scope=scope), "getfixturevalue") if (
                first and scope in file.outline.scopes
            ):
                return self._requested(Site(file, scope), first)
        if name in ("enter_context", "enterContext") and first:
            return self._entered(self.evaluate(file, first))
        if name in ("pop", "get") and len(call.arguments) == 2:
            default = [value for value in self.evaluate(file, call.arguments[1]) if isinstance(value, Object)]
            return union((self._result_of(callee), tuple(default)))
        return (
            self._standard_call(file, call, callee.name)
            if isinstance(callee, Standard)
            else self._result_of(callee)
        )

    def _raised(self, file: File, expected: Expr) -> Values:
        """An instance of the expected class, or of one in a tuple of them, or of a subclass."""
        options = expected.items if isinstance(expected, f.Items) else (expected,)
        classes = self._each(file, options) or UNKNOWN
        return loosened(union(self._result_of(cls) for cls in classes))

    def _standard_call(self, file: File, call: f.Call, name: str) -> Values:
        if name == "builtins.super" and isinstance(call.of, f.Name):
            site = Site(file, call.of.scope)
            while site.scope != f.MODULE and not site.is_class:
                site = site.parent
            return (Super(site, Object(site, True, False, True)),) if site.is_class else UNKNOWN
        match call.arguments:
            case (annotation, _) if name == "typing.cast":
                return self.annotated(file, annotation)
            case (receiver, f.Constant(attribute)) if name == "builtins.getattr" and attribute:
                return self._attributes(file, self.evaluate(file, receiver), attribute)
            case (receiver,) if name == "builtins.type":
                return self._attributes(file, self.evaluate(file, receiver), "__class__")
            case (items, *_) if name == "builtins.next":
                return self._elements(self.evaluate(file, items), None)
            case (items, *_) if name in LIST_THEIR_ARGUMENT:
                return (Container((self._flat(self._elements(self.evaluate(file, items), None)),)),)
            case (argument, *_) if name in KEEP_THEIR_ARGUMENT:
                return self.evaluate(file, argument)
        return UNKNOWN

    def _result_of(self, callee: Value) -> Values:
        match callee:
            case Object(instance=False):
                # `__new__` is free to return anything.
                made: Values = (replace(callee, instance=True),)
                return loosened(made) if self.lineage(callee).declaration("__new__") else made
            case Object():
                return self._special(callee, "__call__")
            case Routine(site, receiver, wrapped):
                return loosened(self.result(site, receiver)) if wrapped else self.result(site, receiver)
            case Producer(gives):
                return gives
            case Absent(name=str(name), instance=False) if f.is_class_name(name):
                return (replace(callee, instance=True),)
            case Module():
                return ()
        return FOREIGN if callee in FOREIGN else UNKNOWN

    def _special(self, value: Value, *names: str) -> Values:
        """The result of the first of these special methods that an instance has."""
        if isinstance(value, Object) and value.instance:
            for name in names:
                if methods := [method for method in self._member(value, name) if isinstance(method, Routine)]:
                    return union([self._result_of(method) for method in methods])
        return FOREIGN if value in FOREIGN else UNKNOWN

    def _subscript(self, value: Value) -> Values:
        match value:
            case Container(items):
                return union(items) or UNKNOWN
            case Object(instance=False) if not any(
                b.startswith("enum.") for b in self.lineage(value).standard
            ):
                return (value,)
            case Standard(name) if name.startswith(("typing.", "builtins.", "collections.")):
                return (value,)
        return self._special(value, "__getitem__")

    def _elements(self, values: Values, position: int | None) -> Values:
        groups = []
        for value in values:
            if not isinstance(value, Container):
                value = next(iter(self._special(value, "__iter__")), Unknown())
            if not isinstance(value, Container):
                groups.append(UNKNOWN)
            elif value.keys is not None:
                groups.append(value.keys)
            elif position is not None and 1 < len(value.items) > position:
                groups.append(value.items[position])
            else:
                groups += value.items
        return union(groups) or UNKNOWN

    def _entered(self, values: Values) -> Values:
        groups = [
            value.gives if isinstance(value, Producer) else self._special(value, "__enter__", "__aenter__")
            for value in values
        ]
        return union(groups) or UNKNOWN
