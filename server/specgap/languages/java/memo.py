"""Remembering a recursive computation whose input may be cyclic, or deeper than the stack."""

from collections.abc import Callable
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Guarded(Generic[K, V]):
    """Gives `unknown` for a key that is being computed, and beyond `deepest` nested computations."""

    def __init__(self, compute: Callable[[K], V], unknown: V, deepest: int) -> None:
        self._compute = compute
        self._unknown = unknown
        self._room = deepest
        self.known: dict[K, V] = {}

    def __call__(self, key: K) -> V:
        if key not in self.known:
            if not self._room:
                return self._unknown
            self.known[key] = self._unknown
            self._room -= 1
            self.known[key] = self._compute(key)
            self._room += 1
        return self.known[key]
