"""What is kept of a file once its syntax tree is gone.

Facts compare by identity, so that they are cheap keys for what is worked out from them. Positions are byte
offsets, counted anew in each piece (see `pieces.py`). A scope is known by the position at which it starts,
but a class outside any piece by a number below `MODULE`.
"""

from typing import Literal, TypeAlias

from msgspec import Struct, field

from specgap.model import Span

MODULE = -1
END = 1 << 128
PIECE_BITS = 32
"""The bits of a position above these hold the number of its piece, if it is in one."""


class Fact(Struct, frozen=True, eq=False, gc=False):
    """Facts form no cycles, so the garbage collector is spared them."""


class Opaque(Fact, frozen=True):
    """An expression whose value is not followed."""


class Nothing(Fact, frozen=True):
    """`None`, which adds nothing to what a variable may hold."""


class Constant(Fact, frozen=True):
    """A literal. `text` is a plain string's content, or `True` or `False`."""

    text: str = ""


class Name(Fact, frozen=True):
    name: str
    scope: int
    at: int


class Attribute(Fact, frozen=True):
    of: "Expr"
    name: str


class Call(Fact, frozen=True):
    """Arguments are kept only for the few callees whose result depends on them."""

    of: "Expr"
    arguments: "tuple[Expr, ...]" = ()
    keywords: "dict[str, Expr]" = field(default_factory=dict)


class Subscript(Fact, frozen=True):
    of: "Expr"
    items: "tuple[Expr, ...]"


class Items(Fact, frozen=True):
    """A list, tuple or set."""

    items: "tuple[Expr, ...]"


class Element(Fact, frozen=True):
    """What iterating or unpacking gives."""

    of: "Expr"
    position: int | None = None


class Entered(Fact, frozen=True):
    """What `with ... as` gives."""

    of: "Expr"


class Either(Fact, frozen=True):
    options: "tuple[Expr, ...]"


class Typed(Fact, frozen=True):
    annotation: "Expr"
    value: "Expr | None" = None


class Imported(Fact, frozen=True):
    """A module, or a name from it. `level` counts the leading dots."""

    module: tuple[str, ...]
    level: int = 0
    name: str | None = None


class Defined(Fact, frozen=True):
    """A function or class statement."""

    scope: int


class Argument(Fact, frozen=True):
    """What a function is given for one of its parameters."""

    scope: int
    name: str
    annotation: "Expr | None" = None
    default: "Expr | None" = None


Expr: TypeAlias = (
    Opaque
    | Nothing
    | Constant
    | Name
    | Attribute
    | Call
    | Subscript
    | Items
    | Element
    | Entered
    | Either
    | Typed
    | Imported
    | Defined
    | Argument
)

OPAQUE = Opaque()


class Binding(Fact, frozen=True):
    """A name gets a value at `at`, and is sure to have got it up to `until`, the end of its block."""

    value: Expr
    at: int = 0
    until: int = 0
    annotation: str | None = None
    literal: str | None = None


class Forward(Fact, frozen=True):
    """A call that is given `**kwargs`, and the keywords that it spells out beside them."""

    callee: Expr
    keywords: frozenset[str]


class Rest(Fact, frozen=True):
    """Where a function's `**kwargs` go. They have `escaped` if any use of them is not understood."""

    read: frozenset[str]
    forwards: tuple[Forward, ...]
    escaped: bool
    annotation: Expr | None


class Scope(Fact, frozen=True, kw_only=True):
    """`damaged` holds the words of its statements that have syntax errors."""

    name: str = ""
    parent: int = MODULE
    names: dict[str, list[Binding]] = field(default_factory=dict)
    damaged: set[str] = field(default_factory=set)
    decorators: tuple[Expr, ...] = ()
    signature: str | None = None
    broken: bool = False


class Function(Scope, frozen=True, kw_only=True):
    parameters: tuple[str, ...]
    keywords: frozenset[str]
    rest: Rest | None
    returns: Expr | None
    summary: str
    calls_super: bool
    is_unimplemented: bool
    results: list[Expr] = field(default_factory=list)
    yields: list[Expr] = field(default_factory=list)

    def takes(self, keyword: str) -> bool:
        return keyword in self.keywords or (self.rest is not None and keyword in self.rest.read)


class Class(Scope, frozen=True, kw_only=True):
    """`attributes` are set through `self`. A `dynamic` class also sets some whose names are computed."""

    bases: tuple[Expr, ...]
    metaclass: Expr | None = None
    dynamic: bool = False
    attributes: dict[str, list[Binding]] = field(default_factory=dict)


class Outline(Fact, frozen=True):
    """What a file declares.

    `exports` is `__all__`, if that is spelt out. A `dynamic` module binds names that its source does not
    show. `suspect` holds every word that a syntax error may have put in the wrong scope. `starts` has the
    position of each piece, by its number.
    """

    scopes: dict[int, Scope | Function | Class]
    imports: tuple[Imported, ...]
    stars: tuple[Imported, ...]
    exports: frozenset[str] | None
    dynamic: bool
    suspect: frozenset[str]
    error: Span | None
    starts: dict[int, int]

    def place(self, name: Name) -> int:
        """A name's position among the bindings of its scope. A piece's header is evaluated outside it."""
        piece = name.at >> PIECE_BITS
        return name.at if piece == name.scope >> PIECE_BITS else self.starts.get(piece, name.at)


Role = Literal["module", "starred", "read", "call", "store", "override", "keyword"]


class Unit(Struct, frozen=True):
    """A statement of a module or class, by the name that it binds: the grain at which tests reach code."""

    scope: int
    name: str


class Reference(Fact, frozen=True):
    """A use of `name`. `of` is the imported module, the receiver, the callee, or a `starred` name itself.

    An `eager` one is evaluated when its file is imported. A `dotted` one leads on to more of a mock's target.
    """

    name: str
    span: Span
    role: Role
    of: Expr
    units: tuple[Unit, ...]
    eager: bool
    dotted: bool = False


class Mentions(Fact, frozen=True):
    """The names, attributes and fixtures that a unit refers to."""

    unit: Unit
    names: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    fixtures: set[str] = field(default_factory=set)

    def joined(self, other: "Mentions") -> "Mentions":
        return Mentions(
            self.unit,
            self.names | other.names,
            self.attributes | other.attributes,
            self.fixtures | other.fixtures,
        )


class Uses(Fact, frozen=True):
    """What a part of a test-side file refers to.

    It `invents` the attributes that it sets, or hands to a mock. `calls` are the bare names that it calls.
    `replaces` has the attributes that it patches or sets on another object, each with the units that do so.
    `helper_calls` are those of the file's own functions.
    """

    references: tuple[Reference, ...]
    mentions: tuple[Mentions, ...]
    invents: frozenset[str]
    calls: frozenset[str] = frozenset()
    replaces: dict[str, set[Unit]] = field(default_factory=dict)
    helper_calls: dict[str, list[Call]] = field(default_factory=dict)


def last_name(expr: Expr | None) -> str:
    """`fixture` for `pytest.fixture(scope="module")`."""
    while isinstance(expr, Call | Subscript):
        expr = expr.of
    return expr.name if isinstance(expr, Name | Attribute) else ""


def strings(expr: Expr) -> list[str]:
    """The names in `"a, b"` or `["a", "b"]`."""
    items = expr.items if isinstance(expr, Items) else (expr,)
    return [
        name for item in items if isinstance(item, Constant) for name in item.text.replace(",", " ").split()
    ]


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_class_name(name: str) -> bool:
    return name.lstrip("_")[:1].isupper()
