"""What Harbor and Terminal-Bench share. Neither defines where a task's code is, so each habit is tried."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from specgap.model import Place, SpecgapError, placed
from specgap.tasks.embedded import read_yaml, yaml_at, yaml_items, yaml_text
from specgap.tasks.image.machine import Doubt
from specgap.tasks.image.project import Project
from specgap.tasks.layout import URL, Layout, Solved, Upstream
from specgap.tasks.lists import without_json_items
from specgap.tasks.rows.code import code_of
from specgap.tasks.rows.schema import FAILING, SCORED, Row
from specgap.tasks.task import Code
from specgap.trees.commit import CommitTree
from specgap.trees.overlay import Change
from specgap.trees.tree import Tree

CONFIG, TEST_PATCH, SOLUTION_PATCH = "tests/config.json", "tests/test.patch", "solution/solution.patch"
FAILING_LISTS = frozenset({"f2p_node_ids", *FAILING})
LISTS = FAILING_LISTS | {"p2p_node_ids", *SCORED}
REPOSITORY_KEYS = ("repository_url", "repo_url", "repository", "repo")
COMMIT_KEYS = ("base_commit_hash", "base_commit", "pre_fix_rev")


class ImageLayout(Layout):
    """Stored patches come first, then a data set's row in `tests/config.json`, and last the scripts."""

    _code: Code | None = None

    @abstractmethod
    def project(self) -> Project: ...

    def metadata(self) -> list[tuple[Mapping[str, Any], Path]]:
        """The tables that may name a repository and a commit, with their files."""
        return [(self._config, self.path(CONFIG))]

    def upstream(self) -> Upstream | None:
        if stated := self._stated:
            return stated
        clone = self._project.clone
        if clone and clone.revision and URL.fullmatch(clone.url) and "$" not in clone.revision + clone.url:
            return Upstream(clone.url, (clone.revision,), clone.place)
        return None

    def scored(self) -> Sequence[str]:
        return self.ids(self.path(CONFIG), self._config, self._lists)

    def failing(self) -> Sequence[str] | None:
        keys = [key for key in self._lists if key.lower() in FAILING_LISTS]
        return self.ids(self.path(CONFIG), self._config, keys) if keys else None

    def without_scored(self, ids: Set[str]) -> Mapping[Path, str]:
        path = self.path(CONFIG)
        return {path: without_json_items(self.text(path), [(key,) for key in self._lists], ids)}

    def base(self, repos: Path | None, solved: Solved) -> Tree:
        if stated := self._stated:
            return self.commit(stated, repos)
        clone, upstream = self._project.clone, self.upstream()
        if clone and not upstream:
            raise self.unknown_base("a repository is cloned here, at no fixed commit", clone.place)
        return self.known(self._project.base(upstream and self.commit(upstream, repos)))

    def tests(self, base: Tree) -> Change:
        if self.has(TEST_PATCH):
            return self.change("tests", TEST_PATCH, base)
        if code := self._row_code(base):
            self.problems += code.problems
            return code.tests
        tests, problems = self._project.test_files(base)
        self.problems += problems
        return tests

    def solution(self, base: Tree) -> Change | None:
        if self.has(SOLUTION_PATCH):
            return self.change("solution", SOLUTION_PATCH, base)
        code = self._row_code(base)
        return (code and code.solution) or self._project.solution(base)

    def known(self, base: Tree | Doubt) -> Tree:
        if isinstance(base, Doubt):
            raise self.unknown_base(base.cause, base.place)
        return base

    def build_of(self, folder: Path, service: str) -> tuple[Path, Path, Doubt | None]:
        """The Dockerfile and its context, as a compose file may set them, and why they are not enough."""
        path, context, name, doubt = folder / "docker-compose.yaml", ".", "Dockerfile", None
        if text := self.files.text(path):
            own = yaml_at(read_yaml(path, text), "services", service)
            context = yaml_text(own, "build", "context") or yaml_text(own, "build") or context
            name = yaml_text(own, "build", "dockerfile") or name
            for volume in yaml_items(own, "volumes"):
                if (yaml_text(volume, "source") or yaml_text(volume) or "").startswith("."):
                    doubt = Doubt("", "a folder is mounted into the container", Place(path))
        inside = self.path(str(folder / context))
        if "$" in context or not inside.is_relative_to(folder.parent):
            inside = folder
        if not self.files.is_file(inside / name):
            doubt = Doubt(
                "", "it is in a Docker image, and the task has no Dockerfile", Place(self.text_file)
            )
        return inside / name, inside, doubt

    @cached_property
    def _project(self) -> Project:
        return self.project()

    @cached_property
    def _config(self) -> dict[str, Any]:
        """A task may have a file of this name for a purpose of its own."""
        path = self.path(CONFIG)
        config = self.json(path, object) if self.files.is_file(path) else None
        return config if isinstance(config, dict) else {}

    @property
    def _lists(self) -> list[str]:
        return [key for key in self._config if key.lower() in LISTS]

    @cached_property
    def _stated(self) -> Upstream | None:
        name, commit = (self._first(keys) for keys in (REPOSITORY_KEYS, COMMIT_KEYS))
        if commit is None or (name and "://" in name[0] and not URL.fullmatch(name[0])):
            return None
        return Upstream(name and name[0], (commit[0],), Place(commit[1]))

    def _first(self, keys: Sequence[str]) -> tuple[str, Path] | None:
        values = ((table.get(key), path) for table, path in self.metadata() for key in keys)
        return next(
            ((value.strip(), path) for value, path in values if isinstance(value, str) and value), None
        )

    def _row_code(self, base: Tree) -> Code | None:
        row, place = Row(self._config), Place(self.path(CONFIG))
        if not row.has("test_patch"):
            return None
        if self._code is None:
            with placed(place):
                if not isinstance(base, CommitTree):
                    raise SpecgapError("a converted row needs a commit as its base")
                code = code_of(row, base, place)
            self._code = replace(code, problems=tuple(SpecgapError(p.cause, place) for p in code.problems))
        return self._code
