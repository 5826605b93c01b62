"""The grammar, and readers for the small pieces that declarations and expressions share."""

import re
from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Language, Node

from specgap.languages.java.declarations import UNTYPED, TypeRef
from specgap.languages.syntax import Parsed

ANNOTATIONS = ("annotation", "marker_annotation")
COMMENTS = ("line_comment", "block_comment")
DEEPEST_TYPE = 16

_GRAMMAR = Language(tree_sitter_java.language())
_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type")


def parse(data: bytes) -> Parsed:
    return Parsed(_GRAMMAR, data)


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def child_of_type(node: Node, *types: str) -> Node | None:
    return next((child for child in node.children if child.type in types), None)


def name_of(parsed: Parsed, node: Node) -> str:
    name = node.child_by_field_name("name")
    return parsed.text(name) if name else ""


def segments(node: Node) -> list[Node]:
    """The identifiers of a dotted name, without its annotations and type arguments."""
    found = []
    while node.type in ("scoped_identifier", "scoped_type_identifier", "generic_type"):
        first, *rest = parts(node)
        if node.type != "generic_type":
            found += rest[-1:]
        node = first
    return [node, *reversed(found)]


def dotted(parsed: Parsed, node: Node) -> tuple[str, ...]:
    return tuple(map(parsed.text, segments(node)))


def type_ref(parsed: Parsed, node: Node | None, depth: int = 0) -> TypeRef:
    if node is None or depth > DEEPEST_TYPE:
        return UNTYPED
    if node.type in ("wildcard", "annotated_type"):
        return type_ref(parsed, next(reversed(parts(node)), None), depth + 1)
    if node.type == "array_type":
        return with_dimensions(type_ref(parsed, node.child_by_field_name("element"), depth + 1), node)
    if node.type == "generic_type":
        arguments = parts(child_of_type(node, "type_arguments"))
        return TypeRef(dotted(parsed, node), tuple(type_ref(parsed, each, depth + 1) for each in arguments))
    if node.type in ("type_identifier", "scoped_type_identifier", "identifier", *_PRIMITIVES):
        return TypeRef(dotted(parsed, node))
    return UNTYPED


def with_dimensions(element: TypeRef, holder: Node) -> TypeRef:
    """The type, with the brackets that an array type, an array creation or a declarator adds."""
    brackets = (bracket for each in holder.children_by_field_name("dimensions") for bracket in each.children)
    count = sum(bracket.type == "[" for bracket in brackets)
    return element._replace(dimensions=element.dimensions + count) if count else element


def one_line(parsed: Parsed, node: Node, end: int | None = None) -> str:
    """The node's text up to an offset, without comments and annotations."""
    end = node.end_byte if end is None else end
    text = parsed.source[node.start_byte : end]
    if b"@" in text or b"/" in text:
        kept, at = [], node.start_byte
        for noise in _noise(node, end):
            kept.append(parsed.source[at : noise.start_byte])
            at = noise.end_byte
        text = b" ".join((*kept, parsed.source[at:end]))
    return re.sub(r"(?<=[(<]) | (?=[),>])|;$", "", " ".join(text.decode(errors="replace").split()))


def _noise(node: Node, end: int) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in (*ANNOTATIONS, *COMMENTS):
            yield node
        else:
            pending += (child for child in reversed(node.named_children) if child.start_byte < end)
