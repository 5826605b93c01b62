"""Finding tasks on disk: below the workspace's folders, and around its open files."""

from collections.abc import Collection, Iterator
from pathlib import Path

from specgap.tasks.discovery import enclosing_task, is_searched, scope_of, task_folders
from specgap.trees.files import Files


def scopes(reshaped: Collection[Path]) -> set[Path]:
    """The outermost folders in which tasks may have come or gone."""
    places = set(map(scope_of, reshaped))
    return {place for place in places if places.isdisjoint(place.parents)}


def below(places: set[Path], roots: Collection[Path], files: Files) -> Iterator[Path]:
    """The tasks at and below the places that a search from a root would find."""
    for root in roots:
        for place in {root} if not places.isdisjoint((root, *root.parents)) else places:
            if place.is_relative_to(root) and is_searched(place, root, _enclosing(place, files)):
                yield from (task.home for task in task_folders(place, files))


def around(path: Path, roots: Collection[Path], files: Files) -> Path | None:
    """The task that a file or a root is in. What looks like a task among another's tests is none."""
    homes = _enclosing(path, files)
    for home in homes:
        above = [root for root in roots if home.is_relative_to(root)]
        if not above or any(is_searched(home, root, homes) for root in above):
            return home
    return None


def _enclosing(path: Path, files: Files) -> list[Path]:
    task = enclosing_task(path, files)
    return [task.home, *_enclosing(task.home, files)] if task else []
