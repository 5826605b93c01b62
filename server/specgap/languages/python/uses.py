"""Extracts the references of a test-side file, and what each of its statements mentions."""

import builtins
import re
from collections.abc import Hashable, Iterable, Mapping
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from specgap.languages.python import guards, headers, reflection
from specgap.languages.python.expressions import (
    COMPREHENSIONS,
    NO_LOCALS,
    Source,
    children,
    is_dangling,
)
from specgap.languages.python.facts import (
    MODULE,
    OPAQUE,
    Attribute,
    Call,
    Defined,
    Element,
    Expr,
    Mentions,
    Reference,
    Role,
    Unit,
    Uses,
    is_dunder,
)
from specgap.languages.python.outline import CLAUSES, COMPOUNDS, DEFINITIONS, RUN_AS_SCRIPT, header_is_broken
from specgap.languages.python.pieces import Piece, piece_at
from specgap.model import Span

NEVER_RUNS = re.compile(rf"(?:\w+\.)?TYPE_CHECKING|False|{RUN_AS_SCRIPT.pattern}")
MAKES_ATTRIBUTES = re.compile(r"\w*(?:Mock|Namespace|Bunch|Stub|_mock)|type|annotate|aggregate")
USES_NOTHING = frozenset(
    {"future_import_statement", "case_pattern", "global_statement", "type_alias_statement"}
)
COPIES_RECORD = re.compile(r"(?:dataclasses|copy)\.replace|attrs?\.evolve")
HELPER = re.compile(rb"def (?!test|__)(\w+)\((?!self\)|\))")
ASKS_FOR_FIXTURES = frozenset({"usefixtures", "getfixturevalue", "lazy_fixture"})


class Habits(NamedTuple):
    """All that the rest of a file adds to the meaning of a statement."""

    helpers: frozenset[str]
    lazy_annotations: bool
    has_stars: bool
    aliases: reflection.Aliases


class Unread(NamedTuple):
    """A piece, and what it takes from where it stands."""

    piece: Piece
    context: "_Context"
    probed: frozenset[tuple[int, str]]


def habits_of(source: Source) -> Habits:
    return Habits(
        frozenset(name.decode(errors="replace") for name in HELPER.findall(source.source)),
        bool(re.search(rb"from __future__ import .*annotations", source.source)),
        bool(re.search(rb"import +\*", source.source)),
        reflection.aliases_of(source),
    )


def outside_pieces(source: Source, habits: Habits) -> tuple[Uses, list[Unread]]:
    walker = _Walker(source, habits)
    return walker.walk(source.root, _Context()), sorted(walker.unread, key=lambda each: each.piece.start)


def inside(unread: Unread, source: Source, habits: Habits) -> Uses:
    walker = _Walker(unread.piece.within(source), habits, unread.probed)
    return walker.walk(unread.piece.node(source), unread.context)


class _Context(NamedTuple):
    """`in_unit` is set inside a function, where statements no longer start units of their own."""

    scope: int = MODULE
    units: tuple[Unit, ...] = (Unit(MODULE, ""),)
    eager: bool = True
    in_unit: bool = False
    in_class: bool = False
    guards: frozenset[str] = frozenset()
    local: Mapping[str, Expr] = NO_LOCALS

    @property
    def of_statement(self) -> Hashable:
        """All but the variables, which only an expression can be among."""
        return self[:-1]

    def guarded(self, more: frozenset[str]) -> "_Context":
        return self._replace(guards=self.guards | more) if more else self

    def binding(self, names: Iterable[str]) -> "_Context":
        units = () if self.in_unit else tuple(Unit(self.scope, name) for name in names)
        return self._replace(units=units) if units else self


class _Walker:
    def __init__(self, source: Source, habits: Habits, probed: Iterable[tuple[int, str]] = ()) -> None:
        self._source = source
        self._habits = habits
        self._reflector = reflection.Reflector(source, habits.aliases)
        self.unread: list[Unread] = []
        self._references: list[Reference] = []
        self._mentions: dict[Unit, Mentions] = {}
        self._invents: set[str] = set()
        self._calls: set[str] = set()
        self._replaces: dict[str, set[Unit]] = {}
        self._helper_calls: dict[str, list[Call]] = {}
        self._roles: dict[int, Role] = {}
        self._probed = set(probed)
        self._pending: list[tuple[Node, _Context]] = []

    def walk(self, top: Node, context: _Context) -> Uses:
        self._visit([top], context)
        while self._pending:
            node, context = self._pending.pop()
            kind = node.type
            if kind == "identifier":
                self._identifier(node, context)
            elif kind in DEFINITIONS:
                if node is not top and (piece := piece_at(self._source, node, context.scope)):
                    self.unread.append(Unread(piece, context, frozenset(self._probed)))
                else:
                    self._definition(node, context)
            elif kind in COMPOUNDS:
                self._compound(node, context)
            elif kind in ("module", "block"):
                self._block(node, context)
            elif node.has_error:
                self._visit((child for child in node.children if child.type in DEFINITIONS), context)
            elif visitor := _VISITORS.get(kind):
                visitor(self, node, context)
            elif node.named_child_count and kind not in USES_NOTHING:
                self._visit(node.named_children, context)
        return Uses(
            tuple(sorted(self._references, key=attrgetter("span"))),
            tuple(self._mentions.values()),
            frozenset(self._invents),
            frozenset(self._calls),
            self._replaces,
            self._helper_calls,
        )

    def _visit(self, nodes: Iterable[Node | None], context: _Context) -> None:
        self._pending += [(node, context) for node in nodes if node][::-1]

    def _expression(self, node: Node | None, context: _Context) -> Expr:
        return self._source.expression(node, context.scope, context.local)

    def _mentioned(self, context: _Context) -> Mentions:
        unit = context.units[0]
        if unit not in self._mentions:
            self._mentions[unit] = Mentions(unit)
        return self._mentions[unit]

    def _add(
        self, name: str, span: Span, role: Role, of: Expr, context: _Context, guard: str, dotted: bool = False
    ) -> None:
        probed = name in context.guards or (context.scope, name) in self._probed
        if guard not in context.guards and not probed:
            self._references.append(Reference(name, span, role, of, context.units, context.eager, dotted))

    def _block(self, node: Node, context: _Context) -> None:
        """What follows a syntax error on the same line is the rest of the damaged statement."""
        statements = node.named_children
        if node.has_error:
            rows = {row for s in statements if s.is_error for row in (s.start_point.row, s.end_point.row)}
            statements = [
                s for s in statements if s.is_error or s.type in DEFINITIONS or s.start_point.row not in rows
            ]
        self._visit(statements, context)

    def _compound(self, node: Node, context: _Context) -> None:
        source, inner = self._source, context
        if header_is_broken(node):
            self._visit((c for c in node.children if c.type == "block" or c.type in CLAUSES), context)
            return
        condition = node.child_by_field_name("condition")
        if condition and NEVER_RUNS.fullmatch(source.text(condition)):
            self._visit(node.children_by_field_name("alternative"), context)
            return
        if condition:
            self._probed.update((context.scope, name) for name in guards.of_condition(source, condition))
        elif node.type == "try_statement":
            inner = context.guarded(guards.of_try(source, node))
        elif node.type == "with_statement":
            inner = context.guarded(guards.of_with(source, node))
        elif node.type == "except_clause" and source.words(children(node)[0]) & guards.IMPORT_ERRORS:
            inner = context.guarded(frozenset({guards.IMPORTS}))
        for child in reversed(node.named_children):
            self._visit([child], inner if child.type == "block" else context)

    def _conditional(self, node: Node, context: _Context) -> None:
        parts = children(node)
        condition = parts[1] if node.type == "conditional_expression" else parts[0]
        if condition.type == "boolean_operator":
            condition = children(condition)[-1]
        self._visit(parts, context.guarded(guards.of_condition(self._source, condition)))

    def _definition(self, outer: Node, context: _Context) -> None:
        source = self._source
        node = outer.child_by_field_name("definition") or outer
        name, is_class = node.child_by_field_name("name"), node.type == "class_definition"
        if name is None:
            return
        decorators = [child for child in outer.children if child.type == "decorator" and not child.has_error]
        header = context.binding([source.text(name)])
        excuses = frozenset().union(*(guards.of_decorator(source, decorator) for decorator in decorators))
        body = header._replace(scope=source.scope(node), in_class=is_class).guarded(excuses)
        body = body.binding([""]) if is_class else body._replace(eager=False, in_unit=True)
        self._visit([node.child_by_field_name("body")], body)
        if header_is_broken(node):
            return
        self._override(name, header)
        self._visit(decorators, header._replace(units=body.units))
        self._visit([node.child_by_field_name("superclasses")], header)
        parameters = headers.parameters(source, node)
        self._visit((parameter.default for parameter in parameters), header)
        if not self._habits.lazy_annotations:
            annotations = [parameter.annotation for parameter in parameters]
            self._visit([*annotations, node.child_by_field_name("return_type")], header)

    def _override(self, node: Node, context: _Context) -> None:
        name = self._source.text(node)
        if context.in_class and not is_dunder(name) and not name.startswith("test_"):
            span = self._source.span(node)
            self._add(name, span, "override", Defined(context.scope), context, "")

    def _import(self, node: Node, context: _Context) -> None:
        source = self._source
        imports = list(source.imports(node))
        if origin := node.child_by_field_name("module_name"):
            module = source.module(origin)
            if module.module:
                bound = context.binding(name for _, _, name in imports)
                self._add(module.module[-1], source.span(origin), "module", module, bound, guards.IMPORTS)
        for imported, name_node, name in imports:
            span, bound = source.span(name_node), context.binding([name])
            if imported.name is None:
                self._add(imported.module[-1], span, "module", imported, bound, guards.IMPORTS)
            else:
                self._add(imported.name, span, "read", module, bound, guards.IMPORTS)

    def _assignment(self, node: Node, context: _Context) -> None:
        left = node.child_by_field_name("left")
        targets = [target for target, _ in self._source.targets(left, OPAQUE)] if left else []
        names = [target for target in targets if target.type == "identifier"]
        context = context.binding(map(self._source.text, names))
        for name in names if node.child_by_field_name("right") else ():
            self._override(name, context)
        self._roles.update((target.id, "store") for target in targets)
        evaluated = not self._habits.lazy_annotations and (context.in_class or not context.in_unit)
        self._visit([node.child_by_field_name("type")] if evaluated else [], context)
        self._visit([left, node.child_by_field_name("right")], context)

    def _identifier(self, node: Node, context: _Context) -> None:
        name = self._source.text(node)
        self._mentioned(context).names.add(name)
        if (
            self._habits.has_stars
            and name not in context.local
            and not is_dunder(name)
            and not hasattr(builtins, name)
        ):
            expression = self._expression(node, context)
            self._add(name, self._source.span(node), "starred", expression, context, guards.ATTRIBUTES)

    def _attribute(self, node: Node, context: _Context) -> None:
        receiver, attribute = node.child_by_field_name("object"), node.child_by_field_name("attribute")
        self._visit([receiver], context)
        if attribute is None or is_dangling(node):
            return
        name, role = self._source.text(attribute), self._roles.pop(node.id, "read")
        self._mentioned(context).attributes.add(name)
        if role == "store":
            self._invents.add(name)
            if self._source.field(node, "object") not in ("self", "cls"):
                self._replaces.setdefault(name, set()).update(context.units)
        of = self._expression(receiver, context)
        self._add(name, self._source.span(attribute), role, of, context, guards.ATTRIBUTES)

    def _keyword_argument(self, node: Node, context: _Context) -> None:
        self._visit([node.child_by_field_name("value")], context)

    def _call(self, node: Node, context: _Context) -> None:
        source = self._source
        function, callee = node.child_by_field_name("function"), source.callee(node)
        if function and function.type == "attribute":
            self._roles[function.id] = "call"
        else:
            self._calls.add(callee)
        self._visit([node.child_by_field_name("arguments")], context.guarded(guards.of_call(source, node)))
        self._visit([function], context)
        positional, keywords = source.arguments(node)
        if callee in self._habits.helpers:
            self._helper_calls.setdefault(callee, []).append(self._in_full(node, context))
        if callee in ASKS_FOR_FIXTURES:
            self._mentioned(context).fixtures.update(filter(None, map(source.string, positional)))
        if MAKES_ATTRIBUTES.fullmatch(callee):
            self._invents.update(keywords)
        taker = self._taker(node, positional, context) if keywords else OPAQUE
        for name, value in keywords.items():
            span = source.span((value.parent or value).named_children[0])
            self._add(name, span, "keyword", taker, context, guards.KEYWORDS)
        if self._reflector.callee(node) in reflection.CALLEES:
            self._reflection(node, context)

    def _in_full(self, call: Node, context: _Context) -> Call:
        """A call with its arguments, as far as their positions are known."""
        positional, keywords = self._source.arguments(call)
        placed = takewhile(lambda node: node.type != "list_splat", positional)
        return Call(
            self._expression(call.child_by_field_name("function"), context),
            tuple(self._expression(node, context) for node in placed),
            {name: self._expression(node, context) for name, node in keywords.items()},
        )

    def _taker(self, call: Node, positional: list[Node], context: _Context) -> Expr:
        """What a call's keywords are meant for."""
        if positional and self._source.callee(call) == "partial":
            return self._expression(positional[0], context)
        if positional and COPIES_RECORD.fullmatch(self._reflector.function(call)):
            return Attribute(self._expression(positional[0], context), "__class__")
        return self._expression(call.child_by_field_name("function"), context)

    def _reflection(self, call: Node, context: _Context) -> None:
        source = self._source
        is_patch = self._reflector.is_patch(call)
        if is_patch:
            context = context._replace(eager=False)
        if source.callee(call) in ("setattr", "object"):
            positional, keywords = source.arguments(call)
            if keywords.keys() & {"create", "raising"} or source.field(call, "function") == "setattr":
                self._invents.update(filter(None, map(source.string, positional[1:2])))
        for target in self._reflector.targets(call, lambda node: self._expression(node, context)):
            guard = guards.IMPORTS if target.role == "module" else guards.ATTRIBUTES
            self._add(target.name, target.span, target.role, target.of, context, guard, target.dotted)
            if (is_patch or source.callee(call) == "setattr") and not target.dotted:
                self._replaces.setdefault(target.name, set()).update(context.units)

    def _lambda(self, node: Node, context: _Context) -> None:
        names = {parameter.name: OPAQUE for parameter in headers.parameters(self._source, node)}
        inner = context._replace(eager=False, in_class=False, local={**context.local, **names})
        self._visit([node.child_by_field_name("body")], inner)

    def _comprehension(self, node: Node, context: _Context) -> None:
        for clause in node.named_children:
            left, right = clause.child_by_field_name("left"), clause.child_by_field_name("right")
            if clause.type == "for_in_clause" and left:
                self._visit([right], context)
                targets = self._source.targets(left, Element(self._expression(right, context)))
                names = {self._source.text(target): value for target, value in targets}
                context = context._replace(local={**context.local, **names})
        self._visit((child for child in node.named_children if child.type != "for_in_clause"), context)


_VISITORS = {
    "attribute": _Walker._attribute,
    "call": _Walker._call,
    "keyword_argument": _Walker._keyword_argument,
    "assignment": _Walker._assignment,
    "lambda": _Walker._lambda,
    "boolean_operator": _Walker._conditional,
    "conditional_expression": _Walker._conditional,
    "import_statement": _Walker._import,
    "import_from_statement": _Walker._import,
    **dict.fromkeys(COMPREHENSIONS, _Walker._comprehension),
}
