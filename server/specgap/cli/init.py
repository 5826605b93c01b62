"""`specgap init`"""

from pathlib import Path

import click

from specgap.cli import options
from specgap.cli.common import show, show_json
from specgap.model import Place
from specgap.report.data import VERSION


@click.command()
@click.argument("folder", type=options.PATH, default=Path())
@click.option("--base", metavar="REV", help="The revision that the solver starts from.  [default: HEAD]")
@click.option("--commit", metavar="REV", help="A commit with the tests and solution. Its parent is the base.")
@click.option(
    "--repo", help="A path or owner/name.  [default: the checkout that holds FOLDER, else this one]"
)
@options.form("text", "json")
@options.repos
def init(
    folder: Path, base: str | None, commit: str | None, repo: str | None, form: str, repos: Path | None
) -> None:
    """Make a task of a checkout's changes, or of a commit.

    The task's own files go in FOLDER, by default this one. No file is overwritten.
    """
    from specgap.repair.edit import write_atomically
    from specgap.tasks.scaffold import scaffold

    files = scaffold(folder, repo, base, commit, repos, Path.cwd())
    for path, text in files.items():
        write_atomically(path, text.encode())
    if form == "json":
        show_json({"version": VERSION, "created": [str(path) for path in files]})
    else:
        where = "" if folder == Path() else f" {folder}"
        show(
            [
                *(f"Created {Place(path)}" for path in files),
                f"Describe the task in task.md, then run: specgap check{where}",
            ]
        )
