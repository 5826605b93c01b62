"""TypeScript, JavaScript and JSX: modules, exports, members and options, resolved without the compiler."""

from collections.abc import Sequence
from typing import Any

from specgap.languages.protocol import Program, TestId
from specgap.languages.typescript import ids, paths
from specgap.trees.tree import Tree


class TypeScript:
    suffixes = paths.SUFFIXES
    module_noun = "module"
    parameter_noun = "option"
    has_beans = False
    spells_names = False

    def is_source(self, path: str) -> bool:
        return paths.is_source(path)

    def is_test(self, path: str) -> bool:
        return paths.is_test(path)

    def module_of(self, path: str) -> str:
        return paths.module_of(path)

    def declarable(self, added: Sequence[str], removed: Sequence[str]) -> set[str] | None:
        return None

    def read_id(self, scored: str) -> TestId:
        return ids.read_id(scored)

    def with_tests(self, code: bytes, tests: bytes) -> bytes | None:
        return None

    def open(self, tree: Tree, is_solved: bool = False) -> Program[Any]:
        from specgap.languages.typescript.program import TypeScriptProgram

        return TypeScriptProgram(tree, is_solved)
