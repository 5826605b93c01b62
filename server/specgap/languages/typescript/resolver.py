"""The answer for one use in a test file."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from specgap.languages.protocol import Answer, CannotTell, Found, Missing
from specgap.languages.typescript import (
    contexts,
    declarations,
    members,
    mocks,
    modules,
    nodes,
    outline,
    paths,
    scopes,
    standard,
    symbols,
    values,
)
from specgap.languages.typescript.project import Project, Source
from specgap.languages.typescript.shapes import (
    EMPTY,
    FOREIGN,
    UNKNOWN,
    Assigned,
    Declared,
    Doubt,
    Lack,
    Lookup,
    Member,
    Module,
    Options,
    Shape,
    Unwritten,
    first_of,
    parts,
)
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.suppliers import Suppliers, assigns, declares
from specgap.languages.typescript.uses import Use, is_global, is_script, uses
from specgap.model import Confidence, Kind, Symbol
from specgap.trees.tree import join, parent

_LONGEST_CHAIN = 8
_SILENCED = re.compile(rb"@ts-(?:expect-error|ignore)|\$Expect(?:Type)?Error|\$FlowExpectedError")


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting(Found):
    """A name that the solved code has: where the test uses it, and where it is declared.

    With no `declared`, the value could not be followed, and the symbol is no more than the use shows.
    `option` places a key with the untyped function that the test calls, whichever function reads it.
    """

    use: Site = field(compare=False, repr=False)
    is_key: bool = False
    declared: Site | None = field(default=None, compare=False, repr=False)
    option: Symbol | None = None


class Resolver:
    def __init__(self, project: Project, is_solved: bool) -> None:
        self._project = project
        self._is_solved = is_solved
        self.suppliers = Suppliers(project.tree)

    def resolve(self, source: Source, use: Use) -> Answer:
        site = source.at(use.start, use.end)
        if use.role == "module":
            return self._module(site)
        held = holder_at(site, use)
        found = members.look_up(held, use.name)
        if isinstance(found, Lack) and isinstance(found.holder, Declared) and found.doubt == Doubt.NONE:
            added = self._project.augmentations.interfaces(symbols.name_of(found.holder.sites[0]))
            found = first_of([found, members.look_up(Declared(added), use.name)])
        if isinstance(found, Member):
            return self._sighting(site, use, held, found) if self._is_solved else Found()
        if found.damaged:
            return CannotTell(found.damaged)
        if _may_lack(site, use, found):
            if not self._is_supplied(site, use, found):
                return _missing(site, use, found)
        elif found.doubt != Doubt.TOTAL and not found.holds_data:
            return CannotTell()
        if not self._is_solved or use.name in standard.COMMON_MEMBERS or found.doubt == Doubt.NONE:
            return CannotTell()
        shown = Symbol(use.name, _kind_shown(site, use), source.module, source.module)
        return Sighting(shown, use=site, is_key=use.role == "key", option=_option(held, use))

    def is_checked(self, source: Source, use: Use) -> bool:
        """Whether the compiler would reject the use, were the name missing."""
        site = source.at(use.start, use.end)
        if _is_silenced(site) or b"@ts-nocheck" in source.syntax.source:
            return False
        if use.role == "module":
            return site.up.kind != "arguments" or site.up.up.called == "import"
        if site.kind == "string" and (use.role == "member" or site.up.up.called == "toHaveProperty"):
            return False
        return not members.look_up(holder_at(site, use), use.name).is_loose

    def _module(self, specifier: Site) -> Answer:
        file, wanted = self._project.locator.locate(specifier.source.path, modules.specifier_text(specifier))
        if file and not self._is_solved:
            return Found()
        if not (path := file or wanted):
            return CannotTell()
        name = paths.module_of(path)
        symbol, module = Symbol(name, "module", name, name), modules.imported(specifier)
        if file is None:
            return (
                CannotTell()
                if mocks.expects_failure(specifier) or _is_silenced(specifier)
                else Missing(symbol)
            )
        if isinstance(module, Module) and _takes_default(specifier):
            symbol = replace(symbol, signature=symbols.default_export(module))
        return Sighting(symbol, use=specifier)

    def _sighting(self, site: Site, use: Use, held: Shape, found: Member) -> Answer:
        name = found.sites[0]
        if name.source.is_test_side:
            return Found()
        module = next((part for part in parts(held) if isinstance(part, Module)), None)
        if module and use.name == "default":
            symbol = symbols.export_symbol(found, use.name, module.source.module)
            return Sighting(
                replace(symbol, signature=symbols.default_export(module)), use=site, declared=name
            )
        if module and name.up.up.kind != "class_body":
            return Sighting(
                symbols.export_symbol(found, use.name, module.source.module), use=site, declared=name
            )
        is_key = use.role == "key"
        symbol = symbols.member_symbol(found.sites, is_key)
        holders = (
            part
            for part in parts(held)
            if isinstance(part, Declared) and not part.sites[0].source.is_test_side
        )
        holder = next((part for part in holders if isinstance(members.look_up(part, use.name), Member)), None)
        through = None
        if (
            holder
            and holder.sites[0].field("name")
            and (owner := symbols.name_of(holder.sites[0])) != symbol.owner
        ):
            home = holder.sites[0].source.module
            through = replace(symbol, owner=owner, module=home, home=home)
        return Sighting(symbol, through, use=site, is_key=is_key, declared=name, option=_option(held, use))

    def _is_supplied(self, site: Site, use: Use, lack: Lack) -> bool:
        """Whether something that inference did not come across may supply the name after all."""
        source, holder = site.source, lack.holder
        if isinstance(holder, Module) and self._is_mocked_in(source, holder.source, use.name):
            return True
        if _is_typed(site, lack) and not isinstance(holder, Unwritten):
            return not isinstance(holder, Module) and self._project.augmentations.may_add(use.name)
        if isinstance(holder, Unwritten) and holder.name is None:
            return False
        word = _searched(use, lack)
        files = self.suppliers.holding(word, partial(_open_names, source))
        texts = (self.suppliers.text(path) for path in files if paths.is_product(path))
        if isinstance(holder, Unwritten):
            return any(declares(text, word) and use.name in text for text in texts)
        if use.role == "key":
            return any(texts)
        if lack.holds_data and (any(texts) or assigns(self.suppliers.text(source.path), word)):
            return True
        return any(assigns(text, word) for text in texts) or _is_set_by_test(source, word)

    def _is_mocked_in(self, test: Source, module: Source, name: str) -> bool:
        """Whether a mock of a module, in the test or in `__mocks__`, gives it a name of its own."""
        manual = self._project.module(
            join(parent(module.path), f"__mocks__/{posixpath.basename(module.path)}")
        )
        if manual and any(manual.occurrences(name)):
            return True
        keys = (
            site for site in test.occurrences(name) if site.up.kind == "object" or site.up.up.kind == "object"
        )
        return any(
            mocks.mocked(call) for key in keys for call in key.around() if call.kind == "call_expression"
        )


def holder_at(site: Site, use: Use) -> Shape:
    """What the name is looked up in."""
    match use.role:
        case "import":
            return modules.origin(site) or UNKNOWN
        case "global":
            return UNKNOWN
        case "member":
            held = values.value(site.up.first, EMPTY)
            return UNKNOWN if _is_from_script(site.up) and FOREIGN in parts(held) else held
        case "spy":
            return values.value((mocks.spied(site.up.up) or [None])[0], EMPTY)
    literal = site.up if site.up.kind in ("object", "object_pattern") else site.up.up
    return declarations.pattern_value(literal, EMPTY) if use.role == "pattern" else contexts.keys_of(literal)


def _is_from_script(selection: Site) -> bool:
    """Whether an expression starts with a global, in a test that has no other way to the project's code."""
    start = selection
    for _ in range(_LONGEST_CHAIN if is_script(selection.source.root) else 0):
        start = start.bare
        declared = scopes.bindings(start) if start.kind == "identifier" else ()
        start = (
            declared[0].up.field("value") if declared else start.field("object") or start.callee
        ) or start
    return is_global(start)


def _option(held: Shape, use: Use) -> Symbol | None:
    takers = (part.taker for part in parts(held) if isinstance(part, Options))
    return next((symbols.option_symbol(taker, use.name) for taker in takers), None)


def _may_lack(site: Site, use: Use, lack: Lack) -> bool:
    """Whether all that inference found is known, and the test cannot do without the name."""
    holder = lack.holder
    is_unwritten_type = isinstance(holder, Unwritten) and holder.name is not None
    if lack.doubt > Doubt.UNTYPED and not (is_unwritten_type and use.role == "key" and not lack.is_loose):
        return False
    if holder is None or (lack.holds_data and _kind_shown(site, use) == "field"):
        return False
    if _is_silenced(site) or (use.role == "member" and mocks.expects_absence(site)):
        return False
    if isinstance(holder, Module) and not site.source.is_typed and use.role != "import":
        # Babel plugins add `__get__` and its kin, and may make a lone default export the module itself.
        if use.name.startswith("__") or list(outline.exports(holder.source.root).names) == ["default"]:
            return False
    if isinstance(holder, Unwritten):
        if holder.name is None:
            return use.name != "default" and (
                use.role != "member" or use.name not in standard.FUNCTION_MEMBERS
            )
        is_type = holder.is_instance or (holder.name[0].isupper() and use.role != "key")
        return (
            is_type
            and holder.name != "default"
            and (use.role == "key" or use.name not in standard.COMMON_MEMBERS)
        )
    if _is_typed(site, lack):
        return not (site.kind == "string" and use.role == "member")
    return not (use.role == "member" and site.up.fills("left"))


def _is_typed(site: Site, lack: Lack) -> bool:
    return lack.doubt == Doubt.NONE and (site.source.is_typed or isinstance(lack.holder, Module))


def _searched(use: Use, lack: Lack) -> str:
    return lack.holder.name or use.name if isinstance(lack.holder, Unwritten) else use.name


def _open_names(source: Source) -> Iterator[str]:
    for use in uses(source.root):
        site = source.at(use.start, use.end)
        found: Lookup | None = (
            None if use.role == "module" else members.look_up(holder_at(site, use), use.name)
        )
        if isinstance(found, Lack) and _may_lack(site, use, found):
            yield _searched(use, found)


def _is_set_by_test(source: Source, name: str) -> bool:
    return any(
        use.fills("key") or use.kind == nodes.SHORTHAND or use.up.fills("left")
        for use in source.occurrences(name)
    )


def _missing(site: Site, use: Use, lack: Lack) -> Answer:
    holder, name, kind = lack.holder, use.name, _kind_shown(site, use)
    confidence: Confidence = "certain" if _is_typed(site, lack) else "likely"
    top: Kind = "function" if kind == "method" else "type" if kind == "type" else "name"
    match holder:
        case Unwritten(module, None):
            return Missing(Symbol(name, top, module, module))
        case Unwritten(module, owner):
            return Missing(
                Symbol(
                    name, kind if holder.is_instance or kind == "method" else "name", module, module, owner
                ),
                "likely",
            )
        case Declared():
            symbol = symbols.holder_symbol(holder, name, kind, use.role == "key")
        case Options():
            symbol = symbols.option_symbol(holder.taker, name)
        case Module(source):
            symbol = Symbol(name, top, source.module, source.module)
        case Assigned(source):
            symbol = Symbol(name, kind, source.module, source.module, symbols.assigned_name(holder))
        case _:
            return CannotTell()
    return Missing(symbol, confidence)


def _kind_shown(site: Site, use: Use) -> Kind:
    if use.role in ("import", "pattern"):
        local = site.up.field("alias", "value") or site
        shown = [_kind_of_use(each) for each in scopes.mentions(local)] if local.kind in nodes.NAMES else []
        return next((kind for kind in shown if kind != "field"), "field")
    if use.role in ("member", "global"):
        return _kind_of_use(site.up if use.role == "member" else site)
    return (
        "method"
        if site.up.kind == "method_definition"
        or (use.role == "spy" and site.up.up.called != "toHaveProperty")
        else "field"
    )


def _kind_of_use(whole: Site) -> Kind:
    if whole.kind in ("type_identifier", "nested_type_identifier") or whole.fills("constructor"):
        return "type"
    return "method" if whole.fills("function") or whole.up.kind in nodes.ELEMENTS else "field"


def _is_silenced(site: Site) -> bool:
    """Whether a comment on this line or the one before says that the compiler rejects it."""
    source, start = site.source.syntax.source, site.node.start_byte
    before = source.rfind(b"\n", 0, max(source.rfind(b"\n", 0, start), 0)) + 1
    return (
        _SILENCED.search(
            source[max(before, start - 400) : start] + source[start : start + 400].partition(b"\n")[0]
        )
        is not None
    )


def _takes_default(specifier: Site) -> bool:
    clause = specifier.up.part("import_clause")
    if clause is None:
        return specifier.up.kind != "import_statement" and mocks.mocked(specifier.up.up) is None
    return clause.part("identifier") is not None or re.search(r"\bdefault\b", clause.text) is not None
