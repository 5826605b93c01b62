"""A tree that remembers what was asked of it, to tell whether a result still holds on another tree."""

from specgap.trees.tree import Listing, Suffix, Tree


class RecordingTree(Tree):
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._ids: dict[str, str | None] = {}
        self._folder_ids: dict[str, str] = {}
        self._listings: dict[str, Listing] = {}
        self._searches: dict[tuple[frozenset[str], Suffix], tuple[str, ...]] = {}

    def content_id(self, path: str) -> str | None:
        if path not in self._ids:
            self._ids[path] = self._tree.content_id(path)
        return self._ids[path]

    def folder_id(self, folder: str) -> str | None:
        """A reader that gets none looks inside instead, so that is not noted."""
        if found := self._tree.folder_id(folder):
            self._folder_ids[folder] = found
        return found

    def read(self, path: str) -> bytes | None:
        return None if self.content_id(path) is None else self._tree.read(path)

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = self._tree.listing(folder)
        return self._listings[folder]

    def search(self, words: frozenset[str], suffix: Suffix) -> tuple[str, ...]:
        if (words, suffix) not in self._searches:
            self._searches[words, suffix] = self._tree.search(words, suffix)
        return self._searches[words, suffix]

    def move_to(self, tree: Tree) -> bool:
        """Read that tree from now on, if every answer so far, failed look-ups too, is the same in it."""
        agrees = tree is self._tree or (
            all(tree.content_id(path) == answer for path, answer in self._ids.items())
            and all(tree.folder_id(folder) == answer for folder, answer in self._folder_ids.items())
            and all(tree.listing(folder) == answer for folder, answer in self._listings.items())
            and all(tree.search(*query) == answer for query, answer in self._searches.items())
        )
        if agrees:
            self._tree = tree
        return agrees
