"""Turns the syntax of types and expressions into terms."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from tree_sitter import Node

from specgap.languages.go import signatures
from specgap.languages.go.parsing import NEW_IN_DISGUISE, fields, parts
from specgap.languages.go.terms import (
    UNKNOWN,
    Arithmetic,
    Call,
    Collection,
    Declaration,
    Function,
    Index,
    Name,
    Ranged,
    Record,
    Result,
    Select,
    Term,
    TermId,
    TypeParameter,
    Unknown,
    ValueOf,
)
from specgap.languages.syntax import Parsed

MAX_NESTING = 120

# These grow at the left, to any length, so they are walked in a loop.
_CHAINS = {
    "selector_expression": "operand",
    "qualified_type": "package",
    "call_expression": "function",
    "index_expression": "operand",
    "slice_expression": "operand",
    "type_assertion_expression": "operand",
    "binary_expression": "left",
    "generic_type": "type",
    "type_instantiation_expression": "type",
}
_KEEP_EITHER_TYPE = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "&^"})


class Lowering:
    """Builds one table of terms. It never enters function bodies or composite literals; a subclass may."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self.terms: list[Term] = [Unknown()]
        self.scope: ChainMap[str, TermId] = ChainMap()
        self.owner: str | None = None
        self.nesting = 0
        self._ids: dict[Term, TermId] = {}

    def add(self, term: Term) -> TermId:
        term_id = self._ids.setdefault(term, len(self.terms))
        if term_id == len(self.terms):
            self.terms.append(term)
        return term_id

    def reserve(self) -> TermId:
        """A place for a term that may refer to itself."""
        self.terms.append(Unknown())
        return len(self.terms) - 1

    @contextmanager
    def inner_scope(self) -> Iterator[None]:
        self.scope.maps.insert(0, {})
        yield
        del self.scope.maps[0]

    def term(self, node: Node | None) -> TermId:
        if node is None or self.nesting > MAX_NESTING:
            return UNKNOWN
        links = []
        while (field := _CHAINS.get(node.type)) and (operand := node.child_by_field_name(field)):
            links.append(node)
            node = operand
        self.nesting += 1
        term = self._start(node, links[-1] if links else None)
        while links:
            term = self._extend(term, links.pop(), links[-1] if links else None)
        self.nesting -= 1
        return term

    def field(self, node: Node, name: str) -> TermId:
        return self.term(node.child_by_field_name(name))

    def value_of(self, type_node: Node | None) -> TermId:
        return self.add(ValueOf(self.term(type_node)))

    def values(self, nodes: list[Node], count: int) -> list[TermId]:
        """What each of `count` names gets from the right side of an assignment."""
        terms = [self.term(node) for node in nodes]
        if len(terms) == count:
            return terms
        return [self.add(Result(terms[0], position)) if terms else UNKNOWN for position in range(count)]

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        """Declares those of a function or type, or those that a method's receiver names."""
        declared = [
            (self.parsed.text(name), declaration.child_by_field_name("type"))
            for declaration in parts(node.child_by_field_name("type_parameters"))
            for name in fields(declaration, "name")
        ]
        if receiver := receiver_type(node):
            declared = [
                (self.parsed.text(n), None) for n in parts(receiver.child_by_field_name("type_arguments"))
            ]
        for name, _ in declared:
            self.scope[name] = self.reserve()
        for name, constraint in declared:
            self.terms[self.scope[name]] = TypeParameter(name, self.term(constraint))
        return tuple(name for name, _ in declared)

    def function(self, node: Node) -> tuple[Function, dict[str, TermId]]:
        """The type of a function or method, and the variables that its signature declares."""
        variables: dict[str, TermId] = {}
        parameters = parts(node.child_by_field_name("parameters"))
        result = node.child_by_field_name("result")
        if result is None or result.type == "parameter_list":
            results = self.parameters(parts(result), variables)
        else:
            results = (self.term(result),)
        is_variadic = bool(parameters) and parameters[-1].type == "variadic_parameter_declaration"
        return Function(self.parameters(parameters, variables), results, is_variadic), variables

    def parameters(self, nodes: list[Node], variables: dict[str, TermId]) -> tuple[TermId, ...]:
        types = []
        for node in nodes:
            names = fields(node, "name")
            held = declared = self.field(node, "type")
            if node.type == "variadic_parameter_declaration":
                held = self.add(Collection("list", declared))
            variables |= {self.parsed.text(name): self.add(ValueOf(held)) for name in names}
            types += [declared] * max(len(names), 1)
        return tuple(types)

    def on_name(self, node: Node, term: TermId, outer: Node | None) -> None:
        """Meets each identifier that is not a local, and each selected name. `outer` is the next link."""

    def on_call(self, call: Call) -> None:
        """Meets each call."""

    def on_literal(self, body: Node, literal_type: TermId) -> None:
        """Meets the braces of each composite literal."""

    def on_body(self, node: Node, function: Function, variables: dict[str, TermId]) -> None:
        """Meets each function literal."""

    def _start(self, node: Node, outer: Node | None) -> TermId:
        match node.type:
            case "identifier" | "type_identifier" | "package_identifier":
                name = self.parsed.text(node)
                if (term := self.scope.get(name)) is None:
                    term = self.add(Name("new" if name == NEW_IN_DISGUISE else name))
                    self.on_name(node, term, outer)
                return term
            case "unary_expression":
                operand = self.field(node, "operand")
                return self.add(Ranged(operand, 0)) if node.children[0].type == "<-" else operand
            case "composite_literal":
                literal_type = self.field(node, "type")
                self.on_literal(parts(node)[-1], literal_type)
                return self.add(ValueOf(literal_type))
            case "type_conversion_expression":
                return self._call(self.field(node, "type"), parts(node)[1:])
            case "func_literal":
                function, variables = self.function(node)
                self.on_body(node, function, variables)
                return self.add(ValueOf(self.add(function)))
            case "function_type":
                return self.add(self.function(node)[0])
            case "slice_type" | "array_type" | "implicit_length_array_type":
                self.field(node, "length")
                return self._collection("list", node, "element")
            case "map_type":
                return self._collection("map", node, "value")
            case "channel_type":
                return self._collection("channel", node, "value")
            case "struct_type":
                return self._struct(node)
            case "interface_type":
                return self._interface(node)
            case "interpreted_string_literal" | "raw_string_literal":
                return UNKNOWN
        # Brackets, pointers and other wrappers are what they hold. A union is none of its parts.
        inner = [self.term(child) for child in parts(node)]
        return inner[0] if len(inner) == 1 and node.type != "variadic_argument" else UNKNOWN

    def _extend(self, operand: TermId, node: Node, outer: Node | None) -> TermId:
        rest = parts(node)[1:]
        match node.type:
            case "selector_expression" | "qualified_type":
                if self._dangles(node, rest[0]):
                    return UNKNOWN
                term = self.add(Select(operand, self.parsed.text(rest[0])))
                self.on_name(rest[0], term, outer)
                return term
            case "call_expression":
                if len(rest) > 1:
                    operand = self.add(Index(operand, tuple(map(self.term, parts(rest[0])))))
                return self._call(operand, parts(rest[-1]))
            case "generic_type":
                return self.add(Index(operand, tuple(map(self.term, parts(rest[0])))))
            case "index_expression" | "type_instantiation_expression":
                return self.add(Index(operand, tuple(map(self.term, rest))))
            case "type_assertion_expression":
                return self.value_of(rest[0])
            case "binary_expression":
                other = self.term(rest[0])
                operator = field_text(self.parsed, node, "operator")
                if operator in _KEEP_EITHER_TYPE:
                    return self.add(Arithmetic(operand, other)) if operand and other else operand or other
                return operand if operator in ("<<", ">>") else UNKNOWN
        for bound in rest:
            self.term(bound)
        return operand

    def _dangles(self, selector: Node, name: Node) -> bool:
        """Whether `x.` was left half-typed and took the next statement's first word for a member.

        A chain that is meant to go on is indented further than the line that it starts on.
        """
        (row, column), (name_row, name_column) = selector.start_point, name.start_point
        if name_row == row or name_row == selector.children[0].end_point.row:
            return False
        before = self.parsed.source[selector.start_byte - column : selector.start_byte]
        return name_column <= len(before) - len(before.lstrip())

    def _call(self, function: TermId, arguments: list[Node]) -> TermId:
        call = Call(function, tuple(map(self.term, arguments)))
        self.on_call(call)
        return self.add(call)

    def _collection(self, form: Literal["list", "map", "channel"], node: Node, element: str) -> TermId:
        key = self.field(node, "key")
        return self.add(Collection(form, self.field(node, element), key))

    def _struct(self, node: Node) -> TermId:
        owner, members, embedded = self.owner, [], []
        for field in parts(parts(node)[0]):
            type_node = field.child_by_field_name("type")
            if type_node is None:
                continue
            names = [self.parsed.text(name) for name in fields(field, "name")]
            self.owner = (owner and names and f"{owner}.{names[0]}") or None
            field_type = self.term(type_node)
            value = self.add(ValueOf(field_type))
            written = signatures.outline(self.parsed, type_node)
            members += [
                Declaration(name, "field", value, owner, f"{name} {written}", yields=written)
                for name in names
            ]
            if not names:
                name = written.partition("[")[0].rpartition(".")[2]
                written = signatures.header(self.parsed, field)
                members.append(Declaration(name, "field", value, owner, None if written == name else written))
                embedded.append(field_type)
        self.owner = owner
        return self.add(Record(owner, tuple(members), tuple(embedded), is_interface=False))

    def _interface(self, node: Node) -> TermId:
        members, embedded = [], []
        for element in parts(node):
            if element.type == "method_elem":
                name = field_text(self.parsed, element, "name")
                value = self.add(ValueOf(self.add(self.function(element)[0])))
                signature = signatures.header(self.parsed, element)
                yields = signatures.result(self.parsed, element)
                members.append(Declaration(name, "method", value, self.owner, signature, yields=yields))
            else:
                embedded.append(self.term(element))
        return self.add(Record(self.owner, tuple(members), tuple(embedded), is_interface=True))


def field_text(parsed: Parsed, node: Node, name: str) -> str:
    child = node.child_by_field_name(name)
    return parsed.text(child) if child else ""


def receiver_type(method: Node) -> Node | None:
    """The `Pool` or `Pool[T]` in a method's receiver."""
    receivers = parts(method.child_by_field_name("receiver"))
    node = receivers[0].child_by_field_name("type") if receivers else None
    while node and node.type in ("pointer_type", "parenthesized_type"):
        node = parts(node)[0]
    return node


def receiver_name(parsed: Parsed, method: Node) -> str | None:
    node = receiver_type(method)
    return parsed.text(node).partition("[")[0].strip() if node else None
