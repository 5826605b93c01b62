"""A folder on disk as a tree."""

import os
from pathlib import Path

from specgap.model import Place, Span, SpecgapError
from specgap.trees.files import Files
from specgap.trees.limits import MAX_DEPTH, TOO_DEEP
from specgap.trees.roots import is_gits, real
from specgap.trees.tree import Listing, Tree

NOT_CONTENT = frozenset({".git", "__pycache__", ".pytest_cache", ".DS_Store"})


class FolderTree(Tree):
    """Each file is read once, so the tree holds still. Links are followed only to files inside it."""

    def __init__(self, root: Path, files: Files) -> None:
        files.admit(root)
        self._root = root
        self._files = files.untracked()
        self._unsaved = [path.relative_to(root).parts for path in files.buffers if root in path.parents]
        self.unfollowed: list[Path] = []
        self._contents: dict[str, bytes | None] = {}
        self._ids: dict[str, str | None] = {}
        self._listings: dict[str, Listing] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self._contents:
            self._contents[path] = self._files.read(self._root / path) if self.has(path) else None
        return self._contents[path]

    def content_id(self, path: str) -> str | None:
        if path not in self._ids:
            self._ids[path] = super().content_id(path)
        return self._ids[path]

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            above, _, name = folder.rpartition("/")
            inside = not folder or name in self.listing(above).folders
            self._listings[folder] = self._list(folder) if inside else Listing()
        return self._listings[folder]

    def locate(self, path: str, span: Span) -> Place:
        return Place(self._root / path, span)

    def file(self, path: str) -> Path:
        return self._root / path

    def _list(self, folder: str) -> Listing:
        if folder.count("/") >= MAX_DEPTH:
            raise SpecgapError(f"a folder in it {TOO_DEEP}", Place(self._root / folder.partition("/")[0]))
        files: set[str] = set()
        folders: set[str] = set()
        for entry in self._entries(self._root / folder):
            if entry.is_dir(follow_symlinks=False):
                folders.add(entry.name)
            elif self._leads_inside(Path(entry)) if entry.is_symlink() else entry.is_file():
                files.add(entry.name)
            elif entry.is_symlink():
                self.unfollowed.append(Path(entry))
        here = Path(folder).parts
        for parts in self._unsaved:
            if len(parts) > len(here) and parts[: len(here)] == here:
                (files if len(parts) == len(here) + 1 else folders).add(parts[len(here)])
        return Listing(tuple(sorted(files - NOT_CONTENT)), tuple(sorted(folders - NOT_CONTENT)))

    def _leads_inside(self, link: Path) -> bool:
        target, root = real(link), real(self._root)
        return target.is_relative_to(root) and not is_gits(target.relative_to(root)) and link.is_file()

    @staticmethod
    def _entries(folder: Path) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(folder))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            raise SpecgapError(f"cannot be listed: {error.strerror}", Place(folder)) from error
