"""Where the base already has the name of a member or keyword, on something that the solution reshapes."""

from collections.abc import Iterator

from specgap.languages.python.counterparts import Counterparts
from specgap.languages.python.facts import Attribute, Function
from specgap.languages.python.keywords import Search, as_callee
from specgap.languages.python.resolver import Resolver, Sighting
from specgap.languages.python.rivals import declares, scopes
from specgap.languages.python.sources import AS_BASE
from specgap.languages.python.values import Absent, Site


class Precedents:
    def __init__(self, base: Resolver, solved: Resolver, counterparts: Counterparts) -> None:
        self._base = base
        self._solved = solved
        self._counterparts = counterparts
        self._heirs: dict[Site, list[Site]] = {}

    def reason(self, sighting: Sighting) -> str | None:
        """Why the base settles what a need is called."""
        return (self.former(sighting) if self.is_named(sighting) else None) or self._passed_on(sighting)

    def is_named(self, sighting: Sighting) -> bool:
        """Whether the test gets at the owner by a name that the base lacks."""
        file, reference = self._base.sources.file(sighting.file.path), sighting.reference
        holders = [reference.of]
        if reference.role == "keyword" and isinstance(reference.of, Attribute):
            holders.append(reference.of.of)
        values = (value for of in holders if file for value in self._base.inference.evaluate(file, of))
        return any(isinstance(value, Absent) for value in values)

    def former(self, sighting: Sighting) -> str | None:
        """What had the name before its class was renamed, moved or given a new base class."""
        name, is_keyword = sighting.reference.name, sighting.reference.role == "keyword"
        if sighting.declares is None or sighting.holds is None or self._stays(sighting.holds):
            return None
        for old, change in self._formers(sighting.declares):
            if self._took(old, name) if is_keyword else declares(old, name):
                noun = "keyword" if is_keyword else "member"
                return f"`{name}` was a {noun} of `{_label(old)}`, which the solution {change}"
        return None

    def _stays(self, site: Site) -> bool:
        old = self._counterparts.of(site)
        return old is not None and (old.file.path, old.names) == (site.file.path, site.names)

    def _formers(self, site: Site) -> Iterator[tuple[Site, str]]:
        cls = site if site.is_class else site.parent
        if not cls.is_class or self._stays(cls):
            return
        if old := self._counterparts.of(site):
            yield old, "moves" if old.names == site.names else "renames"
        for heir in () if self._counterparts.of(cls) else self._heirs_of(cls):
            if old := heir if site.is_class else heir.child(site.facts.name):
                yield old, f"builds on `{cls.facts.name}`"

    def _heirs_of(self, cls: Site) -> list[Site]:
        """The base's classes that the solution derives from a new one."""
        if cls not in self._heirs:
            lineage = self._solved.inference.classes.lineage
            files = self._solved.sources.declaring(cls.facts.name, AS_BASE)
            classes = (site for file in files for site in scopes(file) if site.is_class)
            heirs = (site for site in classes if cls in lineage(site).classes[1:])
            self._heirs[cls] = list(filter(None, map(self._counterparts.of, heirs)))
        return self._heirs[cls]

    def _took(self, old: Site, keyword: str) -> bool:
        return bool(Search(self._base.inference, keyword).call(as_callee(old)).takers)

    def _passed_on(self, sighting: Sighting) -> str | None:
        """A new function hands the keyword, with its `**kwargs`, to something that took it in the base."""
        name, taker = sighting.reference.name, sighting.declares
        if taker is None or not isinstance(taker.facts, Function) or self._counterparts.of(taker):
            return None
        search = Search(self._solved.inference, name)
        for forward in taker.facts.rest.forwards if taker.facts.rest else ():
            if name in forward.keywords:
                search.forward(taker, forward, None)
        for old in filter(None, map(self._counterparts.of, search.takers)):
            if self._took(old, name):
                return f"`{name}` is a keyword of `{_label(old)}`, to which `{_label(taker)}` passes its own"
        return None


def _label(site: Site) -> str:
    return ".".join(site.names).removesuffix(".__init__")
