"""The calls that name a member or a class by a string."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from specgap.languages.java.declarations import Group
from specgap.languages.syntax import Parsed

EXPECTS_FAILURE = re.compile(
    r"(NoSuch(Method|Field)|ClassNotFound)Exception"
    r"(\.class|(\s*\|\s*[\w.]+)*\s+\w+\s*\)\s*\{(?!\s*(throw|(\w+\.)?fail)\b))"
    r"|\bassertNull\(\s*\w+Utils\."
)
"""In a method that has this, a name may be looked up to show that it is absent."""

_ON_CLASS: dict[str, Group] = {
    "getDeclaredMethod": "method",
    "getMethod": "method",
    "getDeclaredField": "field",
    "getField": "field",
}
# Each helper takes its target first and the name second.
_HELPERS: tuple[tuple[str, str, Group], ...] = (
    ("ReflectionTestUtils", "[gs]etField", "field"),
    ("ReflectionTestUtils", "invokeMethod", "method"),
    ("ReflectionUtils", "findField", "field"),
    ("ReflectionUtils", "findMethod", "method"),
    ("FieldUtils", "(get|read|write)(Declared)?(Static)?Field", "field"),
    ("MethodUtils", "invoke(Exact)?(Static)?Method|get(Matching)?(Accessible)?Method", "method"),
    ("Whitebox", "[gs]etInternalState|getField", "field"),
    ("Whitebox", "invokeMethod|getMethod", "method"),
)


class Lookup(NamedTuple):
    """`target` is the position of the argument that is searched, or None for the call's receiver."""

    literal: Node
    name: str
    group: Group
    target: int | None


def read_lookup(parsed: Parsed, holder: str, method: str, arguments: Sequence[Node]) -> Lookup | None:
    """`holder` is the simple name before the dot, or that of the class from which the method is imported."""
    for helper, methods, group in _HELPERS:
        if holder == helper and re.fullmatch(methods, method):
            return _lookup(parsed, arguments[1:2], group, 0)
    if method in _ON_CLASS:
        return _lookup(parsed, arguments[:1], _ON_CLASS[method], None)
    if (holder, method) == ("Class", "forName"):
        return _lookup(parsed, arguments[:1], "type", None)
    return None


def string_name(parsed: Parsed, node: Node) -> str | None:
    """The identifier or dotted name that a string literal holds."""
    found = node.type == "string_literal" and re.fullmatch(r'"(\w+(?:[.$]\w+)*)"', parsed.text(node))
    return found[1] if found else None


def _lookup(parsed: Parsed, literals: Sequence[Node], group: Group, target: int | None) -> Lookup | None:
    name = string_name(parsed, literals[0]) if literals else None
    if name and (group == "type" or name.isidentifier()):
        return Lookup(literals[0], name, group, target)
    return None
