"""Walking a file's bodies: its terms, and each name in it that other code might have to supply."""

import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager

from tree_sitter import Node

from specgap.languages.java import reflection
from specgap.languages.java.declarations import CONSTRUCTOR, UNTYPED, Class, Outline, Scope, TypeRef
from specgap.languages.java.outline import (
    FIELDS,
    FORMS,
    METHODS,
    ClassReader,
    generic_scope,
    members_of,
    read_modifiers,
    read_parameter,
)
from specgap.languages.java.parsing import (
    ANNOTATIONS,
    child_of_type,
    name_of,
    parts,
    segments,
    type_ref,
    with_dimensions,
)
from specgap.languages.java.terms import (
    OPAQUE,
    Argument,
    Call,
    Case,
    Contested,
    Derived,
    Function,
    LambdaParameter,
    Name,
    Opaque,
    Override,
    Reflected,
    Role,
    Root,
    Select,
    Site,
    Term,
    This,
    Typed,
    Use,
)
from specgap.languages.syntax import Parsed
from specgap.model import Span

Step = Generator["Step | int", int, int]
"""Yields the steps for a node's parts, is sent their terms, and returns the node's. No depth overflows it."""

_SET_UP = re.compile(r"(Before|After)(Each|All|Class|Method|Test|Suite)?|(Class)?Rule|RegisterExtension")
_STRING = TypeRef(("java", "lang", "String"))
_INFERRED = (TypeRef(("var",)), TypeRef(("val",)))
_PRIMITIVE_LITERAL = re.compile(r"\w+_(integer|point)_literal|character_literal|true|false")
_NAMELESS = ("break_statement", "continue_statement", "string_literal", "module_declaration")


def read_uses(parsed: Parsed, outline: Outline) -> tuple[list[Term], list[Use]]:
    walker = _Walker(parsed, outline)
    steps, term = [walker.file()], None
    while steps:
        try:
            step = next(steps[-1]) if term is None else steps[-1].send(term)
        except StopIteration as finished:
            steps.pop()
            step = finished.value
        if isinstance(step, int):
            term = step
        else:
            steps.append(step)
            term = None
    return walker.terms, walker.uses


class _Walker:
    def __init__(self, parsed: Parsed, outline: Outline) -> None:
        self.terms: list[Term] = [Opaque()]
        self.uses: list[Use] = []
        self._parsed = parsed
        self._reader = ClassReader(parsed, outline.classes)
        self._imported_from = {
            each.names[-1]: each.names[-2] for each in outline.imports if each.is_static and each.names[1:]
        }
        self._scope = Scope()
        self._owner: Class | None = None
        self._site: Site | None = None
        self._may_fail = False
        self._result = OPAQUE
        self._locals: dict[str, list[tuple[int, Class | None]]] = defaultdict(list)
        self._bound: list[str] = []

    def file(self) -> Step:
        for node in parts(self._parsed.root):
            if node.type in FORMS:
                yield self._class(node)
            elif node.type == "import_declaration" and not node.has_error:
                self._import(node)
        return OPAQUE

    def _visit(self, node: Node | None, expected: int = OPAQUE) -> Step | int:
        if node is None:
            return OPAQUE
        if node.type == "lambda_expression":
            return self._lambda(node, expected)
        if node.type == "string_literal":
            return self._typed(_STRING)
        if _PRIMITIVE_LITERAL.fullmatch(node.type):
            return self._typed(TypeRef(("int",)))
        if node.type in _NAMELESS:
            return OPAQUE
        return _HANDLERS.get(node.type, _Walker._parts)(self, node)

    def _field(self, node: Node, field: str, expected: int = OPAQUE) -> Step | int:
        return self._visit(node.child_by_field_name(field), expected)

    def _parts(self, node: Node) -> Step | int:
        return self._each(parts(node)) if node.named_child_count else OPAQUE

    def _each(self, nodes: Iterable[Node]) -> Step:
        for node in nodes:
            yield self._visit(node)
        return OPAQUE

    def _add(self, term: Term) -> int:
        self.terms.append(term)
        return len(self.terms) - 1

    def _typed(self, written: TypeRef) -> int:
        return self._add(Typed(written, self._scope))

    def _use(self, name: Node, term: Term) -> int:
        return self._note(self._parsed.text(name), name, self._add(term))

    def _note(self, name: str, node: Node, term: int) -> int:
        self.uses.append(Use(name, self._parsed.span(node), term, self._site))
        return term

    def _use_in_string(self, literal: Node, offset: int, name: str, term: Term) -> int:
        line, column, _, _ = self._parsed.span(literal)
        span = Span(line, column + 1 + offset, line, column + 1 + offset + len(name))
        self.uses.append(Use(name, span, self._add(term), self._site, True, self._may_fail))
        return self.uses[-1].term

    # Scopes

    @contextmanager
    def _nested(self) -> Iterator[None]:
        count, state = len(self._bound), (self._scope, self._owner, self._site, self._result, self._may_fail)
        yield
        while len(self._bound) > count:
            self._locals[self._bound.pop()].pop()
        self._scope, self._owner, self._site, self._result, self._may_fail = state

    def _bind(self, name: str, term: int) -> None:
        self._locals[name].append((term, self._owner))
        self._bound.append(name)

    def _block(self, node: Node) -> Step:
        with self._nested():
            return (yield self._parts(node))

    # Declarations

    def _import(self, node: Node) -> None:
        first, *rest = segments(child_of_type(node, "identifier", "scoped_identifier") or node)
        names_member = child_of_type(node, "static") and not child_of_type(node, "asterisk")
        term = self._add(Root(self._parsed.text(first)))
        for name in rest:
            role: Role = "imported" if names_member and name == rest[-1] else "type"
            term = self._use(name, Select(term, self._parsed.text(name), role, self._scope))

    def _class(self, node: Node) -> Step:
        declared = self._reader.classes.get(node.start_byte)
        if declared is None:
            self._scope = Scope(self._scope)
            declared = self._scope.local = self._reader.named(node, self._scope)
        body = node.child_by_field_name("body")
        with self._nested():
            self._scope = declared.inside if declared.form == "record" else declared.header.scope
            self._site = (declared.names, "") if declared.names else self._site
            name = node.child_by_field_name("name")
            with self._nested():
                header = (each for each in parts(node) if each not in (name, body))
                yield self._each(each for each in header if not each.has_error)
            return (yield self._body(declared, body))

    def _body(self, declared: Class, body: Node | None) -> Step:
        with self._nested():
            self._scope, self._owner = declared.inside, declared
            for node in members_of(body):
                if node.type in FORMS:
                    yield self._class(node)
                elif not node.has_error:
                    yield self._member(declared, node)
        return OPAQUE

    def _member(self, owner: Class, node: Node) -> Step:
        modifiers, annotations = read_modifiers(self._parsed, node)
        name = name_of(self._parsed, node.child_by_field_name("declarator") or node)
        with self._nested():
            if owner.names:
                is_set_up = name in ("setUp", "tearDown", owner.header.name)
                self._site = (
                    owner.names,
                    "" if is_set_up or any(map(_SET_UP.fullmatch, annotations)) else name,
                )
                self._may_fail = bool(reflection.EXPECTS_FAILURE.search(self._parsed.text(node)))
            if node.type in FIELDS:
                return (yield self._variables(node))
            named = node.child_by_field_name("name")
            if node.type == "enum_constant":
                yield self._each(
                    (*parts(child_of_type(node, "modifiers")), *node.children_by_field_name("arguments"))
                )
                body = node.child_by_field_name("body")
                return (yield self._anonymous(body, owner.header.type) if body else OPAQUE)
            if node.type in METHODS:
                generic = generic_scope(self._parsed, node, self._scope)
                self._scope = generic if generic.variables else self._scope
                self._result = self._typed(type_ref(self._parsed, node.child_by_field_name("type")))
            may_override = node.type == "method_declaration" and modifiers.isdisjoint(("static", "private"))
            if named and may_override and owner.supertypes:
                self._use(named, Override(owner, name, "Override" in annotations))
            return (yield self._each(each for each in parts(node) if each != named))

    def _anonymous(self, body: Node, supertype: TypeRef) -> Step:
        declared = self._reader.anonymous(body, self._scope, supertype)
        yield self._body(declared, body)
        return self._add(This(declared))

    def _variables(self, node: Node) -> Step:
        """Fields, local variables, and the variable of a resource or of a loop over elements."""
        written = node.child_by_field_name("type")
        if written is None:
            return (yield self._parts(node))
        declared = type_ref(self._parsed, written)
        is_inferred = declared in _INFERRED or declared.names[:1] == ("lombok",)
        yield self._visit(child_of_type(node, "modifiers"))
        yield OPAQUE if is_inferred else self._visit(written)
        for declarator in node.children_by_field_name("declarator") or (node,):
            term = self._typed(UNTYPED if is_inferred else with_dimensions(declared, declarator))
            value = yield self._field(declarator, "value", term)
            if node.type == "enhanced_for_statement":
                value = self._add(Derived(value, "element"))
            made = self.terms[value]
            is_class = isinstance(made, Derived) and made.how == "class" and declared.names == ("Class",)
            if node.type not in FIELDS:
                self._bind(name_of(self._parsed, declarator), value if is_inferred or is_class else term)
        return OPAQUE

    def _for_each(self, node: Node) -> Step:
        with self._nested():
            yield self._variables(node)
            return (yield self._field(node, "body"))

    def _parameter(self, node: Node) -> Step:
        name, declared, _, _ = read_parameter(self._parsed, node)
        self._bind(name, self._typed(UNTYPED if declared in _INFERRED else declared))
        named = ("identifier", "variable_declarator")
        if declared not in _INFERRED:
            yield self._each(each for each in parts(node) if each.type not in named)
        return OPAQUE

    def _caught(self, node: Node) -> Step:
        types = parts(child_of_type(node, "catch_type"))
        term = self._typed(type_ref(self._parsed, types[0]))
        self._bind(name_of(self._parsed, node), self._add(Derived(term, "some")) if types[1:] else term)
        return (yield self._each(types))

    def _pattern(self, node: Node) -> Step:
        """A type, and perhaps a name. Where that is in scope depends on the flow, which is not followed."""
        *before, last = parts(node)
        if last.type != "identifier":
            return (yield self._parts(node))
        declared = type_ref(self._parsed, before[-1])
        yield OPAQUE if declared in _INFERRED else self._each(before)
        name, term = self._parsed.text(last), OPAQUE if declared in _INFERRED else self._typed(declared)
        self._bind(name, self._add(Contested(term, name, self._scope)))
        return OPAQUE

    def _record_pattern(self, node: Node) -> Step:
        name, *rest = parts(node)
        yield self._type_name(name)
        return (yield self._each(rest))

    def _type_variable(self, node: Node) -> Step | int:
        return self._visit(child_of_type(node, "type_bound"))

    # Names

    def _type_name(self, node: Node) -> Step:
        first, *rest = segments(node)
        term = self._use(first, Name(self._parsed.text(first), "type", self._scope))
        for name in rest:
            term = self._use(name, Select(term, self._parsed.text(name), "type", self._scope))
        yield self._visit(child_of_type(node, "type_arguments"))
        return term

    def _identifier(self, node: Node, role: Role = "value") -> int:
        name = self._parsed.text(node)
        if not self._locals.get(name):
            return self._use(node, Name(name, role, self._scope))
        local, owner = self._locals[name][-1]
        return local if owner is self._owner else self._add(Contested(local, name, self._scope, self._owner))

    def _qualifier(self, node: Node | None) -> Step | int:
        if node and node.type == "identifier":
            return self._identifier(node, "qualifier")
        if node and node.type == "field_access":
            return self._select(node, "qualifier")
        return self._visit(node)

    def _select(self, node: Node, role: Role = "value") -> Step:
        target = yield self._receiver(node)
        name = node.child_by_field_name("field") or node
        if name.type == "this":
            return self._add(Derived(target, "instance"))
        return self._use(name, Select(target, self._parsed.text(name), role, self._scope))

    def _receiver(self, node: Node) -> Step:
        written = node.child_by_field_name("object")
        target = yield self._qualifier(written)
        is_qualified_super = any(each.type == "super" and each != written for each in node.children)
        return self._add(Derived(target, "instance")) if is_qualified_super else target

    def _this(self, node: Node) -> int:
        return self._add(This(self._owner, node.type == "super")) if self._owner else OPAQUE

    def _annotation(self, node: Node) -> Step:
        target = yield self._type_name(node.child_by_field_name("name") or node)
        values = {}
        for argument in parts(node.child_by_field_name("arguments")):
            key = argument.child_by_field_name("key")
            value = argument.child_by_field_name("value") if key else argument
            name = self._parsed.text(key) if key else "value"
            self._note(name, key or argument, self._add(Call(target, name, self._scope)))
            values[name] = (value, (yield self._visit(value)))
        if name_of(self._parsed, node) == "EnumSource" and values.keys() == {"value", "names"}:
            listed = values["names"][0]
            for literal in (listed, *parts(listed)) if listed else ():
                if name := reflection.string_name(self._parsed, literal) or "":
                    self._use_in_string(literal, 0, name, Reflected(values["value"][1], name, "field"))
        return OPAQUE

    # Expressions

    def _call(self, node: Node) -> Step:
        receiver, name = node.child_by_field_name("object"), name_of(self._parsed, node)
        target = (yield self._receiver(node)) if receiver else None
        call = yield self._invocation(node, target, name)
        self._note(name, node.child_by_field_name("name") or node, call)
        holder = self._imported_from.get(name, "")
        if receiver:
            receiver = receiver.child_by_field_name("field") or receiver
            holder = self._parsed.text(receiver) if receiver.type == "identifier" else ""
        arguments = parts(node.child_by_field_name("arguments"))
        lookup = reflection.read_lookup(self._parsed, holder, name, arguments)
        if lookup and lookup.group == "type":
            return self._class_named(lookup)
        term = self.terms[call]
        if lookup and isinstance(term, Call) and term.arguments:
            searched = term.arguments[lookup.target] if lookup.target is not None else target or OPAQUE
            reflected = Reflected(searched, lookup.name, lookup.group, lookup.target is not None)
            self._use_in_string(lookup.literal, 0, lookup.name, reflected)
        return call

    def _class_named(self, lookup: reflection.Lookup) -> int:
        first, *rest = re.finditer(r"\w+", lookup.name)
        term = self._add(Root(first[0]))
        for name in rest:
            if not name[0].isidentifier():
                return OPAQUE
            term = self._use_in_string(
                lookup.literal, name.start(), name[0], Select(term, name[0], "loaded", Scope())
            )
        return self._add(Derived(term, "class"))

    def _invocation(self, node: Node, target: int | None, name: str) -> Step:
        call, arguments = self._add(Opaque()), []
        explicit = node.child_by_field_name("type_arguments")
        yield self._visit(explicit)
        for position, argument in enumerate(parts(node.child_by_field_name("arguments"))):
            is_lambda = argument.type == "lambda_expression"
            arguments.append(
                (yield self._visit(argument, self._add(Argument(call, position)) if is_lambda else OPAQUE))
            )
        written = tuple(type_ref(self._parsed, each) for each in parts(explicit))
        self.terms[call] = Call(target, name, self._scope, tuple(arguments), written)
        return call

    def _new(self, node: Node) -> Step:
        written, body = node.child_by_field_name("type"), child_of_type(node, "class_body")
        declared = type_ref(self._parsed, written)
        if written and node.children[0].type != "new":
            outer, name = (yield self._visit(node.children[0])), segments(written)[0]
            inner = self._use(name, Select(outer, self._parsed.text(name), "type", self._scope))
            made, declared = self._add(Derived(inner, "instance")), UNTYPED
        else:
            yield self._visit(written)
            made = self._typed(declared)
        yield self._invocation(node, made, CONSTRUCTOR)
        return (yield self._anonymous(body, declared)) if body else made

    def _method_reference(self, node: Node) -> Step:
        target, name = (yield self._qualifier(node.children[0])), node.children[-1]
        if name.type == "new":
            return self._add(Function(None, self._add(Derived(target, "instance"))))
        return self._add(Function(None, self._use(name, Call(target, self._parsed.text(name), self._scope))))

    def _lambda(self, node: Node, expected: int) -> Step:
        listed = node.child_by_field_name("parameters")
        parameters = [listed] if listed and listed.type == "identifier" else parts(listed)
        with self._nested():
            self._result = OPAQUE
            for position, parameter in enumerate(parameters):
                if parameter.type == "identifier":
                    self._bind(self._parsed.text(parameter), self._add(LambdaParameter(expected, position)))
                else:
                    yield self._visit(parameter)
            return self._add(Function(len(parameters), (yield self._field(node, "body"))))

    def _return(self, node: Node) -> Step | int:
        return self._visit(next(iter(parts(node)), None), self._result)

    def _assignment(self, node: Node) -> Step:
        target = yield self._field(node, "left")
        yield self._field(node, "right", target)
        held, left = self.terms[target], node.child_by_field_name("left")
        if left and left.type == "identifier" and isinstance(held, Derived) and held.how == "class":
            self._locals[self._parsed.text(left)][-1:] = [(OPAQUE, self._owner)]
        return target

    def _cast(self, node: Node) -> Step:
        types = node.children_by_field_name("type")
        term = self._typed(type_ref(self._parsed, types[0]))
        yield self._each(types)
        yield self._field(node, "value", term)
        return self._add(Derived(term, "some")) if types[1:] else term

    def _new_array(self, node: Node) -> Step:
        yield self._parts(node)
        return self._typed(with_dimensions(type_ref(self._parsed, node.child_by_field_name("type")), node))

    def _class_literal(self, node: Node) -> Step:
        return self._add(Derived((yield self._visit(parts(node)[0])), "class"))

    def _index(self, node: Node) -> Step:
        array = yield self._field(node, "array")
        yield self._field(node, "index")
        return self._add(Derived(array, "element"))

    def _parenthesised(self, node: Node) -> Step:
        return (yield self._visit(next(iter(parts(node)), None)))

    def _conditional(self, node: Node) -> Step:
        yield self._field(node, "condition")
        first, second = (yield self._field(node, "consequence")), (yield self._field(node, "alternative"))
        return self._add(Derived(first or second, "some"))

    def _labelled(self, node: Node) -> Step:
        return self._each(parts(node)[1:])

    def _switch(self, node: Node) -> Step:
        subject = yield self._field(node, "condition")
        with self._nested():
            for piece in (
                piece for group in parts(node.child_by_field_name("body")) for piece in parts(group)
            ):
                for each in parts(piece) if piece.type == "switch_label" else (piece,):
                    name = self._parsed.text(each) if each.type == "identifier" else "default"
                    if name != "default" and not self._locals.get(name):
                        self._use(each, Case(subject, name, self._scope))
                    elif each.type != "identifier":
                        yield self._visit(each)
        return OPAQUE


_HANDLERS: dict[str, Callable[[_Walker, Node], Step | int]] = {
    **dict.fromkeys(FORMS, _Walker._class),
    **dict.fromkeys(ANNOTATIONS, _Walker._annotation),
    **dict.fromkeys(
        ("block", "for_statement", "catch_clause", "try_with_resources_statement"), _Walker._block
    ),
    **dict.fromkeys(("type_identifier", "scoped_type_identifier", "generic_type"), _Walker._type_name),
    **dict.fromkeys(("instanceof_expression", "type_pattern", "record_pattern_component"), _Walker._pattern),
    **dict.fromkeys(("local_variable_declaration", "resource"), _Walker._variables),
    **dict.fromkeys(("formal_parameter", "spread_parameter"), _Walker._parameter),
    **dict.fromkeys(("this", "super"), _Walker._this),
    "array_access": _Walker._index,
    "array_creation_expression": _Walker._new_array,
    "assignment_expression": _Walker._assignment,
    "cast_expression": _Walker._cast,
    "catch_formal_parameter": _Walker._caught,
    "class_literal": _Walker._class_literal,
    "enhanced_for_statement": _Walker._for_each,
    "field_access": _Walker._select,
    "identifier": _Walker._identifier,
    "labeled_statement": _Walker._labelled,
    "method_invocation": _Walker._call,
    "method_reference": _Walker._method_reference,
    "object_creation_expression": _Walker._new,
    "parenthesized_expression": _Walker._parenthesised,
    "record_pattern": _Walker._record_pattern,
    "return_statement": _Walker._return,
    "switch_expression": _Walker._switch,
    "ternary_expression": _Walker._conditional,
    "type_parameter": _Walker._type_variable,
}
