"""Finding a name in a shape: its own members, inherited ones, and those that code assigns or mixes in."""

import re
from collections.abc import Iterator
from dataclasses import replace

from specgap.languages.typescript import (
    annotations,
    calls,
    declarations,
    library,
    modules,
    nodes,
    options,
    outline,
    scopes,
    standard,
    values,
)
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.shapes import (
    ELSEWHERE,
    EMPTY,
    FOREIGN,
    NO_IDEA,
    NOTHING,
    PRIMITIVE,
    UNKNOWN,
    Assigned,
    Declared,
    Doubt,
    Env,
    Function,
    Generic,
    Lack,
    Lazy,
    Lookup,
    Loose,
    Member,
    Module,
    Options,
    Several,
    Shape,
    Text,
    Unlocated,
    Unwritten,
    Wrapper,
    across,
    first_of,
    force,
    loosened,
    parts,
)
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import PROTOTYPE, holder_made, writes

_STANDARD_MODULE = re.compile(r"""["'](?:(?:node:)?events|p?react)["']""")
MIXES_IN = re.compile(r"(?i)assign(?:In)?|extend|mixin|merge(?:Descriptors)?|defaults|defineProperties")


@remembered(NO_IDEA)
def look_up(shape: Shape, name: str) -> Lookup:
    match shape:
        case Lazy():
            return look_up(force(shape), name)
        case Loose(inner):
            return loosened(look_up(inner, name))
        case Several():
            return first_of(look_up(part, name) for part in shape.parts)
        case Module():
            return modules.exported(shape, name)
        case Declared():
            return first_of(_in_declared(shape, name))
        case Assigned():
            return first_of(_in_mixins(shape, name))
        case Options():
            return options.look_up(shape, name)
        case Generic():
            return library.look_up(shape, name)
        case Wrapper() if name == shape.name:
            return Lack(Doubt.OPEN, shape.inner)
        case Unlocated(damaged):
            return Lack(Doubt.OPEN, shape, damaged=damaged)
        case Unwritten(module, None):
            return Lack(Doubt.NONE, Unwritten(module, name), shape)
        case Unwritten():
            return Lack(Doubt.NONE, holder=shape)
    return Lack(Doubt.NONE) if shape is NOTHING else NO_IDEA if shape is UNKNOWN else ELSEWHERE


@remembered(UNKNOWN)
def select(shape: Shape, name: str) -> Shape:
    """The value of `shape.name`."""
    return across(shape, _select, name, shape)


@remembered(UNKNOWN)
def objects_of(shape: Shape) -> Shape:
    """The parts of a union that an object literal could be."""
    return across(shape, _if_object)


@remembered((UNKNOWN,))
def bases(declared: Declared) -> tuple[Shape, ...]:
    found: list[Shape] = []
    for site in declared.sites:
        for base in outline.extended(site):
            if name := _standard(base):
                found.append(Generic(name, annotations.arguments_of(base.up, declared.env)))
            elif site.kind not in nodes.CLASSES:
                found.append(annotations.shape_of(base, declared.env))
            else:
                made = values.value(base, EMPTY)
                arguments = annotations.arguments_of(base.up, declared.env)
                found.append(made if declared.is_static else calls.instance(made, arguments))
    return tuple(found)


def _standard(base: Site) -> str | None:
    """The name of a well-known base class, if it is a global or comes from the module that has it."""
    start, name = base.text.partition(".")[0], base.text.rpartition(".")[2]
    if name not in standard.BASES or base.kind not in nodes.NAMES | nodes.SELECTIONS:
        return None
    first = next(site for site in base.within() if site.text == start or not site.parts)
    for declared in scopes.bindings(first, "any"):
        statement = next(site for site in declared.around() if site.up == site.source.root)
        if not _STANDARD_MODULE.search(statement.text):
            return None
    return name


def _select(part: Shape, name: str, this: Shape) -> Shape:
    found = look_up(part, name)
    if isinstance(found, Member):
        return declarations.value_of(replace(found, env=Env(found.env.types, this)))
    if name == PROTOTYPE:
        return calls.instance(part, ())
    # What one part of several lacks is another's to supply.
    whole = found if part is this else look_up(this, name)
    is_supplied = isinstance(whole, Member) or (
        isinstance(whole.shape, Unwritten) and isinstance(part, Assigned)
    )
    return NOTHING if is_supplied and part is not this else found.shape


def _if_object(part: Shape) -> Shape:
    is_list = isinstance(part, Generic) and part.name in ("Array", "Tuple", "Promise")
    return NOTHING if part is PRIMITIVE or is_list or isinstance(part, Text | Function) else part


def _in_declared(declared: Declared, name: str) -> Iterator[Lookup]:
    if own := tuple(each for site in declared.sites for each in _own(site, declared.is_static).get(name, ())):
        yield Member(own, declared.env)
    for site in declared.sites:
        source = site.source
        yield Lack(
            Doubt.NONE if source.is_typed and ".d." not in source.path else Doubt.UNTYPED,
            holder=None if source.is_test_side else declared,
            damaged=source.damaged_by(name),
        )
        if site.kind in nodes.CLASSES and not source.is_typed:
            holder = holder_made(site) if declared.is_static else (*holder_made(site), PROTOTYPE)
            yield look_up(Assigned(source, holder), name)
        if site.kind == "object":
            spreads = (each.first for each in reversed(site.parts) if each.kind == "spread_element")
            yield from (look_up(values.value(spread, declared.env), name) for spread in spreads)
    yield from (look_up(base, name) for base in bases(declared))
    yield from (_by_index(site, declared.env) for site in declared.sites if _is_open(site, declared))
    if name in standard.OBJECT_MEMBERS or (declared.is_static and name in standard.FUNCTION_MEMBERS):
        yield ELSEWHERE


def _own(site: Site, is_static: bool) -> dict[str, list[Site]]:
    if site.kind in nodes.NAMESPACES:
        return outline.exports(site.field("body") or site).names
    listed = outline.members(site)
    return listed.statics if is_static and site.kind in nodes.CLASSES else listed.names


def _is_open(site: Site, declared: Declared) -> bool:
    """An empty type takes any key. A decorator, or a constructor that returns a proxy, may add any."""
    if site.kind in nodes.CLASSES:
        makers = (name.up for name in outline.members(site).names.get("constructor", ()))
        return outline.members(site).is_open or any(map(outline.returned, makers))
    is_empty = not outline.body_of(site) and not bases(declared) and site.source.is_typed
    return outline.members(site).is_open or is_empty


def _by_index(site: Site, env: Env) -> Lack:
    index = next((member for member in outline.body_of(site) if member.kind == "index_signature"), None)
    return Lack(Doubt.OPEN, Lazy(annotations.shape_of, index and index.field("type"), env))


def _in_mixins(start: Assigned, name: str) -> Iterator[Lookup]:
    """In what is assigned to, and then in all that is mixed into it. Calls may go in a circle."""
    reached: list[Shape] = [start]
    seen = set(reached)
    for shape in reached:
        if not isinstance(shape, Assigned):
            yield look_up(shape, name)
            continue
        yield from _in_assigned(shape, name)
        passed = writes(shape.source.root).passed.get(shape.holder, ())
        mixins = dict.fromkeys(mixin for argument in passed for mixin in _mixed_into(argument))
        reached += [mixin for mixin in mixins if mixin not in seen]
        seen.update(mixins)


def _in_assigned(assigned: Assigned, name: str) -> Iterator[Lookup]:
    source, written = assigned.source, writes(assigned.source.root)
    if targets := written.targets.get((*assigned.holder, name)):
        yield Member(tuple(target.parts[-1] for target in targets))
    for argument in written.passed.get(assigned.holder, ()):
        call = argument.up.up
        if call.called in ("defineProperty", "defineGetter") and call.arguments[0] == argument:
            key = call.arguments[:2][-1]
            if key.string in (name, None):
                yield Member((key,), shape=UNKNOWN) if key.string else NO_IDEA
    computed = written.computed.get(assigned.holder, [])
    doubt = Doubt.UNTYPED if all(map(_is_data, computed)) else Doubt.TOTAL
    is_own = not (source.is_typed or source.is_test_side) and assigned.holder[-1] == PROTOTYPE
    yield Lack(
        Doubt.NONE if source.is_typed else doubt,
        holder=assigned if is_own else None,
        holds_data=bool(computed),
        damaged=source.damaged_by(name),
    )
    if assigned.holder[-1] == PROTOTYPE:
        yield from _inherited(assigned, name)
    if name in standard.OBJECT_MEMBERS:
        yield ELSEWHERE


def _is_data(value: Site, levels: int = 3) -> bool:
    """Whether a value is a literal or a parameter, rather than a function made or fetched on the spot."""
    if value.kind in ("ternary_expression", "binary_expression"):
        return levels > 0 and all(_is_data(branch, levels - 1) for branch in value.parts[-2:])
    if value.kind != "identifier":
        return value.kind in ("true", "false", "null", "undefined", "number", "string", "array")
    return all(name.up.kind in ("formal_parameters", "assignment_pattern") for name in scopes.bindings(value))


def _inherited(prototype: Assigned, name: str) -> Iterator[Lookup]:
    """From what a prototype is set to, and by `inherits(A, B)`."""
    written = writes(prototype.source.root)
    for target in written.targets.get(prototype.holder, ()):
        yield look_up(values.value(target.up.field("right"), EMPTY), name)
    for argument in written.passed.get(prototype.holder[:-1], ()):
        call = argument.up.up
        if call.called == "inherits" and call.arguments[0] == argument:
            base = call.arguments[-1]
            known = _standard(base)
            yield look_up(
                Generic(known, ()) if known else calls.instance(values.value(base, EMPTY), ()), name
            )


@remembered((UNKNOWN,))
def _mixed_into(argument: Site) -> tuple[Shape, ...]:
    """What a call adds to its argument: `Object.assign(api, more)`, or `require("./more")(api)`."""
    call = argument.up.up
    position = argument.position
    if MIXES_IN.fullmatch(call.called) or call.called == "setPrototypeOf":
        return tuple(values.value(each, EMPTY) for each in call.arguments[1:] if position == 0)
    callee = values.value(call.callee, EMPTY)
    functions = (each.site for part in parts(callee) for each in calls.signatures(part))
    takers = (
        scopes.pattern_of(each) for site in functions for each in scopes.parameters(site)[position:][:1]
    )
    mixins = tuple(_assigned_to(taker) for taker in takers)
    runs_constructor = call.called in ("call", "apply") and call.text[0].isupper() and position == 0
    return (FOREIGN,) if runs_constructor else mixins


@remembered(UNKNOWN)
def _assigned_to(parameter: Site) -> Shape:
    return Assigned(parameter.source, (parameter.node.id,))
