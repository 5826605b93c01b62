"""The command's arguments, and the ways to start the specgap that they name."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .process import Finished, timed
from .table import NotMeasured

T = TypeVar("T")
Reports = list[dict[str, Any]]


@dataclass(frozen=True)
class Options:
    scratch: Path
    specgap: Path
    tasks: Path
    task: tuple[str, ...]
    language: tuple[str, ...]
    repos: Path | None
    verified: Path | None
    baseline: Path | None
    milestones: Path | None
    more_rows: tuple[Path, ...]
    text: tuple[tuple[str, Path], ...]
    dependencies: Path | None
    samples: int
    repeats: int
    crowd: int
    scale: float
    limit: int | None

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def environment(self, cache: Path | None = None) -> dict[str, str]:
        """With an empty cache, unless one is given."""
        repos = {"SPECGAP_REPOS": str(self.repos)} if self.repos else {}
        return {**os.environ, **repos, "SPECGAP_CACHE": str(cache or self.folder())}

    def check(
        self, *arguments: str | Path, cache: Path | None = None, sample_memory: bool = False
    ) -> tuple[Finished, Reports]:
        """A task that fails takes no time, so it spoils the measurement."""
        command: list[str | Path] = [self.specgap, "check", *arguments, "--format", "json"]
        done = timed(command, self.environment(cache), sample_memory)
        if not done.out:
            raise NotMeasured(f"specgap exited with {done.status}: {done.err[-300:]}")
        reports: Reports = json.loads(done.out)["tasks"]
        if failed := [
            report for report in reports if report["status"] == "error" and not is_testless(report)
        ]:
            raise NotMeasured(f"{len(failed)} tasks failed, such as {failed[0]['id']}: {failed[0]['error']}")
        return done, reports


def is_testless(report: dict[str, Any]) -> bool:
    """A commit that changes no test is refused once its change has been read."""
    return "has no test files" in (report["error"] or "")


def given(value: T | None, option: str) -> T:
    if value is None:
        raise NotMeasured(f"needs {option}")
    return value
