"""Keeping a result for as long as everything that it read stays the same."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from specgap.audit.scene import Sides
from specgap.trees.recording import RecordingTree
from specgap.trees.tree import Tree

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self) -> None:
        self._last: tuple[Hashable, list[RecordingTree], T] | None = None

    def get(self, key: Hashable, trees: Sequence[Tree], compute: Callable[..., T]) -> T:
        """`compute(*trees)`, which must depend on nothing but the key and what it reads from the trees.

        The result may go on reading them.
        """
        if self._last:
            last_key, recorded, result = self._last
            if last_key == key and all(old.move_to(new) for old, new in zip(recorded, trees, strict=True)):
                return result
        self._last = None
        recorded = [RecordingTree(tree) for tree in trees]
        result = compute(*recorded)
        self._last = key, recorded, result
        return result


def recall(memo: Memo[T], sides: Sides, compute: Callable[[Sides], T]) -> T:
    """`compute(sides)`, which must depend on nothing else."""
    return memo.get(
        tuple(value for value in vars(sides).values() if not isinstance(value, Tree)),
        (sides.base, sides.before, sides.after),
        lambda base, before, after: compute(replace(sides, base=base, before=before, after=after)),
    )
