"""Whether the base has something that the solved code declares, there or in the place that it moved from."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from specgap.languages.protocol import Ground
from specgap.languages.typescript import (
    annotations,
    declarations,
    members,
    modules,
    nodes,
    paths,
    scopes,
    standard,
    symbols,
)
from specgap.languages.typescript.project import Project, Source
from specgap.languages.typescript.resolver import Sighting
from specgap.languages.typescript.shapes import EMPTY, Doubt, Lack, Member, Module, Options, Shape, several
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.suppliers import Suppliers, reading
from specgap.languages.typescript.uses import is_script, uses
from specgap.model import Symbol
from specgap.trees.tree import Tree, join

_LISTS = frozenset({"class_body", "interface_body", "object_type", "object", "enum_body"})


class Comparison:
    def __init__(self, base: Project, suppliers: Suppliers) -> None:
        self._base = base
        self._suppliers = suppliers
        self._changed = cache(self._changed_in)
        self._new_words = cache(self._new_words_in)

    def unmet(self, found: Sighting, symbol: Symbol) -> Symbol | None:
        if symbol.kind == "module":
            return None if self._base.locator.file(symbol.name) else symbol
        if found.declared is None:
            return self._guessed(found, symbol.name)
        if symbol.owner is None:
            return symbol if self._lacks_export(symbol) else None
        if self._has_member(found.declared, symbol, found.is_key):
            return None
        if self._may_read(found, symbol.name) or (found.through and self._inherits(found.through)):
            return None
        if self._declares_owner(symbol):
            return None if self._inherits(symbol) else symbol
        if found.through and self._declares_owner(found.through):
            return found.through
        return None if self._has_moved(found.declared, symbol) else _as_imported(found, symbol)

    def grounds(self, found: Sighting, symbol: Symbol) -> list[Ground]:
        """Why a member that the base seemed to lack is no new name. An old type needs a cue to inherit."""
        solved = found.symbol
        if solved is None or symbol.owner is None or self.unmet(found, solved):
            return []
        if found.declared is None:
            return [Ground(None, f"The solution declares no option `{symbol.name}`")] if found.is_key else []
        if solved.owner is None:
            return []
        if self._has_moved(found.declared, solved):
            return [
                Ground(None, f"`{symbol.name}` was a member before `{solved.owner}` was moved or renamed")
            ]
        is_heir = symbol.kind != "parameter" and symbol.owner != solved.owner and self._declares_owner(symbol)
        return [Ground(solved.owner if is_heir else None, f"`{solved.owner}` already has `{symbol.name}`")]

    def _may_read(self, found: Sighting, name: str) -> bool:
        """Whether the base's function hands its options on, and some code already reads this one."""
        site = found.demand.site
        test = self._base.source(site.source.path)
        if test is None or not found.is_key:
            return False
        held = found.demand._replace(site=test.at(site.node.start_byte, site.node.end_byte)).held
        lack = members.look_up(held, name)
        if not (isinstance(lack, Lack) and isinstance(lack.holder, Options) and lack.doubt == Doubt.TOTAL):
            return False
        return self._suppliers.any_code(name, reading(name), others=lambda: _keys_in(test))

    def _lacks_export(self, symbol: Symbol) -> bool:
        source = self._base.module(symbol.module)
        if source is None:
            return symbol.name != "default"
        found = members.look_up(Module(source), symbol.name)
        if isinstance(found, Member):
            return modules.is_dangling(found)
        if found.damaged or isinstance(found.shape, Module):
            return False
        return found.holder is not None or not any(map(_may_declare, source.occurrences(symbol.name)))

    def _has_member(self, declared: Site, symbol: Symbol, is_key: bool) -> bool:
        source = self._base.source(declared.source.path) or self._base.module(declared.source.module)
        if source is None:
            return False
        if source.damaged_by(symbol.name) or source.syntax.source == declared.source.syntax.source:
            return True
        owners = (
            symbols.owner_of(site, is_key)
            for site in _members(source, symbol.name, symbol.kind == "parameter")
        )
        return any((owner.name, owner.scope) == (symbol.owner, symbol.scope) for owner in owners)

    def _declares_owner(self, symbol: Symbol) -> bool:
        return bool(owner_sites(self._base, symbol))

    def _inherits(self, symbol: Symbol) -> bool:
        if symbol.kind == "parameter" or not (symbol.owner or "").isidentifier():
            return False
        sites = owner_sites(self._base, symbol)
        found = members.look_up(shapes_of(sites), symbol.name) if sites else None
        if (
            isinstance(found, Lack)
            and found.doubt == Doubt.TOTAL
            and _is_listed(sites[0].source, symbol.name)
        ):
            return True
        return isinstance(found, Member) or (
            isinstance(found, Lack)
            and bool(found.doubt > 1)
            and symbol.name in standard.COMMON_MEMBERS
            and symbol.kind == "method"
        )

    def _has_moved(self, declared: Site, symbol: Symbol) -> bool:
        """Whether a changed file had the member, in a namesake of its owner or in a type that is gone."""
        solved = declared.source.project
        for path in self._changed(solved):
            old, new = self._base.source(path), solved.source(path)
            for site in _members(old, symbol.name, symbol.kind == "parameter") if old else ():
                owner = symbols.owner_of(site, symbol.kind == "parameter").name or ""
                is_gone = new is None or owner.partition(".")[0].removesuffix("()") not in scopes.declared_in(
                    new.root
                )
                if is_gone and (
                    owner == symbol.owner or (path == declared.source.path and _is_top(site, owner))
                ):
                    return True
        return False

    def _guessed(self, found: Sighting, name: str) -> Symbol | None:
        """A member of an unknown value, if the solution brings it in and no code had the word."""
        solved = found.demand.site.source.project
        if name not in self._new_words(solved):
            return None
        sources = filter(None, map(solved.source, self._changed(solved)))
        sites = [site for source in sources for site in _candidates(source, name, found)]
        if not sites:
            return None
        names = {use.name for use in uses(found.demand.site.source.root)} & self._new_words(solved)
        if self._suppliers.any_code(name, others=lambda: names):
            return None
        if found.demand.role == "global":
            return symbols.export_symbol(Member((sites[0],)), name, sites[0].source.module)
        return symbols.member_symbol((sites[0],), found.is_key)

    def _changed_in(self, solved: Project) -> list[str]:
        old, new = self._base.tree, solved.tree
        return [path for path in _product_files(old, new) if old.content_id(path) != new.content_id(path)]

    def _new_words_in(self, solved: Project) -> set[str]:
        def words(project: Project) -> set[str]:
            sources = filter(None, map(project.source, self._changed(solved)))
            return {word for source in sources for word in source.syntax.words(source.root.node)}

        return words(solved) - words(self._base)


def owner_sites(project: Project, symbol: Symbol) -> tuple[Site, ...]:
    """The declarations of a member's owner, in the module that the symbol names."""
    source = project.module(symbol.module)
    name = (symbol.scope or symbol.owner or "").partition(".")[0].removesuffix("()")
    if source is None:
        return ()
    local = tuple(scopes.declared_in(source.root).get(name, ()))
    found = modules.unaliased(Member(local) if local else members.look_up(Module(source), name))
    return found.sites if isinstance(found, Member) else ()


def shapes_of(sites: tuple[Site, ...]) -> Shape:
    """What these declarations make, as a type and as a value."""
    as_type = annotations.declared(Member(sites), (), EMPTY)
    is_type, is_value = (any(scopes.is_in(site, space) for site in sites) for space in ("type", "value"))
    return several([*[as_type] * is_type, *[declarations.value_of(Member(sites))] * is_value])


def _as_imported(found: Sighting, symbol: Symbol) -> Symbol:
    """A new owner is looked for in the module that the test imports it from."""
    name = (symbol.scope or symbol.owner or "").partition(".")[0].removesuffix("()")
    for site in found.demand.site.source.occurrences(name):
        module = modules.origin(site) if site.up.kind == "import_specifier" else None
        if isinstance(module, Module) and not module.source.is_test_side:
            return replace(symbol, module=module.source.module, home=module.source.module)
    return symbol


def _candidates(source: Source, name: str, found: Sighting) -> list[Site]:
    """What a key, a global or a member that was not followed could be."""
    if found.is_key:
        return [site for site in source.occurrences(name) if _is_read(site)]
    is_global = found.demand.role == "global" and is_script(source.root)
    return (scopes.declared_in(source.root).get(name) if is_global else None) or list(
        _members(source, name, False)
    )


def _members(source: Source, name: str, with_reads: bool) -> Iterator[Site]:
    return (site for site in source.occurrences(name) if _is_member(site) or (with_reads and _is_read(site)))


def _is_member(name: Site) -> bool:
    around = name.up
    if around.kind == "member_expression":
        return name.fills("property") and around.fills("left") and around.up.kind == "assignment_expression"
    if around.kind in nodes.PARAMETERS:
        return around.part("accessibility_modifier", "readonly") is not None
    return around.kind in _LISTS or (around.up.kind in _LISTS and name.fills("name", "key", "property"))


def _is_read(name: Site) -> bool:
    if name.up.kind == "member_expression":
        return name.fills("property") and not name.up.fills("left", "function")
    return name.kind == nodes.SHORTHAND_PATTERN or (name.up.kind == "pair_pattern" and name.fills("key"))


def _keys_in(test: Source) -> set[str]:
    return {use.name for use in uses(test.root) if use.role == "key"}


def _is_listed(source: Source, name: str) -> bool:
    """Whether a loop may assign the member: `["get", "put"].forEach(verb => { A.prototype[verb] = … })`."""
    pattern = rf"""[\[,]\s*["']{re.escape(name)}["']\s*[,\]]"""
    return re.search(pattern.encode(), source.syntax.source) is not None


def _may_declare(name: Site) -> bool:
    return _is_member(name) and (name.up.kind in nodes.FUNCTIONS or name.up.kind == "member_expression")


def _is_top(site: Site, owner: str) -> bool:
    return owner.partition(".")[0] in scopes.declared_in(site.source.root)


def _product_files(old: Tree, new: Tree) -> Iterator[str]:
    pending = [""]
    while pending:
        folder = pending.pop()
        before, after = old.listing(folder), new.listing(folder)
        files = (join(folder, name) for name in sorted({*before.files, *after.files}))
        yield from filter(paths.is_product, files)
        pending += [
            join(folder, name) for name in sorted({*before.folders, *after.folders} - paths.INSTALLED)
        ]
