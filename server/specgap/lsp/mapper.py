"""The one place where paths, positions and edits become the protocol's, and back."""

import contextlib
import os
from collections.abc import Mapping
from copy import copy
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from lsprotocol import types
from pygls.uris import to_fs_path

from specgap.lsp.buffers import Buffer
from specgap.model import Place, Span, SpecgapError
from specgap.positions import Lines, differing
from specgap.repair.edit import Edit
from specgap.trees.files import Files, absolute
from specgap.trees.tree import decode

UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return _as_stored(absolute(Path(path))) if path else None


def _as_stored(path: Path) -> Path:
    """An accent is one character or two. macOS takes either in a name, and lists the one that it stores."""
    if str(path).isascii() or not path.name:
        return path
    folder, name = _as_stored(path.parent), path.name
    spellings = dict.fromkeys((name, normalize("NFC", name), normalize("NFD", name)))
    with contextlib.suppress(OSError):
        stored = os.listdir(folder) if len(spellings) > 1 else []  # noqa: PTH208
        name = next(filter(stored.__contains__, spellings), name)
    return folder / name


@lru_cache(maxsize=8)
def lines_of(data: bytes) -> Lines:
    """Each keystroke in a text converts positions in the same few test files."""
    return Lines(decode(data))


class Mapper:
    """Converts for one moment's buffers, in the encoding that the client counts columns in."""

    def __init__(self, encoding: str, buffers: Mapping[Path, Buffer]) -> None:
        self._codec, self._unit = UNITS[encoding]
        self._buffers = buffers
        self.files = Files({path: buffer.text for path, buffer in buffers.items()})
        self._lines: dict[Path, Lines] = {}

    def anew(self) -> "Mapper":
        """For the same buffers, and the disk as it is now."""
        mapper = copy(self)
        mapper.files, mapper._lines = self.files.untracked(), {}
        return mapper

    def uri(self, path: Path) -> str:
        """An open file keeps the client's own spelling."""
        return self._buffers[path].uri if path in self._buffers else path.as_uri()

    def version(self, path: Path) -> int | None:
        return self._buffers[path].version if path in self._buffers else None

    def is_unsaved(self, path: Path) -> bool:
        return path in self._buffers and self._buffers[path].is_unsaved

    def range(self, place: Place) -> types.Range:
        lines = self.lines(place.file)
        return self.range_in(lines, place.span or lines.whole_line(1))

    def location(self, place: Place) -> types.Location:
        return types.Location(self.uri(place.file), self.range(place))

    def span(self, path: Path, stretch: types.Range) -> Span:
        lines = self.lines(path)
        return Span(*self._position(lines, stretch.start), *self._position(lines, stretch.end))

    def text_edit(self, edit: Edit) -> types.TextEdit:
        """Only the stretch that differs, so that the cursor and the undo history stay useful."""
        start, end, replacement = differing(edit.old, edit.new)
        lines = Lines(edit.old)
        return types.TextEdit(self.range_in(lines, lines.span(start, end)), replacement)

    def lines(self, path: Path) -> Lines:
        if path not in self._lines:
            try:
                self._lines[path] = lines_of(self.files.read(path) or b"")
            except SpecgapError:
                self._lines[path] = Lines("")
        return self._lines[path]

    def range_in(self, lines: Lines, span: Span) -> types.Range:
        def position(line: int, column: int) -> types.Position:
            before = lines.line(line)[: column - 1].encode(self._codec, errors="replace")
            return types.Position(line - 1, len(before) // self._unit)

        return types.Range(position(span.line, span.column), position(span.end_line, span.end_column))

    def _position(self, lines: Lines, position: types.Position) -> tuple[int, int]:
        before = lines.line(position.line + 1).encode(self._codec, errors="replace")[
            : position.character * self._unit
        ]
        return position.line + 1, len(before.decode(self._codec, errors="ignore")) + 1
