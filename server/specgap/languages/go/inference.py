"""Light type inference: enough to know whose member a selector means, and no checking."""

from dataclasses import replace

from specgap.languages.go import terms as t
from specgap.languages.go.generics import infer_arguments
from specgap.languages.go.meanings import (
    FOREIGN,
    UNRESOLVED,
    Bindings,
    Builtin,
    Foreign,
    Imported,
    Meaning,
    Named,
    Resolved,
    Results,
    Shape,
    TypeName,
    Undeclared,
    Unwritten,
    bind,
)
from specgap.languages.go.members import MemberSearch
from specgap.languages.go.names import Lookup, find_name, find_qualified
from specgap.languages.go.packages import Declared, Source
from specgap.languages.go.stdlib import is_exported
from specgap.languages.protocol import CannotTell, Found

MAX_DEPTH = 50
NO_BINDINGS: Bindings = {}

# Standard functions that return the type of their first argument.
_PASS_THROUGH = frozenset(
    {"cmp.Or", "maps.Clone", "sync.OnceValue", "sync.OnceValues"}
    | {f"slices.{name}" for name in ("Clone", "Compact", "Concat", "Delete", "DeleteFunc")}
)


class Inference:
    def __init__(self) -> None:
        self._resolved: dict[tuple[Source, t.TermId], Resolved] = {}
        self._members: dict[int, dict[str, t.Declaration]] = {}
        self._instantiating: set[tuple[Source, t.TermId]] = set()
        self._depth = 0

    def resolve(self, source: Source, term: t.TermId) -> Resolved:
        """A term's meaning and, if it is a name or a selection, where that is declared."""
        if known := self._resolved.get((source, term)):
            return known
        if self._depth > MAX_DEPTH:
            return UNRESOLVED
        # A chain of any length is worked from its far end, so that the stack stays shallow.
        chain = [term]
        while isinstance(link := source.terms[chain[-1]], t.Derived):
            if (source, link.operand) in self._resolved:
                break
            chain.append(link.operand)
        self._depth += 1
        for each in reversed(chain):
            self._resolved[source, each] = UNRESOLVED  # What a cycle finds.
            self._resolved[source, each] = self._work_out(source, each, NO_BINDINGS)
        self._depth -= 1
        return self._resolved[source, term]

    def evaluate(self, source: Source, term: t.TermId, bindings: Bindings = NO_BINDINGS) -> Meaning:
        if not bindings:
            return self.resolve(source, term).meaning
        if self._depth > MAX_DEPTH or (source, term) in self._instantiating:
            return None
        self._depth += 1
        self._instantiating.add((source, term))
        meaning = self._work_out(source, term, bindings).meaning
        self._instantiating.remove((source, term))
        self._depth -= 1
        return meaning

    def type(self, source: Source, term: t.TermId, bindings: Bindings = NO_BINDINGS) -> Meaning:
        """The type that a term stands for."""
        return _as_type(self.evaluate(source, term, bindings))

    def underlying(self, held: Meaning) -> list[Meaning]:
        """What a named type is made of: one type, unless build tags choose between declarations."""
        found: list[Meaning] = []
        pending, seen = [held], set()
        for each in pending:
            if not isinstance(each, Named):
                found.append(each)
            elif (key := (each.source, id(each.variants[0].declaration))) not in seen:
                seen.add(key)
                for source, own in each.variants:
                    pending.append(self.type(source, own.term, bind(own.type_parameters, each.arguments)))
        return found or [None]

    def type_named(self, declared: list[Declared]) -> Meaning:
        """The type that a package-level name stands for, if it is one."""
        held = self.look_up(declared[0].source, declared).meaning if declared else None
        return held.type if isinstance(held, TypeName) else None

    def is_interface(self, held: Meaning) -> bool:
        shape = self.underlying(held)[0]
        return isinstance(shape, Shape) and isinstance(shape.term, t.Record) and shape.term.is_interface

    def members(self, record: t.Record) -> dict[str, t.Declaration]:
        if id(record) not in self._members:
            self._members[id(record)] = {member.name: member for member in record.members}
        return self._members[id(record)]

    def look_up(self, viewer: Source, lookup: Lookup) -> Resolved:
        """Gives a package-level name its meaning."""
        if isinstance(lookup, Resolved):
            return lookup
        first = lookup[0]
        if all(own.kind == "type" and not own.is_alias for _, own in lookup):
            return Resolved(Found(first.symbol()), TypeName(Named(lookup)), first)
        # Declarations under different build tags may differ in type. A file with no tags must suit them all.
        is_conditional = viewer.facts.constraint or viewer.is_for_other_platform
        is_settled = not is_conditional or all(
            own.signature == first.declaration.signature for _, own in lookup
        )
        return Resolved(Found(first.symbol()), self._meaning_of(first) if is_settled else None, first)

    def _meaning_of(self, declared: Declared, is_local: bool = False) -> Meaning:
        source, own = declared
        if own.kind == "type":
            if own.is_alias and not own.type_parameters:
                return TypeName(self.type(source, own.term))
            return TypeName(Named([declared], is_local=is_local))
        meaning = self.evaluate(source, own.term)
        if own.type_parameters and isinstance(meaning, Shape):
            return replace(meaning, unbound=own.type_parameters)
        return meaning

    def _work_out(self, source: Source, term_id: t.TermId, bindings: Bindings) -> Resolved:
        term = source.terms[term_id]
        meaning: Meaning = None
        match term:
            case t.Name(name):
                return self.look_up(source, find_name(source, name))
            case t.Select(operand, name):
                return self._select(source, self.evaluate(source, operand, bindings), name)
            case t.Collection() | t.Function() | t.Record():
                meaning = TypeName(Shape(source, term, bindings))
            case t.TypeParameter(name, constraint):
                # Inside its own function, a type parameter offers what its constraint does.
                meaning = TypeName(bindings[name] if name in bindings else self.type(source, constraint))
            case t.LocalType(declaration):
                meaning = self._meaning_of(Declared(source, declaration), is_local=True)
            case t.Unknown():
                pass
            case _:
                meaning = self._derive(source, term, self.evaluate(source, term.operand, bindings), bindings)
        return Resolved(UNRESOLVED.answer, meaning)

    def _select(self, source: Source, operand: Meaning, name: str) -> Resolved:
        if isinstance(operand, Imported):
            return self.look_up(source, find_qualified(source, operand.package, name))
        held = operand.type if isinstance(operand, TypeName) else operand
        if isinstance(held, Foreign):
            if held.name == "sync/atomic.Pointer" and held.arguments and name in ("Load", "Swap"):
                return Resolved(Found(), TypeName(held.arguments[0]))  # Calling it is like converting.
            # A dependency hands back our own types only through generics, and then the name shows it.
            return FOREIGN if is_exported(name) else UNRESOLVED
        if isinstance(held, Undeclared | Unwritten) and not (isinstance(held, Unwritten) and held.type_name):
            return Resolved(CannotTell(), Unwritten(held.package))
        return MemberSearch(self, source, name).selected(held)

    def _derive(self, source: Source, term: t.Derived, operand: Meaning, bindings: Bindings) -> Meaning:
        match term:
            case t.ValueOf():
                return _as_type(operand)
            case t.Arithmetic(_, other):
                return operand if isinstance(operand, Named) else self.evaluate(source, other) or operand
            case t.Call(_, arguments):
                return self._call(source, operand, arguments)
            case t.Index(_, arguments) if _may_be_generic(operand):
                return self._instantiate(operand, tuple(self.type(source, a, bindings) for a in arguments))
            case t.Result(_, position) if isinstance(operand, Results):
                return operand.values[position] if position < len(operand.values) else None
            case t.Result(_, 0):
                return operand
        return self._part(term, operand)

    def _call(self, source: Source, callee: Meaning, arguments: tuple[t.TermId, ...]) -> Meaning:
        first = arguments[0] if arguments else t.UNKNOWN
        match callee:
            case TypeName(converted):
                return converted
            case Builtin("make"):
                return self.type(source, first)
            case Builtin("new"):
                argument = self.evaluate(source, first)
                return _as_type(argument) or argument
            case Builtin("append" | "min" | "max"):
                return self.evaluate(source, first)
            case Foreign(name) if name in _PASS_THROUGH:
                return self.evaluate(source, first)
        shape = self.underlying(callee)[0]
        if not (isinstance(shape, Shape) and isinstance(shape.term, t.Function)):
            return _opaque(shape)
        bindings = shape.bindings
        if shape.unbound:
            given = [self.evaluate(source, argument) for argument in arguments]
            bindings = {**bindings, **infer_arguments(self, shape, shape.term, given)}
        results = tuple(self.type(shape.source, result, bindings) for result in shape.term.results)
        return results[0] if len(results) == 1 else Results(results)

    def _instantiate(self, generic: Meaning, arguments: tuple[Meaning, ...]) -> Meaning:
        match generic:
            case TypeName(Named([Declared(source, own)])) if own.is_alias:
                return TypeName(self.type(source, own.term, bind(own.type_parameters, arguments)))
            case TypeName(Named() as named):
                return TypeName(replace(named, arguments=arguments))
            case Shape(source, function, _, unbound):
                bindings = dict(zip(unbound, arguments, strict=False))
                return Shape(source, function, bindings, unbound[len(arguments) :])
            case Foreign(name):
                return Foreign(name, arguments)
        return generic

    def _part(self, term: t.Derived, whole: Meaning) -> Meaning:
        """An element, key, parameter or field of a value, or of a composite literal's type."""
        shape = self.underlying(whole.type if isinstance(whole, TypeName) else whole)[0]
        if (
            isinstance(shape, Foreign)
            and shape.name in ("iter.Seq", "iter.Seq2")
            and isinstance(term, t.Ranged)
        ):
            return dict(enumerate(shape.arguments)).get(term.position)
        if not isinstance(shape, Shape):
            return _opaque(shape)
        part = t.UNKNOWN
        match term, shape.term:
            case t.Ranged(_, 0), t.Collection(form, element, key):
                part = element if form == "channel" else key
            case t.Ranged() | t.Index() | t.Slot(), t.Collection(_, element):
                part = element
            case t.Ranged(_, position), t.Function((callback,)):
                consumer = self.type(shape.source, callback, shape.bindings)
                return self._part(t.Slot(t.UNKNOWN, position), consumer)
            case t.Slot(_, int(position)), t.Function(parameters, _, is_variadic) if not shape.unbound:
                if is_variadic or position < len(parameters):
                    part = parameters[min(position, len(parameters) - 1)]
            case t.Slot(_, int(position)), t.Record(members=members) if position < len(members):
                part = members[position].term
            case t.Slot(_, str(name)), t.Record() as record if name in self.members(record):
                part = self.members(record)[name].term
        return self.type(shape.source, part, shape.bindings)


def _as_type(meaning: Meaning) -> Meaning:
    """Reads a meaning as a type. The parts of a composite literal's type arrive here as types already."""
    match meaning:
        case TypeName(held):
            return held
        case Undeclared(package, name):
            return Unwritten(package, name)
        case Imported() | Builtin() | Results():
            return None
    return meaning


def _may_be_generic(meaning: Meaning) -> bool:
    match meaning:
        case Shape(unbound=unbound):
            return bool(unbound)
        case Foreign(name, arguments):
            return name is not None and not arguments
    return isinstance(meaning, TypeName | Undeclared)


def _opaque(whole: Meaning) -> Meaning:
    """What comes out of something that cannot be looked into."""
    if isinstance(whole, Undeclared | Unwritten):
        return Unwritten(whole.package)
    return Foreign() if isinstance(whole, Foreign) else None
