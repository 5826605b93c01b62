"""A declaration as a `Symbol`: its kind, its owner and how it is written."""

from typing import NamedTuple

from specgap.languages.typescript import modules, nodes, outline, scopes, signatures
from specgap.languages.typescript.shapes import Assigned, Declared, Member, Module, parts
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import EXPORTS, PROTOTYPE, holder_of, owner_of_this, writes
from specgap.model import Kind, Symbol

_MOST_COPIES = 8


class Owner(NamedTuple):
    """What a member belongs to. With no name it is the module. An option's is a callable, in a `scope`."""

    name: str | None
    is_callable: bool = False
    scope: str | None = None


def export_symbol(found: Member, name: str, module: str) -> Symbol:
    """`found` is what the module has under the name, which may be only an alias."""
    behind = modules.unaliased(found)
    sites = tuple(map(_defined, behind.sites)) if isinstance(behind, Member) else ()
    if not sites:
        value = signatures.value_given(found.sites[0]) if found.sites else None
        written = signatures.definition(value, "") if value else None
        return Symbol(name, "name", module, module, signature=written and written.replace("  ", " "))
    spelled = sites[0].word if name == "default" else name
    kind = min(map(_top_kind, sites), key=lambda kind: kind == "type")
    literal = signatures.literal(sites[0]) if kind == "constant" else None
    return Symbol(name, kind, module, module, signature=signatures.signature(sites, spelled), value=literal)


def default_export(module: Module) -> str | None:
    """The signature of what importing a whole module, or its default, gives."""
    found = modules.exported(module, "default")
    if isinstance(found, Member):
        written = export_symbol(found, "default", module.source.module).signature
        local = signatures.value_given(found.sites[0])
        return f"export default {written or (local.text if local and local.kind == 'identifier' else '…')}"
    for part in parts(modules.whole(module.source)):
        for site in getattr(part, "sites", ())[:1]:
            if written := signatures.definition(site, name_of(site) if site.field("name") else ""):
                return f"module.exports = {written.replace('  ', ' ')}"
    return None


def member_symbol(sites: tuple[Site, ...], is_key: bool) -> Symbol:
    name, module = sites[0], sites[0].source.module
    owner = owner_of(name, is_key)
    if owner.name is None:
        return export_symbol(Member(sites), name.word, module)
    kind = "parameter" if owner.is_callable else kind_of_member(name)
    return Symbol(
        name.word,
        kind,
        module,
        module,
        owner.name,
        owner.scope,
        signatures.signature(tuple(map(_defined, sites)), name.word, is_member=True),
        signatures.literal(name) if kind == "variant" else None,
    )


def kind_of_member(name: Site) -> Kind:
    site = name.up
    if site.kind in ("enum_body", "enum_assignment"):
        return "variant"
    if site.kind in nodes.METHODS:
        return "field" if site.part("get", "set") else "method"
    if site.kind in nodes.NAMED_TYPES | nodes.FUNCTION_DECLARATIONS or site.kind == "variable_declarator":
        return _top_kind(name)
    value = signatures.value_given(name)
    return "method" if value and value.kind in nodes.FUNCTIONS else "field"


def owner_of(member: Site, is_key: bool = False) -> Owner:
    """What has no name is called after the place that it is in: `Config.retry`, `createStore()`.

    A key that a function destructures or reads, or that a parameter's own type lists, is an option.
    """
    selection = member.up if member.up.kind in ("member_expression", "subscript_expression") else None
    if selection and selection.fills("left") and not is_key:
        return Owner(_holder_name(selection.parts[0]))
    if member.up.kind == "arguments":
        return Owner(_holder_name(member.up.parts[0]))
    if selection or member.up.kind.endswith("_pattern"):
        return _taker(member)
    is_declared = member.up.kind not in ("object", "enum_body", "literal_type")
    start = member.up.up if member.up.kind in nodes.PARAMETERS else member.up
    return owner_at(
        start.up.up if member.up.kind in nodes.PARAMETERS else start.up if is_declared else start, is_key
    )


def owner_at(body: Site, is_key: bool = False) -> Owner:
    """The name of a type or object, or of what it is part of."""
    path: list[str] = []
    is_argument = False
    for site in (body, *body.around()):
        if site.kind in nodes.PARAMETERS and is_key and site.up.up.kind in nodes.FUNCTIONS:
            return _callable(site.up.up)
        is_argument |= site.kind == "type_arguments"
        if is_key and is_argument and _is_component(site):
            return Owner(name_of(site), is_callable=True)
        if site.kind in nodes.NAMED_TYPES or site.kind == "variable_declarator":
            return Owner(".".join([name_of(site), *path]))
        if site.kind in nodes.FUNCTIONS and not _is_inline(site):
            return Owner(".".join([f"{name_of(site)}()", *path]))
        if site.kind == "assignment_expression":
            return Owner(".".join(filter(None, [_holder_name(site.parts[0]), *path])) or None)
        if (site.kind in nodes.FIELDS or site.kind == "pair") and (key := outline.name_of(site)):
            path.insert(0, key.word)
    return Owner(".".join(["default", *path]))


def name_of(definition: Site) -> str:
    """What a class, function or variable is called: by itself, or by what it is assigned to."""
    if name := definition.field("name"):
        return name.word
    for site in definition.around():
        if site.kind == "assignment_expression":
            target = site.parts[0]
            return (
                _file_name(site)
                if holder_of(target) == EXPORTS
                else (target.field("property") or target).text
            )
        if site.kind in nodes.FIELDS | {"variable_declarator", "pair"} and (name := outline.name_of(site)):
            return name.word
        if site.kind in nodes.FUNCTIONS:
            break
    return _file_name(definition)


def holder_symbol(held: Declared, name: str, kind: Kind, is_key: bool) -> Symbol:
    """A member that a type lacks, as its use shows it."""
    site = held.sites[0]
    owner = owner_at(site, is_key)
    if site.kind == "enum_declaration":
        kind = "variant"
    elif owner.name is None or site.kind in nodes.NAMESPACES:
        kind = "function" if kind == "method" else "name"
    module = site.source.module
    return Symbol(name, "parameter" if owner.is_callable else kind, module, module, owner.name, owner.scope)


def assigned_name(assigned: Assigned) -> str | None:
    """How the file spells something that it assigns members to."""
    targets = writes(assigned.source.root).targets
    target = next(
        (sites[0] for holder, sites in targets.items() if sites and holder[:-1] == assigned.holder), None
    )
    return _holder_name(target.parts[0]) if target and target.parts else None


def option_symbol(taker: Site, name: str) -> Symbol:
    owner, module = _taker(taker), taker.source.module
    return Symbol(name, "parameter", module, module, owner.name, owner.scope)


def _taker(read: Site) -> Owner:
    """The function that takes the object which is read here. What a class keeps, its constructor took."""
    root = read.up if read.up.kind in nodes.SELECTIONS else read
    for _ in range(_MOST_COPIES):
        while root.kind in nodes.SELECTIONS:
            root = root.parts[0].bare
        root = next(iter(scopes.bindings(root)), root) if root.kind == "identifier" else root
        while root.up.kind.endswith("_pattern"):
            root = root.up
        value = root.up.field("value") if root.up.kind == "variable_declarator" else None
        if value is None or value == root:
            break
        root = value.bare
    kinds = nodes.CLASSES if root.kind == "this" else nodes.FUNCTIONS | nodes.CLASSES
    sites = [site for site in (root, *root.around()) if site.kind in nodes.FUNCTIONS | nodes.CLASSES]
    named = (site for site in sites if site.kind in kinds and not _is_inline(site))
    return _callable(next(named, sites[-1] if sites else read))


def _callable(function: Site) -> Owner:
    name = name_of(function)
    member = function.up if function.up.kind in nodes.FIELDS else function
    if member.up.kind not in ("class_body", "interface_body"):
        return Owner(name, is_callable=True)
    scope = name_of(member.up.up)
    return Owner(scope, is_callable=True) if name == "constructor" else Owner(name, True, scope)


def _is_component(site: Site) -> bool:
    """Whether a type argument in this declaration may be its props, as in `FC<{ title: string }>`."""
    value = site.field("value") if site.kind == "variable_declarator" else None
    is_callable = site.kind in nodes.CLASSES or (
        value and value.kind in nodes.FUNCTIONS | {"call_expression"}
    )
    return bool(is_callable) and name_of(site)[:1].isupper()


def _is_inline(function: Site) -> bool:
    return function.up.kind in ("arguments", "return_statement", "parenthesized_expression", "arrow_function")


def _holder_name(holder: Site) -> str | None:
    """How to call what is assigned to. None for the module's exports."""
    holder = holder.bare
    if holder.kind == "this" and (owner := owner_of_this(holder)):
        if owner.up.kind == "class_body":
            return name_of(owner.up.up)
        target = owner.up.field("left")
        return (
            target.text.partition(f".{PROTOTYPE}")[0]
            if target and PROTOTYPE in target.text
            else name_of(owner)
        )
    if holder_of(holder) == EXPORTS:
        return None
    declared = scopes.bindings(holder) if holder.kind == "identifier" else ()
    value = declared and declared[0].up.field("value")
    text = value.text if value and value.text.endswith(f".{PROTOTYPE}") else holder.text
    return text.removesuffix(f".{PROTOTYPE}").removeprefix("module.").removeprefix("exports.")


def _file_name(site: Site) -> str:
    return site.source.module.rpartition("/")[2]


def _defined(name: Site) -> Site:
    """The declaration behind `{ name }` or `exports.name = name`."""
    value = name if name.kind == nodes.SHORTHAND else signatures.value_given(name)
    is_plain = value and value.kind in ("identifier", nodes.SHORTHAND) and not name.up.field("type")
    declared = scopes.bindings(value) if value and is_plain and name.up.kind != "variable_declarator" else ()
    return declared[0] if declared else name


def _top_kind(name: Site) -> Kind:
    site, value = name.up, signatures.value_given(name)
    if site.kind in nodes.NAMED_TYPES or (value and value.kind == "class"):
        return "type"
    if site.kind in nodes.FUNCTIONS or (value and value.kind in nodes.FUNCTIONS):
        return "function"
    if site.kind == "variable_declarator":
        return "constant" if site.up.part("const") else "variable"
    return "constant" if signatures.literal(name) else "name"
