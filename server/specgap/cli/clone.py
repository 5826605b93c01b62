"""`specgap clone`"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from specgap.cli import options
from specgap.cli.common import CLEAN, FAILED, complain, show, show_json
from specgap.model import Place, SpecgapError
from specgap.report.data import VERSION
from specgap.report.messages import count

if TYPE_CHECKING:
    from specgap.tasks.task import Origin, Source

DEFAULT_HOST = "https://github.com"
SHOWN = 3


@dataclass
class Outcome:
    name: str
    url: str
    path: str = ""
    status: Literal["present", "cloned", "fetched", "wanted", "error"] = "present"
    missing: list[str] = field(default_factory=list)
    error: str | None = None


@click.command()
@options.paths
@options.repos
@click.option(
    "--from",
    "mirror",
    metavar="URL",
    help="Clone URL/owner/name, rather than the address that the task gives or else GitHub's.",
)
@click.option("--dry-run", is_flag=True, help="List what is lacking and reach no remote.")
@options.form("text", "json")
def clone(paths: tuple[Path, ...], repos: Path | None, mirror: str | None, dry_run: bool, form: str) -> None:
    """Get the repositories that the tasks start from.

    They go under --repos, $SPECGAP_REPOS or the cache. This is the only command that reaches a remote.
    """
    from specgap.tasks.discovery import discover

    origins, failed = _origins(discover(paths or [Path()]))
    outcomes = []
    for origin in origins:
        url = (
            origin.url
            if origin.url and not mirror
            else f"{(mirror or DEFAULT_HOST).rstrip('/')}/{origin.name}"
        )
        outcomes.append(outcome := Outcome(origin.name, url))
        try:
            _get(origin, outcome, repos, dry_run)
        except (SpecgapError, OSError) as error:
            outcome.status, outcome.error = "error", str(error)
            complain(f"{origin.name}: {error}")
        if form == "text" and not outcome.error:
            verb = f"would be got from {url} into" if outcome.status == "wanted" else f"{outcome.status} at"
            show([f"{origin.name}: {verb} {outcome.path}"])
    if form == "json":
        show_json({"version": VERSION, "repositories": [asdict(outcome) for outcome in outcomes]})
    else:
        ready = sum(outcome.status not in ("wanted", "error") for outcome in outcomes)
        show([f"Repositories ready: {ready} of {len(outcomes)}"])
    raise SystemExit(FAILED if failed or any(outcome.error for outcome in outcomes) else CLEAN)


def _origins(sources: Iterable["Source"]) -> tuple[list["Origin"], bool]:
    """One for each repository, and whether some task could not be read."""
    from specgap.tasks.task import Origin
    from specgap.trees.files import Files

    revisions: dict[str, dict[str, None]] = {}
    urls: dict[str, str | None] = {}
    failed = False
    for source in sources:
        try:
            if origin := source.origin(Files()):
                revisions.setdefault(origin.name, {}).update(dict.fromkeys(origin.revisions))
                urls[origin.name] = urls.get(origin.name) or origin.url
        except SpecgapError as error:
            complain(f"{error} [{source.default_id}]")
            failed = True
    return [Origin(name, tuple(revisions[name]), urls[name]) for name in sorted(urls)], failed


def _get(origin: "Origin", outcome: Outcome, repos: Path | None, dry_run: bool) -> None:
    from specgap.tasks.repositories import is_repository, places_of
    from specgap.trees import remote
    from specgap.trees.repository import Repository

    places = list(places_of(origin.name, repos))
    path = next(filter(is_repository, places), places[0])
    outcome.path = str(path)
    if not is_repository(path):
        outcome.status = "wanted" if dry_run else "cloned"
        if dry_run:
            return
        if path.exists() or path.is_symlink():
            raise SpecgapError("is in the way, and is not a repository", Place(path))
        remote.clone(outcome.url, path)
    repository = Repository(path)
    outcome.missing = [revision for revision in origin.revisions if not repository.commit(revision)]
    is_ours = remote.is_ours(repository)
    if outcome.missing and is_ours:
        if dry_run:
            outcome.status = "wanted"
            return
        remote.fetch(repository, outcome.missing)
        outcome.status = "fetched" if outcome.status == "present" else outcome.status
        outcome.missing = [revision for revision in outcome.missing if not repository.commit(revision)]
    if outcome.missing:
        lacks = f"{count(len(outcome.missing), 'commit')} ({', '.join(outcome.missing[:SHOWN])})"
        advice = "" if is_ours else "; specgap did not clone it, so fetch them yourself"
        raise SpecgapError(f"{'the remote' if is_ours else path} lacks {lacks}{advice}")
