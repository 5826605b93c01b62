"""What a module exports, and what a class, type or object lists, as written."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from specgap.languages.typescript import nodes, scopes
from specgap.languages.typescript.sites import Site, kept

_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")


class Exports(NamedTuple):
    """`stars` are the specifiers of `export *`, and `whole` is the value of `export =`."""

    names: dict[str, list[Site]]
    stars: list[Site]
    whole: Site | None
    is_module: bool


class Members(NamedTuple):
    """`is_open` if an index signature or a computed key may give it any other."""

    names: dict[str, list[Site]]
    statics: dict[str, list[Site]]
    is_open: bool


@kept
def exports(block: Site) -> Exports:
    """Of a file or a namespace. In a declaration file or `declare namespace`, `export` may go unsaid."""
    names: dict[str, list[Site]] = defaultdict(list)
    stars, whole, is_module = [], None, False
    is_ambient = ".d." in block.source.path or any(s.kind == "ambient_declaration" for s in block.around())
    for statement in block.parts:
        if statement.kind != "export_statement":
            for name in scopes.declared_by(statement) if is_ambient else ():
                names[name.text] += [] if scopes.is_alias(name) else [name]
        elif statement.part("="):
            whole = statement.first
        else:
            is_module = True
            for exported, name in _exported_by(statement):
                names[exported].append(name)
            if statement.part("*") and (specifier := statement.field("source")):
                stars.append(specifier)
    return Exports(names, stars, whole, is_module)


@kept
def members(declaration: Site) -> Members:
    """Of a class, interface, enum, object type or object literal."""
    names: dict[str, list[Site]] = defaultdict(list)
    statics: dict[str, list[Site]] = defaultdict(list)
    is_open = False
    for member in body_of(declaration):
        name = name_of(member)
        if name is None or name.kind == "computed_property_name":
            is_open |= member.kind == "index_signature" or (name is not None and _may_be_any(name))
            continue
        (statics if member.part("static", "static get") else names)[name.word].append(name)
        for parameter in scopes.parameters(member) if name.text == "constructor" else ():
            if parameter.part(*_MODIFIERS):
                names[scopes.pattern_of(parameter).text].append(scopes.pattern_of(parameter))
    return Members(names, statics, is_open)


@kept
def body_of(declaration: Site) -> list[Site]:
    return (declaration.field("body") or declaration).parts


def name_of(member: Site) -> Site | None:
    if member.kind in nodes.NAMES or member.kind == "string":
        return member
    if member.kind == "object_assignment_pattern":
        return member.field("left")
    return None if member.kind == "index_signature" else member.field("name", "key", "property")


def extended(declaration: Site) -> list[Site]:
    """The types that an interface extends, or the expression that a class does."""
    if clause := declaration.part("extends_type_clause"):
        return clause.parts
    heritage = declaration.part("class_heritage")
    parts = (heritage.part("extends_clause") or heritage).parts[:1] if heritage else []
    return [part for part in parts if part.kind != "implements_clause"]


def implemented(declaration: Site) -> list[Site]:
    heritage = declaration.part("class_heritage")
    clause = heritage and heritage.part("implements_clause")
    return clause.parts if clause else []


@kept
def returned(function: Site) -> list[Site]:
    """The expressions that a function returns."""
    body = function.field("body")
    if body is None or body.kind != "statement_block":
        return [body] if body else []
    found, pending = [], [body]
    while pending:
        site = pending.pop()
        if site.kind == "return_statement":
            found += site.parts[:1]
        elif site.kind.endswith(("_statement", "_block", "_clause", "_body", "_case", "_default")):
            pending += reversed(site.parts)
    return found


def _may_be_any(computed: Site) -> bool:
    return computed.up.up.kind == "object" and not computed.text.startswith("[Symbol.")


def _exported_by(statement: Site) -> Iterator[tuple[str, Site]]:
    if keyword := statement.part("default"):
        yield "default", next(scopes.declared_by(statement), keyword)
    elif clause := statement.part("export_clause", "namespace_export"):
        names = (each.field("alias", "name") or each for each in clause.parts)
        yield from ((name.word, name) for name in names)
    else:
        yield from ((name.text, name) for name in scopes.declared_by(statement))
