"""The command line. Only the command that runs is imported, so that it starts quickly."""

import signal
from functools import partial
from importlib import import_module
from typing import NoReturn

import click

from specgap.audit.workers import collect_seldom
from specgap.cli.common import FAILED, complain
from specgap.model import SpecgapError

NAMES = (
    *("assure", "check", "clone", "explain", "feedback", "fix", "init", "obligation", "preflight", "rescore"),
    *("server", "verify", "waive", "weigh"),
)


class _Commands(click.Group):
    """Each is the function of its own name in the module of that name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name click suggests the nearest of those that it has.
        for name in [cmd_name] if cmd_name in NAMES else NAMES:
            self.add_command(getattr(import_module(f"{__name__}.{name}"), name))
        return super().get_command(ctx, cmd_name)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="specgap", message="%(prog)s %(version)s")
@click.pass_context
def commands(context: click.Context) -> None:
    """Find the names that a coding task's hidden tests need and its text never states."""
    for number in () if context.invoked_subcommand == "server" else (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            context.call_on_close(partial(signal.signal, number, signal.signal(number, _stop)))


def _stop(number: int, frame: object) -> NoReturn:
    """Half-written files are removed on the way out, and the status is none that a finished run has."""
    raise SystemExit(128 + number)


def main() -> None:
    collect_seldom()
    try:
        commands(prog_name="specgap")
    except SpecgapError as error:
        complain(str(error))
        raise SystemExit(FAILED) from error
