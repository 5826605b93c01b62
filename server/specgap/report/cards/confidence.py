"""False confidence as a table of words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from specgap.audit.interface import as_code
from specgap.obligations.model import RESULT, Attempt, Card
from specgap.report.cards.deck import Deck
from specgap.shares import percent

if TYPE_CHECKING:
    from specgap.obligations.candidates import Row

TITLE = "False confidence"
HEADINGS = ("Solutions", "Share", "95% interval", "Break an obligation", "Pass", "Tried", "Not run")
SHOWN = 10


def rows(deck: Deck) -> "list[Row]":
    if not any(card.attempts for card in deck.cards):
        return []
    from specgap.obligations.candidates import false_confidence

    return false_confidence(deck.cards)


def table(deck: Deck) -> list[tuple[str, ...]]:
    return [
        (
            f"{by} {as_code(name)}" if name else by,
            percent(share.ratio) if share.whole else "unknown",
            " to ".join(map(percent, share.interval)) if share.whole else "",
            *map(str, (share.part, share.whole, candidates, not_run)),
        )
        for by, name, candidates, not_run, share in rows(deck)
    ]


def note() -> str:
    from specgap.obligations.candidates import ASSUMPTION

    return f"The share is of the solutions that pass the tests: those that break an obligation. {ASSUMPTION}"


def candidate_lines(card: Card) -> Iterator[str]:
    """Those of a task's candidates that mislead or could not be run or judged."""
    worth = [attempt for attempt in card.attempts if attempt.broken or attempt.problem]
    if card.attempts:
        passing = sum(bool(attempt.passes) for attempt in card.attempts)
        yield f"{passing} of {len(card.attempts)} pass the tests"
    yield from map(_line, worth[:SHOWN])
    if worth[SHOWN:]:
        yield f"and {len(worth) - SHOWN} more, which `--format json` lists"
    if any(key == RESULT for attempt in worth[:SHOWN] for key, _ in attempt.broken):
        yield f"{as_code(RESULT)} stands for a result unlike the reference's that fits no obligation here"
    if any(attempt.broken for attempt in worth):
        yield "`--format json` has the test that shows each breach"


def _line(attempt: Attempt) -> str:
    name = as_code("/".join(filter(None, (attempt.model, attempt.seed))))
    if attempt.broken:
        return f"{name} passes, but breaks {', '.join(as_code(key) for key, _ in attempt.broken)}"
    fate = "passes, but was not judged in full" if attempt.passes else "was not run"
    return f"{name} {fate}: {attempt.problem}"
