"""Works out whether a callable takes a keyword, following `**kwargs` to where they end up."""

from dataclasses import dataclass, field

from specgap.languages.python.classes import RECORD_DECORATORS, Lineage
from specgap.languages.python.facts import Attribute, Defined, Forward, Subscript, last_name
from specgap.languages.python.inference import Inference, marks
from specgap.languages.python.standard import RECORDS
from specgap.languages.python.values import (
    UNKNOWN,
    Module,
    Object,
    Routine,
    Site,
    Super,
    Value,
    Values,
    rebound,
)

MAX_HOPS = 40


@dataclass(slots=True)
class Search:
    """The search for one keyword. `takers` are the functions, or classes with such a field, that name it.

    It is `open` if the keyword may be taken out of sight, and `foreign` if that may be by a dependency.
    """

    inference: Inference
    name: str
    takers: list[Site] = field(default_factory=list)
    visited: list[Site] = field(default_factory=list)
    open: bool = False
    foreign: bool = False
    wrapped: bool = False
    damaged: str | None = None

    def call(self, callee: Value) -> "Search":
        match callee:
            case Routine(site, receiver, wrapped):
                self.wrapped |= wrapped
                self._function(site, receiver)
            case Object(instance=False):
                self._constructor(callee, self.inference.lineage(callee))
            case Object():
                methods = self.inference.attribute(callee.site.file, callee, "__call__")
                self._call_each(
                    tuple(method if isinstance(method, Routine) else UNKNOWN[0] for method in methods)
                )
            case Module():
                pass
            case _:
                self.open = self.foreign = True
        return self

    def _call_each(self, callees: Values) -> None:
        for callee in callees or UNKNOWN:
            self.call(callee)

    def _constructor(self, cls: Object, lineage: Lineage) -> None:
        records = [site for site in lineage.classes if marks(site) & RECORD_DECORATORS]
        for site in lineage.classes:
            if site.facts.broken or {self.name, "__init__"} & site.facts.damaged:
                self.damaged = site.file.path
        new = next((site for site in lineage.classes if "__new__" in site.facts.names), None)
        init = next(
            (site for site in lineage.classes if "__init__" in site.facts.names or site in records), None
        )
        if new and (init is None or self.name in self._keywords_of(new, "__new__")):
            self._method(new, "__new__", cls)
        elif init and "__init__" in init.facts.names:
            self._method(init, "__init__", cls)
        elif init:
            self._fields(records)
            self.open |= lineage.foreign or any(map(self._may_rename, records))
        else:
            is_record = not RECORDS.keys().isdisjoint(lineage.standard)
            inherits = any(
                base.partition(".")[0] not in ("typing", "abc")
                for base in lineage.standard
                if base != "builtins.object"
            )
            self.foreign |= lineage.foreign or inherits
            self.open |= self.foreign or lineage.dynamic or lineage.decorated
            if is_record or self.open:
                self._fields(list(lineage.classes))
        if lineage.dynamic and self.open and not self.takers:
            self._fields(list(lineage.classes))
        self.wrapped |= lineage.dynamic or lineage.decorated

    def _keywords_of(self, cls: Site, method: str) -> frozenset[str]:
        function = cls.child(method) or cls
        return frozenset() if function.is_class else function.as_function.keywords

    def _method(self, owner: Site, name: str, cls: Object) -> None:
        receiver = Object(cls.site, instance=True, exact=cls.exact)
        for value in self.inference.evaluate(owner.file, owner.facts.names[name][-1].value) or UNKNOWN:
            self.call(
                Routine(value.site, receiver, value.wrapped) if isinstance(value, Routine) else UNKNOWN[0]
            )

    def _fields(self, classes: list[Site]) -> None:
        """attrs drops a field's leading underscore."""
        for site in classes:
            self.visited.append(site)
            for name in (self.name, f"_{self.name}"):
                if any(not isinstance(binding.value, Defined) for binding in site.facts.names.get(name, ())):
                    self.takers.append(site)
            if self.name in site.file.outline.suspect:
                self.damaged = site.file.path

    def _may_rename(self, record: Site) -> bool:
        """Whether the keyword may be a field's alias, or the fields may be listed outside the class."""
        text = self.inference.sources.read(record.file.path)
        return any(f"{quote}{self.name}{quote}".encode() in text for quote in "\"'")

    def _function(self, site: Site, receiver: Object | None) -> None:
        if site in self.visited:
            return
        self.visited.append(site)
        function = site.as_function
        rest = function.rest
        if function.takes(self.name):
            self.takers.append(site)
        elif function.broken or (rest and function.damaged):
            self.damaged = site.file.path
        elif rest:
            self.open |= rest.escaped or not rest.forwards or len(self.visited) > MAX_HOPS
            if isinstance(rest.annotation, Subscript) and last_name(rest.annotation) == "Unpack":
                self._call_each(self.inference.evaluate(site.file, rest.annotation.items[0]))
            for forward in rest.forwards if len(self.visited) <= MAX_HOPS else ():
                self.forward(site, forward, receiver)

    def forward(self, site: Site, forward: Forward, receiver: Object | None) -> None:
        callee, inference = forward.callee, self.inference
        if not isinstance(callee, Attribute):
            self._call_each(rebound(inference.evaluate(site.file, callee), receiver))
            return
        for holder in rebound(inference.evaluate(site.file, callee.of), receiver) or UNKNOWN:
            if isinstance(holder, Super) and callee.name == "__init__":
                self._constructor(holder.receiver, inference.lineage(holder))
            else:
                self._call_each(inference.attribute(site.file, holder, callee.name))


def as_callee(site: Site) -> Object | Routine:
    if site.is_class:
        return Object(site, instance=False)
    return Routine(site, Object(site.parent, instance=True) if site.parent.is_class else None)
