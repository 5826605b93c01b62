"""Harbor: `instruction.md` and `task.toml`, or a task for each of its `steps/`."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from specgap.model import Document, Place, SpecgapError
from specgap.tasks.embedded import Preamble
from specgap.tasks.image.layout import ImageLayout
from specgap.tasks.image.project import Project
from specgap.tasks.layout import Solved
from specgap.tasks.toml import read_toml
from specgap.trees.tree import Tree

SETTINGS, STEPS = "task.toml", "steps"
MAX_STEPS = 100
CANARY = re.compile(r"(?i)(?:[ \t]*+(?=[^\r\n]*canary)(?:<!--[^\r\n]*-->[ \t]*|#[^\r\n]*)(?:\r\n?|\n|\Z))+")
"""The lines that Harbor takes off the top of an instruction."""


class Harbor(ImageLayout):
    TEXT = "instruction.md"

    def fits(self) -> bool:
        return self.has(self.TEXT) and self.has(SETTINGS) and not self._steps

    def document(self) -> Document:
        text = self.text(self.text_file)
        if canary := CANARY.match(text):
            return Document(text[canary.end() :], self.text_file, Preamble(text, canary.end()))
        return Document(text, self.text_file)

    def metadata(self) -> list[tuple[Mapping[str, Any], Path]]:
        tables = [(self._table(name), self.top / SETTINGS) for name in ("metadata", "task")]
        return [*tables, *super().metadata()]

    def image(self) -> str | None:
        name = self._table("environment").get("docker_image")
        return name if isinstance(name, str) else None

    def project(self) -> Project:
        dockerfile, context, doubt = self.build_of(self.top / "environment", "main")
        tests = list(dict.fromkeys((self.top / "tests", self.folder / "tests")))
        script = tests[-1 if self.files.is_file(tests[-1] / "test.sh") else 0] / "test.sh"
        workdir = self._table("environment").get("workdir")
        solution = self.folder / "solution/solve.sh"
        return Project(self.files, dockerfile, context, tests, script, solution, str(workdir or "."), doubt)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return read_toml(self.top / SETTINGS, self.text(self.top / SETTINGS))

    def _table(self, name: str) -> Mapping[str, Any]:
        table = self._settings.get(name)
        return table if isinstance(table, dict) else {}

    @cached_property
    def _steps(self) -> list[str] | None:
        """None if the settings cannot be read, which the audit reports."""
        if not (self.top / STEPS).is_dir():
            return []
        try:
            steps = self._settings.get(STEPS)
        except SpecgapError:
            return None
        return (
            [str(step.get("name")) for step in steps if isinstance(step, dict)]
            if isinstance(steps, list)
            else []
        )


class HarborStep(Harbor):
    """All steps share one container, so each starts from the solution of the one before."""

    def fits(self) -> bool:
        is_placed = self.folder.parent.name == STEPS and self.has(f"../../{SETTINGS}")
        return is_placed and (self._steps is None or self.folder.name in self._steps)

    @property
    def id(self) -> str:
        return f"{self.top.name}/{self.folder.name}"

    def after(self) -> Sequence[Path]:
        steps = self._steps or [self.folder.name]
        number = steps.index(self.folder.name)
        if number >= MAX_STEPS:
            raise SpecgapError(f"has more than the limit of {MAX_STEPS} steps", Place(self.top / SETTINGS))
        return [self.sibling(steps[number - 1], self.top / SETTINGS)] if number else []

    def base(self, repos: Path | None, solved: Solved) -> Tree:
        earlier = self.after()
        base = solved(earlier[0]) if earlier else super().base(repos, solved)
        if not self.files.is_folder(self.path("workdir")):
            return base
        return self.known(self.project().staged(base, self.path("workdir"), "setup.sh"))

    @property
    def top(self) -> Path:
        return self.folder.parent.parent
