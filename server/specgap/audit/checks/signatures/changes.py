"""The changed lines of a task as text, which rules most files out before they are parsed."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property

from specgap.audit.lines import WORD
from specgap.audit.scene import Scene
from specgap.languages.calling import Header
from specgap.languages.sketch import Node
from specgap.trees.tree import Tree

FEW_WORDS = 16
"""Up to so many, looking for each in turn is faster than splitting every line into words."""
LONGEST_LIST = 40
"""How many lines of parameters or arguments are followed back to the name that opens them."""


class Changes:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.sides = scene.sides
        self.calling = scene.language.calling()

    @cached_property
    def test_words(self) -> dict[str, set[str]]:
        """For each test file, the words of its new lines and of the lines that open their lists."""
        tree = self.sides.before
        return {path: self.words(tree, path, self.scene.test_lines(path)) for path in self.sides.tests}

    @cached_property
    def old_sources(self) -> list[str]:
        """The base's source files that the solution changes or deletes."""
        changed = filter(self.scene.language.is_source, self.sides.solution or ())
        return [path for path in changed if self.sides.base.has(path)]

    def words(self, tree: Tree, path: str, numbers: Iterable[int]) -> set[str]:
        return set(WORD.findall("\n".join(self._with_openings(tree, path, numbers))))

    def declared(self, tree: Tree, path: str, numbers: Iterable[int]) -> set[str]:
        """The callables whose headers these lines may be part of."""
        lines = self._with_openings(tree, path, numbers)
        return {name for line in lines for name in self.calling.declaring.findall(line)}

    def lines_with(self, tree: Tree, path: str, words: Set[str]) -> list[int]:
        lines = self.scene.lines(tree, path) if words else []
        suspects: Iterable[int] = range(len(lines))
        if len(words) <= FEW_WORDS:
            suspects = sorted({at for word in words for at, line in enumerate(lines) if word in line})
        return [at + 1 for at in suspects if not words.isdisjoint(WORD.findall(lines[at]))]

    def nodes_on(self, tree: Tree, path: str, lines: Sequence[int]) -> Iterator[Node]:
        return self.scene.sketch(tree, path).walk(lines=lines) if lines else iter(())

    def headers_on(self, tree: Tree, path: str, lines: Sequence[int]) -> Iterator[Header]:
        """Those of the callables around the lines."""
        return filter(None, map(self.calling.header, self.nodes_on(tree, path, lines)))

    def headers(self, tree: Tree, path: str, names: Set[str]) -> Iterator[Header]:
        """Those that are declared under one of the names, and those of the callables around them."""
        lines, find = self.scene.lines(tree, path), self.calling.declaring.findall
        declaring = [
            at for at in self.lines_with(tree, path, names) if not names.isdisjoint(find(lines[at - 1]))
        ]
        return self.headers_on(tree, path, declaring)

    def _with_openings(self, tree: Tree, path: str, numbers: Iterable[int]) -> list[str]:
        lines, taken = self.scene.lines(tree, path), set[int]()
        for number in numbers:
            for at in range(number - 1, max(number - 1 - LONGEST_LIST, -1), -1):
                if at in taken:
                    break
                taken.add(at)
                if not _continues(lines[at - 1], lines[at]):
                    break
        return [lines[at] for at in taken]


def _continues(above: str, line: str) -> bool:
    above = above.partition(" #")[0].partition("//")[0].rstrip()
    return not above or above.endswith((",", "(", "({")) or line.lstrip().startswith((")", "}:", "})"))
