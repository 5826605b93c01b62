"""What the code of a function, a constant or a macro mentions, with its local variables seen through."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from specgap.languages.rust import standard
from specgap.languages.rust.lowering import GENERIC, MAX_DEPTH, NAMES, SCOPED, Lowering
from specgap.languages.rust.macros import Rules
from specgap.languages.rust.outline import FORMS, entries, read_block
from specgap.languages.rust.snippets import Name, Snippet, Syntax, is_damaged, parts
from specgap.languages.rust.terms import (
    Body,
    Call,
    Derived,
    Either,
    Given,
    Item,
    Part,
    Path,
    Role,
    Segment,
    Select,
    Shape,
    Term,
)
from specgap.languages.rust.tokens import Tokens, render, split, tokenise

_POSTFIX = frozenset(
    f"{kind}_expression" for kind in ("call", "field", "try", "await", "index", "binary", "type_cast")
)
_LITERALS = {"string_literal": "str", "raw_string_literal": "str", "char_literal": "char"} | {
    "integer_literal": "i32",
    "float_literal": "f64",
    "boolean_literal": "bool",
}
_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "%": "Rem", "|": "BitOr", "&": "BitAnd"}
_QUOTING = frozenset({"stringify", "quote", "quote_spanned", "parse_quote", "cfg", "asm", "concat_idents"})
_CAPTURED_CONSTANT = re.compile(rb"\{\{|\{([A-Z][A-Z0-9_]+)[:}]")
_SELF = Path((Segment(Name("Self")),), "type")


def body_of(item: Item) -> Body:
    if item.body is None:
        body = Body()
        if item.code:
            _Walker(item.code, body).item(item)
        item.body = body
    return item.body


class _Walker(Lowering):
    def __init__(self, code: Snippet, body: Body) -> None:
        super().__init__(Syntax(Snippet.join([])), body.mentions, None)
        self._code = code
        self._body = body
        self._locals: dict[str, Term] = {}
        self._shadowed: list[tuple[str, bool, Term]] = []

    def item(self, item: Item) -> None:
        if item.form in ("macro", "call"):
            self._body.loose |= self._code.words()
            for code in Rules(self._code).outlines() if item.form == "macro" else [self._code]:
                self._arguments(code)
            return
        for case in item.marks.cases:
            self._loosely(case)
        self.syntax = Syntax(self._code)
        for node in parts(self.syntax.root):
            self._parameters(node.child_by_field_name("parameters"), None)
            self._value(node.child_by_field_name("body") or node.child_by_field_name("value"))

    @contextmanager
    def _scope(self) -> Iterator[None]:
        mark, block = len(self._shadowed), self.block
        yield
        self.block = block
        while len(self._shadowed) > mark:
            name, was_bound, term = self._shadowed.pop()
            if was_bound:
                self._locals[name] = term
            else:
                del self._locals[name]

    def _bind(self, name: str, term: Term) -> None:
        self._shadowed.append((name, name in self._locals, self._locals.get(name)))
        self._locals[name] = term

    def _is_too_deep(self, node: Node) -> bool:
        if self.depth >= MAX_DEPTH:
            self._body.unread = self._body.unread or Name(" ", *self.syntax.snippet.origin(node.start_byte))
        return self.depth >= MAX_DEPTH

    def _value(self, node: Node | None, given: Term = None) -> Term:
        """A chain of calls or operators is followed in a loop, since it may be of any length."""
        if node is None or self._is_too_deep(node):
            return None
        self.depth += 1
        chain = []
        while node.type in _POSTFIX:
            chain.append(node)
            node = parts(node)[0]
            if chain[-1].type == "call_expression" and (method := _method(node)):
                node = parts(method)[0]
        is_called = bool(chain) and chain[-1].type == "call_expression" and not _method(parts(chain[-1])[0])
        term = self._operand(node, "call" if is_called else "value", given)
        for link in reversed(chain):
            term = self._postfix(link, term)
        self.depth -= 1
        return term

    def _postfix(self, node: Node, term: Term) -> Term:
        field = node.child_by_field_name
        match node.type:
            case "call_expression":
                callee = parts(node)[0]
                method = _method(callee)
                if method is None:
                    return Call(term, tuple(self._value(each) for each in parts(field("arguments"))))
                segment = self.segment(parts(method)[-1], callee.child_by_field_name("type_arguments"))
                given = Given(term, segment.name.text)
                arguments = tuple(self._value(each, given) for each in parts(field("arguments")))
                return self._select(term, segment, arguments)
            case "field_expression":
                return self._select(term, self.segment(parts(node)[-1], None))
            case "type_cast_expression":
                return self.type(field("type"))
            case "index_expression":
                self._value(index := parts(node)[-1])
                return Derived(term, "[..]" if index.type == "range_expression" else "[]")
            case "binary_expression":
                self._value(field("right"))
                trait = _OPERATORS.get(operator.type if (operator := field("operator")) else "")
                return Derived(term, trait) if trait else None
        return Derived(term, "?" if node.type == "try_expression" else "await")

    def _select(self, source: Term, segment: Segment, arguments: tuple[Term, ...] | None = None) -> Select:
        select = Select(source, segment, self.block, arguments)
        if not segment.name.text[:1].isdigit():
            self.mentions.append(select)
        return select

    def _operand(self, node: Node, role: Role, given: Term) -> Term:
        kind, field = node.type, node.child_by_field_name
        if kind in NAMES and (name := self.syntax.name(node).text) in self._locals:
            return self._locals[name]
        if kind in NAMES or kind in SCOPED or kind in GENERIC:
            return self.path(node, role)
        if kind in _LITERALS:
            is_bytes = kind.endswith("string_literal") and self.syntax.source[node.start_byte] == ord("b")
            return Shape("slice" if is_bytes else _LITERALS[kind])
        match kind:
            case "block":
                return self._block(node)
            case "macro_invocation":
                return self._macro(node)
            case "struct_expression":
                return self._literal(node)
            case "if_expression":
                return self._branches(node)
            case "match_expression":
                subject = self._value(field("value"))
                return Either(tuple(self._arm(arm, subject) for arm in parts(field("body"))))
            case "let_condition" | "let_declaration":
                value = self._value(field("value"))
                self._value(field("alternative"))
                self._pattern(field("pattern"), _annotated(self.type(field("type")), value))
                return None
            case "for_expression" | "while_expression":
                with self._scope():
                    self._pattern(field("pattern"), Derived(self._value(field("value")), "for"))
                    self._value(field("condition"))
                    self._value(field("body"))
                return None
            case "closure_expression":
                with self._scope():
                    self._parameters(field("parameters"), given)
                    return Shape(
                        "Fn", (_annotated(self.type(field("return_type")), self._value(field("body"))),)
                    )
        inner = tuple(self._value(each) for each in parts(node) if each.type != "label")
        return _composed(node, inner)

    def _block(self, node: Node) -> Term:
        statements = [entry for entry in entries(self.syntax, node) if not entry.marks.is_off]
        declared = [entry for entry in statements if FORMS.get(entry.node.type, "call") != "call"]
        with self._scope():
            if declared:
                self.block = read_block(self.syntax, declared, self.block)
                self._body.blocks.append(self.block)
            last = None
            for statement, _, _ in statements:
                if FORMS.get(statement.type, "call") == "call":
                    last = self._value(statement)
            return last

    def _branches(self, node: Node | None) -> Term:
        choices = []
        while node and node.type == "if_expression":
            with self._scope():
                self._value(node.child_by_field_name("condition"))
                choices.append(self._value(node.child_by_field_name("consequence")))
            node = next(iter(parts(node.child_by_field_name("alternative"))), None)
        return Either((*choices, self._value(node)))

    def _arm(self, arm: Node, subject: Term) -> Term:
        with self._scope():
            if pattern := arm.child_by_field_name("pattern"):
                guard = pattern.child_by_field_name("condition")
                for each in parts(pattern):
                    if each != guard:
                        self._pattern(each, subject)
                self._value(guard)
            return self._value(arm.child_by_field_name("value"))

    def _literal(self, node: Node) -> Term:
        path = self.path(node.child_by_field_name("name"), "type")
        for each in parts(node.child_by_field_name("body")):
            inside = parts(each)
            if inside and each.type != "base_field_initializer":
                self._select(path, self.segment(inside[0], None))
            self._value(inside[-1] if inside else None)
        return Call(path, ())

    def _parameters(self, node: Node | None, given: Term) -> None:
        parameters = parts(node)
        for each in parameters:
            if each.type == "self_parameter":
                self._bind("self", _SELF)
            elif each.type == "parameter":
                self._pattern(
                    each.child_by_field_name("pattern"), self.type(each.child_by_field_name("type"))
                )
            else:
                self._pattern(each, given if len(parameters) == 1 else None)

    def _pattern(self, node: Node | None, value: Term) -> None:
        if node is None or self._is_too_deep(node):
            return
        self.depth += 1
        inside = parts(node)
        if node.type in ("identifier", "self") and not (name := self.syntax.name(node).text)[:1].isupper():
            self._bind(name, value)
        elif node.type in NAMES or node.type in SCOPED:
            self.path(node, "pattern")
        elif node.type == "struct_pattern":
            self._fields(self.path(inside[0], "type"), inside[1:], value)
        elif node.type in ("tuple_pattern", "tuple_struct_pattern"):
            path = self.path(inside.pop(0), "pattern") if node.type == "tuple_struct_pattern" else None
            self._positions(node, path, inside, value)
        elif node.type == "macro_invocation":
            self._macro(node)
        else:
            while inside and inside[0].type == "or_pattern":
                inside[:1] = parts(inside[0])
            for each in inside:
                self._pattern(each, Derived(value, "[]") if node.type == "slice_pattern" else value)
        self.depth -= 1

    def _fields(self, path: Path | None, fields: list[Node], value: Term) -> None:
        for each in fields:
            if name := each.child_by_field_name("name"):
                key = self._select(path, self.segment(name, None)).segment.name.text
                if inner := each.child_by_field_name("pattern"):
                    self._pattern(inner, Part(value, path, key))
                else:
                    self._bind(key, Part(value, path, key))

    def _positions(self, node: Node, path: Path | None, inside: list[Node], value: Term) -> None:
        """A `_` is no named node, so a position is told by the commas before it."""
        position, is_counted, wanted = 0, True, set(inside)
        for child in node.children:
            position += child.type == ","
            is_counted &= child.type != "remaining_field_pattern"
            if child in wanted:
                self._pattern(child, Part(value, path, str(position)) if is_counted else None)

    def _macro(self, node: Node) -> Term:
        path = self.path(node.child_by_field_name("macro"), "macro")
        name, code = path.last if path else "", self.syntax.inside(parts(node)[-1])
        if name in _QUOTING:
            return None
        if name not in standard.MACROS and not name.startswith(("assert", "prop_assert")):
            self._body.loose |= code.words()
        elif name not in ("vec", "matches"):
            self._captures(code)
        if name.endswith("matches") and self._matches(code):
            return None
        listed = self._arguments(code)
        first = listed.arguments[0] if isinstance(listed, Shape) and listed.arguments else None
        results: dict[str, Term] = {
            "vec": Shape("Vec", (first,)),
            "format": Shape("String"),
            "try": Derived(first, "?"),
        }
        return first if name in ("dbg", "pin") else results.get(name)

    def _captures(self, code: Snippet) -> None:
        """The `LIMIT` of `"{LIMIT}"`. The string may be no format, so the name is loose."""
        for found in _CAPTURED_CONSTANT.finditer(code.data):
            is_format = code.data.count(b'"', 0, found.start()) == 1
            if not is_format:
                return
            if found[1]:
                name = Name(found[1].decode(), *code.origin(found.start(1)))
                self._body.loose.add(name.text)
                self.mentions.append(Path((Segment(name),), "value", self.block))

    def _matches(self, code: Snippet) -> bool:
        pieces: list[Tokens] = [*split(tokenise(code)), (), ()]
        subject, pattern, *rest = pieces
        arm = "" if any(token.text == "=>" for token in pattern) else " => ()"
        if not self._parsed("match (", render(subject), ") {", render(pattern), arm, "}"):
            return False
        for each in rest:
            self._loosely(each)
        return True

    def _arguments(self, code: Snippet) -> Term:
        """A macro's arguments as a list of expressions, or as statements, or else piece by piece."""
        if found := self._parsed("[", code, "\n]") or self._parsed("{", code, "\n}"):
            return found[0]
        self._body.loose |= code.words()
        self._loosely(tokenise(code))
        return None

    def _loosely(self, tokens: Tokens) -> None:
        self.depth += 1
        for piece in split(tokens, (",", ";", "=>", ":", "=", "in")) if self.depth < MAX_DEPTH else ():
            if not self._parsed("[", render(piece), "]"):
                for token in piece:
                    self._loosely(token.inside or ())
        self.depth -= 1

    def _parsed(self, *pieces: Snippet | str) -> tuple[Term] | None:
        """The term of the expression that the pieces make, if they make one."""
        syntax = Syntax(Snippet.join(["const _: () = ", *pieces, ";"]))
        if is_damaged(syntax.root):
            return None
        outer, self.syntax = self.syntax, syntax
        term = self._value(syntax.root.children[0].child_by_field_name("value"))
        self.syntax = outer
        return (term,)


def _method(callee: Node) -> Node | None:
    """The `a.b` of a method call, which may have type arguments."""
    node = callee.children[0] if callee.type == "generic_function" else callee
    return node if node.type == "field_expression" else None


def _annotated(written: Term, value: Term) -> Term:
    return Either((written, value)) if written else value


def _composed(node: Node, inner: tuple[Term, ...]) -> Term:
    last = inner[-1] if inner else None
    match node.type:
        case "parenthesized_expression" | "reference_expression" | "unsafe_block" | "expression_statement":
            return last
        case "unary_expression":
            return Derived(last, {"-": "Neg", "!": "Not"}.get(node.children[0].type, "*"))
        case "tuple_expression" | "unit_expression":
            return Shape("tuple", inner)
        case "array_expression":
            return Shape("slice", inner[:1])
        case "range_expression":
            return Shape("Range", inner[:1])
        case "async_block":
            return Shape("Future", (last,))
    return None
