"""Parsing a text from the tree of one like it, which costs only as much as the stretch that differs."""

import threading
from bisect import bisect_left
from typing import NamedTuple

from tree_sitter import Language, Parser, Tree

SMALLEST = 2 << 10
"""A shorter text is parsed as soon as its like is found."""
BYTES_KEPT = 512 << 10
GLANCE = 64


class _Earlier(NamedTuple):
    grammar: Language
    source: bytes
    tree: Tree


_earlier: tuple[_Earlier, ...] = ()
_lock = threading.Lock()


def parse(grammar: Language, source: bytes) -> Tree:
    """How an error is recovered from depends on the earlier tree, so a text with one is parsed afresh."""
    if len(source) < SMALLEST:
        return Parser(grammar).parse(source)
    earlier = [each for each in _earlier if each.grammar is grammar]
    tree = next((each.tree for each in earlier if each.source == source), None)
    if tree is None and (edited := next(filter(None, (_edited(each, source) for each in earlier)), None)):
        tree = Parser(grammar).parse(source, edited)
    if tree is None or tree.root_node.has_error:
        tree = Parser(grammar).parse(source)
    if not tree.root_node.has_error:
        _keep(_Earlier(grammar, source, tree))
    return tree


def _shared(old: bytes, new: bytes) -> tuple[int, int]:
    """How many bytes are the same at the start, and how many of the rest at the end."""
    view, sizes = memoryview(new), range(1, min(len(old), len(new)) + 1)
    if not (old.startswith(view[:GLANCE]) or old.endswith(view[-GLANCE:])):
        return 0, 0
    head = bisect_left(sizes, True, key=lambda size: not old.startswith(view[:size]))
    return head, bisect_left(
        sizes[: len(sizes) - head], True, key=lambda size: not old.endswith(view[-size:])
    )


def _edited(like: _Earlier, new: bytes) -> Tree | None:
    """Its tree, with the stretch that differs marked. None if that is most of the new text."""
    head, tail = _shared(like.source, new)
    if 3 * (head + tail) < len(new):
        return None
    old, tree = like.source, like.tree.copy()
    old_end, new_end = len(old) - tail, len(new) - tail
    tree.edit(head, old_end, new_end, _point(old, head), _point(old, old_end), _point(new, new_end))
    return tree


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1


def _keep(latest: _Earlier) -> None:
    global _earlier
    with _lock:
        kept, room = [latest], BYTES_KEPT
        for each in _earlier:
            if each.tree is not latest.tree and (room := room - len(each.source)) >= 0:
                kept.append(each)
        _earlier = tuple(kept)
