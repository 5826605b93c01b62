"""What is worked out from a file's bytes, kept in memory by content for every tree and task."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from specgap.model import SpecgapError
from specgap.shelf import Shelf
from specgap.trees.tree import Tree

T = TypeVar("T")


class Refusal(SpecgapError):
    """A source is past a limit. The parser that says so does not know the file's name."""


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        raise SpecgapError(f"`{path}`: {error.cause}") from error


FACTS = Shelf(8 << 20)
"""Facts take about ten times the memory of their source."""
RECENT = Shelf(2 << 20)
"""Lines and sketches, which take more, and serve only the next audit of the same task."""


class FactCache(Generic[T]):
    """Facts by content id. `bulk` is their size beside that of usual facts."""

    def __init__(self, extract: Callable[[bytes], T], bulk: float = 1) -> None:
        self._extract = extract
        self._bulk = bulk

    def get(self, tree: Tree, path: str) -> T | None:
        """The file's facts, or None if there is no such file."""
        content_id = tree.content_id(path)
        if content_id is None:
            return None

        def make() -> tuple[T, int]:
            data = tree.read(path) or b""
            with reading(path):
                return self._extract(data), int(self._bulk * len(data))

        return FACTS.get((self, content_id), make)
