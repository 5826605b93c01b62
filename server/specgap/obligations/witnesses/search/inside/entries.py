"""The reference's public callables, named as the test file would name them."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import inspect
import re
import sys
import typing
from collections import abc
from decimal import Decimal
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

from .clues import Clues
from .folders import BASE
from .programs import Entry, Name, Parameter, Place, Record, Var

USUAL: dict[Any, list[Any]] = {
    bool: [False, True],
    int: [1, 5],
    float: [1.0, 2.5],
    str: ["a", "bc"],
    bytes: [b"a", b"bc"],
    Decimal: [Decimal(1), Decimal("2.50")],
    type(None): [None],
}
STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
GIVES = re.compile(r"\breturn +(?!None\b)\S|\byield\b|\blambda\b")
DEEPEST = 3


class Entries:
    """`home` is the test module that a new test would join."""

    def __init__(self, clues: Clues, home: ModuleType) -> None:
        self.found: dict[str, Entry] = {}
        self.home, self._clues = home, clues
        self._things: dict[str, tuple[Any, type | None]] = {}
        self._root = str(Path.cwd())

    def is_own(self, thing: Any) -> bool:
        module = thing if isinstance(thing, ModuleType) else sys.modules.get(getattr(thing, "__module__", ""))
        return str(getattr(module, "__file__", "")).startswith(self._root)

    def name(self, thing: Any) -> Name | None:
        bare, names = getattr(thing, "__name__", ""), vars(self.home)
        for name, value in names.items():
            if value is thing and name.isidentifier():
                return Name(name)
        if not self._clues.allows(bare):
            return None
        for name, value in names.items():
            if isinstance(value, ModuleType) and name.isidentifier() and vars(value).get(bare) is thing:
                return Name(f"{name}.{bare}")
        parts = str(getattr(thing, "__module__", "")).split(".")
        for count in range(1, len(parts) + 1):
            module = ".".join(parts[:count])
            is_public = all(map(self._clues.allows, parts[:count])) and "conftest" not in module
            if is_public and getattr(sys.modules.get(module), bare, None) is thing:
                return Name(bare, "" if module == "builtins" else f"from {module} import {bare}")
        return None

    def of(self, thing: Any) -> Entry | None:
        """For a function or a class. An object that can be called, such as a command, may have no name."""
        if not isinstance(getattr(thing, "__name__", None), str):
            return None
        target = self.name(thing)
        key = kind_of(thing) + ".__init__" * isinstance(thing, type)
        return self._entry(key, thing, target, None) if target else None

    def method(self, owner: type, name: str) -> Entry | None:
        member = inspect.getattr_static(owner, name, None)
        key = f"{kind_of(owner)}.{name}"
        if not self._clues.allows(name):
            return None
        if isinstance(member, (classmethod, staticmethod)) and (target := self.name(owner)):
            return self._entry(key, getattr(owner, name), Name(f"{target.text}.{name}", target.needs), None)
        is_method = inspect.isfunction(inspect.unwrap(member)) if callable(member) else False
        return self._entry(key, member, Name(name), owner) if is_method else None

    def setter(self, owner: str, name: str, samples: list[Any]) -> None:
        """For a test's own stand-ins, such as a clock."""
        key, parameters = f"{owner}.{name}=", [Parameter("=", samples=samples)]
        self.found.setdefault(key, Entry(key, Name(name), owner, parameters, key, "{} = {}"))

    def add_stated(self, modules: list[ModuleType], classes: list[type]) -> None:
        """What no test calls, but the text names or the change is in."""
        wanted = self._clues.stated.union(self._clues.tested, *self._clues.focus.values())
        for module in modules:
            for name, thing in list(vars(module).items()):
                if not (callable(thing) and getattr(thing, "__module__", None) == module.__name__):
                    continue
                if isinstance(thing, type):
                    if not issubclass(thing, (BaseException, enum.Enum)) and wanted & {name, *vars(thing)}:
                        classes += [thing] if self.of(thing) else []
                elif name in wanted:
                    self.of(thing)
        for owner in classes:
            for name in dir(owner):
                if name in wanted or owner.__module__ == self.home.__name__:
                    self.method(owner, name)

    def complete(self) -> None:
        """Gives each parameter samples: from the text, and failing all else from its declaration."""
        for key, (thing, _) in self._things.items():
            entry = self.found[key]
            for arguments, keywords in self._clues.examples(thing.__name__):
                names = [parameter.name for parameter in entry.parameters]
                call = {**dict(zip(names, arguments)), **keywords}  # noqa: B905
                needed = {parameter.name for parameter in entry.parameters if parameter.is_required}
                if len(arguments) <= len(names) and needed <= set(call) <= set(names):
                    note(entry, call)
        shown = [parameter for entry in self.found.values() for parameter in entry.parameters]
        by_name = {parameter.name: parameter.samples for parameter in shown if parameter.samples}
        for key, (thing, _) in list(self._things.items()):
            hints, declared = _hints(thing), inspect.signature(thing).parameters
            for parameter in self.found[key].parameters:
                if not parameter.samples and parameter.name in declared:
                    default = declared[parameter.name].default
                    parameter.samples = (
                        [*by_name.get(parameter.name, ())]
                        or self._samples(hints.get(parameter.name), 0)
                        or ([default, *USUAL[type(default)]] if type(default) in USUAL else [])
                    )
                if parameter.is_required and not parameter.samples:
                    parameter.samples, parameter.is_guessed = [1, "a", [1, 2]], True

    def _entry(self, key: str, thing: Any, target: Name, owner: type | None) -> Entry | None:
        if key in self.found:
            return self.found[key]
        try:
            declared = list(inspect.signature(thing).parameters.values())[owner is not None :]
        except (TypeError, ValueError):
            return None
        parameters = [
            Parameter(
                STARS.get(each.kind, "") + each.name,  # type: ignore[call-overload]
                each.kind == each.KEYWORD_ONLY,
                each.default is each.empty and each.kind not in STARS,
            )
            for each in declared
            if each.default is each.empty or self._clues.allows(each.name)
        ]
        returns = thing if isinstance(thing, type) else _hints(thing).get("return")
        makes = kind_of(returns) if isinstance(returns, type) and self.is_own(returns) else key
        entry = Entry(key, target, kind_of(owner) if owner else "", parameters, makes)
        entry.is_predicate = returns is bool
        inner = inspect.unwrap(thing)
        if inspect.iscoroutinefunction(inner):
            entry.form = "asyncio.run({}({}))"
        elif inspect.isgeneratorfunction(thing):
            entry.form = "list({}({}))"
        with contextlib.suppress(OSError, TypeError):
            entry.is_void = inspect.isfunction(inner) and not GIVES.search(inspect.getsource(inner))
        code = getattr(inner.__init__ if isinstance(inner, type) else inner, "__code__", None)  # type: ignore[misc]
        entry.is_focus = bool(code and self.is_changed(code))
        self.found[key], self._things[key] = entry, (thing, owner)
        return entry

    def is_changed(self, code: Any) -> bool:
        """If no function of a changed file differs, something that they all may use does."""
        names = self._clues.focus.get(code.co_filename[len(self._root) + 1 :])
        return names is not None and (not names or code.co_name in names)

    def _samples(self, hint: Any, depth: int) -> list[Any]:
        origin, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
        if depth > DEEPEST or hint is None:
            return []
        if origin is typing.Literal:
            return list(inner)
        parts = [self._samples(each, depth + 1) or USUAL[int] for each in inner if each is not ...]
        if "Union" in str(origin):
            return [sample for part in parts for sample in part]
        if not isinstance(origin, type):
            return []
        if origin in USUAL:
            return list(USUAL[origin])
        if issubclass(origin, PurePath):
            return [Place(BASE)]
        if self.is_own(origin):
            return self._made(origin, depth)
        first, last = (parts[0], parts[-1]) if parts else (USUAL[int], USUAL[int])
        keys = [key for key in first if isinstance(key, abc.Hashable)]
        if issubclass(origin, abc.Mapping):
            return [dict.fromkeys(keys if parts else USUAL[str], last[0])]
        if origin is tuple:
            return [tuple(first) if ... in inner or not parts else tuple(part[0] for part in parts)]
        if issubclass(origin, abc.Set):
            return [set(keys)]
        return [list(first)] if issubclass(origin, abc.Iterable) else []

    def _made(self, kind: type, depth: int) -> list[Any]:
        name, hints = self.name(kind), _hints(kind)
        if name and issubclass(kind, enum.Enum):
            return self.members(kind)
        if name and (fields := fields_of(kind)) is not None:
            values = [self._samples(hints.get(each), depth + 1) or USUAL[int] for each in fields]
            return [Record(name, tuple(each[index] for each in values)) for index in (0, -1)]
        return [Var("", kind_of(kind))] if self.of(kind) else []

    def members(self, kind: type[enum.Enum]) -> list[Name]:
        name = self.name(kind)
        allowed = filter(self._clues.allows, kind.__members__)
        return [Name(f"{name.text}.{member}", name.needs) for member in allowed] if name else []


def note(entry: Entry, call: dict[str, Any]) -> None:
    if call not in entry.calls:
        entry.calls.append(call)
        for parameter in entry.parameters:
            parameter.samples += [call[parameter.name]] if parameter.name in call else []


def kind_of(thing: Any) -> str:
    return f"{thing.__module__}.{thing.__name__}"


def fields_of(kind: type) -> list[str] | None:
    """The positional fields of a data class or a named tuple."""
    if dataclasses.is_dataclass(kind):
        fields = [each for each in dataclasses.fields(kind) if each.init]
        return None if any(getattr(each, "kw_only", 0) for each in fields) else [each.name for each in fields]
    return list(kind._fields) if issubclass(kind, tuple) and hasattr(kind, "_fields") else None


def _hints(thing: Any) -> dict[str, Any]:
    try:
        is_plain_class = isinstance(thing, type) and fields_of(thing) is None
        return typing.get_type_hints(thing.__init__ if is_plain_class else thing)
    except Exception:
        return {}
