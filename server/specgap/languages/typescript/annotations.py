"""The shape that a written type stands for."""

from collections.abc import Sequence

from specgap.languages.typescript import library, members, modules, nodes, scopes, values
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.shapes import (
    ELSEWHERE,
    EMPTY,
    FOREIGN,
    NOTHING,
    PRIMITIVE,
    UNKNOWN,
    Declared,
    Env,
    Function,
    Generic,
    Lack,
    Lazy,
    Lookup,
    Loose,
    Member,
    Shape,
    Text,
    Unwritten,
    across,
    array,
    parts,
    several,
)
from specgap.languages.typescript.sites import Site

_AROUND_ONE = frozenset(
    {"parenthesized_type", "readonly_type", "optional_type", "flow_maybe_type", "constraint", "default_type"}
    | {"type_annotation", "opting_type_annotation", "omitting_type_annotation", "adding_type_annotation"}
)
_KEYWORDS = {
    **dict.fromkeys(("any", "unknown"), UNKNOWN),
    **dict.fromkeys(("void", "never", "undefined", "null"), NOTHING),
    "object": FOREIGN,
}


@remembered(UNKNOWN)
def shape_of(site: Site | None, env: Env) -> Shape:
    if site is None:
        return UNKNOWN
    kind, inner = site.kind, site.parts
    if kind in _AROUND_ONE:
        return shape_of(site.first, env)
    if kind in nodes.PARAMETERS:
        return shape_of(site.field("type"), env)
    match kind:
        case "type_identifier" | "identifier" | "nested_type_identifier" | "member_expression":
            return _named(site, (), env)
        case "generic_type":
            return _named(inner[0], arguments_of(site, env), env)
        case "predefined_type" | "literal_type":
            return Text(inner[0]) if inner and inner[0].string else _KEYWORDS.get(site.text, PRIMITIVE)
        case "union_type" | "intersection_type":
            return several(shape_of(each, env) for each in alternatives(site))
        case "object_type":
            clause = inner[0].part("mapped_type_clause") if inner else None
            return _mapped(clause, env) if clause else Declared((site,), env)
        case "array_type":
            return array(Lazy(shape_of, site.first, env))
        case "tuple_type":
            return Generic("Tuple", tuple(Lazy(shape_of, each, env) for each in inner))
        case "function_type" | "constructor_type":
            return Function((site,), env)
        case "this_type":
            return env.this or values.this_at(site)
        case "type_query":
            return values.value(site.first, EMPTY)
        case "lookup_type":
            return across(shape_of(inner[-1], env), _indexed, Lazy(shape_of, inner[0], env))
        case "conditional_type":
            branches = (Lazy(shape_of, site.field(name), env) for name in ("consequence", "alternative"))
            return Loose(several(branches))
        case "template_literal_type" | "index_type_query" | "type_predicate_annotation":
            return PRIMITIVE
    return UNKNOWN


def alternatives(union: Site) -> list[Site]:
    """The types that a union or intersection joins, however many."""
    found, pending = [], [union]
    while pending:
        site = pending.pop()
        if site.kind in ("union_type", "intersection_type", "parenthesized_type", "type_annotation"):
            pending += reversed(site.parts)
        else:
            found.append(site)
    return found


def arguments_of(site: Site, env: Env) -> tuple[Shape, ...]:
    return tuple(Lazy(shape_of, each, env) for each in site.parts_of("type_arguments"))


def bound(owners: Sequence[Site], arguments: Sequence[Shape]) -> Env:
    """The type parameters of these declarations, standing for the arguments or else for their defaults."""
    types: dict[Site, Shape] = {}
    env = Env(types)
    for owner in owners:
        for at, parameter in enumerate(owner.parts_of("type_parameters")):
            name, default = parameter.field("name"), parameter.field("value")
            if name and (at < len(arguments) or default):
                types[name] = arguments[at] if at < len(arguments) else Lazy(shape_of, default, env)
    return env if types else EMPTY


def declared(found: Lookup, arguments: tuple[Shape, ...], env: Env) -> Shape:
    """The type that a name's declarations make."""
    found = modules.unaliased(found)
    if isinstance(found, Lack):
        return across(found.shape, _instance_if_unwritten)
    sites = [site.up for site in found.sites if scopes.is_in(site, "type")]
    if merged := [
        site for site in sites if site.kind in nodes.CLASSES or site.kind == "interface_declaration"
    ]:
        return Declared(tuple(merged), bound(merged, arguments))
    for site in sites:
        if site.kind == "type_alias_declaration":
            return shape_of(site.field("value"), bound([site], arguments))
        if site.kind == "type_parameter":
            return env.types.get(site.first or site) or Loose(shape_of(site.field("constraint"), env))
    return PRIMITIVE if sites else UNKNOWN


def _named(name: Site, arguments: tuple[Shape, ...], env: Env) -> Shape:
    if name.kind in nodes.SELECTIONS:
        word = name.parts[-1].text
        found = members.look_up(values.value(name.first, EMPTY), word)
    else:
        word, sites = name.text, scopes.bindings(name, "type")
        found = Member(sites) if sites else ELSEWHERE
    shape = declared(found, arguments, env)
    return _KEYWORDS.get(word) or library.named_type(word, arguments) if shape is FOREIGN else shape


def _instance_if_unwritten(part: Shape) -> Shape:
    return Unwritten(part.module, part.name, is_instance=True) if isinstance(part, Unwritten) else part


def _indexed(key: Shape, shape: Shape) -> Shape:
    return members.select(shape, key.site.word) if isinstance(key, Text) else Loose(library.element(shape))


def _mapped(clause: Site, env: Env) -> Shape:
    """A type mapped over `keyof T` is taken to be like `T`."""
    keys = clause.field("type")
    if keys and keys.kind == "index_type_query":
        return Loose(shape_of(keys.first, env))
    listed = shape_of(keys, env)
    if UNKNOWN in parts(listed):
        return UNKNOWN
    return Generic("Record", (listed, Lazy(shape_of, clause.up.field("type"), env)))
