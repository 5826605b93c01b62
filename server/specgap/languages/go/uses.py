"""What one test-side file uses. This walk enters function bodies and follows Go's scopes."""

from typing import Literal

from tree_sitter import Node

from specgap.languages.go.declarations import read_import
from specgap.languages.go.lowering import MAX_NESTING, Lowering, field_text, receiver_name
from specgap.languages.go.parsing import NEW_IN_DISGUISE, fields, parse, parts, specs
from specgap.languages.go.stdlib import PREDECLARED
from specgap.languages.go.terms import (
    UNKNOWN,
    Call,
    Declaration,
    Fact,
    Function,
    LocalType,
    Name,
    Ranged,
    Slot,
    Term,
    TermId,
)
from specgap.languages.shelf import FactCache
from specgap.languages.syntax import Parsed
from specgap.model import Span

Role = Literal["import", "call", "type", "qualifier", "value", "key", "method", "implied"]


class Use(Fact, frozen=True):
    """One name in the file. `within` are the package-level declarations around it: `TestX`, `fake.Get`.

    `term` is the name or selection itself, but for three roles. For a `key` it is the type of the composite
    literal, for a `method` that the file declares it is the receiver's type, and for an `import` it is a
    `Name` that holds the path.

    An `implied` use is a method that `var _ interface = term` asks for. The file's own facts give it no name.
    """

    name: str
    span: Span
    role: Role
    term: TermId
    within: tuple[str, ...]
    is_local: bool = False
    interface: TermId = UNKNOWN


class FileUses(Fact, frozen=True):
    """Each of `flows` is a value and the place it is passed, assigned or returned to."""

    uses: tuple[Use, ...]
    terms: tuple[Term, ...]
    flows: tuple[tuple[TermId, TermId], ...]
    qualifiers: frozenset[str]
    assertions: tuple[Use, ...]


def extract(data: bytes) -> FileUses:
    walker = _Walker(parse(data).parsed)
    for node in parts(walker.parsed.root):
        walker.top_level(node)
    uses = sorted(set(walker.uses), key=lambda use: use.span)
    qualifiers = frozenset(use.name for use in uses if use.role == "qualifier")
    return FileUses(
        tuple(uses), tuple(walker.terms), tuple(walker.flows), qualifiers, tuple(walker.assertions)
    )


USES = FactCache(extract)

_SCOPES = frozenset(
    {
        "block",
        "for_statement",
        "expression_switch_statement",
        "expression_case",
        "default_case",
        "communication_case",
    }
)
_SEQUENCES = frozenset({"statement_list", "for_clause", "labeled_statement", "select_statement"})


class _Walker(Lowering):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.uses: list[Use] = []
        self.assertions: list[Use] = []
        self.flows: dict[tuple[TermId, TermId], None] = {}
        self._within: tuple[str, ...] = ()
        self._results: tuple[TermId, ...] = ()

    def top_level(self, node: Node) -> None:
        match node.type:
            case "import_declaration":
                for spec in specs(node):
                    path = read_import(self.parsed, spec).path
                    span = self.parsed.span(parts(spec)[-1])
                    self.uses.append(Use(path.rpartition("/")[2], span, "import", self.add(Name(path)), ()))
            case "function_declaration" | "method_declaration":
                self._function_declaration(node)
            case "const_declaration" | "var_declaration" | "type_declaration":
                for spec in specs(node):
                    self._within = tuple(self.parsed.text(name) for name in fields(spec, "name"))
                    with self.inner_scope():
                        if node.type == "type_declaration":
                            self.type_parameters(spec)
                            self.field(spec, "type")
                        else:
                            self._variables([spec])

    def on_name(self, node: Node, term: TermId, outer: Node | None) -> None:
        name = self.parsed.text(node)
        is_bare = isinstance(self.terms[term], Name)
        if is_bare and (name in PREDECLARED or name == NEW_IN_DISGUISE):
            return
        role: Role = "value"
        link = outer.type if outer else None
        if link == "call_expression":
            role = "call"
        elif is_bare and link in ("selector_expression", "qualified_type"):
            role = "qualifier"
        elif outer and link == "generic_type" and _is_ambiguous(outer):
            role = "call"
        elif node.type == "type_identifier" and link != "type_instantiation_expression":
            role = "type"
        self._use(node, role, term)

    def on_call(self, call: Call) -> None:
        for position, argument in enumerate(call.arguments):
            if argument != UNKNOWN:
                self._flow(argument, self.add(Slot(call.operand, position)))

    def on_literal(self, body: Node, literal_type: TermId) -> None:
        if self.nesting > MAX_NESTING:
            return
        self.nesting += 1
        for position, element in enumerate(parts(body)):
            *keys, value = parts(element) if element.type == "keyed_element" else [element]
            slot: int | str = position
            for key in (parts(key)[0] for key in keys):
                if key.type == "identifier":
                    slot = self.parsed.text(key)
                    self._use(key, "key", literal_type, is_local=slot in self.scope)
                else:
                    self._element(key, Ranged(literal_type, 0))
            self._element(parts(value)[0], Slot(literal_type, slot))
        self.nesting -= 1

    def on_body(self, node: Node, function: Function, variables: dict[str, TermId]) -> None:
        outer_results, self._results = self._results, function.results
        with self.inner_scope():
            self.scope.update(variables)
            for statement in parts(node.child_by_field_name("body")):
                self._statement(statement)
        self._results = outer_results

    def _use(self, node: Node, role: Role, term: TermId, is_local: bool = False) -> None:
        self.uses.append(
            Use(self.parsed.text(node), self.parsed.span(node), role, term, self._within, is_local)
        )

    def _flow(self, value: TermId, place: TermId) -> None:
        if value != UNKNOWN:
            self.flows[value, place] = None

    def _element(self, node: Node, place: Term) -> None:
        if node.type == "literal_value":
            self.on_literal(node, self.add(place))
        elif (value := self.term(node)) != UNKNOWN:
            self._flow(value, self.add(place))

    def _function_declaration(self, node: Node) -> None:
        name, receiver = field_text(self.parsed, node, "name"), receiver_name(self.parsed, node)
        self._within = (f"{receiver}.{name}" if receiver else name,)
        with self.inner_scope():
            self.type_parameters(node)
            function, variables = self.function(node)
            if receiver:
                self.parameters(parts(node.child_by_field_name("receiver")), variables)
                self._use(fields(node, "name")[0], "method", self.add(Name(receiver)))
            self.on_body(node, function, variables)

    def _statement(self, node: Node) -> None:
        if self.nesting > MAX_NESTING:
            return
        self.nesting += 1
        match node.type:
            case kind if kind in _SCOPES:
                with self.inner_scope():
                    for child in parts(node):
                        self._statement(child)
            case kind if kind in _SEQUENCES:
                for child in parts(node):
                    self._statement(child)
            case "if_statement":
                self._if(node)
            case "type_switch_statement":
                self._type_switch(node)
            case "short_var_declaration" | "assignment_statement" | "receive_statement" | "range_clause":
                self._assignment(node)
            case "var_declaration" | "const_declaration":
                self._variables(list(specs(node)))
            case "type_declaration":
                for spec in specs(node):
                    self._local_type(spec)
            case "return_statement":
                values = [self.term(value) for values in parts(node) for value in parts(values)]
                for value, result in zip(values, self._results, strict=False):
                    self._flow(value, result)
            case "expression_statement" if parts(node)[0].type in ("identifier", "selector_expression"):
                pass  # A name alone is no statement in Go. It is being typed.
            case _:
                self.term(node)
        self.nesting -= 1

    def _if(self, node: Node) -> None:
        with self.inner_scope():
            pending = parts(node)[::-1]
            while pending:
                child = pending.pop()
                if child.type == "if_statement":
                    pending += parts(child)[::-1]
                else:
                    self._statement(child)

    def _type_switch(self, node: Node) -> None:
        with self.inner_scope():
            for initializer in fields(node, "initializer"):
                self._statement(initializer)
            value, alias = self.field(node, "value"), field_text(self.parsed, node, "alias")
            for case in parts(node):
                if case.type not in ("type_case", "default_case"):
                    continue
                types = [self.value_of(type_node) for type_node in fields(case, "type")]
                with self.inner_scope():
                    self.scope[alias] = types[0] if len(types) == 1 else value
                    for statements in parts(case)[len(types) :]:
                        self._statement(statements)

    def _assignment(self, node: Node) -> None:
        targets, right = parts(node.child_by_field_name("left")), parts(node)[-1]
        if node.type == "range_clause":
            ranged = self.term(right)
            values = [self.add(Ranged(ranged, position)) for position in range(len(targets))]
        else:
            values = self.values(parts(right) if right.type == "expression_list" else [right], len(targets))
        declares = any(child.type == ":=" for child in node.children)
        # Beside a new name, `:=` only assigns to one that its own scope has declared.
        has_new_name = declares and any(self.parsed.text(name) not in self.scope.maps[0] for name in targets)
        for target, value in zip(targets, values, strict=True):
            if not declares:
                self._flow(value, self.term(target))
            elif not has_new_name or self.parsed.text(target) not in self.scope.maps[0]:
                self.scope[self.parsed.text(target)] = value

    def _variables(self, group: list[Node]) -> None:
        held: list[TermId] = []
        for spec in group:
            names, type_node = fields(spec, "name"), spec.child_by_field_name("type")
            values = parts(spec.child_by_field_name("value"))
            if values or type_node or len(held) != len(names):  # A bare constant repeats the line above.
                held = self.values(values, len(names))
            if type_node:
                declared = self.value_of(type_node)
                for value in held:
                    self._flow(value, declared)
                    if value != UNKNOWN:
                        span = self.parsed.span(type_node)
                        self.assertions.append(
                            Use("", span, "implied", value, self._within, interface=declared)
                        )
                held = [declared] * len(names)
            self.scope.update(zip(map(self.parsed.text, names), held, strict=True))

    def _local_type(self, spec: Node) -> None:
        name = field_text(self.parsed, spec, "name")
        self.scope[name] = place = self.reserve()
        with self.inner_scope():
            type_parameters, definition = self.type_parameters(spec), self.field(spec, "type")
        is_alias = spec.type == "type_alias"
        declaration = Declaration(
            name, "type", definition, type_parameters=type_parameters, is_alias=is_alias
        )
        self.terms[place] = LocalType(declaration)


def _is_ambiguous(generic_type: Node) -> bool:
    """The grammar reads every `f[x](y)` as a conversion to a generic type. Most are calls."""
    outer = generic_type.parent
    return outer is not None and outer.type == "type_conversion_expression"
