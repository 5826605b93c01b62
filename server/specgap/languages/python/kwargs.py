"""Follows a function's `**kwargs` through its body."""

from tree_sitter import Node

from specgap.languages.python.expressions import Source
from specgap.languages.python.facts import Forward, Rest
from specgap.languages.python.headers import Parameter

KEYED_METHODS = frozenset({"pop", "get"})
ADDING_METHODS = frozenset({"update", "setdefault"})
TRUTH_TESTS = frozenset({"if_statement", "elif_clause", "not_operator", "assert_statement"})


def follow_rest(source: Source, function: Node, parameter: Parameter, outer: int) -> Rest:
    trail = _Trail(source, parameter.name)
    body = function.child_by_field_name("body")
    used = False
    for name in trail.names:
        for node in source.occurrences(name, body) if body else ():
            used = True
            trail.follow(node)
    annotation = source.annotation(parameter.annotation, outer)
    return Rest(frozenset(trail.read), tuple(trail.forwards), trail.escaped or not used, annotation)


class _Trail:
    def __init__(self, source: Source, name: str) -> None:
        self._source = source
        self.names = [name]
        self.read: set[str] = set()
        self.forwards: list[Forward] = []
        self.escaped = False

    def follow(self, node: Node) -> None:
        while copy := self._copy_of(node):
            node = copy
        if (parent := node.parent) is None or not self._understand(node, parent):
            self.escaped = True

    def _copy_of(self, node: Node) -> Node | None:
        """The `x.copy()`, `dict(x)` or `{**x}` around the node."""
        parent = node.parent
        outer = parent.parent if parent else None
        if parent is None or outer is None:
            return None
        if outer.type == "call" and self._source.callee(outer) in ("copy", "deepcopy", "dict"):
            return outer
        return outer if parent.type == "dictionary_splat" and outer.type == "dictionary" else None

    def _understand(self, node: Node, parent: Node) -> bool:
        source, outer = self._source, parent.parent
        match parent.type:
            case "dictionary_splat" if outer and (call := outer.parent) and call.type == "call":
                callee = source.expression(
                    call.child_by_field_name("function"), source.scope(_function_around(call))
                )
                self.forwards.append(Forward(callee, frozenset(source.arguments(call)[1])))
                return True
            case "attribute" if node != parent.child_by_field_name("object"):
                return True
            case "attribute" if outer and outer.type == "call":
                method, positional = source.callee(outer), source.arguments(outer)[0]
                return method in ADDING_METHODS or (method in KEYED_METHODS and self._key(positional))
            case "subscript" if node == parent.child_by_field_name("value"):
                stored = outer and outer.type == "assignment" and parent == outer.child_by_field_name("left")
                return bool(stored) or self._key(parent.children_by_field_name("subscript"))
            case "comparison_operator":
                return self._key(parent.named_children)
            case "assignment" if (left := parent.child_by_field_name("left")) and left.type == "identifier":
                if source.text(left) not in self.names:
                    self.names.append(source.text(left))
                return True
            case "keyword_argument":
                return node == parent.child_by_field_name("name")
        return parent.type in TRUTH_TESTS

    def _key(self, nodes: list[Node]) -> bool:
        key = self._source.string(nodes[0]) if nodes else None
        if key is not None:
            self.read.add(key)
        return key is not None


def _function_around(node: Node) -> Node:
    while node.type != "function_definition" and node.parent:
        node = node.parent
    return node
