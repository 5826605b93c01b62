"""Following imports and exports, in ES modules and CommonJS, to the declarations behind them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from specgap.languages.typescript import declarations, members, outline, paths, scopes, values
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.project import Source
from specgap.languages.typescript.shapes import (
    ELSEWHERE,
    EMPTY,
    FOREIGN,
    NO_IDEA,
    UNKNOWN,
    Assigned,
    Declared,
    Doubt,
    Lack,
    Lookup,
    Member,
    Module,
    Shape,
    Unlocated,
    Unwritten,
    first_of,
)
from specgap.languages.typescript.sites import Site, kept
from specgap.languages.typescript.writes import EXPORTS, property_of, writes

_CLASS_NAME = re.compile(r"[A-Z][a-z]")


@kept
def imported(specifier: Site) -> Shape:
    """The module that a string names, or that the `import("…")` of a type does."""
    project = specifier.source.project
    file, wanted, damaged = project.locator.locate(specifier.source.path, specifier_text(specifier))
    if damaged:
        return Unlocated(damaged)
    source = project.source(file) if file else None
    return _module(source.root) if source else Unwritten(paths.module_of(wanted)) if wanted else FOREIGN


def specifier_text(specifier: Site) -> str:
    return specifier.text[len("import(") : -1].strip()[1:-1] if is_import_type(specifier) else specifier.word


def is_import_type(name: Site) -> bool:
    return name.kind in ("identifier", "type_identifier") and name.text.startswith("import(")


def origin(alias: Site) -> Shape | None:
    """The module that an import, or an export with `from`, takes its name from."""
    for site in alias.around():
        if specifier := site.field("source"):
            return imported(specifier)
        if site.kind in ("import_statement", "export_statement"):
            break
    return None


def exported(module: Module, name: str) -> Lookup:
    found = first_of(_lookups(module.source, name))
    if isinstance(found, Member):
        return found
    is_commonjs = ".d." in module.source.path or not outline.exports(module.source.root).is_module
    if name == "default" and is_commonjs:
        return Lack(Doubt.OPEN, module)
    if found.doubt > Doubt.UNTYPED or (_is_instance(found.holder) and not _CLASS_NAME.match(name)):
        return found
    return replace(found, shape=Unwritten(module.source.module, name), holder=module)


@remembered(UNKNOWN)
def whole(source: Source) -> Shape:
    """What `require` gives of a module that sets its exports by assignment."""
    assigned = outline.exports(source.root).whole
    return values.value(assigned, EMPTY) if assigned else declarations.assigned(source, EXPORTS)


@remembered(NO_IDEA)
def behind(alias: Site) -> Lookup:
    """The declarations that an import or export finally stands for. A module is only a `Member.shape`."""
    clause, module = alias.up, origin(alias)
    if module and clause.kind in ("namespace_import", "namespace_export", "import_require_clause"):
        return Member((), shape=module)
    if module:
        name = clause.field("name")
        return unaliased(members.look_up(module, name.word if name else "default"))
    target = clause.field("name", "value", "declaration") or clause.parts[-1]
    if target.kind == "identifier":
        local = scopes.bindings(target, "any")
        return unaliased(Member(local)) if local else ELSEWHERE
    if clause.kind == "import_alias" and (name := property_of(target)):
        return unaliased(members.look_up(values.value(target.parts[0], EMPTY), name.word))
    return Member((), shape=values.value(target, EMPTY))


def unaliased(found: Lookup) -> Lookup:
    if isinstance(found, Lack) or not any(map(scopes.is_alias, found.sites)):
        return found
    own = tuple(site for site in found.sites if not scopes.is_alias(site))
    followed = [behind(site) for site in found.sites if scopes.is_alias(site)]
    sites = own + tuple(site for each in followed if isinstance(each, Member) for site in each.sites)
    if sites and (own or len(followed) > 1):
        return replace(found, sites=sites)
    return followed[0]


def is_dangling(found: Member) -> bool:
    """Whether an export only passes on a name that its own source lacks."""
    behind = unaliased(found)
    return isinstance(behind, Lack) and behind.doubt == Doubt.NONE and not behind.damaged


def _is_instance(holder: Shape | None) -> bool:
    """Whether a CommonJS module exports a class or an instance, whose members are not the module's own."""
    return isinstance(holder, Assigned) or (isinstance(holder, Declared) and holder.sites[0].kind != "object")


@kept
def _module(root: Site) -> Module:
    return Module(root.source)


def _lookups(start: Source, name: str) -> Iterator[Lookup]:
    """In a module, and then in all that it exports with `*`, which leaves out `default`."""
    reached, seen = [start], {start}
    for source in reached:
        exports = outline.exports(source.root)
        if sites := exports.names.get(name):
            yield Member(tuple(sites))
        yield Lack(Doubt.NONE, damaged=source.damaged_by(name))
        if exports.whole or not exports.is_module:
            yield _in_commonjs(source, name)
        for star in exports.stars if name != "default" else ():
            module = imported(star)
            if not isinstance(module, Module):
                yield members.look_up(module, name) if isinstance(module, Unlocated) else ELSEWHERE
            elif module.source not in seen:
                seen.add(module.source)
                reached.append(module.source)


def _in_commonjs(source: Source, name: str) -> Lookup:
    """A script that never assigns to its exports may still fill them in, as UMD wrappers do."""
    found = members.look_up(whole(source), name)
    assigns = outline.exports(source.root).whole or any(
        holder[:1] == EXPORTS for holder in (*writes(source.root).targets, *writes(source.root).passed)
    )
    return (
        found if assigns or isinstance(found, Member) or not any(source.occurrences("exports")) else NO_IDEA
    )
