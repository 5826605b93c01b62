"""A task in two halves, which change at different rates: what people write about it, and its code."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from specgap.model import Document, Level, Place, ResultFiles, SpecgapError, Waiver
from specgap.rules import Rule
from specgap.trees.files import Files
from specgap.trees.limits import too_large
from specgap.trees.overlay import Change, Overlay
from specgap.trees.tree import Tree

MAX_TEXT = 1 << 20
MAX_BRACKETS = 20_000
"""Each may start a link, which the Markdown parser looks for up to 20 levels deep."""


class Setting(NamedTuple):
    """A value in a manifest. A path in it starts from the manifest's folder."""

    value: str
    place: Place

    @property
    def folder(self) -> Path:
        return self.place.file.parent


@dataclass(frozen=True)
class Dataset:
    """What a benchmark's own files leave out: the `[dataset]` table."""

    text: tuple[str, ...] | None = None
    repo: Setting | None = None
    repos: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """How to run the tests: the `[run]` table, whose schema says what each key means."""

    tool: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    packages: tuple[str, ...] = ()
    command: str | None = None
    results: str | None = None
    build: str | None = None
    setup: str | None = None
    timeout: int | None = None
    memory: int | None = None
    image: str | None = None
    workdir: str | None = None


@dataclass(frozen=True)
class Recorded:
    """An `[[obligation]]` table, whose schema says what each key means."""

    text: str
    place: Place
    id: str | None = None
    task: str | None = None
    check: Path | None = None
    mutant: Path | None = None
    dismissed: str | None = None


@dataclass(frozen=True)
class Settings:
    """What the manifests in and above a task's folder say."""

    waivers: tuple[Waiver, ...] = ()
    levels: Mapping[str, Level] = field(default_factory=dict)
    dataset: Dataset = field(default_factory=Dataset)
    run: Run = field(default_factory=Run)
    obligations: tuple[Recorded, ...] = ()
    catalogues: tuple[Setting, ...] = ()
    result_files: ResultFiles | None = None

    def level(self, rule: Rule) -> Level:
        return self.levels.get(rule.name, rule.severity)


@dataclass(frozen=True)
class Brief:
    """`scored` maps each id to where it is written, if a person typed it. None scores every test.

    `more_text` is what else the solver is shown, and `after` has the tasks just before it in a chain.
    `failing` are the scored tests that fail without a solution, if the task says which those are.
    """

    id: str
    text: Document
    settings: Settings
    addendum: Document | None = None
    scored: Mapping[str, Place | None] | None = None
    strip_comments: bool = False
    more_text: tuple[Document, ...] = ()
    after: tuple["Source", ...] = ()
    image: str | None = None
    """The Docker image that the benchmark names for it."""
    failing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for document in filter(None, (self.text, self.addendum, *self.more_text)):
            place = Place(document.file) if document.file else None
            if len(document.text) > MAX_TEXT:
                raise SpecgapError(f"the text is {too_large(MAX_TEXT)}", place)
            if document.text.count("[") > MAX_BRACKETS:
                raise SpecgapError(f"the text has more `[` than the limit of {MAX_BRACKETS:,}", place)


@dataclass(frozen=True, eq=False)
class Code:
    """`problems` are the parts of patches that did not apply.

    The solution `is_draft` if it is whatever the author has changed so far. The `mixed` files hold both
    product code and tests: they are in both changes, and each copy has the tests.
    """

    base: Tree
    tests: Change
    solution: Change | None
    problems: tuple[SpecgapError, ...] = ()
    is_draft: bool = False
    mixed: frozenset[str] = frozenset()

    @cached_property
    def before(self) -> Tree:
        return Overlay(self.base, self.tests)

    @cached_property
    def after(self) -> Tree:
        solution = self.solution or {}
        return Overlay(self.base, {**solution, **self.tests, **{path: solution[path] for path in self.mixed}})


class Origin(NamedTuple):
    """The repository `owner/name` that a task starts from, and its address if the task has one.

    Each of the `tags` is one more commit that it needs, by all the names that it may have. A commit that is
    not there may be in the repository `fallback`, and otherwise `advice` says how to get it.
    """

    name: str
    revisions: tuple[str, ...]
    url: str | None = None
    tags: tuple[tuple[str, ...], ...] = ()
    fallback: str | None = None
    advice: str | None = None


class Source(Protocol):
    """One stored task. It is small and frozen, can be sent to another process, and reads only when asked."""

    @property
    def home(self) -> Path:
        """Its folder or data file."""

    @property
    def manifest(self) -> Path:
        """The file that its waivers go in, which need not exist."""

    @property
    def default_id(self) -> str:
        """What to call it if it cannot be read."""

    @property
    def record(self) -> Place | None:
        """Its row, if it is one of several in a data file."""

    def origin(self, files: Files) -> Origin | None:
        """None if its base is a folder, or a repository at a path."""

    def brief(self, files: Files) -> Brief: ...

    def code(self, files: Files, repos: Path | None) -> Code: ...


@runtime_checkable
class FolderSource(Source, Protocol):
    """A task whose parts are files, which are edited in place."""

    def without_scored(self, files: Files, ids: Set[str]) -> Mapping[Path, str]:
        """The new texts of the files that list any of these as scored tests. All else in them is kept."""

    def failing(self, files: Files) -> Sequence[str] | None:
        """The tests that fail without a solution. None if it does not say which those are."""
