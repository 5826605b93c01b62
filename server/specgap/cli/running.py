"""The options of the commands that run a task's code."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from specgap.cli import options
from specgap.report.control import printable

if TYPE_CHECKING:
    from specgap.runs.options import Options

EXISTING = click.Path(path_type=Path, exists=True)
FOLDER = click.Path(path_type=Path, file_okay=False)
LIMIT = click.IntRange(min=1)
SANDBOX = (
    click.option(
        "--setup", is_flag=True, help="Download the dependencies first. Only this uses the network."
    ),
    click.option(
        "--runner",
        type=click.Choice(["bubblewrap", "docker"]),
        help="The sandbox: bubblewrap (the default), or the task's own Docker image.",
    ),
    click.option("--no-sandbox", is_flag=True, help="Run the task's code with all your rights."),
    click.option("--image", metavar="NAME", help="The image for --runner docker."),
    click.option("--python", type=options.PATH, metavar="FILE", help="The interpreter for Python tests."),
    click.option(
        "--mount", type=EXISTING, multiple=True, metavar="DIR", help="Let the sandbox read this too."
    ),
    click.option("--timeout", type=LIMIT, metavar="SECONDS", help="The limit for each command."),
    click.option("--memory", type=LIMIT, metavar="MIB", help="The limit for each command."),
    click.option(
        "--changed-tests", is_flag=True, help="Count only the tests in files that the task changes."
    ),
)


def sandbox_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command is given them as one argument, `choices`.

    One that has a flag `--run` needs no sandbox without it, and is then given None.
    """

    @functools.wraps(command)
    def with_choices(
        *,
        setup: bool,
        runner: Literal["bubblewrap", "docker"] | None,
        no_sandbox: bool,
        image: str | None,
        python: Path | None,
        mount: tuple[Path, ...],
        timeout: int | None,
        memory: int | None,
        changed_tests: bool,
        **rest: Any,
    ) -> None:
        if rest.get("run") is False:
            return command(choices=None, **rest)
        from specgap.runs.bench import sandbox_for
        from specgap.runs.options import Options

        if no_sandbox and runner:
            raise click.UsageError("--no-sandbox cannot go with --runner.")
        if image and runner != "docker":
            raise click.UsageError("--image needs --runner docker.")
        if runner == "docker" and (setup or python or mount):
            raise click.UsageError("--setup, --python and --mount cannot go with --runner docker.")
        sandbox = runner or "bubblewrap"
        choices = Options(
            "none" if no_sandbox else sandbox, setup, python, mount, image, timeout, memory, changed_tests
        )
        if sandbox != "docker":
            sandbox_for(choices)
        return command(choices=choices, **rest)

    return functools.reduce(lambda inner, option: option(inner), reversed(SANDBOX), with_choices)


def arguments_for(choices: "Options") -> list[str]:
    """The options that make the same run again, from any folder, once it has been set up."""
    python = choices.python
    valued = [
        ("--runner", choices.sandbox == "docker" and "docker"),
        ("--image", choices.image),
        ("--python", python.absolute() if python and python.parts[1:] else python),
        *(("--mount", folder.absolute()) for folder in choices.shown),
        ("--timeout", choices.timeout),
        ("--memory", choices.memory),
    ]
    flags = {"--no-sandbox": choices.sandbox == "none", "--changed-tests": choices.changed_tests}
    return [
        *(word for option, value in valued if value for word in (option, str(value))),
        *(flag for flag, is_set in flags.items() if is_set),
    ]


def reporting(choices: "Options", task: str) -> "Options":
    return replace(choices, progress=lambda step: click.echo(printable(f"{task}: {step}"), err=True))


def witness_name(task: str, subject: str) -> str:
    return re.sub(r"[^\w.-]+", "_", f"{task[-80:]}-{subject[:80]}", flags=re.ASCII)


def write_witness(file: Path, patch: str) -> None:
    from specgap.repair.edit import write_atomically

    write_atomically(file, patch.encode(errors="surrogateescape"))
