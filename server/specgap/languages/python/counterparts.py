"""Matches the solved code's classes and functions with the base's."""

from specgap.languages.python.facts import MODULE, Function, last_name
from specgap.languages.python.sources import AS_DEFINITION, Sources
from specgap.languages.python.values import Site

ALIKE = 0.75


class Counterparts:
    def __init__(self, base: Sources, solved: Sources) -> None:
        self._base = base
        self._solved = solved
        self._counterparts: dict[Site, Site | None] = {}

    def of(self, site: Site) -> Site | None:
        """The same class or function in the base, where it may have another file or another name."""
        if site not in self._counterparts:
            name, outer = site.facts.name, site.parent
            if outer.scope != MODULE:
                holder = self.of(outer)
                old = holder and (holder.child(name) or _renamed(site, holder))
            elif file := self._base.file(site.file.path):
                old = Site(file).child(name) or _renamed(site, Site(file)) or self._moved(name)
            else:
                old = self._moved(name)
            self._counterparts[site] = old if old and old.is_class == site.is_class else None
        return self._counterparts[site]

    def _moved(self, name: str) -> Site | None:
        for file in self._base.declaring(name, AS_DEFINITION):
            now = self._solved.file(file.path)
            if (old := Site(file).child(name)) and not (now and Site(now).child(name)):
                return old
        return None


def _renamed(site: Site, holder: Site) -> Site | None:
    """A like definition in the base, which the solution drops or makes a subclass of this one."""
    contents = _contents(site)
    for name in holder.facts.names if len(contents) > 1 else ():
        kept = site.parent.child(name)
        extracted = kept and kept.is_class and site.facts.name in map(last_name, kept.as_class.bases)
        old = holder.child(name) if extracted or not kept else None
        if old and len(contents & _contents(old)) >= ALIKE * len(contents | _contents(old)):
            return old
    return None


def _contents(site: Site) -> set[str]:
    facts = site.facts
    return set(facts.parameters if isinstance(facts, Function) else facts.names) - {"self", "cls"}
