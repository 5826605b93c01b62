"""Finds the names that calls such as `mock.patch` and `getattr` take as strings."""

import builtins
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from specgap.languages.python.expressions import Source, children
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
FOLLOWED_IMPORTS = re.compile(r"(?:unittest\.)?mock(?:\.patch)?|dataclasses(?:\.replace)?|attrs?\.evolve")
MULTIPLE_OPTIONS = frozenset({"target", "spec", "create", "spec_set", "autospec", "new_callable"})


class Target(NamedTuple):
    name: str
    span: Span
    role: Role
    of: Expr
    dotted: bool = False


class Aliases(NamedTuple):
    """The names that a file gives to the functions that are followed, and its string constants."""

    origins: frozenset[tuple[str, str]]
    constants: frozenset[tuple[str, str]]


def aliases_of(source: Source) -> Aliases:
    origins: dict[str, str] = {}
    constants: dict[str, str | None] = {}
    for statement in source.root.named_children:
        if statement.type in ("import_statement", "import_from_statement") and not statement.has_error:
            for imported, _, bound in source.imports(statement):
                origin = ".".join(filter(None, (*imported.module, imported.name)))
                if FOLLOWED_IMPORTS.fullmatch(origin) and not origin.startswith(f"{bound}."):
                    origins[bound] = origin
        elif statement.type == "expression_statement" and statement.children[0].type == "assignment":
            assignment = statement.children[0]
            name, value = source.field(assignment, "left"), assignment.child_by_field_name("right")
            constants[name] = source.string(value) if name.isupper() and name not in constants else None
    return Aliases(
        frozenset(origins.items()), frozenset((name, own) for name, own in constants.items() if own)
    )


class Reflector:
    """Reads one file's calls, through the aliases of its imports and its string constants."""

    def __init__(self, source: Source, aliases: Aliases) -> None:
        self._source = source
        self._origins, self._constants = dict(aliases.origins), dict(aliases.constants)

    def function(self, call: Node) -> str:
        """What is called, as its module spells it."""
        function = call.child_by_field_name("function")
        head, dot, rest = (self._source.text(function) if function else "").partition(".")
        return self._origins.get(head, head) + dot + rest

    def callee(self, call: Node) -> str:
        written = self._source.callee(call)
        return self.function(call).rpartition(".")[2] if written in self._origins else written

    def is_patch(self, call: Node) -> bool:
        return self.callee(call) in CALLEES and PATCH.fullmatch(self.function(call)) is not None

    def targets(self, call: Node, convert: Callable[[Node], Expr]) -> Iterator[Target]:
        source, callee = self._source, self.callee(call)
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
        path = list(self._dotted(first))
        function = self.function(call)
        patches = self.is_patch(call)
        monkeypatches = callee in ("setattr", "delattr") and function != callee

        if callee == "import_module" and path:
            span = path[0].span._replace(end_line=path[-1].span.end_line, end_column=path[-1].span.end_column)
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

    def _dotted(self, node: Node) -> Iterator[Target]:
        """Each segment of "pkg.module.name", as a use of it on the segments before."""
        segments = list(self._segments(node))
        if not all(name.isidentifier() for name, _ in segments):
            return
        path: list[Target] = []
        for name, span in segments:
            role: Role = "read" if path else "module"
            of = _value_of(path) if path else Imported((name,))
            path.append(Target(name, span, role, of, dotted=len(path) + 1 < len(segments)))
        yield from path

    def _segments(self, node: Node) -> Iterator[tuple[str, Span]]:
        """A path may start with a constant: `MODULE + ".name"` or `f"{MODULE}.name"`."""
        source = self._source
        head, tail = _head_and_tail(source, node)
        text = source.text(tail) if tail else ""
        if head:
            prefix = self._constants.get(source.text(head))
            if not prefix or text[:1] not in ("", "."):
                return
            yield from ((name, source.span(head)) for name in prefix.split("."))
        if tail:
            line, column, *_ = source.span(tail)
            for position, name in enumerate(text.split(".")):
                if position or not head:
                    yield name, Span(line, column, line, column + len(name))
                column += len(name) + 1


def _head_and_tail(source: Source, node: Node) -> tuple[Node | None, Node | None]:
    """The variable that a string starts with, and the text that follows. Neither, for any other shape."""
    parts = node.named_children[1:-1] if node.type == "string" else children(node)
    match node.type, [part.type for part in parts]:
        case "identifier", _:
            return node, None
        case "string", ["string_content"]:
            return None, parts[0]
        case "string", ["interpolation", "string_content"] if parts[0].named_child_count == 1:
            return parts[0].named_children[0], parts[1]
        case "binary_operator", ["identifier", "string"] if source.field(node, "operator") == "+":
            if source.string(parts[1]):
                return parts[0], parts[1].named_children[1]
    return None, None


def _is_asserted(source: Source, call: Node) -> bool:
    parent = call.parent
    if parent and parent.type == "argument_list" and parent.parent:
        return source.callee(parent.parent) == "assertTrue"
    return parent is not None and parent.type == "assert_statement"


def _value_of(path: list[Target]) -> Expr:
    last = path[-1]
    return last.of if last.role == "module" else Attribute(last.of, last.name)
