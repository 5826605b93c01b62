"""The command line. Each command imports what it needs when it runs, so that the others start quickly."""

import sys
from typing import Annotated

import typer

from specgap.cli import check, explain, fix, init, server, waive
from specgap.cli.common import FAILED, complain
from specgap.model import SpecgapError

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (check.check, fix.fix, waive.waive, init.init, explain.explain, server.server):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"specgap {version('specgap')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Find the names that a coding task's hidden tests need and its text never states."""


def main() -> None:
    try:
        app(prog_name="specgap")
    except SpecgapError as error:
        complain(str(error))
        sys.exit(FAILED)
