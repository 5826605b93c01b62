"""Finds the syntax errors that the grammar lets through. No version of Python accepts them."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from specgap.languages.kept import FactCache
from specgap.languages.python.expressions import Source, children, is_dangling, parse
from specgap.languages.python.facts import MODULE
from specgap.languages.python.pieces import Piece, piece_at
from specgap.model import Span

LAST_DOT = re.compile(rb"\.[ \t]*(?:#[^\n]*)?\r?\n")
IMPORTS = ("import_statement", "import_from_statement")
HOLDS_STATEMENTS = re.compile(r"block|(?:if|for|while|try|with|match)_statement|\w+_(?:clause|definition)")
_holds_statements = cache(HOLDS_STATEMENTS.fullmatch)


def first_fault(data: bytes) -> Span | None:
    """The grammar's error, or else wrong indentation, a missing body or handler, or a line cut short."""
    source = parse(data)
    if error := source.first_error():
        return error
    return min(
        map(source.span, (*_in_statements(source, source.root), *_dangling_dots(source))), default=None
    )


FAULTS = FactCache(first_fault, bulk=0)


def _in_statements(source: Source, top: Node) -> Iterator[Node]:
    pending = [top]
    while pending:
        node = pending.pop()
        if top is source.root and (piece := piece_at(source, node, MODULE)):
            yield from () if _is_sound(source, piece, node) else _in_statements(source, node)
            continue
        kind, inner = node.type, children(node)
        if kind in ("module", "block"):
            yield from _misaligned(source, node, inner)
        if kind == "block" and not inner:
            yield node.parent or node
        if kind == "try_statement" and not any(part.type.endswith("_clause") for part in inner):
            yield node
        for part in inner:
            if _holds_statements(own := part.type):
                pending.append(part)
            elif own in IMPORTS and part.children[-1].type == ",":
                yield part


def _is_sound(source: Source, piece: Piece, node: Node) -> bool:
    return piece.kept(_is_sound, lambda: not any(_in_statements(source, node)))


def _misaligned(source: Source, block: Node, statements: list[Node]) -> Iterator[Node]:
    expected = 0 if block.type == "module" else None
    if expected is None and len(statements) < 2:
        return
    for statement in statements:
        start = statement.start_byte - statement.start_point.column
        margin = source.source[start : statement.start_byte].rpartition(b"\f")[2]
        if margin.strip() or source.source.endswith((b"\\\n", b"\\\r\n"), 0, start):
            continue
        depth = len(margin.expandtabs())
        if expected is None:
            expected = depth
        elif depth != expected:
            yield statement


def _dangling_dots(source: Source) -> Iterator[Node]:
    for match in LAST_DOT.finditer(source.source):
        dot = source.root.descendant_for_byte_range(match.start(), match.start() + 1)
        node = dot.parent if dot and dot.type == "." else None
        if node and node.type == "attribute" and is_dangling(node) and not _is_bracketed(node):
            yield node


def _is_bracketed(node: Node) -> bool:
    holder = node.parent
    while holder and holder.type != "block":
        if any(part.type in ("(", "[", "{") and part.end_byte <= node.start_byte for part in holder.children):
            return True
        holder = holder.parent
    return False
