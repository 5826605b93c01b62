"""Parsing that sets damaged declarations aside, so that what is left is sound Go.

The parser's own recovery lets one unclosed brace swallow the rest of a file, or lets a function's locals
spill out of it. So a file with an error is cut where gofmt would start a declaration, and each piece is
judged alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import tree_sitter
import tree_sitter_go
from tree_sitter import Node

from specgap.languages.syntax import Parsed
from specgap.model import Span
from specgap.trees.tree import decode

GRAMMAR = tree_sitter.Language(tree_sitter_go.language())

# The grammar takes only a type after `new(`. Go 1.26 takes a value too, which parses under another name.
NEW_IN_DISGUISE = "n_w"
_NEW_OF_VALUE = re.compile(
    r"(?<![\w.])(?<!func )(?<!\) )new(?=\((?![*\s]*(?:\[|(?:map|chan|struct|func|interface)\b)))"
)

_TOP_LEVEL = frozenset(
    {
        "comment",
        "package_clause",
        "import_declaration",
        "const_declaration",
        "var_declaration",
        "type_declaration",
        "function_declaration",
        "method_declaration",
    }
)
# The grammar wants a semicolon before the bracket of `const ( a = 1 )`. Go does not.
_GROUPS = frozenset({"const_declaration", "var_spec_list", "type_declaration", "import_spec_list"})
_LANDMARK = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | (?P<raw>`[^`]*`) | "(?:\\[^\n]|[^"\\\n])*"? | '(?:\\[^\n]|[^'\\\n])*'?
    | (?P<unclosed>(?:`|/\*).*)
    | (?P<start>^(?:package|import|func|type|var|const)\b)
    | (?P<end>^[})][ \t]*\n)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Salvaged:
    """`parsed` has every intact declaration at its own position. `damaged` is the text of the others."""

    parsed: Parsed
    damaged: tuple[str, ...] = ()
    error: Span | None = None


def parse(data: bytes) -> Salvaged:
    text = decode(data).replace("\r\n", "\n") + "\n"
    parsed = Parsed(GRAMMAR, text.encode())
    if _first_error(parsed) is None:
        return Salvaged(parsed)

    text = _NEW_OF_VALUE.sub(NEW_IN_DISGUISE, text)
    cuts, trusted_until = _survey(text)
    kept, damaged, error, lines = [], [], None, 0
    for start, end in pairwise(cuts):
        piece = text[start:end]
        span = _first_error(Parsed(GRAMMAR, piece.encode()))
        if span and not error:
            error = span._replace(line=span.line + lines, end_line=span.end_line + lines)
        is_damaged = span or end > trusted_until
        if is_damaged:
            damaged.append(piece)
        kept.append("\n" * piece.count("\n") if is_damaged else piece)
        lines += piece.count("\n")
    return Salvaged(Parsed(GRAMMAR, "".join(kept).encode()), tuple(damaged), error)


def parts(node: Node | None) -> list[Node]:
    """The named children, less the comments, which can be anywhere."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def fields(node: Node, name: str) -> list[Node]:
    """The children under a field name, less the commas between them."""
    return [child for child in node.children_by_field_name(name) if child.is_named and not child.is_extra]


def specs(declaration: Node) -> Iterator[Node]:
    """The entries of an import, const, var or type declaration, bracketed or not."""
    for child in parts(declaration):
        yield from parts(child) if child.type.endswith("_spec_list") else [child]


def _survey(text: str) -> tuple[list[int], int]:
    """Where to cut the text, and how far it can be trusted.

    With one backquote too few, strings read as code and code as strings, from any long raw string on.
    """
    cuts, first_long_string, trusted_until = {0, len(text)}, len(text), len(text)
    for landmark in _LANDMARK.finditer(text):
        match landmark.lastgroup:
            case "start":
                cuts.add(landmark.start())
            case "end":
                cuts.add(landmark.end())
            case "raw" if "\n" in landmark[0]:
                first_long_string = min(first_long_string, landmark.start())
            case "unclosed":
                trusted_until = min(landmark.start(), first_long_string)
    return sorted(cuts), trusted_until


def _first_error(parsed: Parsed) -> Span | None:
    pending = [parsed.root] if parsed.root.has_error else []
    while pending:
        node = pending.pop()
        faulty = [child for child in node.children if child.has_error]
        if node.is_error or not (faulty or node.type in _GROUPS):
            return parsed.span(node)
        pending += reversed(faulty)
    # The grammar allows statements outside functions.
    stray = next((node for node in parsed.root.named_children if node.type not in _TOP_LEVEL), None)
    return parsed.span(stray) if stray else None
