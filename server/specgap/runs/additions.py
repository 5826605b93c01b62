"""Tests that a task does not have yet. Edits that add them are to the solved code, like any others."""

from dataclasses import replace

from specgap.runs.scratch import Edits
from specgap.tasks.inline import with_inline_tests
from specgap.tasks.task import Code
from specgap.trees.held import as_change


def with_tests(code: Code, edits: Edits) -> Code:
    solution, added = code.solution or {}, as_change(edits)
    inline = {path: tree for path, tree in added.items() if path in solution}
    tests = {path: tree for path, tree in {**code.tests, **added}.items() if path not in inline}
    if not inline:
        return replace(code, tests=tests)
    return with_inline_tests(replace(code, tests=tests, solution={**solution, **inline}))
