"""Which declarations a name refers to, within one file. A declaration is known by the site of its name."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, cast

from specgap.languages.typescript import nodes
from specgap.languages.typescript.sites import Site, kept

Space = Literal["value", "type", "any"]

_BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement"})
_SCOPES = _BLOCKS | nodes.SIGNATURES | nodes.CLASSES | nodes.TYPE_DECLARATIONS
_SCOPES |= {"for_in_statement", "catch_clause", "index_signature"}
_WRAPPERS = frozenset({"export_statement", "ambient_declaration", "switch_case", "switch_default", "ERROR"})
_NESTED = frozenset({"statement_block", "else_clause", "catch_clause", "finally_clause", "switch_body"})
_TYPES_ONLY = nodes.TYPE_DECLARATIONS | {"type_parameter", "mapped_type_clause"}
_ALIASES = frozenset(
    {"import_specifier", "import_clause", "namespace_import", "import_require_clause", "import_alias"}
    | {"export_specifier", "namespace_export", "export_statement"}
)


def bindings(use: Site, space: Space = "value") -> tuple[Site, ...]:
    """The declarations of the name at `use`. There are none for a global."""
    name, scope = use.text, _scope_around(use)
    known, passed = use.source.known, []
    while (found := known.get((scope.node.id, name, space))) is None:
        passed.append((scope.node.id, name, space))
        found = tuple(each for each in declared_in(scope).get(name, ()) if is_in(each, space))
        if found or scope == scope.source.root:
            break
        scope = _scope_around(scope)
    known.update(dict.fromkeys(passed, found))
    return cast(tuple[Site, ...], found)


def mentions(declared: Site) -> list[Site]:
    """Where the file uses a variable, function, type or import that it declares."""
    first = next(iter(bindings(declared, "any")), declared)
    return _mentions(first.source.root, first.text).get(first, [])


def is_alias(declared: Site) -> bool:
    return declared.up.kind in _ALIASES


def is_in(declared: Site, space: Space) -> bool:
    if space == "any":
        return True
    kind = declared.up.kind
    if space == "value":
        return kind not in _TYPES_ONLY
    return kind in _TYPES_ONLY or kind in nodes.NAMED_TYPES or kind in _ALIASES


@kept
def parameters(function: Site) -> list[Site]:
    alone = function.field("parameter")
    listed = [alone] if alone else function.parts_of("parameters")
    return [each for each in listed if each.kind != "decorator" and pattern_of(each).kind != "this"]


def pattern_of(parameter: Site) -> Site:
    """A parameter without its type and default value."""
    return parameter.field("pattern", "left") or parameter


def names_in(pattern: Site) -> Iterator[Site]:
    """The variables that a parameter or a pattern declares."""
    pending = [pattern]
    while pending:
        site = pending.pop()
        if site.kind in ("identifier", nodes.SHORTHAND_PATTERN):
            yield site
        elif site.kind in ("object_pattern", "array_pattern", "rest_pattern"):
            pending += reversed(site.parts)
        elif inner := site.field("pattern", "left") or (site.kind == "pair_pattern" and site.field("value")):
            pending.append(inner)


def declared_by(statement: Site) -> Iterator[Site]:
    pending = [statement]
    while pending:
        site = pending.pop()
        if site.kind in _WRAPPERS:
            pending += reversed(site.parts)
        elif site.kind in nodes.VARIABLES:
            yield from (name for each in site.parts for name in names_in(each.field("name") or each))
        elif site.kind in ("expression_statement", "await_expression"):
            pending += (part for part in site.parts if part.kind != "class")
        elif site.kind == "assignment_expression" and site.part("using"):
            yield from site.parts[:1]
        elif site.kind == "import_statement":
            yield from _imported_by(site)
        elif site.kind == "import_alias":
            yield from site.parts[:1]
        elif site.kind in nodes.NAMED_TYPES | nodes.FUNCTION_DECLARATIONS and (name := site.field("name")):
            yield next((each for each in name.within() if each.kind in nodes.NAMES), name)


@kept
def declared_in(scope: Site) -> dict[str, list[Site]]:
    declared = defaultdict(list)
    for name in _declarations(scope):
        declared[name.text].append(name)
    return declared


@kept
def _mentions(root: Site, name: str) -> dict[Site, list[Site]]:
    """The uses of a name, by each declaration that they may mean."""
    found: dict[Site, list[Site]] = {}
    for use in (use for use in root.source.occurrences(name) if use.kind != "property_identifier"):
        for declared in meant if use not in (meant := bindings(use, "any")) else ():
            found.setdefault(declared, []).append(use)
    return found


def _declarations(scope: Site) -> Iterator[Site]:
    if scope.kind in _BLOCKS or scope == scope.source.root:
        for statement in scope.parts:
            yield from declared_by(statement)
        if scope.kind == "program" or scope.up.kind in nodes.FUNCTIONS:
            yield from _hoisted(scope)
    elif scope.kind == "for_in_statement":
        left = scope.field("left")
        yield from names_in(left) if left and scope.field("kind") else ()
    else:
        yield from (name for parameter in parameters(scope) for name in names_in(parameter))
        mapped = scope.part("mapped_type_clause")
        owners = [mapped] if mapped else scope.parts_of("type_parameters")
        owners += [scope] if scope.kind in nodes.FUNCTION_VALUES or scope.kind == "class" else []
        yield from filter(None, (owner.field("name") for owner in owners))


def _hoisted(body: Site) -> Iterator[Site]:
    """What `var` declares in the blocks inside a function's body."""
    pending = [site for site in body.parts if site.kind != "variable_declaration"]
    while pending:
        site = pending.pop()
        if site.kind == "variable_declaration":
            yield from declared_by(site)
        elif site.kind in _NESTED or site.kind.endswith("_statement"):
            pending += () if site.kind == "export_statement" else site.parts


def _imported_by(statement: Site) -> Iterator[Site]:
    for site in statement.within():
        if site.kind == "import_specifier":
            yield from filter(None, [site.field("alias", "name")])
        elif site.kind in ("import_clause", "namespace_import", "import_require_clause"):
            yield from filter(None, [site.part("identifier")])


def _scope_around(site: Site) -> Site:
    known, root = site.source.known, site.source.root
    passed = []
    while (scope := known.get(site.node.id)) is None:
        passed.append(site.node.id)
        site = site.up
        if site.kind in _SCOPES or site == root:
            scope = site
            break
    known.update(dict.fromkeys(passed, scope))
    return scope
