"""A class's ancestors, and the members that they supply."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from specgap.languages.python import standard
from specgap.languages.python.facts import Call, Expr, last_name
from specgap.languages.python.names import reaching
from specgap.languages.python.values import (
    MAX_OPTIONS,
    UNKNOWN,
    Declaration,
    Doubt,
    File,
    Object,
    Routine,
    Site,
    Standard,
    Supplied,
    Values,
)

RECORD_DECORATORS = frozenset({"dataclass", "s", "attrs", "attributes", "define", "frozen", "mutable"})
PLAIN_DECORATORS = RECORD_DECORATORS | {
    "total_ordering",
    "final",
    "runtime_checkable",
    "unique",
    "deprecated",
    "implementer",
    "provider",
}
MAX_GENERATIONS = 40


@dataclass(frozen=True, slots=True)
class Lineage:
    """A class and its first-party ancestors in look-up order, and its `standard` bases by dotted name.

    It is `dynamic` if members may appear at run time, `foreign` if a base class cannot be read, and
    `decorated` if one of the project's own functions has had a chance to add to it.
    """

    classes: tuple[Site, ...]
    standard: tuple[str, ...] = ()
    dynamic: bool = False
    foreign: bool = False
    decorated: bool = False

    def after(self, site: Site) -> "Lineage":
        """What `super()` sees from a method of that class."""
        start = self.classes.index(site) + 1 if site in self.classes else 1
        return replace(self, classes=self.classes[start:])

    def declaration(self, name: str) -> Declaration | None:
        for site in self.classes:
            facts = site.as_class
            prefix = f"_{facts.name.lstrip('_')}"
            own = name.removeprefix(prefix) if name.startswith(f"{prefix}__") else name
            if own in facts.names or own in facts.attributes:
                bindings = [
                    *reaching(facts.names.get(own, ())),
                    *facts.attributes.get(own, [])[: MAX_OPTIONS + 1],
                ]
                return Declaration(site, name, bindings)
        return None

    def is_standard(self, name: str) -> bool:
        classes = filter(None, map(standard.class_named, (*self.standard, "builtins.object")))
        return any(name in standard.members(cls) for cls in classes)

    def member(self, name: str) -> Declaration | Supplied | Doubt | None:
        if found := self.declaration(name):
            return found
        if self.is_standard(name):
            return Supplied()
        for site in self.classes:
            if site.facts.broken or name in site.file.outline.suspect:
                return Doubt(site.file.path)
        unsealed = not all(map(standard.is_sealed, self.standard))
        return Doubt() if self.dynamic or self.foreign or unsealed else None


class Classes:
    def __init__(self, evaluate: Callable[[File, Expr], Values]) -> None:
        self._evaluate = evaluate
        self._lineages: dict[Site, Lineage] = {}
        self._depth = 0

    def lineage(self, site: Site) -> Lineage:
        if site not in self._lineages:
            self._lineages[site] = Lineage((site,), foreign=True)
            if self._depth < MAX_GENERATIONS:
                self._depth += 1
                self._lineages[site] = self._trace(site)
                self._depth -= 1
        return self._lineages[site]

    def _trace(self, site: Site) -> Lineage:
        facts = site.as_class
        bases: list[Expr] = []
        dynamic = facts.dynamic or "__getattr__" in facts.names or "__getattribute__" in facts.names
        dynamic |= facts.metaclass is not None and last_name(facts.metaclass) != "ABCMeta"
        wrappers = [mark for mark in facts.decorators if last_name(mark) not in PLAIN_DECORATORS]
        dynamic |= not all(self._is_first_party(site.file, mark) for mark in wrappers)
        decorated = bool(wrappers)
        for base in facts.bases:
            if isinstance(base, Call) and last_name(base) == "with_metaclass":
                bases += base.arguments[1:]
                dynamic = True
            else:
                bases.append(base)
        classes, foreign = [site], False
        standards: list[str] = []
        for value in (value for base in bases for value in self._evaluate(site.file, base) or UNKNOWN):
            if isinstance(value, Object) and not value.instance:
                inherited = self.lineage(value.site)
                classes += [ancestor for ancestor in inherited.classes if ancestor != site]
                standards += inherited.standard
                dynamic |= inherited.dynamic or not value.exact
                foreign |= inherited.foreign
                decorated |= inherited.decorated
            elif isinstance(value, Standard):
                standards.append(value.name)
                foreign |= standard.class_named(value.name) is None
            else:
                foreign = True
        # Keeping the last of each repeat puts a shared ancestor after all that derive from it.
        ordered = tuple(reversed(dict.fromkeys(reversed(classes))))
        return Lineage(ordered, tuple(dict.fromkeys(standards)), dynamic, foreign, decorated)

    def _is_first_party(self, file: File, decorator: Expr) -> bool:
        values = self._evaluate(file, decorator.of if isinstance(decorator, Call) else decorator)
        return bool(values) and all(isinstance(value, Routine) for value in values)
