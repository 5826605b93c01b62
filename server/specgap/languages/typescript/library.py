"""The generic types and functions, of the language and of well-known libraries, that values pass through."""

import re
from dataclasses import replace

from specgap.languages.typescript import annotations, calls, members, standard, values
from specgap.languages.typescript.shapes import (
    ELSEWHERE,
    FOREIGN,
    NOTHING,
    UNKNOWN,
    Doubt,
    Env,
    Generic,
    Lack,
    Lazy,
    Lookup,
    Loose,
    Member,
    Native,
    Shape,
    Text,
    Wrapper,
    across,
    array,
    parts,
    several,
)
from specgap.languages.typescript.sites import Site

_CONTAINERS = {
    **dict.fromkeys(("Array", "ReadonlyArray", "ArrayLike", "Iterable", "AsyncIterable"), "Array"),
    **dict.fromkeys(("IterableIterator", "Generator", "AsyncGenerator", "Set", "ReadonlySet"), "Array"),
    **dict.fromkeys(("Map", "ReadonlyMap", "WeakMap"), "Map"),
    **dict.fromkeys(("Promise", "PromiseLike"), "Promise"),
    **{name: name for name in ("Record", "Pick", "Omit")},
}
_SAME = frozenset({"Partial", "Required", "Readonly", "NonNullable", "NoInfer", "PropsWithChildren"})
_LIKE = re.compile(r"Exclude|Extract|Simplify|\w*(?:Mock|Stub|Partial|Readonly|Writable|Mutable)\w*")
_COMPONENTS = frozenset({"FC", "VFC", "FunctionComponent", "ComponentType"})
_PASS_ON = frozenset({"freeze", "seal", "structuredClone", "cloneDeep", "memo", "forwardRef", "observer"})
_WRAP = frozenset({"mocked", "fn", "promisify", "withRouter"})
_ONE = frozenset({"at", "find", "findLast", "pop", "shift"})
_MANY = frozenset({"concat", "filter", "reverse", "slice", "sort", "splice", "toSorted", "values"})
_EACH = frozenset({"every", "findIndex", "flatMap", "forEach", "some"})


def named_type(name: str, arguments: tuple[Shape, ...]) -> Shape:
    """A type that the project does not declare."""
    first = arguments[0] if arguments else None
    if first is None:
        return FOREIGN
    if name in _CONTAINERS:
        return Generic(_CONTAINERS[name], arguments)
    if name in _SAME or _LIKE.fullmatch(name):
        return first if name in _SAME else Loose(first)
    if name in _COMPONENTS:
        return Native((first,))
    match name:
        case "Awaited":
            return awaited(first)
        case "ReturnType":
            return calls.result_of(first)
        case "InstanceType":
            return calls.instance(first, ())
        case "Parameters":
            return Generic("Tuple", tuple(Lazy(calls.parameter_of, first, at) for at in range(4)))
        case "ComponentProps" | "ComponentPropsWithoutRef" | "ComponentPropsWithRef":
            return Loose(calls.props_of(first))
        case "RefObject" | "MutableRefObject":
            return Wrapper("current", first)
    return FOREIGN


def result(call: Site, env: Env) -> Shape | None:
    """What a call of a function that the project does not declare gives, if that is known."""
    name, callee = call.called, call.callee
    written = annotations.arguments_of(call, env)
    given = [Lazy(values.value, argument, env) for argument in call.arguments]
    owner = callee.text.partition(".")[0] if callee and callee.kind == "member_expression" and name else ""
    if call.kind == "new_expression":
        return Loose(given[0]) if name == "Proxy" and given else named_type(name, written)
    if written and name in ("forwardRef", "memo"):
        return Native((written[-1],))
    if written and _LIKE.fullmatch(name.title()):
        return Loose(written[0])
    if written and name in ("createRef", "useRef"):
        return Wrapper("current", written[0])
    if not given:
        return None
    if name in _PASS_ON or (owner, name) == ("Object", "create"):
        return several([given[0], FOREIGN]) if name in ("memo", "forwardRef", "observer") else given[0]
    if name in _WRAP:
        return Loose(given[0])
    if members.MIXES_IN.fullmatch(name) and owner in ("Object", "_", ""):
        return several(given)
    match owner, name:
        case "Promise", "resolve":
            return Generic("Promise", (given[0],))
        case "Promise", "all":
            return Generic("Promise", (across(given[0], _all_awaited),))
        case "Array", "from" if len(given) == 1:
            return array(element(given[0]))
        case "JSON", "parse":
            return UNKNOWN
        case _, "createStubInstance":
            return Loose(calls.instance(given[0], ()))
        case _, "renderHook":
            return Wrapper("result", Wrapper("current", Lazy(calls.result_of, given[0])))
    return None


def look_up(generic: Generic, name: str) -> Lookup:
    first, second = generic.at(0), generic.at(1)
    if generic.name.endswith("Component") and name in ("props", "state"):
        return Lack(Doubt.OPEN, first if name == "props" else second)
    if generic.name in standard.BASES:
        return ELSEWHERE if name in standard.BASES[generic.name] else Lack(Doubt.NONE)
    if generic.name in ("Record", "Pick", "Omit"):
        keys = parts(first if generic.name == "Record" else second)
        listed = [key.site for key in keys if isinstance(key, Text) and key.site.word == name]
        is_whole = all(isinstance(key, Text) for key in keys)
        if generic.name == "Record":
            return Member(tuple(listed), shape=second) if listed else Lack(Doubt.OPEN, second)
        found = members.look_up(first, name)
        is_left_out = bool(listed) if generic.name == "Omit" else is_whole and not listed
        return Lack(Doubt.OPEN) if is_left_out and isinstance(found, Member) else found
    method = _method(generic, name)
    return replace(ELSEWHERE, shape=method) if method else ELSEWHERE


def awaited(shape: Shape) -> Shape:
    return across(shape, _awaited)


def element(shape: Shape, index: int | None = None) -> Shape:
    """What indexing or iterating gives."""
    return across(shape, _element, index)


def _method(generic: Generic, name: str) -> Shape | None:
    if generic.name == "Promise":
        takes = (Native((generic.at(0),)),)
        if name == "then":
            return Native(takes, lambda given: Generic("Promise", (Lazy(calls.result_of, given),)))
        return Native(result=generic) if name == "finally" else None
    if generic.name == "Map":
        value = generic.at(1)
        return {"get": Native(result=value), "values": Native(result=array(value))}.get(name)
    item = element(generic)
    takes = (Native((item,)),)
    if name == "map":
        return Native(takes, lambda given: array(Lazy(calls.result_of, given)))
    if name in _ONE | _MANY | _EACH:
        # A type guard may narrow what `find` and `filter` give.
        return Native(
            takes, Loose(item) if name in _ONE else array(Loose(item)) if name in _MANY else FOREIGN
        )
    return Native((item,)) if name in ("push", "unshift") else None


def _awaited(part: Shape) -> Shape:
    return awaited(part.at(0)) if isinstance(part, Generic) and part.name == "Promise" else part


def _all_awaited(part: Shape) -> Shape:
    if not isinstance(part, Generic):
        return UNKNOWN
    return Generic(part.name, tuple(Lazy(awaited, each) for each in part.arguments))


def _element(part: Shape, index: int | None) -> Shape:
    if not isinstance(part, Generic):
        found = members.look_up(part, "")
        return found.shape if isinstance(found, Lack) and found.doubt == Doubt.OPEN else UNKNOWN
    if part.name == "Tuple":
        return several(part.arguments or [UNKNOWN]) if index is None else part.at(index)
    return {"Array": part.at(0), "Record": part.at(1), "Promise": NOTHING}.get(part.name, UNKNOWN)
