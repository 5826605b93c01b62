"""A file's syntax in forms that all the languages have, so that a rule on strings and calls is written once.

A sketch resolves no name and knows no type. Its nodes are made as they are asked for, so a walk that keeps to
the changed lines costs little more than the parse.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from specgap.languages.kept import RECENT
from specgap.model import Span

if TYPE_CHECKING:
    import tree_sitter

    from specgap.languages.syntax import Parsed

T = TypeVar("T")
Form = Literal[
    "function", "type", "block", "import", "comment", "decorator",
    "call", "member", "index", "name", "string", "regex", "constant", "list", "record", "binary", "await",
    "assign", "keyword", "pair", "return", "raise", "assert", "branch", "case", "loop", "other",
]  # fmt: skip
Slot = str | int | None
"""A child, by its field's name or its place among the named children."""

HOLE = "\0"
"""What stands for an interpolation in a string's value."""
_QUOTED = re.compile(r"""(?s)([A-Za-z]*)(#*)(\"\"\"|'''|["'`])(.*)\3\2""")
_ESCAPE = re.compile(r"(?s)\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]{1,5})\}|(\r?\n)|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", '"': '"', "'": "'", "`": "`", "$": "$"}
_HOLES = frozenset({"interpolation", "template_substitution"})


class Shape(NamedTuple):
    """What one type of syntax node is. `head` and `tail` are, by form:

    | form                              | head              | tail      |
    |-----------------------------------|-------------------|-----------|
    | function, type                    | name              | body      |
    | call, decorator, record           | what is called    | arguments |
    | member, index                     | object            | name, key |
    | assign, keyword, pair             | target, name, key | value     |
    | binary                            | left              | right     |
    | branch, case, assert, await, ...  | condition, value  | message   |
    | loop                              | targets           | iterable  |
    """

    form: Form
    head: Slot = None
    tail: Slot = None


@dataclass(frozen=True, eq=False)
class Dialect:
    """A node that is `wrapping` is left out, and its children take its place.

    The `raw_quotes` and any quote after an `r` take no escapes.
    """

    parse: Callable[[bytes], Parsed]
    shapes: Mapping[str, Shape]
    wrapping: frozenset[str]
    raw_quotes: tuple[str, ...] = ()


_OTHER = Shape("other")


class Node:
    """`type` is the grammar's own word for it, which only code under `languages/` should ask for."""

    def __init__(self, parsed: Parsed, dialect: Dialect, raw: tree_sitter.Node, parent: Node | None) -> None:
        self._parsed = parsed
        self._dialect = dialect
        self._raw = raw
        self.type = raw.type
        self._shape = dialect.shapes.get(self.type, _OTHER)
        self.form = self._shape.form
        self.parent = parent
        self._name: str | None = None
        self._known_rows: tuple[int, int] | None = None

    @property
    def text(self) -> str:
        return self._parsed.text(self._raw)

    def once(self, work: Callable[[Node], T]) -> T:
        """`work(self)`, kept with the node for as long as its sketch is."""
        if work not in self._worked:
            self._worked[work] = work(self)
        result: T = self._worked[work]
        return result

    @cached_property
    def _worked(self) -> dict[object, Any]:
        return {}

    def is_one_of(self, texts: Collection[str]) -> bool:
        """As `text in texts`, without copying the text of a large node."""
        return self._raw.end_byte - self._raw.start_byte <= max(map(len, texts)) and self.text in texts

    @cached_property
    def span(self) -> Span:
        return self._parsed.span(self._raw)

    @cached_property
    def children(self) -> list[Node]:
        found, pending, is_string = [], self._raw.named_children[::-1], self.form == "string"
        while pending:
            kind = (raw := pending.pop()).type
            if kind in self._dialect.wrapping or (is_string and kind == "string"):
                pending += raw.named_children[::-1]
            elif not is_string or kind in _HOLES:
                found.append(Node(self._parsed, self._dialect, raw, self))
        return found

    def slot(self, slot: Slot) -> list[Node]:
        """The children that fill it: several for a list of arguments, targets or values."""
        if isinstance(slot, int):
            raws = [raw for raw in self._raw.named_children if not raw.is_extra][slot:][:1]
        else:
            raws = self._raw.children_by_field_name(slot) if slot else []
        return [
            child
            for raw in raws
            for child in self.children
            if raw.start_byte <= child._raw.start_byte < raw.end_byte and child.form != "comment"
        ]

    @cached_property
    def heads(self) -> list[Node]:
        return self.slot(self._shape.head)

    @cached_property
    def tails(self) -> list[Node]:
        return self.slot(self._shape.tail)

    @cached_property
    def positions(self) -> dict[Node, int]:
        """Each of its tails, with its number."""
        return {tail: number for number, tail in enumerate(self.tails)}

    @property
    def head(self) -> Node | None:
        return next(iter(self.heads), None)

    @property
    def tail(self) -> Node | None:
        return next(iter(self.tails), None)

    @property
    def operator(self) -> str:
        return " ".join(self._parsed.text(raw) for raw in self._raw.children if not raw.is_named)

    @property
    def name(self) -> str:
        """The last name of what is declared, called, read or bound. A function takes its variable's."""
        if self._name is None and self.form in ("function", "type"):
            self._name = self._written_name()
        node: Node | None = self
        passed = []
        while node and node._name is None and node.form not in ("name", "string"):
            passed.append(node)
            if node.form == "function" and not node.heads and node.parent and node.parent.tail is node:
                node = node.parent.head if node.parent.form in ("assign", "pair") else None
            else:
                node = node.tail if node.form == "member" else node.head
        if node and node._name is None:
            node._name = node.value if node.form == "string" else node.text
        name = (node and node._name) or ""
        for each in passed:
            each._name = name
        return name

    def _written_name(self) -> str | None:
        """That of a declaration whose head is a plain name, told without making its children."""
        head = self._shape.head
        raw = self._raw.child_by_field_name(head) if isinstance(head, str) else None
        is_plain = raw and self._dialect.shapes.get(raw.type, _OTHER).form == "name" and not raw.is_missing
        return self._parsed.text(raw) if raw and is_plain else None

    @property
    def receiver(self) -> Node | None:
        """What a method is called on, or a member is read from."""
        callee = self.head if self.form in ("call", "decorator") else self
        while callee and callee.form == "other":
            callee = callee.head
        return callee.head if callee and callee.form == "member" else next(iter(self.slot("object")), None)

    @property
    def chain(self) -> list[str]:
        """The names along a chain of calls and members: expect, not, toBe."""
        names: list[str] = []
        node: Node | None = self
        while node and node.form in ("call", "decorator", "member", "name"):
            names.append(node.name)
            node = node.receiver
        return names[::-1]

    @cached_property
    def value(self) -> str:
        """A string's content, with its escapes read and a `HOLE` for each interpolation."""
        raws = self._raw.named_children if self.type == "concatenated_string" else [self._raw]
        return "".join(self._content(raw) for raw in raws if not raw.is_extra)

    def around(self, *forms: Form) -> Iterator[Node]:
        """The nodes that it is in, innermost first: all, or those of these forms."""
        node = self.parent
        while node:
            if not forms or node.form in forms:
                yield node
            node = node.parent

    def walk(self, *forms: Form, lines: Sequence[int] | None = None) -> Iterator[Node]:
        """Itself and what is in it, in order: all, or those of these forms that touch the sorted `lines`."""
        pending = [self] if lines is None or self.touches(lines) else []
        while pending:
            node = pending.pop()
            if not forms or node.form in forms:
                yield node
            if lines is None:
                pending += reversed(node.children)
            elif node._rows[0] == node._rows[1]:
                yield from (each for child in node.children for each in child.walk(*forms))
            else:
                pending += reversed(node.children_on(lines))

    def children_on(self, lines: Sequence[int]) -> list[Node]:
        """Those that touch the sorted lines. A stretch that touches none is passed over unread."""
        children, found, at = self.children, [], 0
        while at < len(children):
            first, last = children[at]._rows
            line = bisect_left(lines, first)
            if line == len(lines):
                break
            if lines[line] <= last:
                found.append(children[at])
                at += 1
            else:
                at = bisect_left(children, lines[line], at + 1, key=_last_line)
        return found

    def touches(self, lines: Sequence[int]) -> bool:
        first, last = self._rows
        at = bisect_left(lines, first)
        return at < len(lines) and lines[at] <= last

    @property
    def _rows(self) -> tuple[int, int]:
        """The numbers of its first and last lines."""
        if self._known_rows is None:
            self._known_rows = self._raw.start_point[0] + 1, self._raw.end_point[0] + 1
        return self._known_rows

    def at(self, span: Span) -> Node:
        """The innermost node that holds the span."""
        node = self
        while at := bisect_right(node.children, span[:2], key=lambda child: child.span[:2]):
            inner = node.children[at - 1]
            if inner.span[2:] < span[2:]:
                break
            node = inner
        return node

    def _content(self, raw: tree_sitter.Node) -> str:
        source, pieces, at = self._parsed.source, [], raw.start_byte
        for hole in (child for child in raw.named_children if child.type in _HOLES):
            pieces.append(source[at : hole.start_byte])
            at = hole.end_byte
        written = HOLE.encode().join((*pieces, source[at : raw.end_byte])).decode(errors="replace")
        written = written.replace("\r\n", "\n")
        if raw.type == "jsx_text" or not (quoted := _QUOTED.fullmatch(written)):
            return " ".join(written.split())
        prefix, _, quote, content = quoted.groups()
        is_raw = "r" in prefix.lower() or quote in self._dialect.raw_quotes
        return content if is_raw else _ESCAPE.sub(_unescaped, content)


def _last_line(node: Node) -> int:
    return node._rows[1]


def _unescaped(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2] or escape[3]:
        return "\ufffd" if 0xD800 <= int(code, 16) <= 0xDFFF else chr(int(code, 16))
    return "" if escape[4] else _ESCAPED.get(escape[5], escape[0])


def sketch(dialect: Dialect, data: bytes) -> Node:
    """The whole file."""

    def make() -> tuple[Node, int]:
        parsed = dialect.parse(data)
        return Node(parsed, dialect, parsed.root, None), len(data)

    return RECENT.get((dialect, data), make)


def alike(form: Form, types: str, head: Slot = None, tail: Slot = None) -> dict[str, Shape]:
    """One shape for each of the types, which spaces separate."""
    return dict.fromkeys(types.split(), Shape(form, head, tail))
