"""The trees that a container's files are kept in."""

from dataclasses import dataclass
from pathlib import Path

from specgap.model import Place, Span
from specgap.trees.tree import Listing, Tree, join


class Empty(Tree):
    def read(self, path: str) -> bytes | None:
        return None

    def listing(self, folder: str) -> Listing:
        return Listing()


@dataclass(frozen=True)
class Written(Empty):
    """One file, whatever its path, that a script holds from this line on."""

    data: bytes
    script: Path | None = None
    line: int | None = None

    def read(self, path: str) -> bytes:
        return self.data

    def locate(self, path: str, span: Span) -> Place | None:
        if self.script is None or self.line is None:
            return None
        down = self.line - 1
        return Place(self.script, span._replace(line=span.line + down, end_line=span.end_line + down))


class Moved(Tree):
    """The file or folder `inner` of a tree, seen at the path `outer`."""

    def __init__(self, tree: Tree, inner: str, outer: str) -> None:
        if isinstance(tree, Moved) and (deeper := tree._inside(inner)) is not None:
            tree, inner = tree._tree, deeper
        self._tree: Tree = tree
        self._inner = inner
        self._outer = outer

    def read(self, path: str) -> bytes | None:
        return None if (inner := self._inside(path)) is None else self._tree.read(inner)

    def listing(self, folder: str) -> Listing:
        if (inner := self._inside(folder)) is not None:
            return self._tree.listing(inner)
        rest = below(self._outer, folder)
        return Listing(folders=(rest.partition("/")[0],)) if rest else Listing()

    def locate(self, path: str, span: Span) -> Place | None:
        return None if (inner := self._inside(path)) is None else self._tree.locate(inner, span)

    def file(self, path: str) -> Path | None:
        return None if (inner := self._inside(path)) is None else self._tree.file(inner)

    def _inside(self, path: str) -> str | None:
        rest = below(path, self._outer)
        return None if rest is None else join(self._inner, rest).rstrip("/")


def below(path: str, folder: str) -> str | None:
    """The path from the folder on: empty for the folder itself, and None if it is elsewhere."""
    if not folder or path == folder:
        return path[len(folder) :]
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else None
