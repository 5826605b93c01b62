"""Cards as one page that needs no other file and runs no script."""

from collections import Counter
from importlib.metadata import version

from specgap.report.cards import confidence
from specgap.report.cards.deck import LABELS, Deck
from specgap.report.cards.sheet import NO_SENTENCE, listed, sheet_of
from specgap.report.control import printable
from specgap.report.html import asset, page_environment


def render(deck: Deck) -> str:
    environment = page_environment()
    environment.filters["listed"] = listed
    page = environment.get_template("cards.html").render(
        deck=deck,
        sheets=[sheet_of(deck, card) for card in deck.cards],
        states=Counter(state for card in deck.cards for state in deck.states(card)),
        confidence=confidence,
        style=asset("page.css") + asset("cards.css"),
        version=version("specgap"),
        LABELS=LABELS,
        NO_SENTENCE=NO_SENTENCE,
    )
    return printable(page.replace("\r\n", "\n"))
