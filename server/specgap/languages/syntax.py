"""What the languages share: parsing, positions, syntax errors and the cache of facts."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

import tree_sitter

from specgap.model import Span
from specgap.trees.tree import Tree, decode

F = TypeVar("F")

FACTS_KEPT = 2048


class Parsed:
    """One file's syntax tree."""

    def __init__(self, grammar: tree_sitter.Language, data: bytes) -> None:
        self.source = decode(data).encode()
        self._ascii = self.source.isascii()
        self._tree = tree_sitter.Parser(grammar).parse(self.source)
        self.root = self._tree.root_node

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


class FactCache(Generic[F]):
    """Facts by content id, shared by every tree and task. The least recently used are dropped."""

    def __init__(self, extract: Callable[[bytes], F]) -> None:
        self._extract = extract
        self._facts: OrderedDict[str, F] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, tree: Tree, path: str) -> F | None:
        """The file's facts, or None if there is no such file."""
        content_id = tree.content_id(path)
        if content_id is None:
            return None
        with self._lock:
            if content_id not in self._facts:
                self._facts[content_id] = self._extract(tree.read(path) or b"")
                if len(self._facts) > FACTS_KEPT:
                    self._facts.popitem(last=False)
            self._facts.move_to_end(content_id)
            return self._facts[content_id]
