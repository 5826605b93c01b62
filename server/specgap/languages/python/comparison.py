"""Decides what the base lacks of something that the solved code has."""

from collections.abc import Iterator
from dataclasses import replace

from specgap.languages.python.counterparts import Counterparts
from specgap.languages.python.facts import Defined, Function, last_name
from specgap.languages.python.inference import known
from specgap.languages.python.keywords import Search, as_callee
from specgap.languages.python.precedents import Precedents
from specgap.languages.python.resolver import Resolver, Sighting
from specgap.languages.python.sources import AS_KEY, AS_OWN, AS_READ
from specgap.languages.python.values import Declaration, File, Module, Site
from specgap.model import Symbol


class Comparison:
    def __init__(self, base: Resolver, solved: Resolver) -> None:
        self._base = base
        self._solved = solved
        self._counterparts = Counterparts(base.sources, solved.sources)
        self.precedents = Precedents(base, solved, self._counterparts)
        self._places: dict[tuple[str, str], Module | None] = {}
        self._verdicts: dict[tuple[object, ...], Symbol | None] = {}

    def unmet(self, sighting: Sighting) -> Symbol | None:
        reference = sighting.reference
        if sighting.symbol and sighting.module:
            return self._global(sighting.module, sighting.symbol)
        declarer, held = sighting.declares, sighting.holds
        if declarer is None or held is None or self._was_borrowed(held):
            return None
        is_named = self.precedents.is_named(sighting)
        if not is_named and self._stands_in(sighting, held):
            return None
        key = (sighting.symbol, declarer, held, is_named)
        if key not in self._verdicts:
            lacks = self.lacks_keyword if reference.role == "keyword" else self.lacks_member
            if self.precedents.former(sighting):
                self._verdicts[key] = self._as_held(sighting, held) if is_named else None
            elif lacks(reference.name, declarer, held):
                self._verdicts[key] = self._placed(sighting, declarer, held)
            else:
                self._verdicts[key] = None
        return self._verdicts[key]

    def _stands_in(self, sighting: Sighting, held: Site) -> bool:
        """Whether a new class only at times wraps or replaces an object that must have the name too."""
        reference, inference = sighting.reference, self._solved.inference
        if reference.role == "keyword" or not held.is_class or self._counterparts.of(held):
            return False
        values = inference.evaluate(sighting.file, reference.of)
        if known(values) == values:
            return False
        delegates = inference.classes.lineage(held).declaration("__getattr__") is not None
        return delegates or self._base.sources.selects(last_name(reference.of), reference.name)

    def _was_borrowed(self, site: Site) -> bool:
        """Whether the base got this class or function from elsewhere, so that what it had cannot be read."""
        file, top = self._base.sources.file(site.file.path), site.names[0]
        is_bound = file is not None and top in Site(file).facts.names and Site(file).child(top) is None
        return is_bound and self._counterparts.of(site) is None

    def _global(self, solved: Module, symbol: Symbol) -> Symbol | None:
        inference = self._base.inference
        module = inference.modules.at(solved.path)
        if module is None or symbol.kind == "module":
            return None if module or inference.modules.at(symbol.module) else symbol
        found = inference.names.in_module(module, symbol.name)
        if isinstance(found, Declaration) or inference.modules.submodule(module, symbol.name):
            return None
        return None if found and (found.damaged or self._base.sources.holds(symbol.name)) else symbol

    def lacks_member(self, name: str, declarer: Site, held: Site) -> bool:
        lineage = self._solved.inference.classes.lineage(held)
        if lineage.is_standard(name):
            return False
        for old in filter(None, map(self._counterparts.of, lineage.classes)):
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
        old_files = {old.file for old in map(self._counterparts.of, lineage.classes) if old}
        return not any(self._base.sources.matches(file.path, name, AS_READ) for file in old_files)

    def _is_conjured(self, cls: Site, name: str) -> bool:
        """Whether a class that makes members at run time may have made this one."""
        lineage = self._base.inference.classes.lineage(cls)
        delegates = any("__getattr__" in site.facts.names for site in lineage.classes)
        return delegates or any(
            self._base.sources.matches(site.file.path, name, AS_OWN) for site in lineage.classes
        )

    def lacks_keyword(self, name: str, taker: Site, held: Site) -> bool:
        route = Search(self._solved.inference, name).call(as_callee(held)).visited
        searches = [
            Search(self._base.inference, name).call(as_callee(old))
            for old in map(
                self._counterparts.of, dict.fromkeys([held, *route, taker, *self._overridden(taker)])
            )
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
        if owner.is_class and self._counterparts.of(method) is None:
            for cls in self._solved.inference.classes.lineage(owner).classes[1:]:
                if site := cls.child(method.facts.name):
                    yield site

    def _placed(self, sighting: Sighting, declarer: Site, held: Site) -> Symbol | None:
        """The solver is free to choose which new ancestor declares it, and which inner module holds that."""
        is_constructor = declarer.facts.name in ("__init__", "__new__")
        if self._counterparts.of(declarer.parent if is_constructor else declarer):
            return sighting.symbol
        return self._as_held(sighting, held)

    def _as_held(self, sighting: Sighting, held: Site) -> Symbol | None:
        symbol = sighting.through or sighting.symbol
        if symbol is None:
            return None
        owner = (held.file.path, held.names[0])
        if owner not in self._places:
            self._places[owner] = self._sought_in(sighting.file, *owner)
        module = self._places[owner]
        return replace(symbol, module=module.path, home=module.home) if module else symbol

    def _sought_in(self, test: File, path: str, name: str) -> Module | None:
        """The module from which a test takes a class or function that is new to its file."""
        if (old := self._base.sources.file(path)) and Site(old).child(name):
            return None
        for reference in self._solved.named(test, name):
            found = self._solved.resolve(test, reference)
            if isinstance(found, Sighting) and found.symbol and found.symbol.kind in ("type", "function"):
                return found.module
        return None
