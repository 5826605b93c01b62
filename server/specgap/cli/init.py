"""`specgap init`"""

from pathlib import Path
from typing import Annotated

import typer

from specgap.cli.common import Format, Repos, TextOrJson, show, show_json
from specgap.model import Place
from specgap.report.data import VERSION


def init(
    folder: Annotated[Path, typer.Argument(help="Where the task's own files go.")] = Path(),
    base: Annotated[
        str | None,
        typer.Option(help="The revision that the solver starts from.  [default: HEAD]", metavar="REV"),
    ] = None,
    commit: Annotated[
        str | None,
        typer.Option(help="A commit with the tests and solution. Its parent is the base.", metavar="REV"),
    ] = None,
    repo: Annotated[
        str | None,
        typer.Option(
            help="A path or owner/name.  [default: the checkout that holds the folder, else this one]"
        ),
    ] = None,
    form: TextOrJson = Format.text,
    repos: Repos = None,
) -> None:
    """Make a task of the changes in a checkout, or of a commit. No file is overwritten."""
    from specgap.repair.edit import write_atomically
    from specgap.tasks.scaffold import scaffold

    files = scaffold(folder, repo, base, commit, repos)
    for path, text in files.items():
        write_atomically(path, text.encode())
    if form is Format.json:
        show_json({"version": VERSION, "created": [str(path) for path in files]})
    else:
        where = "" if folder == Path() else f" {folder}"
        show(
            [
                *(f"Created {Place(path)}" for path in files),
                f"Describe the task in task.md, then run: specgap check{where}",
            ]
        )
