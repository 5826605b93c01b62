"""`specgap server`"""

from pathlib import Path

import click

from specgap.cli import options
from specgap.model import Confidence


@click.command()
@options.repos
@options.min_confidence
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Clients pass this by habit.")
def server(repos: Path | None, min_confidence: Confidence) -> None:
    """Run the language server on standard input and output."""
    from specgap.lsp.server import serve

    serve(repos, min_confidence)
