"""SWE-Milestone: a task for each `srs/<id>/`, whose code lies between two tags."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from specgap.model import Place, SpecgapError
from specgap.positions import LINE_END
from specgap.tasks.layout import Layout, Solved, Upstream
from specgap.tasks.lists import without_json_items
from specgap.tasks.manifest import MANIFEST
from specgap.tasks.split import split_change
from specgap.trees.commit import CommitTree
from specgap.trees.overlay import Change
from specgap.trees.repository import Repository
from specgap.trees.tree import Tree

METADATA, SELECTED = "metadata.json", "selected_milestone_ids.txt"
EDGES = ("dependencies.csv", "additional_dependencies.csv")
SECTIONS = ("stable_classification", "classification")
FAILING = ("fail_to_pass", "none_to_pass")
LISTS = (*FAILING, "pass_to_pass")
ADVICE = (
    "copy the repository out of the milestone's Docker image, "
    f'and add `repo = "<its path>"` under `[dataset]` in {MANIFEST}'
)


class Entry(msgspec.Struct, frozen=True):
    id: str
    tag_name_start: str | None = None
    tag_name_end: str | None = None
    commit_sha_start: str | None = None
    commit_sha_end: str | None = None
    parent_milestones: list[str] | None = None


class Metadata(msgspec.Struct, frozen=True):
    repo_name: str | None = None
    test_dirs: list[str] = []
    milestones: list[Entry] = []


class Milestone(Layout):
    TEXT = "SRS.md"
    MAY_KEEP_TESTS = True

    def fits(self) -> bool:
        if not (self.folder.parent.name == "srs" and self.has(f"../../{METADATA}")):
            return False
        try:
            return self._is_selected(self.folder.name)
        except SpecgapError:
            return True

    @property
    def id(self) -> str:
        return f"{self.top.name}/{self.folder.name}"

    def upstream(self) -> Upstream:
        """The tags are not in the named repository, so one that the manifest gives comes first."""
        name = None if self.settings.dataset.repo else self._metadata.repo_name
        return Upstream(name, (), Place(self.top / METADATA), (self._start, self._end), ADVICE)

    def scored(self) -> Sequence[str]:
        return self._listed(LISTS)

    def failing(self) -> Sequence[str] | None:
        return self._listed(FAILING)

    def _listed(self, keys: Sequence[str]) -> Sequence[str]:
        path, filters = self._results("classification"), self._results("filter_list")
        if not self.files.is_file(path):
            return ()
        lists = self.json(path, dict[str, Any])
        lists = next((lists[key] for key in SECTIONS if isinstance(lists.get(key), dict)), lists)
        invalid = self.json(filters, dict[str, Any]) if self.files.is_file(filters) else {}
        dropped = set(self.ids(filters, invalid, [f"invalid_{key}" for key in LISTS]))
        return [test for test in self.ids(path, lists, keys) if test not in dropped]

    def without_scored(self, ids: Set[str]) -> Mapping[Path, str]:
        path = self._results("classification")
        lists = [(*section, key) for section in [*zip(SECTIONS), ()] for key in LISTS]
        return {path: without_json_items(self.text(path), lists, ids)}

    def after(self) -> Sequence[Path]:
        own = self.folder.name
        earlier = [] if self.files.is_file(self.top / EDGES[0]) else self._entry.parent_milestones or []
        edges = (edge for name in EDGES for edge in self._edges(self.top / name))
        earlier = [*earlier, *(source for source, target in edges if target == own)]
        return [self.sibling(name, self.top) for name in dict.fromkeys(earlier) if self._is_selected(name)]

    def base(self, repos: Path | None, solved: Solved) -> Tree:
        return self._tagged(self.repository(self.upstream(), repos), self._start)

    def tests(self, base: Tree) -> Change:
        return self._split(base)[0]

    def solution(self, base: Tree) -> Change | None:
        """With tests from elsewhere, the end tag need not be at hand."""
        has_end = isinstance(base, CommitTree) and self.first_commit(base.repository, self._end)
        return self._split(base)[1] if has_end else None

    def _split(self, base: Tree) -> tuple[Change, Change | None]:
        if not isinstance(base, CommitTree):
            raise SpecgapError("a milestone whose base is a folder needs `tests` too", self.at("base"))
        change = self._tagged(base.repository, self._end).change_from(base)
        globs = [form for glob in self._metadata.test_dirs for form in (glob, glob.replace("**/", ""))]
        return split_change(change, [*globs, *self.table.test_files])

    def _tagged(self, repository: Repository, names: Sequence[str]) -> CommitTree:
        if tree := self.first_commit(repository, names):
            return tree
        cause = f"the repository {repository.path} has no `{names[0]}`"
        raise SpecgapError(f"{cause}; {ADVICE}", Place(self.top / METADATA))

    @property
    def top(self) -> Path:
        return self.folder.parent.parent

    @cached_property
    def _metadata(self) -> Metadata:
        return self.json(self.top / METADATA, Metadata)

    @cached_property
    def _entry(self) -> Entry:
        own = self.folder.name
        return next((entry for entry in self._metadata.milestones if entry.id == own), Entry(own))

    @property
    def _start(self) -> tuple[str, ...]:
        entry = self._entry
        return entry.tag_name_start or f"milestone-{entry.id}-start", *filter(None, [entry.commit_sha_start])

    @property
    def _end(self) -> tuple[str, ...]:
        entry = self._entry
        return entry.tag_name_end or f"milestone-{entry.id}-end", *filter(None, [entry.commit_sha_end])

    def _results(self, kind: str) -> Path:
        return self.top / "test_results" / self.folder.name / f"{self.folder.name}_{kind}.json"

    def _is_selected(self, name: str) -> bool:
        return self._selected is None or name in self._selected

    @cached_property
    def _selected(self) -> set[str] | None:
        listed = self.files.text(self.top / SELECTED)
        return None if listed is None else set(map(str.strip, LINE_END.split(listed)))

    def _edges(self, path: Path) -> Iterator[tuple[str, str]]:
        """Each row's earlier and later milestone."""
        text = self.files.text(path) or ""
        if not text.strip():
            return
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
        first = next((n for n, line in enumerate(lines) if "source_id" in line.lower()), 0)
        separator = max(",;\t|", key=lines[first].count)
        try:
            rows = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
            header = [cell.strip().lower() for cell in next(rows)]
            if not {"source_id", "target_id"} <= set(header):
                raise SpecgapError("needs the columns `source_id` and `target_id`", Place(path))
            for row in rows:
                cells = dict(zip(header, map(str.strip, row), strict=False))
                if (source := cells.get("source_id")) and not source.startswith("#"):
                    yield source, cells.get("target_id", "")
        except csv.Error as error:
            raise SpecgapError(f"not valid CSV: {error}", Place(path)) from error
