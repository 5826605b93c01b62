"""Finds a field or a method, through embedding, the way the compiler does: the shallowest wins."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from specgap.languages.go import stdlib
from specgap.languages.go.meanings import (
    FOREIGN,
    UNRESOLVED,
    Basic,
    Bindings,
    Foreign,
    Meaning,
    Named,
    Resolved,
    Shape,
    Unwritten,
    bind,
)
from specgap.languages.go.names import damage_among
from specgap.languages.go.packages import Declared, Layer, Package, Source
from specgap.languages.go.terms import Record
from specgap.languages.protocol import CannotTell, Found, Missing

if TYPE_CHECKING:
    from specgap.languages.go.inference import Inference

_RECEIVER = re.compile(r"^func \(.*?\) ")


@dataclass
class MemberSearch:
    """One search for one name, on behalf of the file `viewer`.

    `holder` is the first type met that a solution could add the member to. `doubt` is why a search that
    finds nothing proves nothing.
    """

    inference: Inference
    viewer: Source
    name: str
    holder: tuple[Package, str] | None = None
    is_holder_new: bool = False
    doubt: Resolved | None = None
    seen: set[tuple[Source, int]] = field(default_factory=set)

    def selected(self, held: Meaning) -> Resolved:
        """What `held.name` is."""
        level = [held]
        while level:
            embedded: list[Meaning] = []
            for each in level:
                if found := self._visit(each, embedded):
                    return found
            level = embedded
        # A type that is yet to be written could get the member by embedding one that exists.
        if self.holder and self.is_holder_new and self.viewer.has_member_nearby(self.name):
            return self.doubt or Resolved(CannotTell(), Unwritten(self.holder[0]))
        return self._absent()

    def keyed(self, held: Meaning) -> Resolved:
        """What `name` is in `held{name: ...}`, where only the struct's own fields will do."""
        self._note_holder(held)
        for shape in self.inference.underlying(held):
            if isinstance(shape, Shape) and isinstance(shape.term, Record):
                if found := self._listed(shape, shape.term):
                    return found
            elif not (isinstance(shape, Unwritten) and shape.type_name):
                self.doubt = UNRESOLVED
        return self._absent()

    def _visit(self, held: Meaning, embedded: list[Meaning]) -> Resolved | None:
        self._note_holder(held)
        if isinstance(held, Named) and (found := self._method(held)):
            return found
        for shape in self.inference.underlying(held):
            match shape:
                case Shape(source, Record() as record, bindings):
                    if found := self._listed(shape, record):
                        return found
                    if (source, id(record)) not in self.seen:
                        self.seen.add((source, id(record)))
                        embedded += [self.inference.type(source, term, bindings) for term in record.embedded]
                case Foreign(name):
                    if found := self._foreign(name or "", is_redefined=shape is not held):
                        return found
                case Unwritten(_, str()) | Shape() | Basic():
                    pass
                case _:
                    self.doubt = self.doubt or UNRESOLVED
        return None

    def _method(self, held: Named) -> Resolved | None:
        source = held.source
        if held.is_local or not self._can_see(source.package):
            return None
        layers = self._layers(source)
        for layer in layers:
            for method in layer.find(self.name, held.name):
                return self._found(method, bind(method.declaration.type_parameters, held.arguments))
        self.doubt = damage_among(layers, self.name) or self.doubt
        return None

    def _layers(self, source: Source) -> list[Layer]:
        package = source.package
        return [package.external_tests] if source.is_external else list(package.layers(self.viewer))

    def _listed(self, shape: Shape, record: Record) -> Resolved | None:
        member = self.inference.members(record).get(self.name)
        if member is None or not self._can_see(shape.source.package):
            return None
        return self._found(Declared(shape.source, member), shape.bindings)

    def _foreign(self, type_name: str, is_redefined: bool) -> Resolved | None:
        """`type T time.Duration` does not keep the methods of a concrete type. Embedding does."""
        if type_name in stdlib.CONCRETE_TYPES:
            return FOREIGN if self.name in stdlib.CONCRETE_TYPES[type_name] and not is_redefined else None
        if type_name in stdlib.INTERFACES:
            return FOREIGN if self.name in stdlib.INTERFACES[type_name] else None
        if stdlib.is_exported(self.name):
            self.doubt = self.doubt or Resolved(CannotTell(), Foreign())
        return None

    def _can_see(self, package: Package) -> bool:
        return stdlib.is_exported(self.name) or package is self.viewer.package

    def _note_holder(self, held: Meaning) -> None:
        if self.holder:
            return
        match held:
            case Named(source=source, name=owner) | Shape(source, Record(str(owner))):
                if not source.is_test_side and self._can_see(source.package):
                    self.holder = source.package, owner
            case Unwritten(package, str(owner)):
                self.holder, self.is_holder_new = (package, owner), True

    def _found(self, member: Declared, bindings: Bindings) -> Resolved:
        symbol, through = member.symbol(), None
        if symbol and self.holder and self.holder != (member.source.package, symbol.owner):
            package, owner = self.holder
            signature = symbol.signature and _RECEIVER.sub("", symbol.signature)
            through = package.symbol(symbol.name, symbol.kind, owner, signature)
        meaning = self.inference.evaluate(member.source, member.declaration.term, bindings)
        return Resolved(Found(symbol, through), meaning, member)

    def _absent(self) -> Resolved:
        if self.doubt or not self.holder:
            return self.doubt or UNRESOLVED
        package, owner = self.holder
        # A type that is yet to be written might get the member by embedding a dependency's type.
        missing = Missing(
            package.symbol(self.name, "name", owner), "likely" if self.is_holder_new else "certain"
        )
        return Resolved(missing, Unwritten(package))
