"""The data that every layer shares. All of it is frozen, and none of it does I/O."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

Kind = Literal[
    "function",
    "method",
    "type",
    "field",
    "constant",
    "variable",
    "variant",
    "macro",
    "parameter",
    "module",
    "name",
    "literal",
    "file",
    "mock",
    "signature",
    "behaviour",
]
Confidence = Literal["certain", "likely", "possible"]
Severity = Literal["error", "warning", "hint"]
Level = Severity | Literal["off"]
Missing = Literal["unknown", "fail"]
Standing = Literal["gap", "waived", "stated", "free"]

CONFIDENCES: tuple[Confidence, ...] = ("certain", "likely", "possible")
NOT_NAMES: tuple[Kind, ...] = ("literal", "file", "mock", "signature", "behaviour")


def sort_of(kind: str) -> str:
    """What keeps needs of one spelling apart. All names are of one sort, except for keyword arguments."""
    return kind if kind in NOT_NAMES else "=" * (kind == "parameter")


class Span(NamedTuple):
    """A stretch of text. Lines and columns start at 1, columns count code points, the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int

    def touches(self, other: "Span") -> bool:
        return self[:2] <= other[2:] and other[:2] <= self[2:]


@dataclass(frozen=True, slots=True)
class Place:
    """A span in a file that the user can open. Without a span it means the whole file."""

    file: Path
    span: Span | None = None

    def __str__(self) -> str:
        name = self.file.relative_to(Path.cwd()) if self.file.is_relative_to(Path.cwd()) else self.file
        return f"{name}:{self.span.line}" if self.span else str(name)


class SpecgapError(Exception):
    """Bad input, with the file that it is in."""

    def __init__(self, cause: str, place: Place | None = None) -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


@contextmanager
def placed(place: Place) -> Iterator[None]:
    """An error that has no place gets this one."""
    try:
        yield
    except SpecgapError as error:
        raise SpecgapError(error.cause, error.place or place) from error


class Wording(NamedTuple):
    """How a need that is not a name is put in words.

    Its interface line says that the code "must `verb` the `noun`" with the need's name, then the `detail`.
    `subject` is the need as a phrase ("the message `No such file`"), `fault` the warning, `reason` its
    evidence, and `advice` what else the author could do about it.
    """

    verb: str
    noun: str
    subject: str
    fault: str
    reason: str
    detail: str = ""
    advice: str = ""


@dataclass(frozen=True, slots=True)
class Symbol:
    """Something that code declares or does, described from where the tests reach it.

    `module` is the repo-relative path, without extension, of the module or package in which the tests
    look for it ("." for the root). `home` is the same place as a solver would write it: `rest/handler`,
    `click.utils`. A module's `name` and `module` are both its own path.

    `owner` is the bare name of a member's type, or of a parameter's callable (the class, for a
    constructor). `scope` is the class around an owner that is itself a method.

    `signature` is one line, with no body and no default values; a module's is that of a default export
    which the tests import. `value` is the source text of a constant's literal. A module `holds` the
    stated names that the tests look for in it, if it is a need only for their sake.

    The kinds from `literal` on are not names, and have a `wording`. Their `module` is where the solution
    supplies them. Their `home` is empty, and they have no `owner`, if the tests do not care where that is.
    """

    name: str
    kind: Kind
    module: str
    home: str
    owner: str | None = None
    scope: str | None = None
    signature: str | None = None
    value: str | None = None
    holds: tuple[str, ...] = ()
    wording: Wording | None = None

    @property
    def key(self) -> tuple[str, ...]:
        """What makes two symbols the same need. A constructor's keyword is not its class's attribute."""
        return (self.module, self.scope or "", self.owner or "", self.name, sort_of(self.kind))

    @property
    def folder(self) -> str:
        """Its module as a path in a tree, where the root is empty."""
        return "" if self.module == "." else self.module

    @property
    def word(self) -> str:
        """The identifier as code has it: for a module, the last segment of its path."""
        return self.name if self.wording else self.name.rpartition("/")[2]

    @property
    def label(self) -> str:
        """The name for a message: `valueSSE`, `Pool.Reset`, `retry(jitter=)`."""
        if self.kind == "parameter":
            return f"{self.owner}({self.name}=)"
        return f"{self.owner}.{self.name}" if self.owner and not self.wording else self.name


class Container(Protocol):
    """A file of which the solver reads only a part, such as one YAML value."""

    @property
    def text(self) -> str:
        """The whole file."""

    def offset(self, at: int) -> int:
        """Where in the file an offset of the part is."""

    def holding(self, part: str) -> str:
        """The whole file, with this in place of the part."""


@dataclass(frozen=True, slots=True)
class Document:
    """Text that the solver reads. `file` is None if it is a field of a row, which is not edited in place."""

    text: str
    file: Path | None
    container: Container | None = None


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A span in a named text, its first line, and where the user can open it, if anywhere."""

    path: str
    span: Span
    line: str
    place: Place | None


@dataclass(frozen=True, slots=True)
class Waiver:
    name: str
    reason: str
    place: Place
    module: str | None = None
    owner: str | None = None
    rule: str | None = None
    task: str | None = None


class Misnaming(NamedTuple):
    """A word that the text has instead of a needed name, and everywhere that it stands."""

    word: str
    places: tuple[Excerpt, ...]


class Inherited(NamedTuple):
    """A gap of an earlier task, how many of this task's scored tests it blocks, and their ids if listed."""

    task: str
    symbol: Symbol
    blocked_tests: int
    blocked_ids: tuple[str, ...] = ()


class Reach(NamedTuple):
    """A later task in a chain, and how many of its scored tests a gap still blocks."""

    task: str
    blocked_tests: int


@dataclass(frozen=True, slots=True)
class Proof:
    """What became of the tests when the solution was changed in one gap alone.

    `witness` is that change, as a patch on the solved code. `reason` says why the gap is `unchecked`, or what
    was changed. `failed` and `predicted` are the runner's ids of scored tests that the solution passes.
    """

    status: Literal["confirmed", "refuted", "unchecked"]
    reason: str
    failed: tuple[str, ...] = ()
    predicted: tuple[str, ...] = ()
    witness: str | None = None


class Failures(NamedTuple):
    """In how many of the runs any of a gap's tests failed, and how many of those tests' results did."""

    failed_runs: int
    runs: int
    failed_results: int
    results: int


@dataclass(frozen=True, slots=True)
class Need:
    """Something that the tests use and the base lacks.

    `passage` is the text that states it or, for one that is not stated, the text that is most about it.
    `plain_word` says that the passage has the name, but only as an ordinary word. `evidence` is a
    sentence on the convention or the earlier task that settles it. `blocks` are the positions, among the
    tests of the report's roster, of those that fail without it.
    """

    symbol: Symbol
    status: Literal["gap", "text", "convention", "earlier-task", "waived"]
    rule: str
    severity: Severity
    confidence: Confidence
    uses: tuple[Excerpt, ...]
    tests: tuple[str, ...]
    blocked_tests: int
    interface: str
    passage: Excerpt
    plain_word: bool = False
    waiver: Waiver | None = None
    misnamed: Misnaming | None = None
    evidence: str | None = None
    reach: tuple[Reach, ...] = ()
    proof: Proof | None = None
    blocks: tuple[int, ...] = ()
    failures: Failures | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """Something to tell the author that is not a need."""

    rule: str
    severity: Severity
    message: str
    place: Place


@dataclass(frozen=True, slots=True)
class Unchecked:
    """A source file that was not understood, or not all of it."""

    path: str
    reason: str
    span: Span | None = None


@dataclass(frozen=True, slots=True)
class Unit:
    """The test files that are built together, and how many scored tests their gaps block."""

    name: str
    paths: frozenset[str]
    blocked_tests: int


@dataclass(frozen=True, slots=True)
class Listed:
    """A test, with the keys that an id may find it by. It is `stated` if it needs only settled names."""

    path: str
    name: str
    keys: tuple[str, ...]
    standing: Standing = "free"
    declared: bool = True


@dataclass(frozen=True, slots=True)
class Suite:
    """All the tests of one unit. `suffix` is the first of its language's."""

    name: str
    suffix: str
    has_new_tests: bool
    tests: tuple[Listed, ...]


@dataclass(frozen=True, slots=True)
class Roster:
    """What run results are matched to. A row whose tests need nothing new has no `units`.

    `scored` is None if every test counts, and `failing` are the scored ids that fail without a solution.
    """

    units: tuple[Suite, ...] = ()
    scored: tuple[str, ...] | None = None
    failing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ResultFiles:
    """Where run results are, whether a missing one is a failure, and the manifest's key that says so."""

    paths: tuple[Path, ...]
    missing: Missing = "unknown"
    place: Place | None = None


class Tally(NamedTuple):
    """How much of a task's run results was used: ids that name no test and missing results were not."""

    runs: int
    tests: int
    unmatched_ids: int
    missing_results: int


@dataclass(frozen=True, slots=True)
class WrittenLine:
    """An interface line in the addendum, by offsets. `fresh` is what it should say; None if it should go."""

    start: int
    end: int
    fresh: str | None


@dataclass(frozen=True, slots=True)
class Addendum:
    """Where interface lines go: a file of their own, or a section of the text."""

    document: Document
    is_section: bool
    strip_comments: bool
    lines: tuple[WrittenLine, ...]


@dataclass(frozen=True, slots=True)
class Report:
    """One task's audit. `home` is its folder or data file, and `manifest` is where its waivers go.

    `blocked_tests` counts those of the `scored_tests` that any gap blocks, and `blocked_ids` are their ids if
    the task lists any. `is_complete` says that there were tests and that no need of theirs can have been
    missed. `record` is the task's row in a data file, and `after` has the ids of the tasks just before it.
    `earlier` has the keys of all the tasks before it.
    """

    id: str
    home: Path
    manifest: Path
    errors: tuple[SpecgapError, ...] = ()
    needs: tuple[Need, ...] = ()
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    units: tuple[Unit, ...] = ()
    blocked_tests: int = 0
    text: Document | None = None
    addendum: Addendum | None = None
    waivers: tuple[Waiver, ...] = ()
    used_waivers: frozenset[Waiver] = frozenset()
    stale_waiver_level: Level = "off"
    is_complete: bool = False
    scored_tests: int = 0
    blocked_ids: tuple[str, ...] = ()
    repository: str | None = None
    record: Place | None = None
    after: tuple[str, ...] = ()
    earlier: frozenset[tuple[Path, str]] = frozenset()
    inherited: tuple[Inherited, ...] = ()
    roster: Roster = Roster()
    result_files: ResultFiles | None = None
    suspect_test_level: Level = "off"
    tally: Tally | None = None

    @property
    def key(self) -> tuple[Path, str]:
        return self.home, self.id

    @property
    def gaps(self) -> tuple[Need, ...]:
        return tuple(need for need in self.needs if need.status == "gap")

    @property
    def status(self) -> Literal["error", "gaps", "incomplete", "clean"]:
        if self.errors:
            return "error"
        return "gaps" if self.gaps else "incomplete" if self.unchecked else "clean"
