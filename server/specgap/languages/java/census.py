"""A file's classes and test methods, found by a scan: a source set is too large to parse for each task."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from specgap.languages.java.declarations import DEEPEST_CLASS
from specgap.trees.tree import decode

_NOT_CODE = re.compile(
    r'''//[^\n]*|/\*.*?(?:\*/|\Z)|"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\[^\n]\w*)\'''',
    re.DOTALL,
)
_PACKAGE = re.compile(r"\bpackage\s+([\w.]+)\s*;")
_IMPORT = re.compile(r"\bimport\s+([\w.]+)\.(\w+)\s*;")
_BRACE = re.compile(r"[{}]")
_BOUNDARY = re.compile(r"[{};()]")
_ANNOTATION = re.compile(r"@\s*(?:\w+\.)*(\w+)")
_TYPE = re.compile(r"(?:^|\s)(class|interface|enum|record)\s+([\w$]+)(.*)", re.DOTALL)
_METHOD = re.compile(r"(?<![@\w.$])([\w$]+)\s*\(\)\s*(?:throws\b[^()]*)?$")
_MARKS_TEST = re.compile(r"(?!Before|After)\w*Test|TestFactory|TestTemplate|Theory|Property|Example")
_SWITCHED_OFF = frozenset({"Disabled", "Ignore"})
_RENAMES = frozenset({"DisplayName", "DisplayNameGeneration", "Suite"})
_HAS_CASES = frozenset({"ParameterizedTest", "RunWith"})


@dataclass(slots=True)
class Suite:
    """A class. Its `marked` methods are tests, and its `named` ones are if it is a JUnit 3 `TestCase`.

    One that `has_unseen` tests may report them under names that are not its methods'. One that `has_cases`
    may add titles, such as `[1] a`, but no name that could be a method's.
    """

    names: tuple[str, ...]
    supertypes: tuple[str, ...]
    runs: bool
    marks_all: bool
    has_unseen: bool
    has_cases: bool
    marked: list[str] = field(default_factory=list)
    named: list[str] = field(default_factory=list)


class Census(NamedTuple):
    """`imports` map simple names to their packages."""

    package: str
    imports: dict[str, str]
    suites: list[Suite]


def code_only(data: bytes) -> str:
    """Source without its comments and its string and character literals."""
    return _NOT_CODE.sub(" ", decode(data))


def package_of(code: str) -> str:
    found = _PACKAGE.search(code)
    return found[1] if found else ""


def take_census(data: bytes) -> Census:
    code = code_only(data)
    census = Census(package_of(code), {name: home for home, name in _IMPORT.findall(code)}, [])
    around: list[Suite] = []
    at, depth, pieces = 0, 0, []
    while boundary := _BOUNDARY.search(code, at):
        sign = boundary[0]
        if not depth:
            pieces.append(code[at : boundary.start()])
        at = boundary.end()
        if sign in "()":
            pieces.append("" if depth or sign == ")" else "()")
            depth = max(0, depth + (1 if sign == "(" else -1))
        elif not depth:
            header, pieces = "".join(pieces), []
            if sign == "}":
                del around[-1:]
            elif sign == "{" and (suite := _suite(header, around[-1] if around else None)):
                census.suites.append(suite)
                around.append(suite)
            elif sign == "{":
                if around:
                    _note_method(around[-1], header)
                at = _end_of_block(code, at)
    return census


def _suite(header: str, outer: Suite | None) -> Suite | None:
    found = _TYPE.search(header)
    if found is None or (outer and len(outer.names) >= DEEPEST_CLASS):
        return None
    marks = set(_ANNOTATION.findall(header))
    clauses = re.split(
        r"\b(?:extends|implements)\b|,", _without_type_arguments(found[3]).partition(" permits ")[0]
    )
    is_abstract = found[1] == "interface" or "abstract" in header.split()
    return Suite(
        (*outer.names, found[2]) if outer else (found[2],),
        tuple("".join(clause.split()) for clause in clauses[1:]),
        not is_abstract and marks.isdisjoint(_SWITCHED_OFF),
        "Test" in marks,
        not marks.isdisjoint(_RENAMES),
        not marks.isdisjoint(_HAS_CASES),
    )


def _note_method(suite: Suite, header: str) -> None:
    marks, words = set(_ANNOTATION.findall(header)), header.split()
    found = _METHOD.search(header)
    if found is None or not marks.isdisjoint(_SWITCHED_OFF):
        return
    is_plain = "public" in words and "void" in words and "static" not in words
    is_set_up = any(mark.startswith(("Before", "After")) for mark in marks)
    suite.has_unseen |= found[1] == "suite" or not marks.isdisjoint(_RENAMES)
    suite.has_cases |= not marks.isdisjoint(_HAS_CASES)
    if any(map(_MARKS_TEST.fullmatch, marks)) or (suite.marks_all and is_plain and not is_set_up):
        suite.marked.append(found[1])
    elif is_plain and found[1].startswith("test"):
        suite.named.append(found[1])


def _without_type_arguments(text: str) -> str:
    kept, depth = [], 0
    for piece in re.split("([<>])", text):
        depth += (piece == "<") - (piece == ">")
        kept.append(" " if depth or piece == ">" else piece)
    return "".join(kept)


def _end_of_block(code: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(code, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return len(code)
