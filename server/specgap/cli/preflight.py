"""`specgap preflight`"""

from pathlib import Path

import click

from specgap.cli import cards, options
from specgap.cli.check import check_destinations
from specgap.cli.common import auditors, chosen_sources


@click.command()
@options.paths
@options.tasks
@cards.form
@cards.output
@options.repos
def preflight(
    paths: tuple[Path, ...], ids: tuple[str, ...], form: str, output: Path, repos: Path | None
) -> None:
    """List obligations and the tests that enforce them. Runs nothing.

    Exits with 0 if there is nothing to mend, 1 if no test enforces a stated obligation, and 2 if a task could
    not be read.
    """
    from specgap.obligations.preflight import Preflight
    from specgap.report.cards.deck import Deck

    sources = chosen_sources(paths, ids)
    check_destinations([output], sources)
    done = []
    for auditor in auditors(sources, repos):
        done.append(Preflight(auditor).run(auditor.run()))
        cards.show_early(Deck(done), form, output)
    cards.finish(Deck(done), form, output)
