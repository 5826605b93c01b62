"""`specgap server`"""

from typing import Annotated

import typer

from specgap.cli.common import MinConfidence, Repos


def server(
    repos: Repos = None,
    min_confidence: MinConfidence = "likely",
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True, help="Clients pass this by habit.")] = True,
) -> None:
    """Run the language server on standard input and output."""
    from specgap.lsp.server import serve

    serve(repos, min_confidence)
