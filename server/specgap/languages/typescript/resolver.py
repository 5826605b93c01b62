"""The answer for one use in a test file."""

import re
from dataclasses import dataclass, field, replace

from specgap.languages.protocol import Answer, CannotTell, Found, Missing
from specgap.languages.typescript import absence, members, mocks, modules, paths, standard, symbols
from specgap.languages.typescript.demand import Demand
from specgap.languages.typescript.shapes import (
    Declared,
    Doubt,
    Lack,
    Lookup,
    Member,
    Module,
    Options,
    first_of,
    parts,
)
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.suppliers import Suppliers
from specgap.model import Symbol


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting(Found):
    """A name that the solved code has, and where it is declared.

    With no `declared`, the value could not be followed, and the symbol is no more than the use shows.
    `option` places a key with the untyped function that the test calls, whichever function reads it.
    """

    demand: Demand = field(compare=False, repr=False)
    declared: Site | None = field(default=None, compare=False, repr=False)
    option: Symbol | None = None

    @property
    def is_key(self) -> bool:
        return self.demand.role == "key"


def resolve(demand: Demand, suppliers: Suppliers, is_solved: bool) -> Answer:
    if demand.role == "module":
        return _module(demand, is_solved)
    if demand.has_fallback:
        return CannotTell()
    found = _look_up(demand)
    if isinstance(found, Member) and modules.is_dangling(found):
        return CannotTell()
    if isinstance(found, Member):
        return _sighting(demand, found) if is_solved else Found()
    if found.damaged:
        return CannotTell(found.damaged)
    is_wanting = absence.is_wanting(demand, found)
    if is_wanting and not absence.is_supplied(demand, found, suppliers):
        return absence.missing(demand, found) or CannotTell()
    if option := absence.new_option(demand, suppliers):
        return option
    is_untraced = (
        found.doubt == Doubt.TOTAL or found.holds_data or (is_wanting and found.doubt == Doubt.UNTYPED)
    )
    if not (is_solved and is_untraced) or demand.name in standard.COMMON_MEMBERS or demand.is_lent_key:
        return CannotTell()
    module = demand.site.source.module
    return Sighting(Symbol(demand.name, demand.kind, module, module), demand=demand, option=_option(demand))


def is_checked(demand: Demand) -> bool:
    """Whether the compiler would reject the use, were the name missing."""
    site = demand.site
    if demand.is_silenced or demand.is_untyped_string or b"@ts-nocheck" in site.source.syntax.source[:2000]:
        return False
    if demand.role == "module":
        return site.up.kind != "arguments" or site.up.up.called == "import"
    return not _look_up(demand).is_loose


def _look_up(demand: Demand) -> Lookup:
    found = members.look_up(demand.held, demand.name)
    if isinstance(found, Lack) and isinstance(found.holder, Declared) and found.doubt == Doubt.NONE:
        added = demand.site.source.project.augmentations.interfaces(symbols.name_of(found.holder.sites[0]))
        return first_of([found, members.look_up(Declared(added), demand.name)])
    return found


def _module(demand: Demand, is_solved: bool) -> Answer:
    specifier, source = demand.site, demand.site.source
    file, wanted, damaged = source.project.locator.locate(source.path, modules.specifier_text(specifier))
    if file and not is_solved:
        return Found()
    name = paths.module_of(file or wanted or "")
    symbol = Symbol(name, "module", name, name)
    if file is None:
        is_needed = wanted and not (mocks.expects_failure(specifier) or demand.is_silenced)
        return Missing(symbol) if is_needed else CannotTell(damaged)
    module = modules.imported(specifier)
    if isinstance(module, Module) and _takes_default(specifier):
        symbol = replace(symbol, signature=symbols.default_export(module))
    return Sighting(symbol, demand=demand)


def _sighting(demand: Demand, found: Member) -> Found:
    declared = found.sites[0]
    if declared.source.is_test_side or demand.name == "constructor":
        return Found()
    module = next((part for part in parts(demand.held) if isinstance(part, Module)), None)
    if module and declared.up.up.kind != "class_body":
        symbol = symbols.export_symbol(found, demand.name, module.source.module)
        if demand.name == "default":
            symbol = replace(symbol, signature=symbols.default_export(module))
        return Sighting(symbol, demand=demand, declared=declared)
    symbol = symbols.member_symbol(found.sites, demand.role == "key")
    return Sighting(
        symbol, _through(demand, symbol), demand=demand, declared=declared, option=_option(demand)
    )


def _through(demand: Demand, symbol: Symbol) -> Symbol | None:
    """The member as that of the type which the test holds, if that type only inherits it."""
    for part in parts(demand.held):
        if isinstance(part, Declared) and isinstance(members.look_up(part, demand.name), Member):
            source, name = part.sites[0].source, part.sites[0].field("name")
            if name and name.text != symbol.owner and not source.is_test_side:
                return replace(symbol, owner=name.text, module=source.module, home=source.module)
            break
    return None


def _option(demand: Demand) -> Symbol | None:
    takers = (part.taker for part in parts(demand.held) if isinstance(part, Options))
    return next((symbols.option_symbol(taker, demand.name) for taker in takers), None)


def _takes_default(specifier: Site) -> bool:
    clause = specifier.up.part("import_clause")
    if clause is None:
        return specifier.up.kind != "import_statement" and mocks.mocked(specifier.up.up) is None
    return clause.part("identifier") is not None or re.search(r"\bdefault\b", clause.text) is not None
