"""Which tasks a path concerns, found without going through the tasks."""

from collections.abc import Collection, Iterable, Iterator, Set
from functools import lru_cache
from pathlib import Path


@lru_cache(maxsize=256)
def parents(path: Path) -> tuple[Path, ...]:
    """`Path.parents` makes and hashes them anew each time."""
    return tuple(path.parents)


class PathIndex:
    """A set of paths that can list those at and below a folder."""

    def __init__(self) -> None:
        self._paths: set[Path] = set()
        self._children: dict[Path, set[Path]] = {}

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def add(self, path: Path) -> None:
        self._paths.add(path)
        while (parent := path.parent) != path and path not in self._children.setdefault(parent, set()):
            self._children[parent].add(path)
            path = parent

    def discard(self, path: Path) -> None:
        self._paths.discard(path)
        while path not in self._paths and path not in self._children and path.parent in self._children:
            siblings = self._children[path.parent]
            siblings.discard(path)
            if siblings:
                break
            path = path.parent
            del self._children[path]

    def within(self, folder: Path) -> list[Path]:
        reached = [folder]
        for path in reached:
            reached += self._children.get(path, ())
        return [path for path in reached if path in self._paths]


class Readers:
    """The tasks by their inputs. `due` are the inputs that have come or gone since it was last emptied."""

    def __init__(self) -> None:
        self._inputs: dict[Path, Set[Path]] = {}
        self._readers: dict[Path, set[Path]] = {}
        self._index = PathIndex()
        self.due: set[Path] = set()

    def __contains__(self, path: object) -> bool:
        return path in self._readers

    def store(self, home: Path, inputs: Set[Path]) -> None:
        old = self._inputs.pop(home, frozenset())
        if inputs:
            self._inputs[home] = inputs
        for path in inputs - old:
            if path not in self._readers:
                self._index.add(path)
                self.due.add(path)
            self._readers.setdefault(path, set()).add(home)
        for path in old - inputs:
            self._readers[path].remove(home)
            if not self._readers[path]:
                del self._readers[path]
                self._index.discard(path)
                self.due.add(path)

    def of(self, paths: Iterable[Path]) -> Collection[Path]:
        """The tasks with an input at, above or below any of the paths."""
        return {home for path in paths for near in self._near(path) for home in self._readers.get(near, ())}

    def _near(self, path: Path) -> Iterator[Path]:
        yield from parents(path)
        yield from self._index.within(path)
