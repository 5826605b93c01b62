"""The facts of a file: its items, and its types and expressions as far as they decide what a name means.

A term stands for a type: the one that it names, or that of its value. References are left out, and a local
variable is replaced by the term that it was bound to. None is a term about which nothing is known.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from specgap.languages.rust.attributes import PLAIN, Marks
from specgap.languages.rust.snippets import Name, Snippet

Space = Literal["type", "value", "macro", "any"]
Role = Literal["type", "value", "call", "pattern", "macro", "derive", "import"]
Form = Literal[
    "fn", "const", "static", "struct", "enum", "trait", "alias", "mod", "macro",
    "variant", "field", "impl", "use", "glob", "crate", "call",
]  # fmt: skip


class Segment(NamedTuple):
    """`bindings` are the `Item = T` among its type arguments."""

    name: Name
    arguments: "tuple[Term, ...]" = ()
    bindings: "tuple[tuple[str, Term], ...]" = ()


@dataclass(eq=False, slots=True)
class Block:
    """A block that declares items."""

    parent: "Block | None"
    items: "list[Item]"


@dataclass(eq=False, slots=True)
class Path:
    """`a::b`. It `is_global` with a leading `::`, and `<T>::b` has `T` as its `qualifier`."""

    segments: tuple[Segment, ...]
    role: Role
    block: Block | None = None
    is_global: bool = False
    qualifier: "Shape | None" = None

    @property
    def last(self) -> str:
        return self.segments[-1].name.text


@dataclass(eq=False, slots=True)
class Shape:
    """A type that the language has syntax for, by the name that `standard.py` knows it under."""

    head: str
    arguments: "tuple[Term, ...]" = ()


@dataclass(eq=False, slots=True)
class Call:
    source: "Term"
    arguments: "tuple[Term, ...]"


@dataclass(eq=False, slots=True)
class Select:
    """A method call, or a field if there are no `arguments`. A key of a literal or a pattern is a field."""

    source: "Term"
    segment: Segment
    block: Block | None
    arguments: "tuple[Term, ...] | None" = None


@dataclass(eq=False, slots=True)
class Derived:
    """What an operator makes of a value: `?`, `[]`, `*`, `for`, `await`, or the name of its trait."""

    source: "Term"
    operator: str


@dataclass(eq=False, slots=True)
class Part:
    """What a pattern binds of a value: a field of what `pattern` names, or else of a tuple."""

    source: "Term"
    pattern: Path | None
    key: str


@dataclass(eq=False, slots=True)
class Given:
    """A parameter of a closure that is passed to a method of `source`."""

    source: "Term"
    method: str


@dataclass(eq=False, slots=True)
class Either:
    """Terms for one type, the surest first."""

    choices: "tuple[Term, ...]"


Term = Path | Shape | Call | Select | Derived | Part | Given | Either | None
Mention = Path | Select


@dataclass(eq=False, slots=True)
class Body:
    """What an item's code mentions. A macro may give its own meaning to the `loose` words.

    `unread` is where the code nests too deeply to follow.
    """

    mentions: list[Mention] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    loose: set[str] = field(default_factory=set)
    unread: Name | None = None


@dataclass(eq=False, slots=True)
class Item:
    """A declaration, an import or a macro call. `visibility` is as written, with no spaces.

    `type` is a function's result, a value's type, an alias's target, an impl's type, or the path of an
    import. `bounds` are a trait's supertraits or an impl's trait. `head` is its text up
    to its body. `code` is all of a function or a constant, or what is in the brackets of a macro or a call.
    """

    name: Name
    form: Form
    visibility: str = ""
    marks: Marks = field(default_factory=lambda: PLAIN)
    generics: dict[str, tuple[Term, ...]] = field(default_factory=dict)
    parameters: tuple[Term, ...] = ()
    has_self: bool = False
    is_async: bool = False
    type: Term = None
    bounds: tuple[Term, ...] = ()
    members: "list[Item] | None" = None
    mentions: list[Mention] = field(default_factory=list)
    head: Snippet | None = None
    code: Snippet | None = None
    value: str | None = None
    body: Body | None = None
