"""What is worked out from a file's bytes, kept in memory by content for every tree and task."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from specgap.model import SpecgapError
from specgap.trees.tree import Tree

T = TypeVar("T")

LEAST_WEIGHT = 512


class TooDeep(SpecgapError):
    """A parser's refusal, which does not know the file's name."""


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except TooDeep as error:
        raise SpecgapError(f"`{path}`: {error.cause}") from error


class Shelf:
    """Each thing is weighed by the bytes that it was made from. The least recently used are dropped."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._lock = threading.Lock()
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], tuple[T, int]]) -> T:
        """`make` gives the thing and its weight. Other threads do not wait for it."""
        with self._lock:
            if kept := self._kept.get(key):
                self._kept.move_to_end(key)
        thing: T = (kept or self._add(key, *make()))[0]
        return thing

    def clear(self) -> None:
        with self._lock:
            self._room += sum(weight for _, weight in self._kept.values())
            self._kept.clear()

    def _add(self, key: Hashable, thing: object, weight: int) -> tuple[Any, int]:
        with self._lock:
            if key not in self._kept:
                self._kept[key] = thing, max(weight, LEAST_WEIGHT)
                self._room -= self._kept[key][1]
            kept = self._kept[key]
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._kept.popitem(last=False)[1][1]
            return kept


FACTS = Shelf(8 << 20)
"""Facts take about ten times the memory of their source."""
RECENT = Shelf(2 << 20)
"""Lines and sketches, which take more, and serve only the next audit of the same task."""


class FactCache(Generic[T]):
    """Facts by content id. `bulk` is their size beside that of usual facts."""

    def __init__(self, extract: Callable[[bytes], T], bulk: float = 1, shelf: Shelf = FACTS) -> None:
        self._extract = extract
        self._bulk = bulk
        self._shelf = shelf

    def get(self, tree: Tree, path: str) -> T | None:
        """The file's facts, or None if there is no such file."""
        content_id = tree.content_id(path)
        if content_id is None:
            return None

        def make() -> tuple[T, int]:
            data = tree.read(path) or b""
            with reading(path):
                return self._extract(data), int(self._bulk * len(data))

        return self._shelf.get((self, content_id), make)
