"""A syntax node with the file that it is in: the handle by which everything else reads code."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from tree_sitter import Node

from specgap.languages.typescript import nodes

if TYPE_CHECKING:
    from specgap.languages.typescript.project import Source

P = ParamSpec("P")
T = TypeVar("T")

_ESCAPE = re.compile(r"\\(?:u\{?([\da-fA-F]{4,5})\}?|x([\da-fA-F]{2})|(.))", re.DOTALL)


class Site(NamedTuple):
    source: Source
    node: Node

    @property
    def kind(self) -> str:
        return self.node.type

    @property
    def text(self) -> str:
        return self.source.syntax.text(self.node)

    @property
    def up(self) -> Site:
        """The node around this one. The root is around itself."""
        parents = self.source.parents
        if (parent := parents.get(self.node.id)) is None:
            parent = parents[self.node.id] = Site(self.source, self.node.parent or self.node)
        return parent

    @property
    def parts(self) -> list[Site]:
        return [Site(self.source, child) for child in self.node.named_children if child.type != "comment"]

    @property
    def first(self) -> Site | None:
        return next(iter(self.parts), None)

    @property
    def position(self) -> int:
        """Its place among the parts of the node around it."""
        return _positions(self.up).get(self, 0)

    @property
    def string(self) -> str | None:
        """The value of a string literal."""
        if self.kind not in nodes.STRINGS or self.part("template_substitution"):
            return None
        return unescape(self.text[1:-1])

    @property
    def word(self) -> str:
        """The name that an identifier or a quoted key spells."""
        return self.text if self.kind not in nodes.STRINGS else self.string or ""

    @property
    def arguments(self) -> list[Site]:
        listed = self.field("arguments")
        return listed.parts if listed and listed.kind == "arguments" else []

    @property
    def callee(self) -> Site | None:
        return self.field("function", "constructor") if self.kind in nodes.CALLS else None

    @property
    def called(self) -> str:
        """The last name of what a call calls: `mock` in `jest.mock(…)`."""
        callee = self.callee
        name = callee and (callee.field("property") or callee)
        return name.text if name and name.node.named_child_count == 0 else ""

    @property
    def bare(self) -> Site:
        """An expression without the brackets and casts around it."""
        site = self
        while site.kind in nodes.BRACKETS | nodes.CASTS and (parts := site.parts):
            site = parts[-1 if site.kind == "type_assertion" else 0]
        return site

    def field(self, *names: str) -> Site | None:
        """The first of these fields that the node has."""
        for name in names:
            if child := self.node.child_by_field_name(name):
                return Site(self.source, child)
        return None

    def part(self, *kinds: str) -> Site | None:
        """The first child of one of these kinds, which may be keywords."""
        return next((Site(self.source, child) for child in self.node.children if child.type in kinds), None)

    def parts_of(self, *names: str) -> list[Site]:
        field = self.field(*names)
        return field.parts if field else []

    def fills(self, *names: str) -> bool:
        """Whether this node is that field of the node around it."""
        return self.up.field(*names) == self

    def holds(self, other: Site) -> bool:
        return self.node.start_byte <= other.node.start_byte and other.node.end_byte <= self.node.end_byte

    def around(self) -> Iterator[Site]:
        """The nodes around this one, nearest first."""
        site, root = self, self.source.root
        while site != root:
            site = site.up
            yield site

    def within(self) -> Iterator[Site]:
        """This node and all inside it, in the order of the text."""
        source, pending = self.source, [self]
        while pending:
            site = pending.pop()
            yield site
            for child in reversed(site.node.named_children):
                source.parents[child.id] = site
                pending.append(Site(source, child))


def kept(read: Callable[Concatenate[Site, P], T]) -> Callable[Concatenate[Site, P], T]:
    """Reads each site once. What is read must not depend on inference, which may be cut short."""

    @wraps(read)
    def reader(site: Site, /, *arguments: P.args, **options: P.kwargs) -> T:
        key, known = (read, site.node.id, arguments), site.source.known
        if key not in known:
            known[key] = read(site, *arguments, **options)
        return cast(T, known[key])

    return reader


@kept
def _positions(whole: Site) -> dict[Site, int]:
    return {part: at for at, part in enumerate(whole.parts)}


def unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1] or found[2]
        return chr(int(code, 16)) if code else {"n": "\n", "t": "\t", "r": "\r"}.get(found[3], found[3])

    return _ESCAPE.sub(character, text)
