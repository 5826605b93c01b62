"""Cards for a terminal."""

from collections.abc import Iterator

from rich.text import Text

from specgap.obligations.model import Card
from specgap.report.cards import confidence
from specgap.report.cards.deck import Deck, State
from specgap.report.cards.sheet import NO_SENTENCE, Entry, Fact, sheet_of
from specgap.report.control import printable
from specgap.report.results import one_line
from specgap.report.terminal import GUTTER

STYLES: dict[State, str] = {
    "unenforced": "bold red",
    "unlinked": "bold yellow",
    "unchecked": "bold magenta",
    "unknown": "bold magenta",
    "enforced": "bold green",
    "linked": "bold green",
    "dismissed": "dim",
}
DIFF_STYLES = {"+": "green", "-": "red"}
LABEL_WIDTH = 18


def render(deck: Deck) -> str:
    lines = [*(line for card in deck.cards for line in card_lines(deck, card)), *last_lines(deck)]
    return "".join(f"{line.plain}\n" for line in lines)


def card_lines(deck: Deck, card: Card) -> Iterator[Text]:
    sheet = sheet_of(deck, card)
    yield Text.assemble((one_line(sheet.id), "bold"), f"  {sheet.standing}")
    yield from _fact(Fact("not checked", sheet.problems), "  ", "bold red")
    for fact in sheet.facts:
        yield from _fact(fact, "  ")
    for entry in sheet.entries:
        yield Text()
        yield from _entry(entry)
    if sheet.tests:
        yield Text()
        rows = [
            f"{test}: {', '.join(each.id for each in enforced) or NO_SENTENCE}"
            for test, enforced in sheet.tests.items()
        ]
        yield from _fact(Fact("tests enforce", rows), "  ")
    yield Text()


def last_lines(deck: Deck) -> Iterator[Text]:
    if rows := confidence.table(deck):
        yield Text(confidence.TITLE, "bold")
        cells = [list(map(one_line, row)) for row in (confidence.HEADINGS, *rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for name, *figures in cells:
            yield Text("  ".join(["", name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip())
        yield Text(confidence.note(), "dim")
        yield Text()
    yield Text(deck.method, "dim")
    yield Text(deck.summary, "bold")


def _entry(entry: Entry) -> Iterator[Text]:
    obligation = entry.obligation
    yield Text.assemble(
        "  ",
        (entry.label, STYLES[entry.state]),
        one_line(f" [{obligation.id}] "),
        (one_line(obligation.text), "bold"),
    )
    for fact in entry.facts:
        yield from _fact(fact, "    ")


def _fact(fact: Fact, indent: str, style: str = GUTTER) -> Iterator[Text]:
    rows = [Text(one_line(line)) for line in fact.lines]
    for line in fact.block.replace("\r\n", "\n").rstrip("\n").split("\n") if fact.block else ():
        colour = DIFF_STYLES.get(line[:1], "") if fact.syntax == "diff" else ""
        rows.append(Text.assemble(("" if fact.syntax == "sh" else "| ", GUTTER), (printable(line), colour)))
    for number, row in enumerate(rows):
        label = f"{indent}{'' if number else fact.label}".ljust(len("  ") + LABEL_WIDTH)
        yield Text.assemble((label, style), row)
