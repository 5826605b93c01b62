"""A cache in memory that is bounded by size."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

LEAST_WEIGHT = 512

_MARK = object()
"""Whatever stands before it on a shelf has not been used since the last sweep."""
_shelves: list["Shelf"] = []


def sweep() -> None:
    """Drop from every shelf what has not been used since the last sweep."""
    for shelf in _shelves:
        shelf.sweep()


class Shelf:
    """Each thing is weighed by the bytes that it was made from. The least recently used are dropped."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._lock = threading.Lock()
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        _shelves.append(self)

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

    def sweep(self) -> None:
        with self._lock:
            while _MARK in self._kept:
                self._room += self._kept.popitem(last=False)[1][1]
            self._kept[_MARK] = None, 0

    def _add(self, key: Hashable, thing: object, weight: int) -> tuple[Any, int]:
        with self._lock:
            if key not in self._kept:
                self._kept[key] = thing, max(weight, LEAST_WEIGHT)
                self._room -= self._kept[key][1]
            kept = self._kept[key]
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._kept.popitem(last=False)[1][1]
            return kept
