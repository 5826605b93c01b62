"""SWE-Chain: a task for each upgrade, at `metadata/<chain>/<version>/` even if only its row is at hand."""

import re
from collections.abc import Mapping, Sequence, Set
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from specgap.model import Document, Place, SpecgapError
from specgap.positions import Lines
from specgap.tasks.embedded import JsonString
from specgap.tasks.layout import Layout, Solved, Upstream
from specgap.tasks.lists import without_json_items
from specgap.tasks.rows.json_text import members
from specgap.tasks.split import split_change
from specgap.trees.commit import CommitTree
from specgap.trees.files import Files
from specgap.trees.overlay import Change
from specgap.trees.repository import Repository
from specgap.trees.tree import Tree

ROWS = "_specs_chain.jsonl"
SPECS = "_specs.md"
VERSION = re.compile(r"\d[\w.+!-]*")


class Row(msgspec.Struct, frozen=True):
    package: str
    prev_ver: str
    next_ver: str
    specs: str


class Stored(NamedTuple):
    row: Row
    offset: int
    line: str


class Outcome(msgspec.Struct, frozen=True):
    status: str


class Run(msgspec.Struct, frozen=True):
    results: dict[str, Outcome]


def chain_root(rows: Path) -> Path:
    return rows.parent.parent if rows.parent.name == "data" else rows.parent


def chain_folders(rows: Path, files: Files) -> list[Path]:
    """The folders of the upgrades in a file of rows."""
    chain = chain_root(rows) / "metadata" / rows.name.removesuffix(ROWS)
    return [chain / version for version in _read_rows(rows, files.text(rows) or "")]


@lru_cache(maxsize=4)
def _read_rows(path: Path, text: str) -> dict[str, Stored]:
    rows = {}
    for line in re.finditer(r"\S[^\r\n]*", text):
        try:
            row = msgspec.json.decode(line[0], type=Row)
            if not (VERSION.fullmatch(row.prev_ver) and VERSION.fullmatch(row.next_ver)):
                raise ValueError("`prev_ver` and `next_ver` must be versions")
            if row.next_ver in rows:
                raise ValueError(f"a second upgrade to {row.next_ver}")
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            place = Place(path, Lines(text).span(*line.span()))
            raise SpecgapError(f"not a SWE-Chain row: {error}", place) from error
        rows[row.next_ver] = Stored(row, line.start(), line[0])
    return rows


class ChainStep(Layout):
    """The solver reads the row. The Markdown file that it was made from stands in where there are none."""

    MAY_KEEP_TESTS = True

    def fits(self) -> bool:
        if self.folder.parent.parent.name != "metadata":
            return False
        try:
            return self._version in self._rows if self._rows_file else self.has(self._specs)
        except SpecgapError:
            return self.has(self._specs)

    @property
    def id(self) -> str:
        return f"{self._chain}/{self._version}"

    @property
    def top(self) -> Path:
        return self.folder.parents[2]

    @property
    def root(self) -> Path:
        return super().root if self._rows_file or self._results.parent.is_dir() else self.folder

    @property
    def text_file(self) -> Path:
        return self._rows_file or self.path(self._specs)

    def document(self) -> Document:
        if self._rows_file is None:
            return super().document()
        text, (row, offset, line) = self.text(self._rows_file), self._rows[self._version]
        *_, specs = (member for member in members(line) if member.key == "specs")
        container = JsonString(text, offset + specs.value_start, offset + specs.end, row.specs)
        return Document(row.specs, self._rows_file, container)

    def upstream(self) -> Upstream:
        return Upstream(self._package, (), Place(self.text_file), (self._tags(self._previous),))

    def scored(self) -> Sequence[str]:
        """The tests that pass on the new version, and that were also run on the old."""
        if not self.files.is_file(self._results):
            return ()
        passed = [
            test for test, run in self.json(self._results, Run).results.items() if run.status == "passed"
        ]
        return passed if self._cross is None else [test for test in passed if test in self._cross]

    def failing(self) -> Sequence[str] | None:
        if self._cross is None:
            return None
        return [test for test, run in self._cross.items() if run.status in ("failed", "error")]

    def without_scored(self, ids: Set[str]) -> Mapping[Path, str]:
        return {self._results: without_json_items(self.text(self._results), [("results",)], ids)}

    def after(self) -> Sequence[Path]:
        earlier = self.folder.with_name(self._previous)
        return [earlier] if ChainStep(earlier, self.files).fits() else []

    def base(self, repos: Path | None, solved: Solved) -> Tree:
        repository = self.repository(self.upstream(), repos)
        if tree := self._release(repository, self._previous):
            return tree
        cause = f"the repository {repository.path} has no tag for {self._previous}"
        raise self.unknown_base(cause, Place(self.text_file))

    def tests(self, base: Tree) -> Change:
        diff = f"test_diff_v{self._previous}_to_v{self._version}.diff"
        tests = self._side(0, diff, base)
        if tests is None:
            cause = (
                f"the tests are not at hand: there is no `differences/{diff}`, and no tag for {self._version}"
            )
            raise SpecgapError(cause, Place(self.text_file))
        return tests

    def solution(self, base: Tree) -> Change | None:
        return self._side(1, f"code_diff_v{self._previous}_to_v{self._version}_py.diff", base)

    def _side(self, side: int, diff: str, base: Tree) -> Change | None:
        """The diffs are between source distributions, and may not fit the tags. Then the tags decide."""
        name, known = f"differences/{diff}", len(self.problems)
        stored = self.change("diff", name, base) if self.has(name) else None
        if stored is not None and len(self.problems) == known:
            return stored
        if isinstance(base, CommitTree) and (release := self._release(base.repository, self._version)):
            del self.problems[known:]
            return split_change(release.change_from(base), self.table.test_files)[side]
        return stored

    def _release(self, repository: Repository, version: str) -> CommitTree | None:
        return self.first_commit(repository, self._tags(version))

    def _tags(self, version: str) -> tuple[str, ...]:
        spellings = dict.fromkeys((version, version.removesuffix(".0")))
        return tuple(f"refs/tags/{p}{s}" for s in spellings for p in ("", "v", f"{self._package}-"))

    @property
    def _package(self) -> str:
        return self._rows[self._version].row.package if self._rows else self._chain.rsplit("_", 3)[0]

    @property
    def _version(self) -> str:
        return self.folder.name

    @property
    def _chain(self) -> str:
        return self.folder.parent.name

    @property
    def _specs(self) -> str:
        return f"synthetic/v{self._version}{SPECS}"

    @property
    def _results(self) -> Path:
        return self.path(f"../../../oracle/{self._chain}/{self._version}/v{self._version}_test_results.json")

    @cached_property
    def _cross(self) -> dict[str, Outcome] | None:
        """How the new version's tests do on the old."""
        path = self._results.with_name(f"v{self._previous}_cross_test_results.json")
        return self.json(path, Run).results if self.files.is_file(path) else None

    @cached_property
    def _rows_file(self) -> Path | None:
        names = (f"../../../{folder}{self._chain}{ROWS}" for folder in ("data/", ""))
        return next((self.path(name) for name in names if self.has(name)), None)

    @cached_property
    def _rows(self) -> dict[str, Stored]:
        return _read_rows(self._rows_file, self.text(self._rows_file)) if self._rows_file else {}

    @cached_property
    def _previous(self) -> str:
        if self._rows:
            return self._rows[self._version].row.prev_ver
        self.files.depend_on(self.path("differences"))
        names = sorted(path.name for path in self.path("differences").glob("*_diff_v*_to_v*"))
        if names and (found := re.search(r"_diff_v(\d.*?)_to_v", names[0])):
            return found[1]
        cause = "the task does not say which version it starts from"
        raise SpecgapError(
            f"{cause}; get its `differences/`, or `data/{self._chain}{ROWS}`", Place(self.text_file)
        )
