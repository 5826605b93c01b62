"""Decides what the base lacks of something that the solved code has."""

from collections.abc import Iterator
from dataclasses import replace

from specgap.languages.python import paths, standard
from specgap.languages.python.facts import MODULE, Attribute, Defined, Function, Imported, last_name
from specgap.languages.python.keywords import Search
from specgap.languages.python.resolver import Resolver, Sighting
from specgap.languages.python.rivals import declares, scopes
from specgap.languages.python.sources import AS_DEFINITION, AS_FUNCTION, AS_KEY, AS_MEMBER, AS_READ, AS_WORD
from specgap.languages.python.values import Declaration, Module, Object, Routine, Site
from specgap.model import Symbol

ALIKE = 0.75


class Comparison:
    def __init__(self, base: Resolver, solved: Resolver) -> None:
        self._base = base
        self._solved = solved
        self._counterparts: dict[Site, Site | None] = {}
        self._verdicts: dict[tuple[object, ...], Symbol | None] = {}

    def unmet(self, sighting: Sighting) -> Symbol | None:
        reference = sighting.reference
        if sighting.symbol and sighting.module:
            return self._global(sighting.module, sighting.symbol)
        if sighting.declares and sighting.holds:
            lacks = self._lacks_keyword if reference.role == "keyword" else self._lacks_member
            key: tuple[object, ...] = (sighting.file, sighting.symbol, sighting.holds)
            if key not in self._verdicts:
                lacking = lacks(reference.name, sighting.declares, sighting.holds)
                self._verdicts[key] = (
                    self._placed(sighting, sighting.declares, sighting.holds) if lacking else None
                )
        else:
            subject = last_name(reference.of) if reference.role == "keyword" else self._is_settable(sighting)
            key = (sighting.file, reference.name, reference.role, subject)
            if key not in self._verdicts:
                untyped = self._untyped_keyword if reference.role == "keyword" else self._untyped_member
                self._verdicts[key] = untyped(sighting)
        return self._verdicts[key]

    def _global(self, solved: Module, symbol: Symbol) -> Symbol | None:
        inference = self._base.inference
        module = inference.modules.at(solved.path)
        if module is None or symbol.kind == "module":
            return None if module or inference.modules.at(symbol.module) else symbol
        found = inference.names.in_module(module, symbol.name)
        if isinstance(found, Declaration) or inference.modules.submodule(module, symbol.name):
            return None
        return None if found and (found.damaged or self._base.sources.holds(symbol.name)) else symbol

    def _lacks_member(self, name: str, declarer: Site, held: Site) -> bool:
        lineage = self._solved.inference.classes.lineage(held)
        if lineage.is_standard(name):
            return False
        for old in filter(None, map(self._counterpart, lineage.classes)):
            inherited = self._base.inference.classes.lineage(old)
            if inherited.declaration(name) or inherited.is_standard(name) or name in old.file.outline.suspect:
                return False
            if inherited.dynamic and self._base.sources.holds(name, AS_READ) and self._is_conjured(old, name):
                return False
        if not lineage.foreign:
            return True
        # It may override what a dependency's class already has.
        values = (binding.value for binding in declarer.facts.names.get(name, ()))
        methods = (Site(declarer.file, value.scope).facts for value in values if isinstance(value, Defined))
        if any(isinstance(method, Function) and method.calls_super for method in methods):
            return False
        old_files = {old.file for old in map(self._counterpart, lineage.classes) if old}
        return not any(self._base.sources.matches(file.path, name, AS_READ) for file in old_files)

    def _is_conjured(self, cls: Site, name: str) -> bool:
        """Whether a class that makes members at run time may have made this one."""
        lineage = self._base.inference.classes.lineage(cls)
        delegates = any("__getattr__" in site.facts.names for site in lineage.classes)
        return delegates or any(
            self._base.sources.matches(site.file.path, name, AS_READ) for site in lineage.classes
        )

    def _lacks_keyword(self, name: str, taker: Site, held: Site) -> bool:
        route = Search(self._solved.inference, name).call(_callable(held)).visited
        searches = [
            Search(self._base.inference, name).call(_callable(old))
            for old in map(self._counterpart, dict.fromkeys([held, *route, taker, *self._overridden(taker)]))
            if old
        ]
        if any(search.takers or search.damaged for search in searches):
            return False
        open_ = [search for search in searches if search.open]
        rest = taker.facts.rest if isinstance(taker.facts, Function) else None
        passed_on = rest is not None and any(name in forward.keywords for forward in rest.forwards)
        if passed_on and any(search.foreign for search in open_):
            return False
        files = {site.file.path for search in open_ for site in search.visited}
        return not any(self._base.sources.matches(path, name, AS_KEY) for path in files)

    def _overridden(self, method: Site) -> Iterator[Site]:
        """A new override, or a new class's constructor, owes its ancestors the keywords that they had."""
        owner = method.parent
        if owner.is_class and self._counterpart(method) is None:
            for cls in self._solved.inference.classes.lineage(owner).classes[1:]:
                if site := _child(cls, method.facts.name):
                    yield site

    def _placed(self, sighting: Sighting, declarer: Site, held: Site) -> Symbol | None:
        """The solver is free to choose which new ancestor declares it, and which inner module holds that."""
        is_constructor = declarer.facts.name in ("__init__", "__new__")
        if self._counterpart(declarer.parent if is_constructor else declarer):
            return sighting.symbol
        symbol = sighting.through or sighting.symbol
        if symbol is None:
            return None
        top = held.names[0]
        if (old := self._base.sources.file(held.file.path)) and _child(Site(old), top):
            return symbol
        for reference in self._solved.named(sighting.file, top):
            found = self._solved.resolve(sighting.file, reference)
            if (
                isinstance(found, Sighting)
                and found.module
                and found.symbol
                and found.symbol.kind != "module"
            ):
                return replace(symbol, module=found.module.path, home=found.module.home)
        return symbol

    def _counterpart(self, site: Site) -> Site | None:
        """The same class or function in the base, where it may have another file or another name."""
        if site not in self._counterparts:
            name, outer = site.facts.name, site.parent
            if outer.scope != MODULE:
                holder = self._counterpart(outer)
                old = holder and (_child(holder, name) or _renamed(site, holder))
            elif file := self._base.sources.file(site.file.path):
                old = _child(Site(file), name) or _renamed(site, Site(file)) or self._moved(name)
            else:
                old = self._moved(name)
            self._counterparts[site] = old if old and old.is_class == site.is_class else None
        return self._counterparts[site]

    def _moved(self, name: str) -> Site | None:
        for file in self._base.sources.declaring(name, AS_DEFINITION):
            now = self._solved.sources.file(file.path)
            if (old := _child(Site(file), name)) and not (now and _child(Site(now), name)):
                return old
        return None

    def _untyped_member(self, sighting: Sighting) -> Symbol | None:
        """With the receiver unknown, only a name that is new to the whole project is a need."""
        name, role = sighting.reference.name, sighting.reference.role
        if name in standard.vocabulary():
            return None
        is_set = role in ("store", "override")
        if not is_set and self._base.rivals.in_tests(sighting.file, name):
            return None
        if self._base.sources.holds(name):
            return (
                self._declared(name, modules=False)
                if role == "call" and self._is_only_a_function(name)
                else None
            )
        owner = self._is_settable(sighting)
        is_read = is_set and self._solved.sources.holds(name, AS_READ)
        counts = owner or is_read or not is_set
        if counts and (declared := self._declared(name, modules=role != "override")):
            return declared
        if owner and is_read:
            if product := self._solved.product_class(owner):
                return self._solved.symbols.lacking(name, "field", product)
            module = paths.module_of(next(self._solved.sources.holding(name, AS_READ), owner.file.path))
            return Symbol(
                name, "field", module, self._solved.inference.modules.home(module), owner.facts.name
            )
        return None

    def _is_only_a_function(self, name: str) -> bool:
        """Whether the base has the name for a module's function, and for no member of any class."""
        return not self._base.sources.holds(name, AS_MEMBER) and self._base.sources.holds(name, AS_FUNCTION)

    def _is_settable(self, sighting: Sighting) -> Site | None:
        """The class on which a test sets an attribute, if it is the product's or holds options for one."""
        if sighting.reference.role in ("store", "override"):
            for value in self._solved.inference.evaluate(sighting.file, sighting.reference.of):
                if isinstance(value, Object):
                    site = value.site
                    configures = site.parent.is_class and self._solved.product_class(site.parent)
                    is_options = configures and site.facts.name in ("Meta", "Config", "Options")
                    if is_options or self._solved.product_class(site):
                        return site
        return None

    def _declared(self, name: str, *, modules: bool = True) -> Symbol | None:
        solved = self._solved
        sites = [
            site for file in solved.sources.declaring(name) for site in scopes(file) if declares(site, name)
        ]
        for site in sorted(sites, key=self._rank):
            if site.is_class and (found := solved.inference.classes.lineage(site).declaration(name)):
                if self._lacks_member(name, site, site):
                    return solved.symbols.of_member(site, found)
            elif modules and not isinstance(site.facts.names[name][-1].value, Imported):
                module = solved.inference.modules.at(paths.module_of(site.file.path))
                declaration = Declaration(site, name, site.facts.names[name][::-1])
                return solved.symbols.of_global(module, declaration) if module else None
        return None

    def _rank(self, site: Site) -> tuple[bool, int]:
        """Classes first, and of those the one that the others are likeliest to inherit from."""
        return site.scope == MODULE, len(
            self._solved.inference.classes.lineage(site).classes
        ) if site.is_class else 0

    def _untyped_keyword(self, sighting: Sighting) -> Symbol | None:
        """A keyword that a callable of that name newly takes, or one that is new to the whole project."""
        name, callee = sighting.reference.name, sighting.reference.of
        solved, is_new = self._solved, not self._base.sources.holds(name)
        called = callee.name if isinstance(callee, Attribute) else last_name(callee)
        if called and (is_new or called not in standard.vocabulary()):
            taker = next(_takers(solved, called, name), None)
            if taker and (is_new or not any(_takers(self._base, called, name, or_may=True))):
                return (
                    solved.symbols.of_parameter(name, taker)
                    if self._lacks_keyword(name, taker, taker)
                    else None
                )
        if not is_new or name in standard.vocabulary() or self._base.rivals.in_tests(sighting.file, name):
            return None
        for site in (site for file in solved.sources.declaring(name, AS_WORD) for site in scopes(file)):
            if isinstance(site.facts, Function) and site.facts.takes(name):
                return solved.symbols.of_parameter(name, site)
        return self._declared(name)


def _takers(resolver: Resolver, called: str, name: str, *, or_may: bool = False) -> Iterator[Site]:
    """The functions and classes called `called` that take a keyword."""
    for path in resolver.sources.holding(called, AS_DEFINITION):
        file = resolver.sources.file(path) if resolver.sources.matches(path, name, AS_WORD) else None
        for site in scopes(file) if file else ():
            if site.facts.name == called:
                search = Search(resolver.inference, name).call(_callable(site))
                yield from search.takers or ([site] if or_may and search.foreign else [])


def _child(site: Site, name: str) -> Site | None:
    values = (binding.value for binding in reversed(site.facts.names.get(name, ())))
    return next((Site(site.file, value.scope) for value in values if isinstance(value, Defined)), None)


def _renamed(site: Site, holder: Site) -> Site | None:
    """A definition with the same parameters or members that the base has and the solution drops."""
    contents = _contents(site)
    for name in holder.facts.names if len(contents) > 1 else ():
        old = None if _child(site.parent, name) else _child(holder, name)
        if old and len(contents & _contents(old)) >= ALIKE * len(contents | _contents(old)):
            return old
    return None


def _contents(site: Site) -> set[str]:
    facts = site.facts
    return set(facts.parameters if isinstance(facts, Function) else facts.names) - {"self", "cls"}


def _callable(site: Site) -> Object | Routine:
    if site.is_class:
        return Object(site, instance=False)
    return Routine(site, Object(site.parent, instance=True) if site.parent.is_class else None)
