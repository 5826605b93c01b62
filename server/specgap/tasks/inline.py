"""Tests that sit inside product code, as Rust's do."""

from dataclasses import replace

from specgap.languages import language_of
from specgap.model import Place, Span
from specgap.tasks.task import Code
from specgap.trees.tree import Listing, Tree


class _Grafted(Tree):
    """One file whose tests are where another tree has them."""

    def __init__(self, data: bytes, tests: Tree) -> None:
        self._data = data
        self._tests = tests

    def read(self, path: str) -> bytes:
        return self._data

    def listing(self, folder: str) -> Listing:
        return Listing()

    def locate(self, path: str, span: Span) -> Place | None:
        return self._tests.locate(path, span)


def with_inline_tests(code: Code) -> Code:
    """The same task, with the tests in each file that the solution changes on both of its sides."""
    tests, solution, mixed = dict(code.tests), dict(code.solution or {}), set()
    for path, solved in (code.solution or {}).items():
        if solved is None or (language := language_of(path)) is None:
            continue
        holder = code.tests.get(path)
        product, side = (solved, solution) if holder else (code.base, tests)
        holder = holder or solved
        grafted = language.with_tests(product.read(path) or b"", holder.read(path) or b"")
        if grafted is not None:
            side[path] = _Grafted(grafted, holder)
            mixed.add(path)
    return replace(code, tests=tests, solution=solution, mixed=frozenset(mixed)) if mixed else code
