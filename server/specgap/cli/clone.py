"""`specgap clone`"""

from collections import defaultdict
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
    from specgap.trees.repository import Repository

DEFAULT_HOST = "https://github.com"
SHOWN = 3

Commits = dict[tuple[str, ...], "Origin"]
"""Each commit, by all the names that it may have, and the origin of a task that needs it."""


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

    They go under --repos, $SPECGAP_REPOS or the cache. This is the only command that reaches a git remote.
    """
    from specgap.tasks.discovery import discover

    wanted, failed = _wanted(discover(paths or [Path()]))
    if mirror and Path(mirror).is_dir():
        mirror = str(Path(mirror).resolve())
    outcomes = []
    while wanted:
        # A repository that stands in for another comes first, as it passes on the commits that it lacks.
        name = min(wanted, key=lambda name: (not any(o.fallback for o in wanted[name].values()), name))
        commits = wanted.pop(name)
        stored = None if mirror else next((origin.url for origin in commits.values() if origin.url), None)
        outcomes.append(outcome := Outcome(name, stored or f"{(mirror or DEFAULT_HOST).rstrip('/')}/{name}"))
        try:
            for names, origin in _get(commits, outcome, repos, dry_run, bool(mirror)).items():
                wanted[origin.name][names] = origin
        except (SpecgapError, OSError) as error:
            outcome.status, outcome.error = "error", str(error)
            complain(f"{name}: {error}")
        if form == "text" and not outcome.error:
            is_wanted = outcome.status == "wanted"
            verb = f"would be got from {outcome.url} into" if is_wanted else f"{outcome.status} at"
            show([f"{name}: {verb} {outcome.path}"])
    if form == "json":
        show_json({"version": VERSION, "repositories": [asdict(outcome) for outcome in outcomes]})
    else:
        ready = sum(outcome.status not in ("wanted", "error") for outcome in outcomes)
        show([f"Repositories ready: {ready} of {len(outcomes)}"])
    raise SystemExit(FAILED if failed or any(outcome.error for outcome in outcomes) else CLEAN)


def _wanted(sources: Iterable["Source"]) -> tuple[dict[str, Commits], bool]:
    """The commits of each repository, and whether some task could not be read."""
    from specgap.trees.files import Files

    wanted: dict[str, Commits] = defaultdict(dict)
    failed = False
    for source in sources:
        try:
            if origin := source.origin(Files()):
                commits = wanted[origin.name]
                for names in [*zip(origin.revisions), *origin.tags] or [()]:
                    if origin.url or names not in commits:
                        commits[names] = origin
        except SpecgapError as error:
            complain(f"{error} [{source.default_id}]")
            failed = True
    return wanted, failed


def _get(commits: Commits, outcome: Outcome, repos: Path | None, dry_run: bool, is_mirrored: bool) -> Commits:
    """Returns the commits that are to be looked for in other repositories."""
    from specgap.tasks.repositories import is_repository, places_of
    from specgap.trees import remote
    from specgap.trees.repository import Repository

    places = list(places_of(outcome.name, repos))
    path = next(filter(is_repository, places), places[0])
    outcome.path = str(path)
    if not is_repository(path):
        outcome.status = "wanted" if dry_run else "cloned"
        if dry_run:
            return {}
        if path.exists() or path.is_symlink():
            raise SpecgapError("is in the way, and is not a repository", Place(path))
        remote.clone(outcome.url, path)
    repository = Repository(path)
    is_ours = remote.is_ours(repository)
    if is_ours and not is_mirrored:
        outcome.url = remote.address(repository)
    lacking = _lacking(commits, repository)
    for other in {origin.fallback for origin in lacking.values() if origin.fallback}:
        if there := next(filter(is_repository, places_of(other, repos)), None):
            absent = _lacking(lacking, Repository(there))
            lacking = {n: origin for n, origin in lacking.items() if n in absent or origin.fallback != other}
    if lacking and is_ours:
        if dry_run:
            outcome.status, outcome.missing = "wanted", [names[0] for names in lacking]
            return {}
        remote.fetch(repository, outcome.url, [name for names in lacking for name in names])
        outcome.status = "fetched" if outcome.status == "present" else outcome.status
        lacking = _lacking(lacking, repository)
    outcome.missing = [names[0] for names, origin in lacking.items() if not origin.fallback]
    if outcome.missing:
        lacks = f"{count(len(outcome.missing), 'commit')} ({', '.join(outcome.missing[:SHOWN])})"
        advice = next((origin.advice for origin in lacking.values() if origin.advice), None)
        advice = advice or (None if is_ours else "specgap did not clone it, so fetch them yourself")
        raise SpecgapError(
            f"{'the remote' if is_ours else path} lacks {lacks}{f'; {advice}' if advice else ''}"
        )
    return {
        names: origin._replace(name=origin.fallback, fallback=None)
        for names, origin in lacking.items()
        if origin.fallback
    }


def _lacking(commits: Commits, repository: "Repository") -> Commits:
    return {
        names: origin for names, origin in commits.items() if names and not any(map(repository.commit, names))
    }
