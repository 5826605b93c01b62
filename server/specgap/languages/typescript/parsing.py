"""Parsing with the grammar that suits a file, and stand-ins for valid syntax that the grammars lack."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

import tree_sitter
import tree_sitter_javascript
import tree_sitter_typescript

from specgap.languages.syntax import Parsed
from specgap.trees.tree import decode

Dialect = Literal["ts", "tsx", "js"]

_IMPORT = rb"""import\(\s*["'][^"'\n]+["']\s*\)"""
_IMPORT_TYPE = re.compile(rb"(?<=typeof )%b|\b%b(?=\.(?!then\b|catch\b|finally\b)\w)" % (_IMPORT, _IMPORT))


def _blank(found: re.Match[bytes]) -> bytes:
    return found[0][: found.start(1) - found.start()] + re.sub(rb"\S", b" ", found[1])


def _end_member(found: re.Match[bytes]) -> bytes:
    return found[0][:-1] + b";"


_Repair = tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]]
_REPAIRS: tuple[_Repair, ...] = (
    # An escaped backtick in a template literal type.
    (re.compile(rb"(?<!\\)(\\`)"), _blank),
    # Variance: `<in T, out U>`.
    (re.compile(rb"(?m)(?:[<,]|^)[ \t]*((?:in |out )+)(?=\w+\s*(?:[,>=]|extends\b))"), _blank),
    (re.compile(rb"\bexport (type)(?= \*)"), _blank),
    # A member that starts with `<` or `in` is read as going on from a line with no semicolon.
    (
        re.compile(
            rb"(?<![=:(,;|&?\s])(?<!=>)\r?\n(?:[ \t]*(?://[^\n]*|/\*(?:[^*]|\*(?!/))*\*/\r?|\r)?\n)*[ \t]+"
            rb"(?=<\s*(?:const )?\w+(?:\s+extends\b|\s*[,=]|>\()|in\w*\??[:(])"
        ),
        _end_member,
    ),
    (re.compile(rb"\*/ (?=<\w+>\()"), _end_member),
    # An `&` that starts no entity, in the text or a string of JSX.
    (re.compile(rb"(?<![&\s])(&)(?=\w+(?![\w;]))"), _blank),
    # Flow: `opaque type`, `import typeof`, `%checks`, and a spread or variance in an object type.
    (re.compile(rb"\b(opaque)(?= type )"), _blank),
    (re.compile(rb"\bimport (typeof)\b"), _blank),
    (re.compile(rb"(%checks)\b"), _blank),
    (re.compile(rb"(?m)^[ \t]+([+-](?=[\w\[]+\??:)|\.\.\.(?=\r?$))"), _blank),
)


class Syntax(Parsed):
    """The tree of a text with stand-ins of the same length. Nodes still read as the text that was written.

    The `import("./a")` of a type is one identifier.
    """

    def __init__(self, dialect: Dialect, written: bytes, repaired: bytes) -> None:
        super().__init__(_grammar(dialect), repaired)
        self.source = written
        self.repaired = repaired
        self.errors = list(_errors(self.root))
        self.harm = sum(1 + error.end_byte - error.start_byte for error in self.errors)


def dialect_of(path: str) -> Dialect:
    return "tsx" if path.endswith(".tsx") else "ts" if path.endswith("ts") else "js"


def parse(dialect: Dialect, data: bytes) -> Syntax:
    """JavaScript that does not parse may have Flow's types, most of which TypeScript's grammar reads."""
    written = decode(data).encode()
    if dialect == "js":
        plain = Syntax("js", written, written)
        return min(plain, parse("tsx", data), key=lambda syntax: syntax.harm) if plain.harm else plain
    best = Syntax(dialect, written, _IMPORT_TYPE.sub(_as_identifier, written))
    for pattern, repair in _REPAIRS:
        if best.harm and (repaired := pattern.sub(repair, best.repaired)) != best.repaired:
            best = min(best, Syntax(dialect, written, repaired), key=lambda syntax: syntax.harm)
    return best


def _as_identifier(found: re.Match[bytes]) -> bytes:
    return found[0] if b"\n" in found[0] else b"_" * len(found[0])


def _errors(root: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        if not inner:
            yield node
        pending += inner


@cache
def _grammar(dialect: Dialect) -> tree_sitter.Language:
    if dialect == "js":
        return tree_sitter.Language(tree_sitter_javascript.language())
    grammars = tree_sitter_typescript
    return tree_sitter.Language(
        grammars.language_tsx() if dialect == "tsx" else grammars.language_typescript()
    )
