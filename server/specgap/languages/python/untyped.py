"""Finds needs where types give no answer, from what is new in the solved code."""

from collections.abc import Iterator
from functools import cached_property

from specgap.languages.kept import RECENT
from specgap.languages.python import paths, standard
from specgap.languages.python.comparison import Comparison
from specgap.languages.python.facts import Attribute, Class, Function, Imported, Name, last_name
from specgap.languages.python.keywords import Search, as_callee
from specgap.languages.python.resolver import Resolver, Sighting
from specgap.languages.python.rivals import declares, scopes
from specgap.languages.python.sources import (
    AS_CLASS,
    AS_DEFINITION,
    AS_FUNCTION,
    AS_MEMBER,
    AS_READ,
    AS_WORD,
    Sources,
)
from specgap.languages.python.values import UNKNOWN, Declaration, File, Object, Site, Value
from specgap.model import Symbol
from specgap.trees.tree import changed_files

NAME_WEIGHT = 8
OPTION_CLASSES = frozenset({"Meta", "Config", "Options"})


class Untyped:
    """Judges the sightings that are of a name alone, and passes the rest to `Comparison`."""

    def __init__(self, base: Resolver, solved: Resolver) -> None:
        self._base = base
        self._solved = solved
        self.comparison = Comparison(base, solved)
        self._verdicts: dict[tuple[object, ...], Symbol | None] = {}

    def unmet(self, sighting: Sighting) -> Symbol | None:
        if sighting.module or sighting.declares:
            return self.comparison.unmet(sighting)
        file, reference = sighting.file, sighting.reference
        name, role = reference.name, reference.role
        if role not in ("store", "override") and name.lstrip("_") not in self._gained:
            return None
        values = self._solved.inference.evaluate(file, reference.of)
        if role in ("store", "override") and any(self._is_state_of(value, name) for value in values):
            return None
        owner = next((v.site for v in values if isinstance(v, Object) and self._is_settable(v.site)), None)
        is_variable = isinstance(reference.of, Name | Attribute) and values == UNKNOWN
        subject = last_name(reference.of) if role == "keyword" or is_variable else ""
        key = (file, name, role, subject, owner)
        if key not in self._verdicts:
            if role == "keyword":
                self._verdicts[key] = self._keyword(file, subject, name)
            elif role in ("store", "override"):
                self._verdicts[key] = self._of_namesake(subject, name) or self._set(owner, name, role)
            elif self._base.rivals.in_tests(file, name):
                self._verdicts[key] = None
            else:
                self._verdicts[key] = self._of_namesake(subject, name) or self._read(subject, name, role)
        return self._verdicts[key]

    @cached_property
    def _gained(self) -> set[str]:
        """The names that the solution declares where the base does not, less their leading underscores."""
        base, solved = self._base.sources, self._solved.sources
        changed = changed_files(base.tree, solved.tree, set(solved.product).__contains__)
        new = (_declared(solved, path) - _declared(base, path) for path in changed)
        return {name.lstrip("_") for declared in new for _, name in declared}

    def _is_new(self, name: str) -> bool:
        return name not in standard.vocabulary() and not self._base.sources.holds(name)

    def _of_namesake(self, variable: str, name: str) -> Symbol | None:
        """A member that `Crawler` gains, used on something that the test calls `crawler`."""
        title = variable.title().replace("_", "")
        if not title or name in standard.vocabulary() or name.lstrip("_") not in self._gained:
            return None
        sites = (Site(file).child(title) for file in self._solved.sources.declaring(title, AS_CLASS))
        lineages = {cls: self._solved.inference.classes.lineage(cls) for cls in sites if cls and cls.is_class}
        members = [(cls, found) for cls, lineage in lineages.items() if (found := lineage.declaration(name))]
        if members and all(self.comparison.lacks_member(name, member.site, cls) for cls, member in members):
            return self._solved.symbols.of_member(members[0][1].site, members[0][1])
        return None

    def _read(self, variable: str, name: str, role: str) -> Symbol | None:
        if self._is_new(name):
            return self._declared(name)
        holds = self._base.sources.holds
        if role != "call" or name in standard.vocabulary() or holds(name, AS_MEMBER):
            return None
        if self._base.sources.selects(variable, name):
            return None
        # The base has the name for a module's function, and for no member of any class.
        return self._declared(name, in_modules=False) if holds(name, AS_FUNCTION) else None

    def _set(self, owner: Site | None, name: str, role: str) -> Symbol | None:
        """What a test puts on a fake of its own matters only if the solution reads it."""
        sources = self._solved.sources
        holders = sources.holding(name, AS_READ) if self._is_new(name) else ()
        reader = next((path for path in holders if sources.matches_code(path, name, AS_READ)), None)
        if reader is None:
            return None
        if declared := self._declared(name, in_modules=role == "store"):
            return declared
        if owner is None:
            return None
        if product := self._solved.product_class(owner):
            return self._solved.symbols.lacking(name, "field", product)
        module = paths.module_of(reader)
        return Symbol(name, "field", module, self._solved.inference.modules.home(module), owner.facts.name)

    def _is_state_of(self, value: Value, name: str) -> bool:
        """Whether a name is set on a class of tests, whose ancestors in the product never read it."""
        sources = self._solved.sources
        if not isinstance(value, Object) or not sources.is_test_side(value.site.file.path):
            return False
        classes = self._solved.inference.classes.lineage(value.site).classes
        product = (cls.file.path for cls in classes if not sources.is_test_side(cls.file.path))
        has_tests = any(own.startswith("test_") for own in value.site.facts.names)
        is_suite = has_tests or "setUp" in value.site.facts.names
        return is_suite and not any(sources.matches(path, name, AS_READ) for path in product)

    def _is_settable(self, cls: Site) -> bool:
        """Whether a class is the product's, derives from one that is, or holds such a class's options."""
        holds_options = cls.facts.name in OPTION_CLASSES and cls.parent.is_class
        return self._solved.product_class(cls.parent if holds_options else cls) is not None

    def _declared(self, name: str, *, in_modules: bool = True) -> Symbol | None:
        """Of several classes, the one with the fewest ancestors is likeliest to be the others' base."""
        solved, lineage = self._solved, self._solved.inference.classes.lineage
        files = solved.sources.declaring(name)
        sites = [site for file in files for site in scopes(file) if declares(site, name)]
        for cls in sorted((site for site in sites if site.is_class), key=lambda c: len(lineage(c).classes)):
            if (found := lineage(cls).declaration(name)) and self.comparison.lacks_member(name, cls, cls):
                return solved.symbols.of_member(cls, found)
        for site in (site for site in sites if in_modules and not site.is_class):
            bindings = site.facts.names[name][::-1]
            module = solved.inference.modules.at(paths.module_of(site.file.path))
            if module and not isinstance(bindings[0].value, Imported):
                return solved.symbols.of_global(module, Declaration(site, name, bindings))
        return None

    def _keyword(self, file: File, called: str, name: str) -> Symbol | None:
        """A keyword that a callable of that name newly takes, or one that is new to the whole project."""
        solved, is_new = self._solved, not self._base.sources.holds(name)
        if called and (is_new or not self._may_be_borrowed(called)):
            taker = next(_takers(solved, called, name), None)
            if taker and (is_new or not any(_takers(self._base, called, name, or_may=True))):
                lacking = self.comparison.lacks_keyword(name, taker, taker)
                return solved.symbols.of_parameter(name, taker) if lacking else None
        if not self._is_new(name) or self._base.rivals.in_tests(file, name):
            return None
        for site in (site for other in solved.sources.declaring(name, AS_WORD) for site in scopes(other)):
            if isinstance(site.facts, Function) and site.facts.takes(name):
                return solved.symbols.of_parameter(name, site)
        return self._declared(name)

    def _may_be_borrowed(self, called: str) -> bool:
        """Whether the standard library has such a method, or the base uses one that it does not define."""
        holds = self._base.sources.holds
        return called in standard.vocabulary() or (
            holds(called, AS_READ) and not holds(called, AS_DEFINITION)
        )


def _declared(sources: Sources, path: str) -> set[tuple[tuple[str, ...], str]]:
    key = _declared, sources.tree.content_id(path)
    return RECENT.get(key, lambda: (found := _declared_in(sources.file(path)), NAME_WEIGHT * len(found)))


def _declared_in(file: File | None) -> set[tuple[tuple[str, ...], str]]:
    """A file's globals, members and keywords, each with the qualified name of its scope."""
    declared = set()
    for site in scopes(file) if file else ():
        facts, scope = site.facts, site.names
        if isinstance(facts, Function):
            names = facts.keywords | (facts.rest.read if facts.rest else frozenset())
        else:
            names = frozenset(facts.names).union(facts.attributes if isinstance(facts, Class) else ())
        declared |= {(scope, name) for name in names}
    return declared


def _takers(resolver: Resolver, called: str, name: str, *, or_may: bool = False) -> Iterator[Site]:
    """The functions and classes called `called` that take a keyword."""
    for path in resolver.sources.holding(called, AS_DEFINITION):
        file = resolver.sources.file(path) if resolver.sources.matches(path, name, AS_WORD) else None
        for site in scopes(file) if file else ():
            if site.facts.name == called:
                search = Search(resolver.inference, name).call(as_callee(site))
                yield from search.takers or ([site] if or_may and search.foreign else [])
