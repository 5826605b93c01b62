"""The shape of an expression's value."""

from specgap.languages.typescript import (
    annotations,
    calls,
    declarations,
    library,
    members,
    modules,
    narrowing,
    nodes,
    scopes,
)
from specgap.languages.typescript.memory import is_known, remembered
from specgap.languages.typescript.project import Project
from specgap.languages.typescript.shapes import (
    EMPTY,
    FOREIGN,
    NOTHING,
    PRIMITIVE,
    UNKNOWN,
    Declared,
    Env,
    Function,
    Generic,
    Lazy,
    Loose,
    Member,
    Shape,
    Text,
    array,
    several,
)
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import EXPORTS, holder_of, owner_of_this, property_of

_PLAIN = frozenset(
    {"number", "true", "false", "regex", "template_string", "unary_expression", "update_expression"}
    | {"jsx_element", "jsx_self_closing_element"}
)
_MOST_ELEMENTS = 24


def value(site: Site | None, env: Env) -> Shape:
    """A chain of calls is taken from its start, so that its length costs no depth."""
    chain: list[Site] = []
    while site:
        chain.append(site)
        if is_known(_value, site, env):
            break
        site = (
            site.field("function", "object")
            if site.kind in ("call_expression", "member_expression")
            else None
        )
    shape = UNKNOWN
    for link in reversed(chain):
        shape = _value(link, env)
    return shape


def this_at(site: Site) -> Shape:
    owner = owner_of_this(site)
    if owner and owner.up.kind == "class_body":
        made = Declared((owner.up.up,), is_static=True)
        return made if owner.part("static") else calls.instance(made, ())
    return UNKNOWN


@remembered(UNKNOWN)
def _value(site: Site, env: Env) -> Shape:
    kind = site.kind
    if kind in nodes.BRACKETS or kind == "instantiation_expression":
        return value(site.first, env)
    if kind in nodes.CASTS:
        return _cast(site, env)
    if kind in nodes.FUNCTION_VALUES or kind in nodes.FUNCTION_DECLARATIONS:
        return Function((site,), env)
    if kind in nodes.CLASSES:
        return Declared((site,), is_static=True)
    if kind in nodes.CALLS:
        return calls.result(site, _value(site.callee or site, env), env)
    if name := property_of(site):
        if name.text == "exports" and holder_of(site) == EXPORTS:
            return modules.whole(site.source)
        return narrowing.narrowed(site, members.select(_value(site.parts[0], env), name.word))
    match kind:
        case "identifier" | "type_identifier" | nodes.SHORTHAND:
            return narrowing.narrowed(site, _variable(site, env))
        case "this":
            return env.this or this_at(site)
        case "object":
            return Declared((site,), env)
        case "array":
            return _array(site, env)
        case "string":
            return Text(site)
        case "null" | "undefined":
            return NOTHING
        case "await_expression":
            return library.awaited(value(site.first, env))
        case "subscript_expression":
            index = site.parts[-1].text
            return library.element(
                value(site.first, env), int(index) if index.isdecimal() and len(index) < 9 else None
            )
        case "ternary_expression":
            return several(Lazy(value, each, env) for each in site.parts[1:])
        case "assignment_expression" | "sequence_expression":
            return value(site.parts[-1], env)
        case "binary_expression" if site.part("||", "??", "&&"):
            return several(Lazy(value, each, env) for each in site.parts[1 if site.part("&&") else 0 :])
    return PRIMITIVE if kind in _PLAIN or kind == "binary_expression" else UNKNOWN


def _variable(use: Site, env: Env) -> Shape:
    if modules.is_import_type(use):
        return modules.imported(use)
    declared = scopes.bindings(use)
    if not declared:
        return _global(use)
    is_top = scopes.declared_in(use.source.root).get(use.text, [])[:1] == [declared[0]]
    return _declared(declared, EMPTY if is_top else env)


def _global(use: Site) -> Shape:
    if use.text == "window" and use.source.is_test_side and use.source.is_typed:
        return _window(use.source.project)
    return modules.whole(use.source) if use.text == "exports" else FOREIGN


@remembered(UNKNOWN)
def _window(project: Project) -> Shape:
    added = project.augmentations.interfaces("Window")
    return several([Declared(added), FOREIGN]) if added else FOREIGN


@remembered(UNKNOWN)
def _declared(names: tuple[Site, ...], env: Env) -> Shape:
    return declarations.value_of(Member(names, env))


def _cast(site: Site, env: Env) -> Shape:
    """A cast to `any` hides the value from the compiler, but not from the test that runs."""
    inner, written = site.parts[0], site.parts[-1]
    if site.kind == "type_assertion":
        inner, written = written, inner.first or inner
    if site.kind == "satisfies_expression" or inner == written or written.text == "const":
        return value(inner, env)
    shape = annotations.shape_of(written, env)
    return Loose(Lazy(value, inner, env)) if shape is UNKNOWN else shape


def _array(site: Site, env: Env) -> Shape:
    items = site.parts
    if any(item.kind == "spread_element" for item in items) or not 0 < len(items) <= _MOST_ELEMENTS:
        return array(Loose(Lazy(value, site.first, env)))
    return Generic("Tuple", tuple(Lazy(value, item, env) for item in items))
