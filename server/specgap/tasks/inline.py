"""Tests that sit inside product code, as Rust's do."""

from dataclasses import replace
from functools import partial
from typing import Any

from specgap.languages import language_of
from specgap.languages.protocol import Language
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
        graft, given = partial(_graft, language, path), code.tests.get(path)
        if given and (language.is_test(path) or not graft(None, given)):
            continue
        if given and (grafted := graft(solved, given)):
            solution[path] = grafted
        elif grafted := graft(code.base, solved):
            tests[path] = solved if language.is_test(path) else grafted
        else:
            # The tests' copy has no new test, and must not hide the solution's code.
            tests.pop(path, None)
            continue
        mixed.add(path)
    return replace(code, tests=tests, solution=code.solution and solution, mixed=frozenset(mixed))


def _graft(language: Language[Any], path: str, product: Tree | None, tests: Tree) -> Tree | None:
    data = language.with_tests((product and product.read(path)) or b"", tests.read(path) or b"")
    return None if data is None else _Grafted(data, tests)
