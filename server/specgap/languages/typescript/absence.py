"""The evidence that it takes to call a name missing, once inference has not found it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from specgap.languages.protocol import Missing
from specgap.languages.typescript import arguments, members, mocks, nodes, outline, standard, symbols, values
from specgap.languages.typescript.demand import Demand, demand_of
from specgap.languages.typescript.project import Source
from specgap.languages.typescript.shapes import (
    EMPTY,
    Assigned,
    Declared,
    Doubt,
    Lack,
    Module,
    Options,
    Unwritten,
    parts,
)
from specgap.languages.typescript.sites import Site, kept
from specgap.languages.typescript.suppliers import (
    MOST_FILES,
    Suppliers,
    assigning,
    both,
    declaring,
    listing,
    mentioning,
)
from specgap.languages.typescript.uses import uses
from specgap.languages.typescript.writes import property_of
from specgap.model import Kind, Symbol
from specgap.trees.tree import join, parent

_EVENT_CALLS = frozenset({"on", "once", "off", "emit", "addListener", "addEventListener", "removeListener"})


def is_wanting(demand: Demand, lack: Lack) -> bool:
    """Whether all that inference came across is known, and the test cannot do without the name."""
    site, holder, is_member = demand.site, lack.holder, demand.role == "member"
    if holder is None or lack.doubt > Doubt.UNTYPED or (lack.holds_data and demand.kind == "field"):
        return False
    if (demand.is_silenced and not demand.is_forced_call) or (is_member and mocks.expects_absence(site)):
        return False
    if isinstance(holder, Unwritten):
        return _is_own_member(demand, holder)
    if isinstance(holder, Module) and demand.role != "import" and _may_be_reshaped(demand, holder):
        return False
    if _is_typed(demand, lack):
        return not (is_member and demand.is_untyped_string)
    return not (is_member and site.up.fills("left"))


def is_supplied(demand: Demand, lack: Lack, suppliers: Suppliers) -> bool:
    """Whether code that inference did not come across may supply the name after all."""
    test, name, holder = demand.site.source, demand.name, lack.holder
    search = partial(suppliers.any_code, others=partial(_open_names, test))
    if isinstance(holder, Unwritten):
        if holder.name is None:
            return False
        # A new class may inherit its methods, and a new component its props.
        may_inherit = _is_prop(demand) or (holder.is_instance and demand.role != "key")
        return search(_owner(holder), declaring(_owner(holder), name)) or (
            may_inherit and search(name, listing(name))
        )
    if isinstance(holder, Module) and _is_mocked_in(test.root, holder.source, name):
        return True
    if _is_typed(demand, lack):
        return not isinstance(holder, Module) and test.project.augmentations.may_add(name)
    if demand.role == "key":
        return search(name)
    if _is_set_in(test.root, name):
        return True
    files = suppliers.files(name, assigning(name), others=partial(_open_names, test))
    if demand.kind != "method" or len(files) == MOST_FILES:
        return bool(files)
    return any(_may_give_method(source.root, name) for source in map(test.project.source, files) if source)


def missing(demand: Demand, lack: Lack) -> Missing | None:
    """The need, as the use shows it."""
    holder, name, kind = lack.holder, demand.name, demand.kind
    at_top: Kind = "function" if kind == "method" else "type" if kind == "type" else "name"
    match holder:
        case Unwritten(module, None):
            return Missing(Symbol(name, at_top, module, module))
        case Unwritten(module):
            is_clear = holder.is_instance or kind == "method"
            kind = "parameter" if _is_prop(demand) else kind if is_clear else "name"
            return Missing(Symbol(name, kind, module, module, _owner(holder)), "likely")
        case Declared():
            symbol = symbols.holder_symbol(holder, name, kind, demand.role == "key")
        case Options():
            symbol = symbols.option_symbol(holder.taker, name)
        case Module(source):
            symbol = Symbol(name, at_top, source.module, source.module)
        case Assigned(source):
            symbol = Symbol(name, kind, source.module, source.module, symbols.assigned_name(holder))
        case _:
            return None
    return Missing(symbol, "certain" if _is_typed(demand, lack) else "likely")


def new_option(demand: Demand, suppliers: Suppliers) -> Missing | None:
    """A key for a function that is yet to take it, unless an old type or function has it and a sibling."""
    call = arguments.call_given(demand)
    symbol = call and _option_of(demand, call, suppliers)
    if not symbol:
        return None
    test, name, siblings = demand.site.source, demand.name, arguments.siblings(demand.site)
    having = listing if test.is_typed else mentioning
    pattern = both(having(name), having(*siblings)) if siblings else having(name)
    is_old = suppliers.any_code(name, pattern, others=partial(_open_names, test))
    return None if is_old else Missing(symbol, "likely")


def _option_of(key: Demand, call: Site, suppliers: Suppliers) -> Symbol | None:
    for part in parts(values.value(call.callee, EMPTY)):
        if isinstance(part, Unwritten) and part.name:
            return Symbol(key.name, "parameter", part.module, part.module, _owner(part))
    if name := call.callee and property_of(call.callee):
        callee = Demand(name, name.word, "member")
        lack = members.look_up(callee.held, callee.name)
        if isinstance(lack, Lack):
            is_new = (
                not lack.damaged and is_wanting(callee, lack) and not is_supplied(callee, lack, suppliers)
            )
            need = missing(callee, lack) if is_new else None
            if need is None:
                return None
            return replace(
                need.symbol, name=key.name, kind="parameter", owner=callee.name, scope=need.symbol.owner
            )
    return arguments.beyond_parameters(key.site, call)


def _is_typed(demand: Demand, lack: Lack) -> bool:
    return (
        lack.doubt == Doubt.NONE
        and not demand.is_silenced
        and (demand.site.source.is_typed or isinstance(lack.holder, Module))
    )


def _is_prop(demand: Demand) -> bool:
    return demand.site.up.kind == "jsx_attribute"


def _owner(unwritten: Unwritten) -> str:
    is_named = unwritten.name and unwritten.name != "default"
    return unwritten.name or "" if is_named else posixpath.basename(unwritten.module)


def _is_own_member(demand: Demand, unwritten: Unwritten) -> bool:
    """Whether what is yet to be written must itself have the name. A constant may be of any type."""
    if demand.name == "default" or (demand.role == "member" and demand.name in standard.COMMON_MEMBERS):
        return False
    if unwritten.name is None or unwritten.is_instance or _is_prop(demand):
        return True
    return demand.role != "key" and unwritten.name[0].isupper()


def _may_be_reshaped(demand: Demand, module: Module) -> bool:
    """Babel plugins add `__get__` and its kin, and may make a lone default export the module itself."""
    is_lone = list(outline.exports(module.source.root).names) == ["default"]
    return not demand.site.source.is_typed and (is_lone or demand.name.startswith("__"))


@kept
def _is_mocked_in(root: Site, module: Source, name: str) -> bool:
    """Whether a mock of a module, in the test or in `__mocks__`, gives it a name of its own."""
    manual = module.project.module(join(parent(module.path), f"__mocks__/{posixpath.basename(module.path)}"))
    if manual and any(manual.occurrences(name)):
        return True
    keys = (site for site in root.source.occurrences(name) if "object" in (site.up.kind, site.up.up.kind))
    return any(mocks.mocked(call) for key in keys for call in key.around() if call.kind == "call_expression")


@kept
def _is_set_in(root: Site, name: str) -> bool:
    sites = root.source.occurrences(name)
    return any(site.fills("key") or site.kind == nodes.SHORTHAND or site.up.fills("left") for site in sites)


@kept
def _may_give_method(root: Site, name: str) -> bool:
    """Not if the name is only in comments and messages, an event's, or the key of a literal."""
    source = root.source
    for site in source.occurrences(name):
        holder = site.up.up if site.fills("property") else site.up
        is_set = site.fills("key") or site.up.fills("left")
        if (is_set and holder.parts[-1].kind not in nodes.LITERALS) or site.kind == nodes.SHORTHAND:
            return True
    quoted = re.finditer(rf"""["'`]{re.escape(name)}["'`]""".encode(), source.syntax.source)
    strings = (source.at(*found.span()) for found in quoted)
    return source.damaged_by(name) is not None or any(
        site.string and site.up.up.called not in _EVENT_CALLS for site in strings
    )


def _open_names(test: Source) -> Iterator[str]:
    """All that the file's uses may have the tree searched for."""
    for demand in (demand_of(test, use) for use in uses(test.root)):
        found = members.look_up(demand.held, demand.name)
        if isinstance(found, Lack) and is_wanting(demand, found):
            yield demand.name
            yield from [_owner(found.holder)] if isinstance(found.holder, Unwritten) else ()
        elif isinstance(found, Lack) and arguments.call_given(demand):
            yield demand.name
