"""Which functions `go test` runs."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from specgap.languages.go.lowering import field_text
from specgap.languages.go.parsing import parts
from specgap.languages.syntax import Parsed

_PREFIX = re.compile("Test|Fuzz|Example")
_OUTPUT = re.compile(r"(?://|/\*)\s*(?:unordered )?output:", re.IGNORECASE)


def is_test_function(parsed: Parsed, node: Node) -> bool:
    name = field_text(parsed, node, "name")
    if node.type != "function_declaration" or not _has_test_name(name):
        return False
    parameters = parts(node.child_by_field_name("parameters"))
    if name.startswith("Example"):
        return not parameters and _has_output(parsed, node)
    wanted = "T" if name.startswith("Test") else "F"
    return len(parameters) == 1 and re.split(r"[*.]", field_text(parsed, parameters[0], "type"))[-1] == wanted


def damaged_tests(pieces: Iterable[str]) -> Iterator[str]:
    """Tests with syntax errors still count, so that a blast radius holds steady while one is typed."""
    for piece in pieces:
        for name in re.findall(r"^func (\w+)\(\w* ?\*testing\.[TF]\b", piece, re.MULTILINE):
            if _has_test_name(name):
                yield name


def _has_test_name(name: str) -> bool:
    prefix = _PREFIX.match(name)
    return prefix is not None and not name[prefix.end() :][:1].islower()


def _has_output(parsed: Parsed, function: Node) -> bool:
    """An example is only run if its last group of comments starts with `Output:`."""
    comments, pending = [], [function]
    while pending:
        node = pending.pop()
        if node.type == "comment":
            comments.append(node)
        pending += reversed(node.named_children)
    while len(comments) > 1 and _continues(parsed, comments[-2], comments[-1]):
        comments.pop()
    return bool(comments and _OUTPUT.match(parsed.text(comments[-1])))


def _continues(parsed: Parsed, first: Node, second: Node) -> bool:
    between = parsed.source[first.end_byte : second.start_byte]
    trails_code = parsed.source[first.start_byte - first.start_point.column : first.start_byte].strip()
    return not between.strip() and between.count(b"\n") <= 1 and not trails_code
