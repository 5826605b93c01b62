"""SWE-bench's task repos: a folder for each instance, with `task.yaml` and `problem_statement.md`."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import Any

from specgap.model import Place
from specgap.tasks.embedded import read_yaml, yaml_text
from specgap.tasks.layout import Layout, Solved, Upstream
from specgap.tasks.lists import without_json_items
from specgap.trees.overlay import Change
from specgap.trees.tree import Tree

LISTS = ("FAIL_TO_PASS", "PASS_TO_PASS")


class TaskRepo(Layout):
    TEXT = "problem_statement.md"

    def fits(self) -> bool:
        return self.has(self.TEXT) and self.has("task.yaml")

    def upstream(self) -> Upstream:
        path = self.path("task.yaml")
        about = read_yaml(path, self.text(path))
        commit = yaml_text(about, "base_commit")
        return Upstream(yaml_text(about, "repo"), (commit,) if commit else (), Place(path))

    def scored(self) -> Sequence[str]:
        path = self.path("tests.json")
        return self.ids(path, self.json(path, dict[str, Any]), LISTS) if self.files.is_file(path) else ()

    def failing(self) -> Sequence[str] | None:
        path = self.path("tests.json")
        return self.ids(path, self.json(path, dict[str, Any]), LISTS[:1])

    def without_scored(self, ids: Set[str]) -> Mapping[Path, str]:
        path = self.path("tests.json")
        return {path: without_json_items(self.text(path), [(key,) for key in LISTS], ids)}

    def base(self, repos: Path | None, solved: Solved) -> Tree:
        return self.commit(self.upstream(), repos)

    def tests(self, base: Tree) -> Change:
        return self.change("tests", "test.patch", base)

    def solution(self, base: Tree) -> Change | None:
        return self.change("solution", "gold.patch", base) if self.has("gold.patch") else None
