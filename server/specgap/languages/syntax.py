"""What the languages share: parsing, positions, syntax errors and the cache of facts."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import tree_sitter

from specgap.model import Span
from specgap.trees.tree import Tree, decode

F = TypeVar("F")

SOURCE_BYTES_KEPT = 8 << 20
"""Facts take about ten times the memory of their source."""
LEAST_WEIGHT = 512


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


class _Shelf:
    """The facts of every language, weighed by their sources. The least recently used are dropped."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._facts: OrderedDict[tuple[object, str], tuple[Any, int]] = OrderedDict()
        self._weight = 0

    def take(self, key: tuple[object, str]) -> Any:
        if key not in self._facts:
            return _ABSENT
        self._facts.move_to_end(key)
        return self._facts[key][0]

    def add(self, key: tuple[object, str], facts: object, size: int) -> None:
        self._facts[key] = facts, max(size, LEAST_WEIGHT)
        self._weight += self._facts[key][1]
        while self._weight > SOURCE_BYTES_KEPT and len(self._facts) > 1:
            self._weight -= self._facts.popitem(last=False)[1][1]


_ABSENT = object()
_shelf = _Shelf()


class FactCache(Generic[F]):
    """Facts by content id, shared by every tree and task. `bulk` is their size beside that of usual facts."""

    def __init__(self, extract: Callable[[bytes], F], bulk: float = 1) -> None:
        self._extract = extract
        self._bulk = bulk

    def get(self, tree: Tree, path: str) -> F | None:
        """The file's facts, or None if there is no such file."""
        content_id = tree.content_id(path)
        if content_id is None:
            return None
        with _shelf.lock:
            facts: F = _shelf.take((self, content_id))
            if facts is _ABSENT:
                data = tree.read(path) or b""
                facts = self._extract(data)
                _shelf.add((self, content_id), facts, int(self._bulk * len(data)))
            return facts
