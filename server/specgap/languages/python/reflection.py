"""Finds the names that calls such as `mock.patch` and `getattr` take as strings."""

import builtins
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from specgap.languages.python.expressions import Source
from specgap.languages.python.facts import Attribute, Expr, Imported, Role
from specgap.model import Span

CALLEES = frozenset(
    {
        "patch",
        "object",
        "multiple",
        "dict",
        "spy",
        "setattr",
        "delattr",
        "getattr",
        "hasattr",
        "import_module",
    }
)
PATCH = re.compile(r"(?:(?:\w+\.)*\w*mock\w*\.)?patch(?:\.(object|multiple|dict))?", re.IGNORECASE)
MULTIPLE_OPTIONS = frozenset({"target", "spec", "create", "spec_set", "autospec", "new_callable"})


class Target(NamedTuple):
    name: str
    span: Span
    role: Role
    of: Expr
    dotted: bool = False


def is_patch(source: Source, call: Node) -> bool:
    return source.callee(call) in CALLEES and PATCH.fullmatch(source.field(call, "function")) is not None


def targets(source: Source, call: Node, convert: Callable[[Node], Expr]) -> Iterator[Target]:
    callee = source.callee(call)
    if callee not in CALLEES:
        return
    positional, keywords = source.arguments(call)
    first = positional[0] if positional else keywords.get("target")
    second = positional[1] if len(positional) > 1 else keywords.get("attribute") or keywords.get("name")
    if first is None:
        return
    optional = any(
        option in keywords and source.text(keywords[option]) != strict
        for option, strict in (("create", "False"), ("raising", "True"))
    )
    path = list(_dotted(source, first))
    function = source.field(call, "function")
    patches = is_patch(source, call)
    monkeypatches = callee in ("setattr", "delattr") and function != callee

    if callee == "import_module" and path:
        span = source.span(first.named_children[1])
        yield Target(path[-1].name, span, "module", Imported(tuple(target.name for target in path)))
    elif (patches and callee == "patch") or (monkeypatches and path):
        if path and (optional or (patches and hasattr(builtins, path[-1].name))):
            path.pop()
        yield from path
    elif patches and callee in ("multiple", "dict"):
        yield from path
        owner = _value_of(path) if path else convert(first)
        for name, value in keywords.items() if callee == "multiple" and not optional else ():
            if name not in MULTIPLE_OPTIONS and value.parent:
                yield Target(name, source.span(value.parent.named_children[0]), "read", owner)
    elif second and (attribute := source.string(second)) and attribute.isidentifier():
        required = (
            (patches and not hasattr(builtins, attribute))
            or monkeypatches
            or function.endswith("mocker.spy")
            or (function in ("getattr", "delattr") and len(positional) == 2)
            or (function == "hasattr" and _is_asserted(source, call))
        )
        if (required or function == "setattr") and not optional:
            span = source.span(second.named_children[1])
            yield Target(attribute, span, "read" if required else "store", convert(first))


def _is_asserted(source: Source, call: Node) -> bool:
    parent = call.parent
    if parent and parent.type == "argument_list" and parent.parent:
        return source.callee(parent.parent) == "assertTrue"
    return parent is not None and parent.type == "assert_statement"


def _dotted(source: Source, node: Node) -> Iterator[Target]:
    """Each segment of "pkg.module.name", as a use of it on the segments before."""
    names = (source.string(node) or "").split(".")
    if not all(name.isidentifier() for name in names):
        return
    line, column, *_ = source.span(node.named_children[1])
    path: list[Target] = []
    for name in names:
        span = Span(line, column, line, column + len(name))
        role: Role = "read" if path else "module"
        of = _value_of(path) if path else Imported((name,))
        path.append(Target(name, span, role, of, dotted=len(path) + 1 < len(names)))
        column += len(name) + 1
    yield from path


def _value_of(path: list[Target]) -> Expr:
    last = path[-1]
    return last.of if last.role == "module" else Attribute(last.of, last.name)
