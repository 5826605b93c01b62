"""`specgap assure`"""

import hashlib
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from specgap.cli import cards, options, running
from specgap.cli.check import check_destinations
from specgap.cli.common import auditors, chosen_sources
from specgap.model import Place, SpecgapError
from specgap.report.control import printable

if TYPE_CHECKING:
    from specgap.obligations.model import Card
    from specgap.runs.options import Options
    from specgap.tasks.task import Source


@click.command()
@options.paths
@click.option(
    "--obligation", "chosen", multiple=True, metavar="ID", help="Only this obligation. May be repeated."
)
@options.tasks
@click.option(
    "--mutants",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many to run for each obligation.  [default: 4]",
)
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, max=86_400),
    metavar="N",
    help="How long each search for a counterexample may take.  [default: 5]",
)
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="For the searches.  [default: 0]")
@click.option(
    "--candidates",
    type=running.EXISTING,
    metavar="DIR",
    help="Measure false confidence on the solutions in this folder or predictions file.",
)
@click.option(
    "--witnesses",
    type=running.FOLDER,
    metavar="DIR",
    help="Write mutants and counterexamples to this folder.",
)
@click.option(
    "--mutant", type=running.EXISTING, metavar="PATCH", help="Try this mutant of the --obligation first."
)
@click.option(
    "--check", type=running.EXISTING, metavar="PATCH", help="Try this test of the --obligation first."
)
@click.option("--add-tests", is_flag=True, help="Add the counterexamples to the task's tests.")
@running.sandbox_options
@cards.form
@cards.output
@options.repos
def assure(
    paths: tuple[Path, ...],
    chosen: tuple[str, ...],
    ids: tuple[str, ...],
    mutants: int | None,
    seconds: float | None,
    seed: int | None,
    candidates: Path | None,
    witnesses: Path | None,
    mutant: Path | None,
    check: Path | None,
    add_tests: bool,
    choices: "Options",
    form: str,
    output: Path,
    repos: Path | None,
) -> None:
    """Test whether the tests enforce each obligation, with mutants in a sandbox.

    Exits with 0 if there is nothing to mend, 1 if an obligation is unenforced or a warning of preflight still
    stands, and 2 if a task could not be read or run.
    """
    from specgap.obligations import assure as assuring
    from specgap.obligations.kept import keep_verdicts
    from specgap.obligations.preflight import Preflight
    from specgap.obligations.witnesses.hunt import Budget
    from specgap.report.cards.deck import Deck

    if (mutant or check) and len(chosen) != 1:
        raise click.UsageError("--mutant and --check need one --obligation.")
    sources = chosen_sources(paths, ids)
    check_destinations([output], sources)
    if (mutant or check) and len(sources) != 1:
        raise SpecgapError("a mutant or check is for one task; choose it with --task")
    usual = Budget()
    budget = Budget(
        usual.mutants if mutants is None else mutants,
        usual.seconds if seconds is None else seconds,
        usual.seed if seed is None else seed,
    )
    again = [*running.arguments_for(choices), *(("--repos", str(repos.absolute())) if repos else ())]
    done: list[Card] = []
    replays: dict[tuple[object, str], str] = {}
    deck = Deck(done, budget, chosen, replays)
    for auditor, folder in zip(auditors(sources, repos), _candidates_for(sources, candidates), strict=True):
        card = Preflight(auditor).run(auditor.run())
        if chosen and not card.report.errors and not deck.shown(card):
            if len(sources) == 1:
                raise cards.unknown_obligation(chosen[0], [card])
            continue
        if mutant or check:
            card = _with_authors(card, chosen[0], mutant, check)
        try:
            if not card.report.errors:
                card = assuring.assure(
                    auditor,
                    card,
                    running.reporting(choices, card.report.id),
                    budget,
                    lambda obligation: not chosen or obligation.id in chosen,
                    folder,
                )
                keep_verdicts(auditor, card)
        except SpecgapError as error:
            card = replace(card, report=replace(card.report, errors=(error,)))
        done.append(card)
        replays.update(_replays(card, witnesses, again))
        cards.show_early(deck, form, output)
        if add_tests:
            _add_tests(auditor.source, repos, card)
    missing = set(chosen).difference(each.id for card in done for each in card.obligations)
    if missing and not any(card.report.errors for card in done):
        raise cards.unknown_obligation(min(missing), done)
    cards.finish(deck, form, output)


def _candidates_for(sources: "list[Source]", folder: Path | None) -> list[Path | None]:
    """Where tasks have folders of their own, one that has none must not take the others' for models."""
    from specgap.obligations.candidates.stored import own_folder
    from specgap.tasks.discovery import id_of

    has_own = [bool(folder and own_folder(folder, id_of(source))) for source in sources]
    return [folder if each else None for each in has_own] if any(has_own) else [folder] * len(sources)


def _add_tests(source: "Source", repos: Path | None, card: "Card") -> None:
    """A task whose tests cannot be edited does not hold up the others."""
    from specgap.repair.counterexamples import add_tests, counterexample_of
    from specgap.repair.edit import save
    from specgap.trees.files import Files

    if not any(map(counterexample_of, card.obligations)):
        return
    try:
        edits, tests, notes = add_tests(source, repos, card.obligations, Files())
        for edit in edits:
            if edit.file:
                save(edit.file, edit.old, edit.new)
    except SpecgapError as error:
        tests, notes = [], [f"No test was added: {error}"]
    for line in (*(f"Added `{test}`" for test in tests), *notes):
        click.echo(printable(f"{card.report.id}: {line}"), err=True)


def _with_authors(card: "Card", key: str, mutant: Path | None, check: Path | None) -> "Card":
    """As if the manifest gave the obligation this mutant and check."""
    from specgap.tasks.task import Recorded
    from specgap.trees.files import absolute

    obligations = []
    for each in card.obligations:
        old = each.recorded or Recorded(each.text, Place(card.report.manifest))
        recorded = replace(
            old,
            mutant=absolute(mutant) if mutant else old.mutant,
            check=absolute(check) if check else old.check,
            dismissed=None,
        )
        obligations.append(replace(each, recorded=recorded) if each.id == key else each)
    return replace(card, obligations=tuple(obligations))


def _replays(
    card: "Card", witnesses: Path | None, again: list[str]
) -> Iterator[tuple[tuple[object, str], str]]:
    """Writes the patches that the commands name: to the cache, by their content, unless told where."""
    from specgap.audit.entries import prune
    from specgap.runs.kept import MOST_BYTES
    from specgap.tasks.repositories import cache_folder

    report, taken = card.report, set[str]()
    folder = (witnesses or cache_folder() / "witnesses").absolute()
    if not witnesses:
        prune(folder, MOST_BYTES)
    for each in card.obligations:
        if not (each.verdict and each.verdict.survivor):
            continue
        example = each.verdict.counterexample
        patches = {"mutant": each.verdict.survivor.patch, **({"check": example.patch} if example else {})}
        digest = hashlib.sha256(ascii(patches).encode()).hexdigest()[:12]
        name = running.witness_name(report.id, each.id) if witnesses else digest
        name = f"{name}-{digest}" if name in taken else name
        taken.add(name)
        words = ["specgap", "assure", str(report.home), *(("--task", report.id) if report.record else ())]
        words += ["--obligation", each.id, "--mutants", "1"]
        for part, patch in patches.items():
            running.write_witness(folder / f"{name}.{part}.patch", patch)
            words += [f"--{part}", str(folder / f"{name}.{part}.patch")]
        if example:
            yield (report.key, each.id), shlex.join([*words, *again])
