"""Extracts what a file declares. It walks statements only, since most files are read for a name or two."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from specgap.languages.python import headers
from specgap.languages.python.expressions import LITERALS, Source, children, parse
from specgap.languages.python.facts import (
    END,
    MODULE,
    OPAQUE,
    Argument,
    Binding,
    Class,
    Defined,
    Element,
    Entered,
    Expr,
    Function,
    Imported,
    Outline,
    Scope,
    Typed,
    last_name,
)
from specgap.languages.python.kwargs import follow_rest
from specgap.languages.python.pieces import Piece, piece_at

CLAUSES = frozenset({"elif_clause", "else_clause", "except_clause", "finally_clause", "case_clause"})
COMPOUNDS = CLAUSES | {f"{word}_statement" for word in ("if", "for", "while", "try", "with", "match")}
DEFINITIONS = frozenset({"function_definition", "class_definition", "decorated_definition"})

RUN_AS_SCRIPT = re.compile(r"__name__ == .__main__.")
DYNAMIC_MODULE = re.compile(
    rb"\b(?:globals|locals|vars)\(\)(?:\[[^\n]*\] *=[^=]|\.update|\.setdefault)"
    rb"|\b(\w+) = (?:globals|locals)\(\)(?s:.*?)\b\1(?:\[[^\n]*\] *=[^=]|\.update|[,)])"
    rb"|^\w.*[(,] *(?:\w+=)?(?:globals|locals)\(\)|^ {0,8}exec\(|\bsys\.modules\[[^\n]*\] *=[^=]"
    rb"|\bsys\.modules\[__name__\]|^__path__\b|\bglobal_enum\b",
    re.MULTILINE,
)
OPEN_MODULE = re.compile(rb"import[\s\\]*\*|def __getattr__\((?!self)")
DYNAMIC_CLASS = re.compile(
    rb"""setattr(?:__)?\(\s*(?:self|cls)(?:\.__class__)?\s*,\s*(?!\s|["']\w+["']\s*,)"""
    rb"|(?:self\.__dict__|vars\(self\))(?:\.update|\[[^\n]*\] *=[^=]| *=[^=])|self\.__class__ *=[^=]"
)
SET_BY_STRING = re.compile(rb"""setattr(?:__)?\(\s*(?:self|cls)\s*,\s*["'](\w+)["']""")


def extract_outline(data: bytes) -> Outline:
    return _Outliner(parse(data)).run()


def is_open(data: bytes) -> bool:
    """Whether a module may have names that it does not spell. This spares parsing it."""
    return OPEN_MODULE.search(data) is not None or any(_magic_bindings(data))


def _magic_bindings(data: bytes) -> Iterator[re.Match[bytes]]:
    hints = (b"globals(", b"locals(", b"vars()", b"exec(", b"sys.modules", b"__path__", b"global_enum")
    return DYNAMIC_MODULE.finditer(data if any(hint in data for hint in hints) else b"")


def header_is_broken(node: Node) -> bool:
    """Whether a compound statement has a syntax error outside the statements that it holds."""
    return node.has_error and any(
        child.has_error and child.type != "block" and child.type not in CLAUSES | DEFINITIONS
        for child in node.children
    )


class _Part(NamedTuple):
    """What a piece declares, its own scope first.

    `stores` are the attributes that it sets on a name from outside it or, with no name, on its own class.
    """

    scopes: dict[int, Scope]
    imports: tuple[Imported, ...]
    stars: tuple[Imported, ...]
    stores: tuple[tuple[str, str, list[Binding]], ...]


class _Outliner:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._scopes: dict[int, Scope] = {MODULE: Scope()}
        self._globals: set[tuple[int, str]] = set()
        self._imports: list[Imported] = []
        self._stars: list[Imported] = []
        self._exports: set[str] | None = None
        self._exports_known = True
        self._lazy_module = False
        self._pending: list[tuple[Node, int, int]] = []
        self._starts: dict[int, int] = {}
        # In a piece: the scope that it stands in, and a stand-in for each class that may be out there.
        self._edge: int | None = None
        self._outside: dict[str, Class] = {}

    def run(self) -> Outline:
        source = self._source
        self._queue([source.root] if source.root.is_error else source.root.named_children, MODULE, END)
        while self._pending:
            self._statement(*self._pending.pop())
        self._named_expressions()

        return Outline(
            self._scopes,
            tuple(self._imports),
            tuple(self._stars),
            frozenset(self._exports) if self._exports is not None and self._exports_known else None,
            self._lazy_module or any(map(self._is_code, _magic_bindings(source.source))),
            self._suspect_words(),
            source.first_error(),
            self._starts,
        )

    def _suspect_words(self) -> frozenset[str]:
        """Recovery from an error may spill a class's body into the module, or swallow the next statement."""
        root = self._source.root
        words: set[str] = set()
        after_error = False
        for node in root.children if root.has_error else ():
            if root.is_error or node.has_error or after_error or node.start_point.column:
                words |= self._source.words(node)
            after_error = node.has_error
        return frozenset(words)

    def _is_code(self, match: re.Match[bytes]) -> bool:
        node = self._source.root.descendant_for_byte_range(*match.span())
        return node is None or node.type not in ("string_content", "comment")

    def _queue(self, statements: list[Node], scope: int, until: int) -> None:
        self._pending += [(node, scope, until) for node in reversed(statements)]

    def _statement(self, node: Node, scope: int, until: int) -> None:
        kind, source = node.type, self._source
        if kind in DEFINITIONS:
            self._definition(node, scope, until)
        elif kind in COMPOUNDS:
            self._compound(node, scope, until)
        elif node.has_error:
            self._scopes[scope].damaged.update(source.words(node))
            self._queue([child for child in node.children if child.type in DEFINITIONS], scope, 0)
        elif kind == "expression_statement":
            self._expression_statement(node.named_children[0], scope, until)
        elif kind == "return_statement":
            if isinstance(function := self._scopes[scope], Function) and node.named_child_count:
                function.results.append(source.expression(node.named_children[0], scope))
        elif kind in ("import_statement", "import_from_statement"):
            self._import(node, scope, until)
        elif kind == "global_statement":
            self._globals.update((scope, source.text(name)) for name in children(node))
        elif kind == "nonlocal_statement":
            for name in children(node):
                self._bind(self._scopes[scope].parent, source.text(name), Binding(OPAQUE, source.end(node)))
        elif kind == "type_alias_statement":
            value = source.expression(node.child_by_field_name("right"), scope)
            name_ = source.field(node, "left").partition("[")[0]
            self._bind(scope, name_, Binding(value, self._source.end(node), until))

    def _compound(self, node: Node, scope: int, until: int) -> None:
        source = self._source
        broken = header_is_broken(node)
        if scope == MODULE and RUN_AS_SCRIPT.fullmatch(source.field(node, "condition")):
            self._queue(node.children_by_field_name("alternative"), scope, until)
            return
        for child in reversed(node.named_children):
            if child.type == "block":
                always = node.type in ("with_statement", "finally_clause")
                self._queue(child.named_children, scope, until if always else source.end(child))
            elif child.type in CLAUSES:
                self._queue([child], scope, until)
            elif broken:
                self._scopes[scope].damaged.update(source.words(child))
        if not broken:
            self._header_targets(node, scope, until)

    def _header_targets(self, node: Node, scope: int, until: int) -> None:
        source = self._source
        if node.type == "for_statement":
            left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
            if left and right:
                value = Element(source.expression(right, scope))
                self._assign(left, scope, Binding(value, source.end(right), source.end(node)))
        elif node.type == "with_statement":
            for item in children(children(node)[0]):
                self._alias(item.child_by_field_name("value"), scope, until, entered=True)
        elif node.type == "except_clause":
            self._alias(node.child_by_field_name("value"), scope, source.end(node), entered=False)
        elif node.type == "case_clause":
            for pattern in (child for child in node.children if child.type == "case_pattern"):
                for name in re.findall(r"(?<![\w.\"'])[a-z_]\w*(?![\w.(=\"'])", source.text(pattern)):
                    self._bind(scope, name, Binding(OPAQUE, source.end(pattern)))

    def _alias(self, node: Node | None, scope: int, until: int, *, entered: bool) -> None:
        if node and node.type == "parenthesized_expression":
            node = children(node)[0]
        if node and node.type == "as_pattern" and (alias := node.child_by_field_name("alias")):
            value = self._source.expression(node.named_children[0], scope)
            value = Entered(value) if entered else Typed(value)
            self._assign(alias, scope, Binding(value, self._source.end(node), until))

    def _import(self, node: Node, scope: int, until: int) -> None:
        origin = node.child_by_field_name("module_name")
        if origin and any(child.type == "wildcard_import" for child in node.children):
            self._stars.append(self._source.module(origin))
            self._imports.append(self._stars[-1])
        for imported, name_node, name in self._source.imports(node):
            self._imports.append(imported)
            plain = origin is None and name_node.parent == node
            value = Imported(imported.module[:1]) if plain else imported
            self._bind(scope, name, Binding(value, self._source.end(node), until))

    def _expression_statement(self, node: Node, scope: int, until: int) -> None:
        source = self._source
        if scope == MODULE and source.source.startswith(b"__all__", node.start_byte):
            self._export(node)
        if node.type == "yield":
            self._yield(node, scope)
        if node.type != "assignment":
            return
        annotation, targets = node.child_by_field_name("type"), []
        right: Node | None = node
        while right and right.type == "assignment":
            targets += right.children_by_field_name("left")
            right = right.child_by_field_name("right")
        if right and self._decorate(source.text(targets[0]), right, scope):
            return
        value = self._value(right, scope)
        if annotation and not source.text(annotation).endswith(("TypeAlias", "Final")):
            value = Typed(source.expression(annotation, scope), value if right else None)
        literal = right and (right.type in LITERALS or right.type == "unary_operator")
        binding = Binding(
            value,
            source.end(node),
            until,
            headers.one_line(source, annotation) if annotation else None,
            source.text(right)
            if right and literal and right.start_point.row == right.end_point.row
            else None,
        )
        for target in targets:
            self._assign(target, scope, binding)
        if (
            right
            and isinstance(owner := self._scopes[scope], Class)
            and source.text(targets[0]) == "__slots__"
        ):
            for name in re.findall(r"""["'](\w+)["']""", source.text(right)):
                owner.attributes.setdefault(name, [])

    def _decorate(self, name: str, value: Node, scope: int) -> bool:
        """Takes `name = wrap(name)` after a definition as the decorator that it is."""
        bindings = self._scopes[scope].names.get(name)
        if not bindings or not isinstance(defined := bindings[-1].value, Defined):
            return False
        wrappers = []
        while value.type == "call" and (positional := self._source.arguments(value)[0]):
            wrappers.append(self._source.expression(value.child_by_field_name("function"), scope))
            value = positional[0]
        if not wrappers or self._source.text(value) != name:
            return False
        old = self._scopes[defined.scope]
        self._scopes[defined.scope] = replace(old, decorators=(*wrappers, *old.decorators))
        return True

    def _yield(self, node: Node, scope: int) -> None:
        if isinstance(function := self._scopes[scope], Function):
            value = self._source.expression(next(iter(children(node)), None), scope)
            delegates = any(child.type == "from" for child in node.children)
            function.yields.append(Element(value) if delegates else value)

    def _export(self, node: Node) -> None:
        listed = node.child_by_field_name("right")
        names = [self._source.string(item) for item in children(listed)] if listed else []
        self._exports_known &= listed is not None and listed.type in ("list", "tuple") and None not in names
        self._exports = (self._exports or set()) | {name for name in names if name}

    def _value(self, node: Node | None, scope: int) -> Expr:
        """An expression, where `namedtuple(...)` becomes the class that it makes."""
        source = self._source
        if node and node.type == "yield":
            self._yield(node, scope)
        if node and node.type == "call" and source.callee(node) == "namedtuple":
            match source.arguments(node)[0]:
                case [name, fields, *_] if fields.type in ("string", "list", "tuple", "concatenated_string"):
                    self._scopes[source.start(node)] = Class(
                        name=source.string(name) or "",
                        parent=scope,
                        names={field: [Binding(OPAQUE)] for field in re.findall(r"\w+", source.text(fields))},
                        bases=(Imported(("typing",), name="NamedTuple"),),
                    )
                    return Defined(source.start(node))
        return source.expression(node, scope)

    def _assign(self, target: Node, scope: int, binding: Binding) -> None:
        source = self._source
        for node, value in source.targets(target, binding.value):
            share = binding if value is binding.value else Binding(value, binding.at, binding.until)
            if node.type == "identifier":
                self._bind(scope, source.text(node), share)
            elif owner := self._class_behind(source.field(node, "object"), scope):
                owner.attributes.setdefault(source.field(node, "attribute"), []).append(share)

    def _class_behind(self, receiver: str, scope: int) -> Class | None:
        """The class that gains an attribute when one is set on `self`, `cls` or the class's own name."""
        receiver = receiver.removesuffix(".__class__")
        while True:
            if scope == self._edge:
                return self._outside.setdefault(receiver, Class(bases=()))
            current = self._scopes[scope]
            if isinstance(current, Function) and isinstance(owner := self._scopes[current.parent], Class):
                static = any(last_name(decorator) == "staticmethod" for decorator in current.decorators)
                if current.parameters[:1] == (receiver,) and not static:
                    return owner
                if receiver in current.names and (current.name == "__new__" or receiver == "self"):
                    return owner
            if bindings := current.names.get(receiver):
                value = bindings[-1].value
                named = self._scopes[value.scope] if isinstance(value, Defined) else None
                return named if isinstance(named, Class) else None
            if scope == MODULE:
                return None
            scope = current.parent

    def _bind(self, scope: int, name: str, binding: Binding) -> None:
        if (scope, name) in self._globals:
            scope, binding = MODULE, Binding(binding.value, binding.at)
        self._scopes[scope].names.setdefault(name, []).append(binding)

    def _named_expressions(self) -> None:
        for operator in self._source.occurrences(":=", self._source.root):
            node = holder = operator.parent
            while holder and not (holder.type == "function_definition" and holder.start_byte in self._scopes):
                holder = holder.parent
            if node and node.type == "named_expression":
                scope, name = holder.start_byte if holder else MODULE, self._source.field(node, "name")
                value = self._source.expression(node.child_by_field_name("value"), scope)
                self._bind(scope, name, Binding(value, node.end_byte))
                self._scopes[scope].names[name].sort(key=lambda binding: binding.at)

    def _definition(self, outer: Node, scope: int, until: int) -> None:
        node = outer.child_by_field_name("definition") or outer
        piece = piece_at(self._source, outer, scope)
        own = self._take(piece, outer, scope) if piece else self._open(outer, scope)
        defined = self._scopes[own]
        marks = {last_name(decorator) for decorator in defined.decorators}
        if defined.name == "__getattr__" and (names := self._literal_getattr(node)) is not None:
            for name in names:
                self._scopes[scope].names.setdefault(name, [Binding(OPAQUE)])
        elif not marks & {"setter", "deleter"} or defined.name not in self._scopes[scope].names:
            binding = Binding(Defined(own), self._source.end(node), 0 if "overload" in marks else until)
            self._bind(scope, defined.name, binding)
            self._lazy_module |= scope == MODULE and defined.name == "__getattr__"

    def _open(self, outer: Node, scope: int) -> int:
        """Makes a definition's scope, and queues its body."""
        source = self._source
        node = outer.child_by_field_name("definition") or outer
        decorators = tuple(
            source.expression(child.named_child(0), scope)
            for child in (outer.children if node != outer else ())
            if child.type == "decorator" and child.named_child_count
        )
        broken = header_is_broken(node) or header_is_broken(outer)
        build = self._class if node.type == "class_definition" else self._function
        own = source.scope(node)
        defined = self._scopes[own] = build(node, scope, decorators, broken)
        if broken:
            for child in (child for child in node.children if child.type != "block"):
                defined.damaged.update(source.words(child))
        if body := node.child_by_field_name("body"):
            self._queue(body.named_children, own, END)
        return own

    def _take(self, piece: Piece, outer: Node, scope: int) -> int:
        """As `_open`, with the body done."""
        part = piece.kept(_Part, lambda: _Outliner(piece.within(self._source))._part(outer, scope))
        self._starts[piece.number] = piece.start
        self._scopes.update(part.scopes)
        self._imports += part.imports
        self._stars += part.stars
        for receiver, name, bindings in part.stores:
            owner = self._class_behind(receiver, scope) if receiver else self._scopes[scope]
            if isinstance(owner, Class):
                owner.attributes.setdefault(name, []).extend(bindings)
        return next(iter(part.scopes))

    def _part(self, outer: Node, scope: int) -> _Part:
        self._edge, self._outside = scope, {"": Class(bases=())}
        self._scopes = {scope: Scope() if scope == MODULE else self._outside[""]}
        self._open(outer, scope)
        while self._pending:
            self._statement(*self._pending.pop())
        del self._scopes[scope]
        stores = ((key, *each) for key, owner in self._outside.items() for each in owner.attributes.items())
        return _Part(self._scopes, tuple(self._imports), tuple(self._stars), tuple(stores))

    def _literal_getattr(self, function: Node) -> list[str] | None:
        """The names that a `__getattr__` supplies, if all it does is compare its argument with strings."""
        names: list[str] = []
        body = function.child_by_field_name("body")
        for statement in children(body) if body else ():
            if statement.type == "if_statement" and not statement.child_by_field_name("alternative"):
                condition = self._source.field(statement, "condition")
                if not re.fullmatch(r"""\w+ (?:==|in) [\s({\[]*(?:["']\w+["'][\s,]*)+[)}\]]?""", condition):
                    return None
                names += re.findall(r"""["'](\w+)["']""", condition)
            elif not statement.type.startswith(("raise", "import")):
                return None
        return names

    def _class(self, node: Node, scope: int, decorators: tuple[Expr, ...], broken: bool) -> Class:
        source = self._source
        bases, keywords = source.arguments(node)
        text = source.source[node.start_byte : node.end_byte]
        reflects = b"setattr" in text or b"__dict__" in text or b"vars(" in text or b"__class__ =" in text
        return Class(
            name=source.field(node, "name"),
            parent=scope,
            decorators=decorators,
            signature=headers.class_signature(source, node),
            broken=broken,
            bases=tuple(self._value(base, scope) for base in bases),
            metaclass=source.annotation(keywords.get("metaclass"), scope),
            dynamic=reflects and DYNAMIC_CLASS.search(text) is not None,
            attributes={name.decode(): [] for name in SET_BY_STRING.findall(text)} if reflects else {},
        )

    def _function(self, node: Node, scope: int, decorators: tuple[Expr, ...], broken: bool) -> Function:
        source, name = self._source, self._source.field(node, "name")
        listed = headers.parameters(source, node)
        names = {}
        for parameter in (parameter for parameter in listed if parameter.name):
            annotation, default = (source.annotation(part, scope) for part in parameter[1:])
            value = Argument(source.scope(node), parameter.name, annotation, default)
            written = headers.one_line(source, parameter.annotation) if parameter.annotation else None
            names[parameter.name] = [Binding(OPAQUE if "*" in parameter.written else value, 0, END, written)]
        has_rest = listed and listed[-1].written.startswith("**")
        return Function(
            name=name,
            parent=scope,
            names=names,
            decorators=decorators,
            signature=headers.function_signature(source, node, listed),
            broken=broken,
            parameters=tuple(names),
            keywords=headers.keywords(listed),
            rest=follow_rest(source, node, listed[-1], scope) if has_rest else None,
            returns=source.annotation(node.child_by_field_name("return_type"), scope),
            summary=headers.summary(source, node) if name.startswith("test") else "",
            calls_super=source.source.find(f").{name}".encode(), node.start_byte, node.end_byte) >= 0
            and source.source.find(b"super(", node.start_byte, node.end_byte) >= 0,
            is_unimplemented=headers.is_unimplemented(source, node),
        )
