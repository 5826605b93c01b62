"""`specgap obligation`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from specgap.cli import options
from specgap.cli.cards import unknown_obligation
from specgap.cli.common import FAILED, auditors, chosen_sources, complain_of_errors, show, show_json
from specgap.model import Place, SpecgapError
from specgap.report.data import VERSION

if TYPE_CHECKING:
    from specgap.audit.auditor import Auditor
    from specgap.obligations.model import Card, Obligation

DONE = {"record": "recorded", "state": "stated", "dismiss": "dismissed", "add-test": "added a test for"}


@click.command()
@click.argument("action", type=click.Choice(list(DONE)))
@click.argument("key", metavar="ID")
@options.path
@click.option("--reason", help="For dismiss: why no test need enforce it.")
@options.tasks
@options.form("text", "json")
@options.repos
def obligation(
    action: str, key: str, path: Path, reason: str | None, ids: tuple[str, ...], form: str, repos: Path | None
) -> None:
    """Record, state or dismiss an obligation, or add its test.

    ID is the one that preflight shows. PATH is a task, a folder of tasks or a data set.

    \b
    record    Write it in specgap.toml.
    state     Add its sentence to the task's text.
    dismiss   Write in specgap.toml that it needs no test, with the --reason.
    add-test  Add the counterexample that assure found to the task's tests.
    """
    from specgap.obligations.kept import with_kept_verdicts
    from specgap.repair import obligations as repair
    from specgap.repair.counterexamples import add_tests
    from specgap.repair.edit import save
    from specgap.trees.files import Files

    if (action == "dismiss") != (reason is not None):
        raise click.UsageError("dismiss needs --reason, and nothing else takes it.")
    auditor, card, found = _only(key, path, ids, repos)
    report, notes = card.report, list[str]()
    if action == "add-test":
        kept = [each for each in with_kept_verdicts(auditor, card).obligations if each.id == key]
        edits, tests, notes = add_tests(auditor.source, repos, kept, Files())
        if not tests:
            raise SpecgapError(
                f"no counterexample to `{key}` is known for the present code; run `specgap assure`"
            )
    elif action == "dismiss":
        edits = [repair.dismiss(report, found, reason or "", Files())]
    else:
        edits = [repair.state(report, found) if action == "state" else repair.record(report, found, Files())]
    files = [edit.file for edit in edits if edit.file]
    for file, edit in zip(files, edits, strict=True):
        save(file, edit.old, edit.new)
    if form == "json":
        changed = list(map(str, files))
        show_json({"version": VERSION, "id": report.id, "obligation": key, "files": changed, "notes": notes})
    else:
        show([f"{', '.join(str(Place(file)) for file in files)}: {DONE[action]} `{key}`", *notes])


def _only(key: str, path: Path, ids: Sequence[str], repos: Path | None) -> "tuple[Auditor, Card, Obligation]":
    from specgap.obligations.preflight import Preflight

    cards, found = [], []
    for auditor in auditors(chosen_sources([path], ids), repos):
        cards.append(Preflight(auditor).run(auditor.run()))
        found += [(auditor, cards[-1], each) for each in cards[-1].obligations if each.id == key]
    if found[1:]:
        tasks = ", ".join(card.report.id for _, card, _ in found)
        raise SpecgapError(f"`{key}` is an obligation of {tasks}; choose with --task")
    if not found and complain_of_errors(card.report for card in cards):
        raise SystemExit(FAILED)
    if not found:
        raise unknown_obligation(key, cards)
    return found[0]
