"""Which functions `go test` runs, and how benchmarks spell their ids."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from specgap.languages.go.lowering import field_text
from specgap.languages.go.parsing import parts
from specgap.languages.protocol import Test, TestId
from specgap.languages.syntax import Parsed
from specgap.trees.tree import parent

_PREFIX = re.compile("Test|Fuzz|Example")
_OUTPUT = re.compile(r"(?://|/\*)\s*(?:unordered )?output:", re.IGNORECASE)
_ID = re.compile(r"(?:^|::|[./: ])((?:Test|Fuzz|Example|Benchmark)(?![a-z])\w*)(?:/(.*))?$", re.DOTALL)
# Stands for the import path of a repository that has no go.mod to give it.
_ANY_ROOT = "*"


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


def make_test(path: str, name: str, import_path: str | None) -> Test:
    folder = parent(path)
    packages = (import_path or f"{_ANY_ROOT}/{folder}", folder or ".")
    return Test(path, name, (name, *packages, *(f"{package}.{name}" for package in packages)))


def read_id(scored: str) -> TestId:
    scored = scored.strip()
    test = _ID.search(scored)
    if test and not test.start():
        return TestId((test[1],), test[2] or "", test[1])
    package = (scored[: test.start()] if test else scored).removeprefix("./").rstrip("/") or "."
    segments = package.split("/")
    tails = ("/".join(segments[start:]) for start in range(1, len(segments) + 1))
    packages = (package, *(f"{_ANY_ROOT}/{tail}" for tail in tails if "." in segments[0]))
    if test is None:
        return TestId(packages)
    return TestId(tuple(f"{package}.{test[1]}" for package in packages), test[2] or "", test[1])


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
