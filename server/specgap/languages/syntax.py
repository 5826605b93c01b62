"""What the languages share: parsing, positions and syntax errors."""

import re

import tree_sitter

from specgap.languages import reparsing
from specgap.languages.kept import Refusal
from specgap.model import Span
from specgap.trees.tree import decode

DEEPEST = 10_000
"""Levels of a syntax tree. Each step up from a node costs tree-sitter a walk down from the root."""
MOST_NODES = 1_500_000
"""The audit of a changed file takes over 1 KiB for each."""


class Parsed:
    """One file's syntax tree."""

    def __init__(self, grammar: tree_sitter.Language, data: bytes) -> None:
        self.source = decode(data).encode()
        self._ascii = self.source.isascii()
        self._tree = reparsing.parse(grammar, self.source)
        self.root = self._tree.root_node
        if self.root.descendant_count > MOST_NODES:
            raise Refusal(f"its syntax tree has more than the limit of {MOST_NODES:,} nodes")
        if deep := _too_deep(self.root):
            raise Refusal(f"line {deep.start_point[0] + 1} is nested past the limit of {DEEPEST:,} levels")

    def text(self, node: tree_sitter.Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def span(self, node: tree_sitter.Node) -> Span:
        (row, column), (end_row, end_column) = node.start_point, node.end_point
        if not self._ascii:
            column = self._code_points(node.start_byte, column)
            end_column = self._code_points(node.end_byte, end_column)
        return Span(row + 1, column + 1, end_row + 1, end_column + 1)

    def words(self, node: tree_sitter.Node) -> frozenset[str]:
        """Every word in the node: all that it might declare, if it has a syntax error."""
        return frozenset(re.findall(r"\w+", self.text(node)))

    def first_error(self) -> Span | None:
        node = self.root
        if not node.has_error:
            return None
        while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
            node = child
        return self.span(node)

    def _code_points(self, offset: int, byte_column: int) -> int:
        return len(self.source[offset - byte_column : offset].decode(errors="replace"))


def _too_deep(root: tree_sitter.Node) -> tree_sitter.Node | None:
    """A branch that has too few nodes to get there is not followed."""
    pending = [(root, DEEPEST)]
    while pending:
        node, room = pending.pop()
        if node.descendant_count > room:
            if not room:
                return node
            pending += ((child, room - 1) for child in node.children)
    return None
