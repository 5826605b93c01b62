"""Cards as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from specgap.report.cards import confidence
from specgap.report.cards.deck import Deck
from specgap.report.cards.sheet import NO_SENTENCE, Fact, Sheet, listed, sheet_of
from specgap.report.control import printable
from specgap.report.markdown import code_markup, text_markup


def render(deck: Deck) -> str:
    blocks = [f"# {deck.title}", f"**{text_markup(deck.summary)}**", text_markup(deck.method)]
    if rows := confidence.table(deck):
        blocks += [
            f"## {confidence.TITLE}",
            _table(confidence.HEADINGS, rows),
            text_markup(confidence.note()),
        ]
    for card in deck.cards:
        blocks += filter(None, _sheet(sheet_of(deck, card)))
    return "\n\n".join(blocks) + "\n"


def _sheet(sheet: Sheet) -> Iterator[str]:
    yield f"## {code_markup(sheet.id)}: {sheet.standing}"
    yield _facts([Fact("not checked", sheet.problems)] * bool(sheet.problems) + sheet.facts)
    yield _table(
        ("Obligation", "Origin", "Status", "Tests"),
        [
            (entry.obligation.text, entry.obligation.origin, entry.label, listed(entry.tests) or "none")
            for entry in sheet.entries
        ],
    )
    yield _table(
        ("Test", "Enforces"),
        [
            (listed([test]), " · ".join(each.text for each in enforced) or NO_SENTENCE)
            for test, enforced in sheet.tests.items()
        ],
    )
    for entry in sheet.entries:
        yield f"### {code_markup(entry.obligation.id)}: {entry.label}"
        yield _facts([Fact("obligation", [entry.obligation.text]), *entry.facts])


def _facts(all_facts: Iterable[Fact]) -> str:
    items = []
    for label, lines, block, syntax in all_facts:
        nested = "".join(f"\n  - {_item(line)}" for line in lines) if lines[1:] else ""
        item = f"- **{label.capitalize()}:**{nested or ''.join(f' {text_markup(line)}' for line in lines)}"
        items.append(f"{item}\n{indent(fenced(block, syntax), '  ', bool)}" if block else item)
    return "\n".join(items)


def _item(text: str) -> str:
    """At the start of a line, more than usual is markup."""
    return re.sub(r"^(\d*)([#+.)-])", r"\1\\\2", text_markup(text).lstrip())


def fenced(code: str, syntax: str = "") -> str:
    fence = "`" * (max(map(len, re.findall("``+", code)), default=2) + 1)
    lines = printable(code.replace("\r\n", "\n")).rstrip("\n")
    return f"{fence}{syntax}\n{lines}\n{fence}"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A bar ends a cell even in a code span."""
    cells = ([re.sub(r"(?<!\\)\|", r"\\|", text_markup(cell)) for cell in row] for row in rows)
    lines = [headings, ["---"] * len(headings), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""
