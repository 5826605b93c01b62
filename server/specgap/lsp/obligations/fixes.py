"""What can be done about an obligation. Each is a command, which the quick fixes and the view both call."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from specgap.audit.interface import as_code
from specgap.audit.waivers import PLACEHOLDER
from specgap.lsp.actions import QUICK_FIX, is_wanted
from specgap.lsp.commands import Target, task_at
from specgap.lsp.diagnostics import SOURCE
from specgap.lsp.mapper import Mapper
from specgap.lsp.obligations.marks import under
from specgap.model import SpecgapError
from specgap.obligations.model import Card, Obligation
from specgap.repair import obligations as repair
from specgap.repair.counterexamples import add_tests, counterexample_of
from specgap.repair.edit import Edit
from specgap.rules import UNENFORCED_OBLIGATION
from specgap.tasks.folder import FolderTask
from specgap.trees.files import Files

ADD_TEST, ASSURE, STATE = "specgap.addTest", "specgap.assure", "specgap.state"
RECORD, DISMISS = "specgap.record", "specgap.dismiss"
TITLES = {
    ADD_TEST: "Add the test that enforces {}",
    ASSURE: "Assure {}",
    STATE: "State {} in the text",
    RECORD: "Record {} in specgap.toml",
    DISMISS: "Dismiss {}",
}
PLACEHOLDER_REASON = f"{PLACEHOLDER}: say why no test need enforce it"


@dataclass
class Chosen:
    """A task by its `path`, and perhaps one of its obligations by id."""

    path: str
    obligation: str | None = None
    reason: str = ""


Fix = Callable[[Card, Chosen, Files], list[Edit]]


def card_of(cards: Mapping[Path, Card], chosen: Chosen) -> Card:
    return cards[task_at({home: card.report for home, card in cards.items()}, Target(chosen.path)).home]


def record(card: Card, chosen: Chosen, files: Files) -> list[Edit]:
    return [repair.record(card.report, _one(card, chosen), files)]


def state(card: Card, chosen: Chosen, files: Files) -> list[Edit]:
    return [repair.state(card.report, _one(card, chosen))]


def dismiss(card: Card, chosen: Chosen, files: Files) -> list[Edit]:
    return [repair.dismiss(card.report, _one(card, chosen), chosen.reason, files)]


def add_test(
    task: Callable[[Path], FolderTask],
    repos: Path | None,
    tell: Callable[[str], None],
    card: Card,
    chosen: Chosen,
    files: Files,
) -> list[Edit]:
    """With no obligation, all the task's counterexamples."""
    obligations = [_one(card, chosen)] if chosen.obligation else card.obligations
    edits, tests, notes = add_tests(task(card.report.home), repos, obligations, files)
    if not tests:
        raise SpecgapError("no counterexample is known for the present code; assure the obligation first")
    if notes:
        tell(" ".join(notes))
    return edits


def _one(card: Card, chosen: Chosen) -> Obligation:
    found = next((each for each in card.obligations if each.id == chosen.obligation), None)
    if found is None:
        raise SpecgapError(f"`{chosen.obligation}` is not an obligation of {card.report.id}")
    return found


def commands_for(obligation: Obligation, can_run: bool) -> list[str]:
    is_possible = {
        ADD_TEST: counterexample_of(obligation),
        ASSURE: can_run,
        STATE: repair.is_unstated(obligation),
        RECORD: not obligation.recorded,
        DISMISS: True,
    }
    return [command for command in TITLES if is_possible[command] and not obligation.dismissal]


def code_actions(
    cards: Iterable[Card],
    can_run: Callable[[Path], bool],
    mapper: Mapper,
    path: Path,
    params: types.CodeActionParams,
    is_extended: bool,
) -> Iterator[types.CodeAction]:
    """An extended client asks for the reason of a dismissal, and any other writes a placeholder."""
    if not is_wanted(QUICK_FIX, params.context):
        return
    found = list(under(cards, mapper, path, mapper.span(path, params.range)))
    for card, obligation, place in found:
        fixed = [
            d
            for d in params.context.diagnostics
            if (d.source, d.code, d.range) == (SOURCE, UNENFORCED_OBLIGATION.name, mapper.range(place))
        ]
        for command in commands_for(obligation, can_run(card.report.home)):
            title = TITLES[command].format(as_code(obligation.id) if found[1:] else "this obligation")
            argument = {"path": str(card.report.home), "obligation": obligation.id}
            if command == DISMISS and is_extended:
                title += "…"
            elif command == DISMISS:
                argument["reason"] = PLACEHOLDER_REASON
            yield types.CodeAction(
                title, QUICK_FIX, fixed, command=types.Command(title, command, arguments=[argument])
            )
