"""The command line. Each command imports what it needs when it runs, so that the others start quickly."""

import click

from specgap.cli import check, clone, explain, fix, init, server, waive
from specgap.cli.common import FAILED, complain
from specgap.model import SpecgapError


@click.group(
    commands=[check.check, fix.fix, waive.waive, init.init, clone.clone, explain.explain, server.server],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="specgap", message="%(prog)s %(version)s")
def commands() -> None:
    """Find the names that a coding task's hidden tests need and its text never states."""


def main() -> None:
    try:
        commands(prog_name="specgap")
    except SpecgapError as error:
        complain(str(error))
        raise SystemExit(FAILED) from error
