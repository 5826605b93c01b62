"""How `preflight` and `assure` choose obligations, write their cards and end."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from specgap.cli import options
from specgap.cli.check import FILE, STDOUT, write_report
from specgap.cli.common import CLEAN, FAILED, FOUND, complain_of_errors, show
from specgap.model import SpecgapError

if TYPE_CHECKING:
    from specgap.obligations.model import Card
    from specgap.report.cards.deck import Deck

MODULES = {"text": "terminal", "json": "data", "markdown": "markdown", "html": "html"}
"""Each has `render(deck)`."""

form = options.form(*MODULES)
output = click.option("--output", "-o", type=FILE, default=STDOUT, help="Write the cards to this file.")


def unknown_obligation(key: str, cards: "Sequence[Card]") -> SpecgapError:
    from specgap.tasks.manifest import suggest

    known = sorted({each.id for card in cards for each in card.obligations})
    return SpecgapError(
        f"no obligation has the id `{key}`; {suggest(key, known) if known else 'there are none'}"
    )


def show_early(deck: "Deck", form: str, output: Path) -> None:
    """A terminal gets each card as soon as it is ready."""
    if form == "text" and output == STDOUT:
        from specgap.report.cards.terminal import card_lines

        show(card_lines(deck, deck.cards[-1]))


def finish(deck: "Deck", form: str, output: Path) -> NoReturn:
    module = import_module(f"specgap.report.cards.{MODULES[form]}")
    if output != STDOUT:
        write_report(output, module.render(deck).encode())
        click.echo(deck.summary, err=True)
    elif form == "text":
        show(module.last_lines(deck))
    else:
        sys.stdout.buffer.write(module.render(deck).encode())
        sys.stdout.buffer.flush()
    if form != "text" or output != STDOUT:
        complain_of_errors(card.report for card in deck.cards)
    raise SystemExit(max((_status(deck, card) for card in deck.cards), default=CLEAN))


def _status(deck: "Deck", card: "Card") -> int:
    from specgap.report.cards.deck import remarks, warned

    if card.report.errors or any(each.name == "reference" and not each.holds for each in card.controls):
        return FAILED
    is_open = any(each.id in warned(card) for each in deck.shown(card))
    return FOUND if is_open or any(each.severity != "hint" for each in remarks(card)) else CLEAN
