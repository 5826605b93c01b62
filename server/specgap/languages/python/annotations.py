"""Reads an annotation as the values that it describes."""

from collections.abc import Callable

from specgap.languages.python.expressions import quoted_annotation
from specgap.languages.python.facts import (
    MODULE,
    Attribute,
    Call,
    Constant,
    Either,
    Expr,
    Nothing,
    Subscript,
    last_name,
)
from specgap.languages.python.values import (
    UNKNOWN,
    Container,
    File,
    Object,
    Producer,
    Standard,
    Value,
    Values,
    union,
)

TRANSPARENT = frozenset({"annotated", "classvar", "final", "required", "notrequired", "awaitable", "mapped"})
SEQUENCES = frozenset(
    {"list", "set", "frozenset", "deque", "sequence", "mutablesequence", "collection", "iterable", "iterator"}
    | {"generator", "asynciterable", "asynciterator", "asyncgenerator"}
)
MAPPINGS = frozenset({"dict", "defaultdict", "ordereddict", "mapping", "mutablemapping"})
MANAGERS = frozenset({"contextmanager", "abstractcontextmanager", "asynccontextmanager"})
SCALARS = frozenset(f"builtins.{name}" for name in ("str", "bytes", "int", "float", "bool"))


def described(evaluate: Callable[[File, Expr], Values], file: File, annotation: Expr) -> Values:
    def read(expr: Expr) -> Values:
        match expr:
            case Nothing():
                return ()
            case Constant(text):
                return read(quoted_annotation(text, MODULE))
            case Either(options):
                return union(map(read, options))
            case Call(Attribute(left, "__or__"), (right,)):
                return union((read(left), read(right)))
            case Subscript(of, items) if items:
                return generic(of, items)
        return tuple(map(instance, evaluate(file, expr))) or UNKNOWN

    def generic(of: Expr, items: tuple[Expr, ...]) -> Values:
        name = last_name(of).lower()
        if any(isinstance(value, Object) for value in evaluate(file, of)):
            return read(of)
        if name in ("optional", "union"):
            return union(map(read, items))
        if name in TRANSPARENT:
            return read(items[0])
        if name in SEQUENCES:
            return (Container((read(items[0]),)),)
        if name in MAPPINGS:
            return (Container((read(items[-1]),), read(items[0])),)
        if name in MANAGERS:
            return (Producer(read(items[0])),)
        match name:
            case "tuple":
                return (Container(tuple(map(read, items))),)
            case "callable":
                return (Producer(read(items[-1])),)
            case "type":
                classes = read(items[0])
                return tuple(
                    Object(c.site, False, False) if isinstance(c, Object) else UNKNOWN[0] for c in classes
                )
        return UNKNOWN

    def instance(value: Value) -> Value:
        if isinstance(value, Object) and not value.instance:
            return Object(value.site, instance=True, exact=False)
        return value if isinstance(value, Standard) and value.name in SCALARS else UNKNOWN[0]

    return read(annotation)
