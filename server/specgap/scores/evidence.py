"""Reports joined with their tasks' run results. A task with none costs nothing, and loads no NumPy."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from specgap.model import Finding, Missing, Place, Report, ResultFiles, SpecgapError
from specgap.rules import SUSPECT_TEST
from specgap.tasks.task import Source
from specgap.trees.files import Changes, Files, absolute
from specgap.trees.roots import real
from specgap.trees.tree import Tree

if TYPE_CHECKING:
    from specgap.scores.matrix import Matrix
    from specgap.scores.record import Record
    from specgap.scores.shelf import Shelf

Paths = tuple[Path, ...]


class Evidence:
    """Keeps results until told of a change, and what they say of a task while its tests stay the same."""

    def __init__(self, paths: Sequence[Path] = (), missing: Missing | None = None) -> None:
        """These overrule the manifests. The `paths` are read at once, and raise if they cannot be."""
        self._given = tuple(map(absolute, paths))
        self._missing = missing
        self._shelves: dict[Paths, Shelf] = {}
        self._records: dict[Hashable, tuple[object, Record]] = {}
        self._named: dict[Path, Paths] = {}
        if paths and (error := self._shelf(self._given).error):
            raise error

    def inputs(self, home: Path) -> set[Path]:
        return set(self._named.get(home, ()))

    def forget(self, changes: Changes) -> list[Path]:
        """The homes of the tasks whose results have changed. Only what is saved is read."""
        used = set(self._named.values())
        self._shelves = {
            paths: shelf
            for paths, shelf in self._shelves.items()
            if paths in used and (not _touches(changes, paths) or shelf.is_current)
        }
        return [home for home, paths in self._named.items() if paths not in self._shelves]

    def join(self, report: Report, tree: Callable[[], Tree | None], is_alone: bool = False) -> Report:
        """Results that cannot be read are a finding. `tree` gives the task's base with its tests."""
        files = self._files(report)
        if files is None:
            self._named.pop(report.home, None)
            return report
        from specgap.scores.record import Record, basis

        report = replace(report, result_files=files)
        self._named[report.home] = files.paths
        shelf = self._shelf(files.paths)
        if shelf.error and (level := report.suspect_test_level) != "off":
            message = f"The run results were not used: {_told(shelf.error, files)}"
            finding = Finding(SUSPECT_TEST.name, level, message, files.place or Place(report.manifest))
            return replace(report, findings=(*report.findings, finding))
        if not report.text or (matrix := shelf.of(report, is_alone)) is None:
            return report
        inputs = (matrix, files.missing, basis(report.roster))
        if report.key not in self._records or self._records[report.key][0] != inputs:
            self._records[report.key] = inputs, Record(report.roster, matrix, files.missing == "fail")
        return self._records[report.key][1].joined(report, tree)

    def join_all(
        self, reports: Sequence[Report], sources: Sequence[Source], repos: Path | None
    ) -> list[Report]:
        by_place = {(source.home, source.record): source for source in sources}
        is_alone = len(sources) == 1 and bool(self._given)
        return [
            self.join(report, partial(_tree, by_place.get((report.home, report.record)), repos), is_alone)
            for report in reports
        ]

    def gathered(self, reports: Sequence[Report]) -> "tuple[list[Matrix], bool]":
        """The matrices of all the tasks, and whether every task takes a missing result for a failure."""
        named = [(report, files) for report in reports if (files := self._files(report))]
        places = dict.fromkeys([self._given] if self._given else (files.paths for _, files in named))
        if not places:
            raise SpecgapError("there are no run results; give `--results`, or `results` under `[scores]`")
        shelves = list(map(self._shelf, places))
        if error := next((shelf.error for shelf in shelves if shelf.error), None):
            raise error
        owners = {self._shelf(files.paths).of(report, False): report.id for report, files in named}
        matrices = [replace(m, id=owners.get(m, m.id)) for shelf in shelves for m in shelf.matrices]
        return matrices, self._missing == "fail" or {files.missing for _, files in named} == {"fail"}

    def _files(self, report: Report) -> ResultFiles | None:
        own = report.result_files
        missing = self._missing or (own.missing if own else "unknown")
        return ResultFiles(self._given, missing) if self._given else own and replace(own, missing=missing)

    def _shelf(self, paths: Paths) -> "Shelf":
        from specgap.scores.shelf import Shelf

        if paths not in self._shelves:
            self._shelves[paths] = Shelf(paths)
        return self._shelves[paths]


def _told(error: SpecgapError, files: ResultFiles) -> str:
    """A cause may quote its file, and a stranger's manifest may name a private one."""
    if not (error.place and files.place):
        return str(error)
    file = real(error.place.file)
    is_quiet = file.is_file() and not file.is_relative_to(real(files.place.file.parent))
    return f"{error.place}: cannot be read as results; `specgap weigh` says why" if is_quiet else str(error)


def _tree(source: Source | None, repos: Path | None) -> Tree | None:
    try:
        return source.code(Files(), repos).before if source else None
    except (SpecgapError, OSError):
        return None


def _touches(changes: Changes, paths: Paths) -> bool:
    files = Files()
    for path in paths:
        files.depend_on(path)
    return files.is_affected(changes)
