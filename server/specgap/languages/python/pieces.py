"""A function that is in no other is a piece, whose facts are kept by its text for every file that has it.

So a save, or the next commit's copy of a file, costs only the functions that differ. For that, nothing in a
piece's facts may depend on where it stands: its positions count from its start, under a number made from its
text, and the class that it is in is known by its name. Namesakes are told apart by their order.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from specgap.languages.python.expressions import Source
from specgap.languages.python.facts import MODULE, PIECE_BITS
from specgap.shelf import Shelf

T = TypeVar("T")

_KEPT = Shelf(6 << 20)


class Piece(NamedTuple):
    """The offsets and the lines of the definition with its decorators."""

    number: int
    start: int
    end: int
    line: int
    end_line: int

    def node(self, source: Source) -> Node:
        return source.root.descendant_for_byte_range(self.start, self.end) or source.root

    def within(self, source: Source) -> Source:
        """The file, with positions as this piece counts them."""
        return source.fresh((self.number << PIECE_BITS) - self.start)

    def kept(self, key: Hashable, read: Callable[[], T]) -> T:
        return _KEPT.get((self.number, key), lambda: (read(), self.end - self.start))


def piece_at(source: Source, node: Node, scope: int) -> Piece | None:
    """In a file with a syntax error there are none, since its readers may disagree on what is in what."""
    if scope > MODULE or source.root.has_error:
        return None
    function = node.child_by_field_name("definition") or node
    if function.type != "function_definition":
        return None
    start, end = node.byte_range
    text = source.source[start:end]
    if b"global" in text or b":=" in text:  # These bind names outside the statement's own scope.
        return None
    row, column = node.start_point
    number = abs(hash((scope, column, text, source.namesakes(function)))) + 1
    return Piece(number, start, end, row + 1, row + 1 + text.count(b"\n"))
