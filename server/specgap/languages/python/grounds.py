"""The abstract classes and protocols that give a member its name."""

from collections.abc import Iterator

from specgap.languages.protocol import Ground
from specgap.languages.python import standard
from specgap.languages.python.classes import Lineage
from specgap.languages.python.facts import last_name
from specgap.languages.python.inference import marks
from specgap.languages.python.resolver import Resolver, Sighting
from specgap.languages.python.rivals import scopes
from specgap.languages.python.sources import AS_MEMBER
from specgap.languages.python.values import Site
from specgap.model import Symbol


def grounds(base: Resolver, symbol: Symbol, found: Sighting | None) -> list[Ground]:
    """The classes of the base that ask for a member. If there is a solution, it must implement them."""
    name = symbol.name
    if symbol.owner is None or symbol.kind == "parameter":
        return []
    if found is None:
        askers = (cls for file in base.sources.declaring(name, AS_MEMBER) for cls in scopes(file))
        names = [cls.facts.name for cls in askers if _asks_for(cls, name)]
        names += _standard_askers(standard.abstract_classes(), name)
    elif (owner := found.holds or found.resolver.symbols.owner_of(symbol)) and owner.is_class:
        lineage = found.resolver.inference.classes.lineage(owner)
        names = [*_ancestors_asking(base, lineage, name), *_standard_askers(lineage.standard, name)]
    else:
        names = []
    return [Ground(cue, f"`{name}` is an abstract member of `{cue}`") for cue in dict.fromkeys(names)]


def _ancestors_asking(base: Resolver, lineage: Lineage, name: str) -> Iterator[str]:
    """Only what an ancestor asks for in the base counts, since the solver cannot see the rest."""
    for ancestor in lineage.classes[1:]:
        file = base.sources.file(ancestor.file.path)
        old = Site(file).child(ancestor.facts.name) if file else None
        found = base.inference.classes.lineage(old).declaration(name) if old and old.is_class else None
        if found and _asks_for(found.site, name):
            yield ancestor.facts.name


def _asks_for(cls: Site, name: str) -> bool:
    if not cls.is_class or name not in cls.facts.names:
        return False
    if "Protocol" in map(last_name, cls.as_class.bases):
        return True
    method = cls.child(name)
    if method is None or method.is_class:
        return False
    return method.as_function.is_unimplemented or any(mark.startswith("abstract") for mark in marks(method))


def _standard_askers(classes: tuple[str, ...], name: str) -> Iterator[str]:
    for dotted in classes:
        if name in getattr(standard.class_named(dotted), "__abstractmethods__", ()):
            yield dotted.rpartition(".")[2]
