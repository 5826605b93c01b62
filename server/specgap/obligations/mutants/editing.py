"""Changes to a sheet's text, which keep its line ends and its byte order mark."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from specgap.audit.lines import added_lines, lines_of
from specgap.languages import language_of
from specgap.languages.sketch import Node, sketch
from specgap.obligations.safeguards.novelty import new_lines
from specgap.obligations.safeguards.sheet import Sheet, quoted
from specgap.positions import line_end
from specgap.tasks.task import Code


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Change(NamedTuple):
    """One that `is_partial` leaves some of the safeguard."""

    operator: str
    description: str
    splices: Sequence[Splice]
    is_partial: bool = False


def sheet_of(code: Code, path: str) -> Sheet | None:
    language, data = language_of(path), code.after.read(path)
    if language is None or data is None:
        return None
    root, old, new = (
        sketch(language.dialect(path), data),
        lines_of(code.before, path),
        lines_of(code.after, path),
    )
    return Sheet(language, path, data, root, new_lines(root, old, new, added_lines(old, new)))


def former(code: Code, sheet: Sheet, function: Node) -> Node | None:
    """The function as it was before the solution. Of several overloads, the one with the same header."""
    root = sketch(sheet.language.dialect(sheet.path), code.before.read(sheet.path) or b"")
    owner = sheet.owner(function)
    old = [
        each for each in root.walk("function") if each.name == function.name and sheet.owner(each) == owner
    ]
    return old[0] if len(old) == 1 else next((each for each in old if header(each) == header(function)), None)


def header(function: Node) -> list[str]:
    return function.text.removesuffix(function.tail.text if function.tail else "").split()


def replaced(sheet: Sheet, node: Node, text: str) -> list[Splice]:
    keeping = sheet.mutating.keeping(node, text)
    return [
        *(put_before(sheet, *keeping) if keeping else ()),
        Splice(sheet.start(node), sheet.end(node), text),
    ]


def tried(sheet: Sheet, node: Node) -> Splice:
    """An expression as it stands, with the mark that passes on its error."""
    start, mark = sheet.start(node), sheet.mutating.trying
    end = sheet.end(node) + (len(mark) if mark and sheet.following(node).startswith(mark) else 0)
    return Splice(start, end, sheet.text[start:end])


def supplanted(sheet: Sheet, node: Node, text: str) -> list[Splice]:
    """Text in the place of an expression and of that mark."""
    *before, _ = replaced(sheet, node, text)
    return [*before, tried(sheet, node)._replace(text=text)]


def whole(sheet: Sheet, statement: Node) -> Splice:
    """A statement as it stands, with the marks that end it."""
    start, following = sheet.start(statement), sheet.following(statement)
    end = sheet.end(statement) + next((len(mark) for mark in (";", "?;") if following.startswith(mark)), 0)
    return Splice(start, end, sheet.text[start:end])


def skipped(sheet: Sheet, statement: Node) -> list[Splice]:
    """Braces keep an `else` with the `if` that it had."""
    old = whole(sheet, statement)
    text = sheet.mutating.skipped(old.text)
    is_bare = statement.parent is not None and statement.parent.form == "branch"
    return [old._replace(text=f"{{ {text} }}" if is_bare else text)]


def put_before(sheet: Sheet, statement: Node, text: str) -> list[Splice]:
    """The sketch leaves out the brackets and borrows that a statement may start with."""
    at = sheet.start(statement)
    line = sheet.text[sheet.text.rfind("\n", 0, at) + 1 : at]
    lead = re.sub(r"(?:[(&]\s*|\bmut )+$", "", line)
    at -= len(line) - len(lead)
    joint = line_end(sheet.text) + lead if not lead.strip() else " " if text.endswith(";") else "; "
    return [Splice(at, at, text + joint)]


def joined(sheet: Sheet, condition: Node, value: bool) -> list[Splice]:
    """The condition has this value, and is still worked out, for what it binds and changes."""
    mutating = sheet.mutating
    is_tight = (
        condition.form in ("name", "member", "call", "index")
        or (condition.form == "binary" and condition.operator not in (mutating.either, "??"))
        or condition.operator in ("!", "not")
    )
    text = tried(sheet, condition).text
    text = text if is_tight else f"({text})"
    ending = f"{mutating.either} {mutating.true}" if value else f"{mutating.both} {mutating.false}"
    return supplanted(sheet, condition, f"{text} {ending}")


def resigned(sheet: Sheet, operator: str, left: Node, sign: str, other: str) -> Change:
    """Another sign after an operand."""
    at = sheet.text.index(sign, sheet.end(left))
    description = f"has `{other}` for `{sign}` in {quoted(left.parent or left)}"
    return Change(operator, description, [Splice(at, at + len(sign), other)], True)


def applied(code: Code, sheet: Sheet, splices: Iterable[Splice]) -> bytes:
    pieces, at = [], 0
    for start, end, text in sorted(splices):
        pieces += [sheet.text[at:start], re.sub(r"\r?\n", line_end(sheet.text), text)]
        at = end
    text = sheet.mutating.mended(sheet.path, sheet.text, "".join(pieces) + sheet.text[at:])
    mark = BOM_UTF8 if (code.after.read(sheet.path) or b"").startswith(BOM_UTF8) else b""
    return mark + text.encode(errors="surrogateescape")
