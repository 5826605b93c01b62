"""What each term of a file refers to, and the type of its value."""

from dataclasses import replace
from functools import partial as bind

from specgap.languages.java.calls import Calls, Invocation, Lambda
from specgap.languages.java.declarations import Class
from specgap.languages.java.generics import Generics
from specgap.languages.java.hierarchy import Hierarchy
from specgap.languages.java.members import Members
from specgap.languages.java.memo import Guarded
from specgap.languages.java.sources import Source, Type
from specgap.languages.java.terms import (
    Argument,
    Call,
    Case,
    Contested,
    Derived,
    Function,
    LambdaParameter,
    Name,
    Override,
    Reflected,
    Root,
    Select,
    Term,
    This,
    Typed,
)
from specgap.languages.java.values import (
    Absent,
    Instance,
    Outcome,
    Package,
    TypeName,
    Value,
    Viewer,
    instance_of,
    partial,
)

DEEPEST_EXPRESSION = 24

Key = tuple[Source, int]


class Inference:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._members = Members(hierarchy)
        self._generics = Generics(hierarchy)
        self._calls = Calls(hierarchy, self._generics)
        self._values: Guarded[Key, Value] = Guarded(self._value, None, DEEPEST_EXPRESSION)
        self._outcomes: dict[tuple[Source, Term], Outcome] = {}

    def outcome(self, source: Source, index: int) -> Outcome:
        """A bare name means the same wherever it is in one scope, whatever its arguments."""
        term = source.terms[index]
        if isinstance(term, Call) and term.target is None:
            term = Call(None, term.name, term.scope)
        if (source, term) not in self._outcomes:
            self._outcomes[source, term] = self._outcome(source, term)
        return self._outcomes[source, term]

    def value(self, source: Source, index: int) -> Value:
        """A chain is evaluated from its start, so that its length does not count as depth."""
        chain: list[int] = []
        link: int | None = index
        while link is not None and (source, link) not in self._values.known:
            chain.append(link)
            term = source.terms[link]
            link = term.target if isinstance(term, Call | Select | Derived | Contested) else None
        for link in reversed(chain):
            self._values((source, link))
        return self._values((source, index))

    def _outcome(self, source: Source, term: Term) -> Outcome:
        members, hierarchy = self._members, self._hierarchy
        match term:
            case Name(name, "type", scope):
                return hierarchy.simple(Viewer(source, scope), name)
            case Name(name, "qualifier", scope):
                return members.bare_qualifier(name, Viewer(source, scope))
            case Name(name, _, scope):
                return members.bare("field", name, Viewer(source, scope))
            case Call(None, name, scope):
                return members.bare("method", name, Viewer(source, scope))
            case Call(int(target), name, scope, arguments):
                found = members.selected(self.value(source, target), "method", name, Viewer(source, scope))
                if found.lack and arguments is not None:
                    return replace(found, lack=replace(found.lack, arity=len(arguments)))
                return found
            case Select():
                return self._selected(source, term)
            case Case(target, name, scope):
                subject = self.value(source, target)
                if isinstance(subject, Absent) or (
                    isinstance(subject, Instance) and subject.type.body.form == "enum"
                ):
                    return members.selected(subject, "field", name, None)
                found = members.bare("field", name, Viewer(source, scope))
                return found if subject or found.hits else Outcome()
            case Override():
                return self._overridden(source, term)
            case Reflected():
                return self._reflected(source, term)
        return Outcome()

    def _selected(self, source: Source, term: Select) -> Outcome:
        target, viewer = self.value(source, term.target), Viewer(source, term.scope)
        if term.role == "value":
            return self._members.selected(target, "field", term.name, viewer)
        if term.role == "qualifier":
            return self._members.qualifier(target, term.name, viewer)
        if term.role == "imported":
            return self._members.imported(target, term.name, viewer)
        outer = TypeName(target.type) if isinstance(target, Instance) else target
        return self._hierarchy.inside(outer, term.name, viewer, is_strict=term.role == "type")

    def _overridden(self, source: Source, term: Override) -> Outcome:
        viewer, owner = Viewer(source, term.owner.inside), Type(source, term.owner)
        found = self._hierarchy.member(owner, "method", term.name, viewer, is_inherited=True)
        if term.is_marked:
            is_accessor = any(each.name == term.name for each in term.owner.header.parameters)
            return Outcome() if is_accessor else found
        return found if found.hits and "abstract" in found.hits[0].member.modifiers else Outcome()

    def _reflected(self, source: Source, term: Reflected) -> Outcome:
        target = self.value(source, term.target)
        if isinstance(target, Instance) and target.type.name == "java.lang.Class":
            target = next(iter(target.arguments), None)
        elif not term.takes_instance:
            return Outcome()
        is_in_object = not isinstance(source.terms[term.target], Derived)
        if isinstance(target, Instance):
            target = (
                partial(target) if is_in_object and target.type.body.is_abstract else TypeName(target.type)
            )
        found = self._members.selected(target, term.group, term.name, None)
        if found.lack and is_in_object:
            return replace(found, lack=replace(found.lack, is_in_object=True))
        return found

    def _value(self, key: Key) -> Value:
        source, index = key
        match source.terms[index]:
            case Typed(written, scope):
                return self._generics.value(Viewer(source, scope), written, {})
            case Root(name):
                return Package(name)
            case This(owner, is_super):
                own = Instance(Type(source, owner))
                return self._superclass(own) if is_super else own
            case Derived() as term:
                return self._derived(source, term)
            case Contested(target, name, scope, None):
                is_field = self._members.bare("field", name, Viewer(source, scope)).hits
                return None if is_field else self.value(source, target)
            case Contested(target, name, scope, Class() as inner):
                found = self._hierarchy.member(Type(source, inner), "field", name, Viewer(source, scope))
                return (
                    self._field(found, Instance(Type(source, inner)))
                    if found.hits
                    else self.value(source, target)
                )
            case Name() | Select() as term:
                found = self.outcome(source, index)
                if not found.hits or found.hits[0].member.group != "field":
                    return found.value
                return self._field(found, self._receiver(source, term, found))
            case Call(name="getClass", arguments=()) as term:
                receiver = self._receiver(source, term, self.outcome(source, index))
                return Instance(self._hierarchy.jdk("java.lang.Class"), (partial(receiver),))
            case Call() as term:
                return self._calls.result(self._invocation(source, index, term))
            case Argument(call, position) if isinstance(invoked := source.terms[call], Call):
                return self._calls.expected(self._invocation(source, call, invoked), position)
            case LambdaParameter(target, position):
                interface = self.value(source, target)
                method = self._generics.function(interface)
                if method and position < len(method.member.parameters):
                    written = method.member.parameters[position].type
                    return self._generics.of_member(
                        method, written, self._generics.bindings(interface, method)
                    )
        return None

    def _field(self, found: Outcome, receiver: Value) -> Value:
        hit = found.hits[0]
        return self._generics.of_member(hit, hit.member.type, self._generics.bindings(receiver, hit))

    def _derived(self, source: Source, term: Derived) -> Value:
        target = self.value(source, term.target)
        if term.how == "class":
            return Instance(self._hierarchy.jdk("java.lang.Class"), (instance_of(target),))
        if term.how == "element":
            return self._generics.element(target)
        return instance_of(target) if term.how == "instance" else partial(target)

    def _superclass(self, own: Instance) -> Value:
        body = own.type.body
        if not body.supertypes:
            return None
        above = self._generics.value(Viewer(own.type.source, body.header.scope), body.supertypes[0], {})
        return None if isinstance(above, Instance) and above.type.body.form == "interface" else above

    def _receiver(self, source: Source, term: Name | Select | Call, found: Outcome) -> Value:
        if not isinstance(term, Name) and term.target is not None:
            return self.value(source, term.target)
        return Instance(found.holder) if found.holder else None

    def _invocation(self, source: Source, index: int, term: Call) -> Invocation:
        found, viewer = self.outcome(source, index), Viewer(source, term.scope)
        given = term.arguments if found.hits else ()
        return Invocation(
            self._receiver(source, term, found),
            found.hits,
            None if given is None else [self._argument(source, each) for each in given],
            [self._generics.value(viewer, each, {}) for each in term.type_arguments],
        )

    def _argument(self, source: Source, index: int) -> Value | Lambda:
        term = source.terms[index]
        if isinstance(term, Function):
            return Lambda(term.arity, bind(self.value, source, term.result))
        return self.value(source, index)
