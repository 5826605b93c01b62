"""Declarations as one line for the addendum: no bodies, comments or values."""

import re

from tree_sitter import Node

from specgap.languages.go.parsing import parts
from specgap.languages.syntax import Parsed

_LITERAL_TYPES = {
    "interpreted_string_literal": "string",
    "raw_string_literal": "string",
    "int_literal": "int",
    "float_literal": "float64",
    "imaginary_literal": "complex128",
    "rune_literal": "rune",
    "true": "bool",
    "false": "bool",
}
_COMMENT_OR_TAG = re.compile(r'//[^\n]*|/\*.*?\*/|`[^`]*`|"(?:\\.|[^"\\])*"', re.DOTALL)


def header(parsed: Parsed, node: Node, before: Node | None = None) -> str:
    """The node's text, up to the child `before`, on one line."""
    text = parsed.source[node.start_byte : before.start_byte if before else node.end_byte].decode()
    lines = (" ".join(line.split()) for line in _COMMENT_OR_TAG.sub(" ", text).split("\n"))
    text = "\n".join(filter(None, lines))
    text = re.sub(r"(?<=[(\[{])\n|(?<=[(\[]) |,?\n(?=[)\]}])| (?=[,)\]])", "", text)
    return text.replace(",\n", ", ").replace("|\n", "| ").replace("\n", "; ")


def result(parsed: Parsed, function: Node) -> str | None:
    node = function.child_by_field_name("result")
    return header(parsed, node) if node else None


def outline(parsed: Parsed, type_node: Node) -> str:
    """A type without the members that a struct or an interface lists."""
    if type_node.type == "struct_type" and parts(parts(type_node)[0]):
        return "struct"
    if type_node.type == "interface_type" and parts(type_node):
        return "interface"
    return header(parsed, type_node)


def type_signature(parsed: Parsed, spec: Node, definition: Node) -> str:
    body = outline(parsed, definition)
    if spec.type == "type_spec" and definition.type == "struct_type":
        body = "struct"
    return f"type {header(parsed, spec, before=definition)} {body}"


def evident_type(parsed: Parsed, value: Node) -> str | None:
    """The type of a variable, where its initial value spells it out."""
    pointer = ""
    if value.type == "unary_expression" and value.children[0].type == "&":
        pointer, value = "*", parts(value)[0]
    match value.type:
        case "composite_literal":
            return pointer + outline(parsed, parts(value)[0])
        case "func_literal":
            return header(parsed, value, before=value.child_by_field_name("body"))
        case "call_expression" if parsed.text(value.children[0]) in ("errors.New", "fmt.Errorf"):
            return "error"
    return _LITERAL_TYPES.get(value.type)


def literal(parsed: Parsed, value: Node) -> str | None:
    """The source of a value that is just a literal, perhaps with a sign."""
    bare = parts(value)[0] if value.type == "unary_expression" else value
    return parsed.text(value) if bare.type in _LITERAL_TYPES else None
