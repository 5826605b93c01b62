"""Reads the header of a `def` or `class`: its parameters, and the one line that describes it."""

import re
from typing import NamedTuple

from tree_sitter import Node

from specgap.languages.python.expressions import Source, children


class Parameter(NamedTuple):
    """`written` is the name with its stars, or a bare `*` or `/`."""

    written: str
    annotation: Node | None
    default: Node | None

    @property
    def name(self) -> str:
        return self.written.lstrip("*/ ")


def parameters(source: Source, function: Node) -> list[Parameter]:
    found = []
    listed = function.child_by_field_name("parameters")
    for node in children(listed) if listed else ():
        name = node.named_children[0] if node.type.endswith("_parameter") else node
        annotation, default = node.child_by_field_name("type"), node.child_by_field_name("value")
        found.append(Parameter(source.text(name), annotation, default))
    return found


def keywords(listed: list[Parameter]) -> frozenset[str]:
    """The parameters that a caller can name."""
    names = [parameter.written for parameter in listed]
    start = names.index("/") + 1 if "/" in names else 0
    return frozenset(name for name in names[start:] if name.isidentifier())


def function_signature(source: Source, function: Node, listed: list[Parameter]) -> str:
    """Defaults are left out because they are part of the solution."""
    written = []
    for name, annotation, default in listed:
        typed = f"{name}: {one_line(source, annotation)}" if annotation else name
        written.append(typed if default is None else f"{typed} = ..." if annotation else f"{typed}=...")
    keyword = "async def" if source.source.startswith(b"async", function.start_byte) else "def"
    returns = function.child_by_field_name("return_type")
    result = f" -> {one_line(source, returns)}" if returns else ""
    generics = function.child_by_field_name("type_parameters")
    name = source.field(function, "name") + (_without_gaps(one_line(source, generics)) if generics else "")
    return f"{keyword} {name}({', '.join(written)}){result}"


def class_signature(source: Source, node: Node) -> str | None:
    bases = [one_line(source, base) for base in source.arguments(node)[0] if base.type != "call"]
    bases = [base for base in bases if base != "object"]
    return f"class {source.field(node, 'name')}({', '.join(bases)})" if bases else None


def one_line(source: Source, node: Node) -> str:
    text = _without_metadata(source, node)
    if "\n" not in text:
        return text
    return _without_gaps(re.sub(r"""("[^"\n]*"|'[^'\n]*')|#.*|\\(?=\r?\n)""", lambda m: m[1] or "", text))


def _without_gaps(text: str) -> str:
    return re.sub(r"(?<=[\[(]) |,? (?=[\])])| (?=,)", "", " ".join(text.split()))


def _without_metadata(source: Source, node: Node) -> str:
    """`Annotated[int, Field(gt=5)]` holds values, so it is cut down to `Annotated[int, ...]`."""
    text = source.source[node.start_byte : node.end_byte]
    cuts, pending = [], [node] if b"Annotated" in text else []
    while pending:
        current = pending.pop()
        inner = children(current)
        if current.type in ("subscript", "generic_type") and source.text(inner[0]).endswith("Annotated"):
            items = inner[1:] if current.type == "subscript" else children(inner[1])
            cuts += [(items[1].start_byte, items[-1].end_byte)] if len(items) > 1 else []
            inner = items[:1]
        pending += inner
    for start, end in sorted(cuts, reverse=True):
        text = text[: start - node.start_byte] + b"..." + text[end - node.start_byte :]
    return text.decode(errors="replace")


def is_unimplemented(source: Source, function: Node) -> bool:
    """Whether all that it does, after its docstring, is to raise `NotImplementedError`."""
    if source.source.find(b"raise NotImplementedError", function.start_byte, function.end_byte) < 0:
        return False
    statements = children(function.children[-1])
    return len(statements) in (1, 2) and statements[-1].type == "raise_statement"


def summary(source: Source, function: Node) -> str:
    """The docstring's first line, which unittest prints in place of a test's name."""
    body = function.child_by_field_name("body")
    first = body.named_child(0) if body and body.named_child_count else None
    if first is None or first.type != "expression_statement":
        return ""
    return (source.string(first.named_child(0)) or "").strip().partition("\n")[0].strip()
