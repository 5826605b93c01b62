"""Syntax nodes as expressions, cut down to what inference can use."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

import tree_sitter
import tree_sitter_python
from tree_sitter import Node

from specgap.languages.python.disguises import disguised
from specgap.languages.python.facts import (
    END,
    MODULE,
    OPAQUE,
    Attribute,
    Call,
    Constant,
    Either,
    Element,
    Expr,
    Imported,
    Items,
    Name,
    Nothing,
    Subscript,
    last_name,
)
from specgap.languages.syntax import Parsed

GRAMMAR = tree_sitter.Language(tree_sitter_python.language())

MAX_DEPTH = 32
MAX_ITEMS = 12

CLASS_HEADER = re.compile(rb"class[ \t]+(\w+)")
FUNCTION_HEADER = re.compile(rb"def[ \t]+([^\s(]+)")
LITERALS = frozenset({"integer", "float", "true", "false", "string", "concatenated_string"})
SEQUENCES = frozenset({"list", "tuple", "set", "expression_list"})
PATTERNS = SEQUENCES | {"pattern_list", "tuple_pattern", "list_pattern"}
SPLATS = frozenset({"list_splat", "list_splat_pattern"})
WRAPPERS = frozenset({"parenthesized_expression", "await", "type", "as_pattern_target"})
COMPREHENSIONS = frozenset(
    {"list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"}
)
# The context managers that catch an exception, and the attribute under which each keeps it.
CATCHERS = {"raises": "value", "assertRaises": "exception", "assertRaisesRegex": "exception"}
READS_ARGUMENTS = frozenset(
    {"super", "type", "getattr", "cast", "partial", "copy", "deepcopy", "next", "iter", "list", "tuple"}
    | {"sorted", "reversed", "pop", "get", "import_module", "importorskip", "reload", "with_metaclass"}
    | {"fixture", "yield_fixture", "parametrize", "enter_context", "enterContext", "param", "getfixturevalue"}
    | CATCHERS.keys()
)

NO_LOCALS: Mapping[str, Expr] = {}


def children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type not in ("comment", "line_continuation")]


def is_dangling(attribute: Node) -> bool:
    """Whether the line ends at the dot. Half-typed, `a.` runs on into the next statement and still parses."""
    dot = attribute.child(1)
    return dot is not None and dot.end_point.row != attribute.end_point.row and dot.type == "."


class Source(Parsed):
    """A parsed Python file."""

    def __init__(self, data: bytes) -> None:
        super().__init__(GRAMMAR, data)
        if self.root.has_error and (other := disguised(self.source)) != self.source:
            super().__init__(GRAMMAR, data if Parsed(GRAMMAR, other).root.has_error else other)
        self._expressions: dict[int, Expr] = {}
        self._origin = 0
        classes, functions = (_counted(header, self.source) for header in (CLASS_HEADER, FUNCTION_HEADER))
        self._classes = {found.start(): MODULE - 1 - abs(hash((found[1], count))) for found, count in classes}
        self._namesakes = {found.start(1): count for found, count in functions if count}

    def fresh(self, origin: int = 0) -> "Source":
        """The same syntax tree, with no expression converted yet, and its first byte at that position."""
        other = object.__new__(Source)
        vars(other).update(vars(self), _expressions={}, _origin=origin)
        return other

    def start(self, node: Node) -> int:
        return self._origin + node.start_byte

    def end(self, node: Node) -> int:
        return self._origin + node.end_byte

    def scope(self, definition: Node) -> int:
        """What the scope of a function or a class is known by."""
        start = self.start(definition)
        return self._classes.get(start, start)

    def namesakes(self, function: Node) -> int:
        """How many functions of the same name are written before it."""
        name = function.child_by_field_name("name")
        return self._namesakes.get(name.start_byte, 0) if name else 0

    def field(self, node: Node, name: str) -> str:
        child = node.child_by_field_name(name)
        return self.text(child) if child else ""

    def string(self, node: Node | None) -> str | None:
        """The content of a string with nothing interpolated."""
        if node is None or node.type != "string":
            return None
        parts = node.named_children[1:-1]
        if any(part.type != "string_content" for part in parts):
            return None
        return "".join(map(self.text, parts))

    def callee(self, call: Node) -> str:
        """The last name of what is called."""
        function = call.child_by_field_name("function")
        if function is None:
            return ""
        return self.text(function) if function.type == "identifier" else self.field(function, "attribute")

    def arguments(self, call: Node) -> tuple[list[Node], dict[str, Node]]:
        """A call's positional arguments, and its keywords' values."""
        positional, keywords = [], {}
        arguments = call.child_by_field_name("arguments") or call.child_by_field_name("superclasses")
        for child in children(arguments) if arguments and arguments.type == "argument_list" else ():
            if child.type == "keyword_argument" and (value := child.child_by_field_name("value")):
                keywords[self.field(child, "name")] = value
            elif child.type != "dictionary_splat":
                positional.append(child)
        return positional, keywords

    def occurrences(self, word: str, within: Node) -> Iterator[Node]:
        """The tokens that spell this word. Finding them in the bytes saves a walk of every expression."""
        pattern = re.compile(re.escape(word.encode()))
        for match in pattern.finditer(self.source, within.start_byte, within.end_byte):
            node = within.descendant_for_byte_range(*match.span())
            if node and node.byte_range == match.span() and node.type in ("identifier", word):
                yield node

    def imports(self, statement: Node) -> Iterator[tuple[Imported, Node, str]]:
        """What an import statement imports, each with the node that names it and the name that it binds."""
        origin = statement.child_by_field_name("module_name")
        for child in statement.children_by_field_name("name"):
            node = child.child_by_field_name("name") or child
            parts, alias = self.dotted(node), self.field(child, "alias")
            if origin is None:
                yield Imported(parts), node, alias or parts[0]
            else:
                module = self.module(origin)
                yield Imported(module.module, module.level, parts[0]), node, alias or parts[0]

    def module(self, node: Node) -> Imported:
        text = re.sub(r"[\s\\]", "", self.text(node))
        path = text.lstrip(".")
        return Imported(tuple(path.split(".")) if path else (), len(text) - len(path))

    def dotted(self, node: Node) -> tuple[str, ...]:
        return self.module(node).module or ("",)

    def targets(self, target: Node, value: Expr) -> Iterator[tuple[Node, Expr]]:
        """The names and attributes that an assignment sets, each with its share of the value."""
        pending = [(target, value)]
        while pending:
            node, share = pending.pop()
            if node.type in ("identifier", "attribute"):
                yield node, share
            elif node.type in PATTERNS:
                parts = children(node)
                counted = not any(part.type in SPLATS for part in parts)
                pending += [(part, Element(share, i if counted else None)) for i, part in enumerate(parts)]
            elif node.type in WRAPPERS or node.type in SPLATS:
                pending += [(part, OPAQUE if node.type in SPLATS else share) for part in children(node)]

    def annotation(self, node: Node | None, scope: int) -> Expr | None:
        return None if node is None else self.expression(node, scope)

    def expression(
        self, node: Node | None, scope: int, local: Mapping[str, Expr] = NO_LOCALS, depth: int = 0
    ) -> Expr:
        """`local` holds the variables of the lambdas and comprehensions around the node."""
        if node is None or depth > MAX_DEPTH:
            return OPAQUE
        if node.id not in self._expressions:
            self._expressions[node.id] = self._convert(node, scope, local, depth + 1)
        return self._expressions[node.id]

    def _convert(self, node: Node, scope: int, local: Mapping[str, Expr], depth: int) -> Expr:
        def part(name: str) -> Expr:
            return self.expression(node.child_by_field_name(name), scope, local, depth)

        def each(nodes: list[Node]) -> tuple[Expr, ...]:
            kept = tuple(self.expression(child, scope, local, depth) for child in nodes[:MAX_ITEMS])
            return (*kept, OPAQUE) if len(nodes) > MAX_ITEMS else kept

        match kind := node.type:
            case "identifier":
                name = self.text(node)
                return local.get(name) or Name(name, scope, self._origin + node.start_byte)
            case "attribute" if not is_dangling(node):
                return Attribute(part("object"), self.field(node, "attribute"))
            case "call":
                callee = part("function")
                if last_name(callee) not in READS_ARGUMENTS:
                    return Call(callee)
                positional, keywords = self.arguments(node)
                return Call(
                    callee, each(positional), dict(zip(keywords, each([*keywords.values()]), strict=False))
                )
            case "none":
                return Nothing()
            case "true" | "false":
                return Constant(self.text(node))
            case "subscript":
                return Subscript(part("value"), each(node.children_by_field_name("subscript")))
            case "generic_type":
                head, *rest = children(node)
                return Subscript(each([head])[0], each(children(rest[0])) if rest else ())
            case "conditional_expression":
                return Either(each(children(node)[::2]))
            case "boolean_operator" | "union_type":
                return Either(each(children(node)))
            case "binary_operator" if self.field(node, "operator") == "|":
                return Call(Attribute(part("left"), "__or__"), (part("right"),))
            case "named_expression":
                return part("value")
            case "dictionary":
                return Constant()
            case _ if kind in LITERALS:
                return Constant((self.string(node) or "")[:200])
            case _ if kind in SEQUENCES:
                return Items(each(children(node)))
            case _ if kind in WRAPPERS and (inner := children(node)):
                return each(inner[:1])[0]
        return OPAQUE


def _counted(header: re.Pattern[bytes], source: bytes) -> Iterator[tuple[re.Match[bytes], int]]:
    """Each header, and how many before it have its name."""
    seen: dict[bytes, int] = {}
    for found in header.finditer(source):
        seen[found[1]] = count = seen.get(found[1], -1) + 1
        yield found, count


def parse(data: bytes) -> Source:
    """A file's outline, uses and faults are asked for one after another, and share one syntax tree."""
    return _recent(data).fresh()


_recent = lru_cache(maxsize=8)(Source)


def quoted_annotation(text: str, scope: int) -> Expr:
    """The expression in a forward reference: names, `|` and one level of brackets."""
    if generic := re.fullmatch(r"\s*([\w.]+)\[([^\[\]]*)\]\s*", text):
        items = tuple(quoted_annotation(item, scope) for item in generic[2].split(","))
        return Subscript(quoted_annotation(generic[1], scope), items)
    if "|" in text and "[" not in text:
        return Either(tuple(quoted_annotation(option, scope) for option in text.split("|")))
    head, *attributes = text.strip().split(".")
    if head == "None":
        return Nothing()
    if not all(part.isidentifier() for part in (head, *attributes)):
        return OPAQUE
    expr: Expr = Name(head, scope, END)
    for attribute in attributes:
        expr = Attribute(expr, attribute)
    return expr
