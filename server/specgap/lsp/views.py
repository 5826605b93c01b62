"""Read-only views of test code that exists only in a patch or a commit."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from lsprotocol import types

from specgap.audit.entries import Room
from specgap.lsp.desk import Packed, TestFiles
from specgap.lsp.mapper import Mapper, lines_of
from specgap.model import Excerpt, Place, Report
from specgap.positions import Lines
from specgap.repair.edit import write_atomically
from specgap.tasks.repositories import cache_folder
from specgap.trees.tree import decode

SCHEME = "specgap:/"
ID_LENGTH = 12
MOST_BYTES = 64 << 20
READ_ONLY = 0o444


class Views:
    """A view is a `specgap:` document for a client that can ask for one, and otherwise a file in the cache.

    Its name holds the id of its content, so that an editor never shows an old one in a new one's place.
    """

    def __init__(self, are_virtual: bool) -> None:
        self.are_virtual = are_virtual
        self._files: dict[Path, TestFiles] = {}

    @cached_property
    def _room(self) -> Room:
        return Room(cache_folder().absolute() / "views", MOST_BYTES)

    def remember(self, home: Path, files: TestFiles) -> None:
        if files:
            self._files[home] = files
        else:
            self._files.pop(home, None)

    def locations(self, report: Report, uses: Iterable[Excerpt], mapper: Mapper) -> list[types.Location]:
        files = self._files.get(report.home, {})
        found = []
        for use in uses:
            if isinstance(file := files.get(use.path), Path):
                found.append(mapper.location(Place(file, use.span)))
            elif file:
                uri, lines = self._view(file, use.path)
                found.append(types.Location(uri, mapper.range_in(lines, use.span)))
        return found

    def content(self, uri: str) -> str | None:
        content_id, _, path = unquote(uri.removeprefix(SCHEME)).partition("/")
        for files in self._files.values():
            if isinstance(file := files.get(path), Packed) and file.content_id[:ID_LENGTH] == content_id:
                return decode(_unpacked(file))
        return None

    def _view(self, packed: Packed, path: str) -> tuple[str, Lines]:
        name, data = f"{packed.content_id[:ID_LENGTH]}/{path}", _unpacked(packed)
        if self.are_virtual:
            return SCHEME + quote(name), lines_of(data)
        if (file := self._room.folder / name).exists():
            with suppress(OSError):
                os.utime(file)
        else:
            self._room.take(len(data))
            write_atomically(file, data)
            file.chmod(READ_ONLY)
        return file.as_uri(), lines_of(data)


@lru_cache(maxsize=8)
def _unpacked(file: Packed) -> bytes:
    return zlib.decompress(file.compressed)
