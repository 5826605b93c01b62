"""Rust: paths, members and macros, resolved without the toolchain."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from specgap.languages.protocol import TestId
from specgap.languages.rust import ids, paths
from specgap.trees.tree import Tree

if TYPE_CHECKING:
    from specgap.languages.rust.program import RustProgram


class Rust:
    suffixes = (".rs",)
    module_noun = "module"
    parameter_noun = "parameter"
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
        from specgap.languages.rust.grafting import with_tests

        return with_tests(code, tests)

    def open(self, tree: Tree, is_solved: bool = False) -> "RustProgram":
        from specgap.languages.rust.program import RustProgram

        return RustProgram(tree, is_solved)
