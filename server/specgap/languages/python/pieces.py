"""A function that is in no other is a piece, whose facts are kept by its text for every file that has it.

So a save, or the next commit's copy of a file, costs only the functions that differ. For that, nothing in a
piece's facts may depend on where it stands: its positions count from its start, under a number made from its
text, and the class that it is in is known by its name.
"""

from typing import NamedTuple

from tree_sitter import Node

from specgap.languages.python.expressions import Source
from specgap.languages.python.facts import MODULE, PIECE_BITS
from specgap.languages.shelf import Shelf

PIECES = Shelf(6 << 20)
BINDS_OUTSIDE = (b"global", b":=")


class Piece(NamedTuple):
    """`node` is the definition with its decorators."""

    number: int
    node: Node
    size: int

    def within(self, source: Source) -> Source:
        """The file, with positions as this piece counts them."""
        return source.fresh((self.number << PIECE_BITS) - self.node.start_byte)


def piece_at(source: Source, node: Node, scope: int) -> Piece | None:
    """In a file with a syntax error there are none, since its readers may disagree on what is in what."""
    if scope > MODULE or source.root.has_error:
        return None
    if (node.child_by_field_name("definition") or node).type != "function_definition":
        return None
    text = source.source[node.start_byte : node.end_byte]
    if any(map(text.__contains__, BINDS_OUTSIDE)):
        return None
    return Piece(abs(hash((scope, node.start_point[1], text))) + 1, node, len(text))
