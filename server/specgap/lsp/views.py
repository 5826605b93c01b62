"""Read-only views of test code that exists only in a patch or a commit."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from lsprotocol import types

from specgap.lsp.mapper import Mapper
from specgap.model import Excerpt, Place, Report
from specgap.positions import Lines
from specgap.repair.edit import write_atomically
from specgap.tasks.repositories import cache_folder
from specgap.trees.tree import Tree, decode

SCHEME = "specgap:/"
ID_LENGTH = 12
READ_ONLY = 0o444


class Views:
    """A view is a `specgap:` document for a client that can ask for one, and otherwise a file in the cache.

    Its name holds the id of its content, so that an editor never shows an old one in a new one's place.
    """

    def __init__(self, are_virtual: bool) -> None:
        self.are_virtual = are_virtual
        self._trees: dict[Path, Tree] = {}

    def remember(self, home: Path, tests: Tree | None) -> None:
        if tests:
            self._trees[home] = tests
        else:
            self._trees.pop(home, None)

    def locations(self, report: Report, uses: Iterable[Excerpt], mapper: Mapper) -> list[types.Location]:
        tree = self._trees.get(report.home)
        views: dict[str, tuple[str, Lines]] = {}
        found = []
        for use in uses:
            if tree and (file := tree.file(use.path)):
                found.append(mapper.location(Place(file, use.span)))
            elif tree:
                if use.path not in views:
                    views[use.path] = self._view(tree, use.path)
                uri, lines = views[use.path]
                found.append(types.Location(uri, mapper.range_in(lines, use.span)))
        return found

    def content(self, uri: str) -> str | None:
        content_id, _, path = unquote(uri.removeprefix(SCHEME)).partition("/")
        for tree in list(self._trees.values()):
            if (tree.content_id(path) or "")[:ID_LENGTH] == content_id:
                return decode(tree.read(path) or b"")
        return None

    def _view(self, tree: Tree, path: str) -> tuple[str, Lines]:
        name, data = f"{(tree.content_id(path) or '')[:ID_LENGTH]}/{path}", tree.read(path) or b""
        if self.are_virtual:
            return SCHEME + quote(name), Lines(decode(data))
        file = cache_folder().absolute() / "views" / name
        if not file.exists():
            write_atomically(file, data)
            file.chmod(READ_ONLY)
        return file.as_uri(), Lines(decode(data))
