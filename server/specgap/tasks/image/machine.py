"""A container's files, as far as they can be told. Paths start at its root, with no leading slash."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from specgap.languages import language_of
from specgap.model import Place, SpecgapError
from specgap.tasks.image.trees import Empty, Moved, below
from specgap.trees.limits import MAX_DEPTH, TOO_DEEP, Budget
from specgap.trees.overlay import Change, Overlay
from specgap.trees.tree import Tree, ancestors, join, parent

MOST_FILES = 200_000
MOST_STEPS = 3_000_000


class Doubt(NamedTuple):
    """Something wrote at or below the path, and what it wrote cannot be told."""

    path: str
    cause: str
    place: Place
    is_patch: bool = False


class Clone(NamedTuple):
    folder: str
    url: str
    place: Place
    revision: str | None = None


@dataclass
class Machine:
    """`files` lie over the tree that is mounted at a folder."""

    cwd: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    files: dict[str, Tree | None] = field(default_factory=dict)
    folders: set[str] = field(default_factory=lambda: {"", "tmp", "root", "home", "opt"})
    clones: list[Clone] = field(default_factory=list)
    mount: tuple[str, Tree] | None = None
    doubts: list[Doubt] = field(default_factory=list)
    installed: set[str] = field(default_factory=set)
    """The words given to pip and its like."""
    budget: Budget = field(default_factory=lambda: Budget(MOST_STEPS, "reading the task's scripts"))
    """Its forks share it."""

    def fork(self) -> "Machine":
        parts = ("variables", "files", "folders", "clones", "doubts", "installed")
        self.budget.spend(sum(len(getattr(self, name)) for name in parts) // 10)
        return replace(self, **{name: getattr(self, name).copy() for name in parts})

    def path(self, word: str) -> str:
        word = f"/root{word[1:]}" if word.partition("/")[0] == "~" else word
        self.budget.spend(0, len(self.cwd))
        return posixpath.normpath(posixpath.join("/", self.cwd, word)).lstrip("/")

    def tree(self, folder: str = "") -> Tree:
        """The files at and below a folder, as they are now."""
        lower: Tree = Empty()
        if self.mount:
            at, mounted = self.mount
            lower = mounted if at == folder else Moved(Moved(mounted, "", at), folder, "")
        change = self.change(folder)
        return Overlay(lower, change) if change else lower

    def change(self, folder: str, since: "Machine | None" = None) -> Change:
        old = since.files if since else {}
        self.budget.spend(len(self.files))
        return {
            rest: tree and Moved(tree, path, rest)
            for path, tree in self.files.items()
            if (rest := below(path, folder)) and (path not in old or old[path] is not tree)
        }

    def holder(self, path: str) -> Tree | None:
        """The tree that has a file at this path."""
        if path in self.files:
            return self.files[path]
        if self.mount and (rest := below(path, self.mount[0])) and self.mount[1].has(rest):
            return Moved(self.mount[1], rest, path)
        return None

    def is_folder(self, path: str) -> bool:
        if path in self.folders:
            return True
        rest = below(path, self.mount[0]) if self.mount else None
        return bool(self.mount and rest is not None and (not rest or any(self.mount[1].listing(rest))))

    def make_folder(self, path: str) -> None:
        if path.count("/") >= MAX_DEPTH:
            raise SpecgapError(f"a folder that a script makes {TOO_DEEP}")
        while path not in self.folders:
            self.folders.add(path)
            path = parent(path)

    def write(self, path: str, tree: Tree, inner: str) -> None:
        if len(self.files) > MOST_FILES:
            raise SpecgapError(f"the task's scripts make more than {MOST_FILES} files")
        self.budget.spend(1, len(path))
        # A copy of a copy would otherwise lie behind all the trees that it passed through.
        while isinstance(tree, Overlay):
            lower, change = tree.parts
            tree = change.get(inner) or lower
        self.files[path] = Moved(tree, inner, path)
        self.make_folder(parent(path))

    def copy(self, tree: Tree, folder: str, to: str) -> None:
        """Put what a folder of the tree holds into a folder."""
        for path in list(tree.walk(folder)):
            self.write(join(to, below(path, folder) or ""), tree, path)

    def remove(self, path: str) -> None:
        inside = self.tree().walk(path) if path and self.is_folder(path) else [path]
        self.files.update(dict.fromkeys(filter(self.holder, list(inside))))
        self.doubts = [doubt for doubt in self.doubts if below(doubt.path, path) is None]

    def doubt_about(self, folder: str) -> Doubt | None:
        """The first doubt that may concern the code in a folder."""
        return next((doubt for doubt in self.doubts if _concerns(doubt.path, folder)), None)


def matching(tree: Tree, pattern: str) -> Iterator[tuple[str, bool]]:
    """The paths that a glob names, and whether each is a folder."""
    found = [("", True)]
    for part in filter(None, pattern.split("/")):
        if part == "**":
            inside = (path for folder, is_folder in found if is_folder for path in tree.walk(folder))
            tops = {folder for folder, _ in found}
            folders = {above for path in inside for above in ancestors(parent(path))}
            found = [(path, True) for path in sorted(folders) if not tops.isdisjoint(ancestors(path))]
            continue
        listings = [(folder, tree.listing(folder)) for folder, is_folder in found if is_folder]
        found = [
            (join(folder, name), is_folder)
            for folder, listing in listings
            for names, is_folder in ((listing.files, False), (listing.folders, True))
            for name in names
            if name == part or fnmatchcase(name, part)
        ]
    return iter(found)


def _concerns(path: str, folder: str) -> bool:
    name = path.rpartition("/")[2]
    is_data = "." in name and not language_of(path) and "$" not in name
    return below(folder, path) is not None or (below(path, folder) is not None and not is_data)
