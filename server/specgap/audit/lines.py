"""A file as lines and words, and the lines that another version of it adds. All are kept by content."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from specgap.languages import language_of
from specgap.languages.shelf import RECENT, FactCache
from specgap.trees.commit import AbsentObject
from specgap.trees.tree import Tree, decode

T = TypeVar("T")

WORD = re.compile(r"\w+")

_CONTENTS = FactCache(bytes, bulk=0.1, shelf=RECENT)


def held(tree: Tree, path: str) -> bytes:
    """A file's content. A data file that a partial clone left out has none, but code must be there."""
    try:
        return _CONTENTS.get(tree, path) or b""
    except AbsentObject:
        if language_of(path):
            raise
        return b""


def of_content(tree: Tree, path: str, work: Callable[[bytes], T]) -> T:
    """`work` gives something about as large as a list of the lines."""
    data = held(tree, path)
    return RECENT.get((work, data), lambda: (work(data), len(data) // 4))


def lines_of(tree: Tree, path: str) -> Sequence[str]:
    return of_content(tree, path, _lines)


def words_of(tree: Tree, path: str) -> frozenset[str]:
    return of_content(tree, path, _words)


def _lines(data: bytes) -> list[str]:
    return decode(data).replace("\r\n", "\n").split("\n")


def _words(data: bytes) -> frozenset[str]:
    return frozenset(words([decode(data)]))


def words(texts: Iterable[str]) -> set[str]:
    return set(WORD.findall(" ".join(set(" ".join(texts).split()))))


def lines_added(old: Tree, new: Tree, path: str) -> Sequence[int]:
    def make() -> tuple[list[int], int]:
        numbers = added_lines(lines_of(old, path) if old.has(path) else [], lines_of(new, path))
        return numbers, 4 * len(numbers)

    return RECENT.get((lines_added, old.content_id(path), new.content_id(path)), make)


def added_lines(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """The numbers of the new text's lines that are not the old one's, in linear time.

    A line is kept if the old text has it between the same lines, or has no fewer of it than the new one. So
    code that only moves or is indented anew does not count as added.
    """
    before, after = (["", *map(str.strip, lines), ""] for lines in (old, new))
    counts = Counter(before)
    surplus = {line for line, count in Counter(after).items() if line and count > counts.get(line, 0)}
    settings = Counter(tuple(before[at - 1 : at + 2]) for at, line in enumerate(before) if line in surplus)
    added = []
    for at in (at for at, line in enumerate(after) if line in surplus):
        if settings[setting := tuple(after[at - 1 : at + 2])]:
            settings[setting] -= 1
        else:
            added.append(at)
    return added
