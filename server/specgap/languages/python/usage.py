"""What a test-side file refers to. Of its pieces, only those that have the word in question are read."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from specgap.languages.protocol import Focus
from specgap.languages.python import uses
from specgap.languages.python.expressions import parse
from specgap.languages.python.facts import Call, Mentions, Reference, Unit, Uses
from specgap.languages.python.lexicon import entry, spaced
from specgap.languages.python.pieces import Piece
from specgap.model import Span

PLAIN = re.compile(r"\w+", re.ASCII)
FEW_WORDS = 4
"""Up to so many, looking for each in turn is faster than splitting every piece into words."""
MANY_WORDS = 32
"""Once so many have been looked for, an index of all the words pays."""


class Usage:
    def __init__(self, data: bytes) -> None:
        source = parse(data)
        self._data, self._spaced = data, spaced(source.source)
        self._habits = uses.habits_of(source)
        self._outside, self._unread = uses.outside_pieces(source, self._habits)
        self._read: dict[int, tuple[Uses, int]] = {}
        self._moved: dict[int, Sequence[Reference]] = {}
        self._holding: dict[str, list[int]] = {}

    def references(self, focus: Focus | None = None) -> list[Reference]:
        return self._references(self._within(focus) if focus else range(len(self._unread)))

    def named(self, name: str) -> list[Reference]:
        return [each for each in self._references(self._with(name)) if each.name == name]

    def invents(self, name: str) -> bool:
        return any(name in part.invents for part in self._parts(self._with(name)))

    def calls(self, name: str) -> bool:
        return any(name in part.calls for part in self._parts(self._with(name)))

    def replacers(self, name: str) -> Iterator[Unit]:
        return (unit for part in self._parts(self._with(name)) for unit in part.replaces.get(name, ()))

    def helper_calls(self, name: str) -> Iterator[Call]:
        return (call for part in self._parts(self._with(name)) for call in part.helper_calls.get(name, ()))

    @cached_property
    def mentions(self) -> list[Mentions]:
        found: dict[Unit, Mentions] = {}
        for more in (each for part in self._parts(range(len(self._unread))) for each in part.mentions):
            found[more.unit] = found[more.unit].joined(more) if more.unit in found else more
        return list(found.values())

    def _with(self, word: str) -> list[int]:
        """The pieces that may use a name. Any may through a constant, as in `patch(f"{MODULE}.name")`."""
        if word not in self._holding:
            wanted, find = b"" if word in self._in_constants else entry(word), self._spaced.find
            if wanted and len(self._holding) >= MANY_WORDS:
                return self._index.get(wanted.strip(), [])
            pieces = enumerate(each.piece for each in self._unread)
            self._holding[word] = [at for at, own in pieces if find(wanted, own.start, own.end + 1) >= 0]
        return self._holding[word]

    @cached_property
    def _index(self) -> dict[bytes, list[int]]:
        index: dict[bytes, list[int]] = {}
        for at, each in enumerate(self._unread):
            for word in set(self._spaced[each.piece.start : each.piece.end].split()):
                index.setdefault(word, []).append(at)
        return index

    def _within(self, focus: Focus) -> list[int]:
        words, lines = focus.words if b".self" in self._data else focus.words - {"self"}, focus.lines
        pieces = [each.piece for each in self._unread]
        found = {at for at, own in enumerate(pieces) if lines and _touches(own, lines)}
        plain = set(filter(PLAIN.fullmatch, words)) - self._in_constants if len(words) > FEW_WORDS else set()
        if wanted := set(map(str.encode, plain)):
            texts = (self._spaced[own.start : own.end] for own in pieces)
            found.update(at for at, text in enumerate(texts) if not wanted.isdisjoint(text.split()))
        return sorted(found.union(*map(self._with, words - plain)))

    @cached_property
    def _in_constants(self) -> set[str]:
        return {word for _, value in self._habits.aliases.constants for word in value.split(".")}

    def _parts(self, pieces: Iterable[int]) -> Iterator[Uses]:
        yield self._outside
        yield from (self._part(at)[0] for at in pieces)

    def _part(self, at: int) -> tuple[Uses, int]:
        """A piece's uses, and the line at which it stood when they were read."""
        if at not in self._read:
            unread, habits = self._unread[at], self._habits
            self._read[at] = unread.piece.kept(
                (habits, unread.context.of_statement, unread.probed),
                lambda: (uses.inside(unread, parse(self._data), habits), unread.piece.line),
            )
        return self._read[at]

    def _references(self, pieces: Iterable[int]) -> list[Reference]:
        found = list(self._outside.references)
        for at in pieces:
            if at not in self._moved:
                part, line = self._part(at)
                rows = self._unread[at].piece.line - line
                self._moved[at] = (
                    [_moved(each, rows) for each in part.references] if rows else part.references
                )
            found += self._moved[at]
        return sorted(found, key=attrgetter("span"))


def _touches(piece: Piece, lines: Sequence[int]) -> bool:
    return bisect_left(lines, piece.line) < bisect_left(lines, piece.end_line + 1)


def _moved(old: Reference, rows: int) -> Reference:
    line, column, end_line, end_column = old.span
    span = Span(line + rows, column, end_line + rows, end_column)
    return Reference(old.name, span, old.role, old.of, old.units, old.eager, old.dotted)
