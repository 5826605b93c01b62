"""specgap's own layout: `task.md`, `base/`, `tests/` and `solution/`."""

from pathlib import Path

from specgap.model import SpecgapError
from specgap.tasks.layout import Layout, Solved
from specgap.tasks.manifest import MANIFEST
from specgap.trees.overlay import Change
from specgap.trees.tree import Tree

PARTS = frozenset({"base", "tests", "solution", "test.patch"})


class Plain(Layout):
    TEXT = "task.md"

    def fits(self) -> bool:
        return any((self.folder / part).exists() for part in PARTS) and self.text_file.is_file()

    @property
    def text_file(self) -> Path:
        """`task.md`, in whichever letter case the folder has it."""
        usual = self.folder / self.TEXT
        return usual if usual.exists() else next(self.folder.glob("[Tt][Aa][Ss][Kk].[Mm][Dd]"), usual)

    def base(self, repos: Path | None, solved: Solved) -> Tree:
        return self.base_folder("base")

    def tests(self, base: Tree) -> Change:
        return self._either("tests", "test.patch", base) or {}

    def solution(self, base: Tree) -> Change | None:
        return self._either("solution", "solution.patch", base)

    def _either(self, folder: str, patch: str, base: Tree) -> Change | None:
        has_folder, has_patch = self.files.is_folder(self.path(folder)), self.files.is_file(self.path(patch))
        if has_folder and has_patch:
            cause = (
                f"the task has both `{folder}/` and `{patch}`; choose one with `{folder} = ` in {MANIFEST}"
            )
            raise SpecgapError(cause, self.at(folder))
        return self.change(folder, folder if has_folder else patch, base) if has_folder or has_patch else None
