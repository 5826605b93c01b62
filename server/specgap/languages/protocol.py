"""What the audit asks of a language.

The audit opens a `Program` on the base with the tests laid over it and, if there is a solution, another on
the solved code with the same tests. It resolves each reference of the test files in both, and compares:

| base         | solution                | need                                   |
|--------------|-------------------------|----------------------------------------|
| found        | not asked               | none                                   |
| missing      | found, with a symbol    | `base.unmet(found)`, else the base's   |
| cannot tell  | found, with a symbol    | `base.unmet(found)`, if there is one   |
| missing      | there is no solution    | the base's answer, at its confidence   |
| missing      | cannot tell             | the base's answer, as `possible`       |
| not found    | missing                 | that answer; `possible` unless a draft |
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from specgap.languages.calling import Calling
from specgap.languages.disk import Disk
from specgap.languages.doubles import Doubles
from specgap.languages.sketch import Dialect, Node
from specgap.model import Confidence, Kind, Span, Symbol
from specgap.trees.tree import Tree

if TYPE_CHECKING:
    from specgap.languages.mutating import Mutating
    from specgap.languages.renaming import Renamer
    from specgap.languages.scripting import Scripting


class Reference(Protocol):
    """One use of one name in a file. It can be resolved in any tree that has the file."""

    @property
    def name(self) -> str:
        """The identifier, or the last segment of an import path."""

    @property
    def span(self) -> Span: ...


@dataclass(frozen=True, slots=True)
class Found:
    """The name resolves. `symbol` is None if it is a local, a built-in or a dependency's.

    `through` is the same symbol, owned by the type that the test holds, where that type inherits or
    embeds it from another.
    """

    symbol: Symbol | None = None
    through: Symbol | None = None


@dataclass(frozen=True, slots=True)
class Missing:
    """Every place that could supply the name is known, and none does. `symbol` is what the use shows."""

    symbol: Symbol
    confidence: Confidence = "certain"


@dataclass(frozen=True, slots=True)
class CannotTell:
    """Never a warning. `damaged` is the file whose syntax error stands in the way, if that is the cause."""

    damaged: str | None = None


Answer = Found | Missing | CannotTell


class Test(NamedTuple):
    """One test. `name` is what reports show, and `keys` are all that `TestId.keys` may find it by.

    A test that is not `declared` stands for the tests of its file that cannot be seen in the source
    (generated, or inherited from a dependency). It counts only through the scored ids that land on it.
    """

    path: str
    name: str
    keys: tuple[str, ...]
    declared: bool = True


@dataclass(frozen=True, slots=True)
class TestId:
    """A scored id, as one language reads it.

    The first of `keys` that any test has decides which tests it means. `variant` is its subtest or
    parameters. `word` is an identifier that the test's source must hold, if the id has one.
    """

    keys: tuple[str, ...]
    variant: str = ""
    word: str | None = None


@dataclass(frozen=True, slots=True)
class Impact:
    """The tests that reach a reference, through helpers too, and all those that fail if it is missing."""

    users: frozenset[Test]
    blocked: frozenset[Test]


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A declaration. `yields` is the source text of a callable's result type, or of a value's type."""

    name: str
    kind: Kind
    yields: str | None = None


@dataclass(frozen=True, slots=True)
class Ground:
    """A rule of the language that gives a need its name, once the text asks for `cue`.

    `cue` is a bare identifier: an interface or trait to implement, or a field whose accessor is generated.
    It is None if the need follows whatever the text says, as the old members of a renamed type do.
    `reason` is shown to the author: "`Close` is a method of the interface `io.Closer`".
    """

    cue: str | None
    reason: str
    is_interface: bool = True


class Focus(NamedTuple):
    """The references whose names are among the `words`, and those on the sorted `lines`."""

    words: Set[str]
    lines: Sequence[int] = ()


R = TypeVar("R", bound=Reference)


class Program(Protocol[R]):
    """One language's view of one tree. It reads lazily, and only through that tree."""

    def references(self, path: str, focus: Focus | None = None) -> Sequence[R]:
        """The uses in a test-side file that other code might have to supply: all, or at least the focus."""

    def resolve(self, path: str, reference: R) -> Answer: ...

    def unmet(self, found: Found) -> Symbol | None:
        """What this program lacks of something that the solution declares. None if it has it, or might.

        `found` is the solved program's own answer, which a language may subclass to carry evidence.
        """

    def impact(self, path: str, reference: R) -> Impact:
        """Asked only for references that are needs."""

    def neighbours(self, symbol: Symbol) -> Sequence[Neighbour]:
        """What non-test code already declares where a need would go.

        That is its owner's own members, private fields too, or else the names at the top of its module,
        re-exported ones too.
        """

    def grounds(self, symbol: Symbol, found: Found | None) -> Sequence[Ground]:
        """What could make a need follow from the text. `found` is the solved program's answer, if any."""

    def tests(self, path: str) -> Sequence[Test]:
        """The tests of the build unit that this test-side file is in."""

    def damage(self, path: str) -> Span | None:
        """The file's first syntax error."""


class Language(Protocol[R]):
    suffixes: tuple[str, ...]
    """How the names of its source files end."""
    module_noun: str = "module"
    """What it calls the thing that is imported."""
    parameter_noun: str = "keyword argument"
    """What it calls an argument that is passed by name."""
    spells_names: bool = False
    """Whether a solution can supply a name to a use of unknown type only by writing that name."""
    has_bare_keys: bool = False
    """Whether the keys of a plain object are written as names, without quotes."""
    has_beans: bool = False
    """Whether there is one way to name a field's getter and setter."""

    def is_source(self, path: str) -> bool:
        """Whether this file is code in this language, rather than something else or test data."""

    def is_test(self, path: str) -> bool:
        """Whether this source file's own name marks it as a test."""

    def module_of(self, path: str) -> str:
        """The `Symbol.module` of what this source file declares."""

    def declarable(self, added: Sequence[str], removed: Sequence[str]) -> set[str] | None:
        """Every name that this change of lines could supply. None if it could be any."""
        return None

    def renamer(self, tree: Tree) -> "Renamer":
        """Where solved code writes each name, for a counterfactual."""

    def read_id(self, scored: str) -> TestId: ...

    def with_tests(self, code: bytes, tests: bytes) -> bytes | None:
        """One source file, with the product code of `code` and the inline tests of `tests`.

        The tests keep the lines and columns that they have in `tests`, and a reference taken from either
        file can be resolved in the other. None if `tests` has no inline test code that `code` lacks.
        """
        return None

    def dialect(self, path: str) -> Dialect:
        """How to make a sketch of this source file."""

    def is_private(self, declaration: Node) -> bool:
        """Whether a function or a type in a sketch is kept from other code."""

    def disk(self) -> Disk:
        """Its calls that build paths and look at files."""

    def scripting(self) -> "Scripting":
        """How to write its values and tests."""

    def doubles(self) -> type[Doubles]:
        """How to read the mocks of a test file."""

    def calling(self) -> Calling:
        """How to read the shapes of callables from a sketch."""

    def mutating(self) -> "Mutating":
        """How to find the safeguards in a sketch, and to write code without them."""

    def open(self, tree: Tree, is_solved: bool = False) -> Program[R]:
        """The solved program may answer `Found` on weaker evidence, since `unmet` has the last word."""
