"""One language's part of a task, opened once for the names and for every other check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from specgap.audit.lines import held, lines_added, lines_of
from specgap.languages.protocol import Language, Program
from specgap.languages.shelf import reading
from specgap.languages.sketch import Form, Node, sketch
from specgap.model import Span
from specgap.trees.tree import Tree


@dataclass(frozen=True)
class Sides:
    """One language's part of a task. `solution` is None if there is none.

    A solution that `is_draft` is still being written, so its lack of a name says nothing. One that
    `is_proven` has passed the tests in a harness, which gave their ids, so they use no name that it lacks.
    `support` has the test-side files that are in no language: snapshots, golden files, scripts. Of a task's
    languages, only one `judges_scripts`.
    """

    base: Tree
    before: Tree
    after: Tree
    tests: tuple[str, ...]
    solution: tuple[str, ...] | None
    support: tuple[str, ...]
    is_draft: bool
    is_proven: bool = False
    judges_scripts: bool = False


class Use(NamedTuple):
    """A place in a test-side file.

    The tests that fail by it are those that reach it, or all of its build unit if it `breaks_build`. A place
    in a snapshot or a script is reached `through` places in test sources; with none, every test reaches it.
    """

    path: str
    span: Span
    line: str
    breaks_build: bool = False
    through: tuple[tuple[str, Span], ...] = ()


class Scene:
    def __init__(self, language: Language[Any], sides: Sides) -> None:
        self.language = language
        self.sides = sides
        self.lines = cache(lines_of)
        self.added_lines = cache(lines_added)
        self.sketch = cache(partial(sketch_of, language))

    @cached_property
    def before(self) -> Program[Any]:
        return self.language.open(self.sides.before)

    @cached_property
    def after(self) -> Program[Any] | None:
        return None if self.sides.solution is None else self.language.open(self.sides.after, is_solved=True)

    @cached_property
    def base(self) -> Program[Any]:
        return self.language.open(self.sides.base)

    @cached_property
    def solution_sources(self) -> list[str]:
        """The source files that the solution adds or changes."""
        changed = filter(self.language.is_source, self.sides.solution or ())
        return [path for path in changed if self.sides.after.has(path)]

    def close(self) -> None:
        """Let go of the files at once. The collector comes seldom, and does not see a syntax tree's size."""
        for kept in (self.lines, self.added_lines, self.sketch):
            kept.cache_clear()
        vars(self).clear()

    def test_lines(self, path: str) -> Sequence[int]:
        """The numbers of the lines that the tests add to a file or change in it."""
        return self.added_lines(self.sides.base, self.sides.before, path)

    def solution_lines(self, path: str) -> Sequence[int]:
        """The same for the solution, as the solved code numbers them. Inline tests are not among them."""
        return self.added_lines(self.sides.before, self.sides.after, path)

    def in_tests(self, *forms: Form) -> Iterator[tuple[str, Node]]:
        """The nodes of these forms that touch a line which the tests add."""
        for path in self.sides.tests:
            if lines := self.test_lines(path):
                nodes = self.sketch(self.sides.before, path).walk(*forms, lines=lines)
                yield from ((path, node) for node in nodes)

    def in_solution(self, *forms: Form) -> Iterator[tuple[str, Node]]:
        """The nodes of these forms that touch a line which the solution adds."""
        for path in self.solution_sources:
            if lines := self.solution_lines(path):
                nodes = self.sketch(self.sides.after, path).walk(*forms, lines=lines)
                yield from ((path, node) for node in nodes)

    def use(self, path: str, span: Span, breaks_build: bool = False) -> Use:
        return Use(path, span, self.lines(self.sides.before, path)[span.line - 1], breaks_build)


def sketch_of(language: Language[Any], tree: Tree, path: str) -> Node:
    with reading(path):
        return sketch(language.dialect(path), held(tree, path))
