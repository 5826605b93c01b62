"""Rows in JSON: one a line, an array of them, or objects that take as many lines as they like."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Literal

from specgap.model import Place, Span, SpecgapError
from specgap.tasks.rows.containers.record import MAX_ROW_BYTES, Changes, Fields, too_long, too_many
from specgap.tasks.rows.containers.suffixes import JSON, LINES
from specgap.tasks.rows.containers.text import CHUNK_BYTES, Piece, TextRows, packed, unpacked
from specgap.tasks.rows.json_text import with_members
from specgap.tasks.rows.limits import MAX_VALUES, check_blanks, loads

LINE_SUFFIXES, SUFFIXES = LINES, JSON

TOKEN = re.compile(rb'(?s)"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[\[\]{}]')
SCALAR = re.compile(rb'(?s)"[^"\\]*+(?:\\.[^"\\]*+)*+\\?"?|.[^\s,\]]*')
STRAY = re.compile(rb"[^\r\n]*")
BETWEEN = re.compile(rb"[\s,]*")


@dataclass(frozen=True)
class JsonRows(TextRows):
    shape: Literal["lines", "array", "objects"] = "lines"

    @classmethod
    def of(cls, path: Path, head: bytes) -> "JsonRows":
        first, _, rest = head.lstrip().partition(b"\n")
        is_named_lines = path.name.lower().endswith(LINE_SUFFIXES)
        if re.match(rb"\s*\[\s*[{\]]" if is_named_lines else rb"\s*\[", head):
            return cls(path, "array")
        is_a_row_a_line = first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")
        has_other_layout = first.strip() == b"{" or b"}\r{" in first
        if is_a_row_a_line or (is_named_lines and not has_other_layout):
            return cls(path)
        return cls(path, "objects")

    def suffixes(self) -> tuple[str, ...]:
        return SUFFIXES

    def pieces(self, stream: IO[bytes]) -> Iterator[Piece]:
        return self._lines(stream) if self.shape == "lines" else self._values(stream)

    def parse(self, text: str) -> Fields:
        return parse_row(text)

    def edited(self, text: str, values: Fields) -> str:
        return with_members(text, values)

    def write(self, changes: Changes, output: Path, stream: IO[bytes]) -> None:
        was_lines, is_lines = (path.name.lower().endswith(LINE_SUFFIXES) for path in (self.path, output))
        if was_lines == is_lines:
            super().write(changes, output, stream)
            return
        with unpacked(self.path) as rows, packed(output, stream) as copy:
            copy.write(b"" if is_lines else b"[")
            for number, (data, _, line) in enumerate(self.pieces(rows), 1):
                if number in changes:
                    data = self.edited(data.decode(), changes[number]).encode()
                if is_lines:
                    # JSON has line ends only between its tokens.
                    copy.write(re.sub(rb"[\r\n]\s*", b" ", data.strip()) + b"\n")
                else:
                    self._check(data, line)
                    copy.write((b"\n" if number == 1 else b",\n") + data.strip())
            copy.write(b"" if is_lines else b"\n]\n")

    def _check(self, data: bytes, line: int) -> None:
        """One row that is not JSON would spoil a whole array."""
        try:
            self.fields(data)
        except SpecgapError as error:
            cause = f"{error.cause}, so it can be copied only into a .jsonl file"
            raise SpecgapError(cause, Place(self.path, Span(line, 1, line, 1))) from error

    def _lines(self, stream: IO[bytes]) -> Iterator[Piece]:
        offset, blanks = stream.tell(), 0
        for line, data in enumerate(iter(partial(stream.readline, MAX_ROW_BYTES + 1), b""), 1):
            if len(data) > MAX_ROW_BYTES:
                raise too_long(self.path, line)
            if data.isspace():
                check_blanks(self.path, blanks := blanks + 1)
            else:
                yield Piece(data, offset, line)
            offset += len(data)

    def _values(self, stream: IO[bytes]) -> Iterator[Piece]:
        """Values are told apart by their brackets alone, so that a fault inside one stays its own."""
        offset, line, at = stream.tell(), 1, 0
        data, has_more = b"", True
        is_opened = is_closed = self.shape != "array"
        while True:
            start = _end(BETWEEN, data, at)
            line += data.count(b"\n", at, start)
            at, mark = start, data[start : start + 1]
            if (mark == b"[" and not is_opened) or (mark == b"]" and not is_closed):
                at, is_opened, is_closed = at + 1, True, mark == b"]"
                continue
            is_stray = self.shape == "objects" and mark not in (b"{", b"[")
            end = _end(STRAY, data, at) if is_stray else _value_end(data, at)
            if end is None:
                raise too_many(self.path, line)
            if end - at > MAX_ROW_BYTES:
                raise too_long(self.path, line)
            if end == len(data) and has_more:
                more = stream.read(max(CHUNK_BYTES, len(data) - at))
                data, has_more, offset, at = data[at:] + more, bool(more), offset + at, 0
            elif not mark:
                break
            else:
                yield Piece(data[at:end], offset + at, line)
                line += data.count(b"\n", at, end)
                at = end
        if not is_closed:
            raise SpecgapError("not valid JSON: the file ends before its array does", Place(self.path))


def parse_row(text: str) -> Fields:
    """As Python reads it, since that is what wrote it: with `NaN` and lone surrogates."""
    try:
        row = loads(text)
    except json.JSONDecodeError as error:
        fault = error.msg.removesuffix(" at").partition(" (")[0]
        raise SpecgapError(f"malformed JSON: {fault} at character {error.pos + 1} of the row") from error
    except ValueError as error:
        raise SpecgapError(f"malformed JSON: {error}") from error
    if not isinstance(row, dict):
        raise SpecgapError("not a row: it is no JSON object")
    return row


def _value_end(data: bytes, start: int) -> int | None:
    """The end of the data, if the value does not end before it. None if it has too many parts."""
    if data[start : start + 1] not in (b"{", b"["):
        return _end(SCALAR, data, start)
    depth = 0
    tokens = TOKEN.finditer(data, start)
    for token in islice(tokens, MAX_VALUES):
        mark = data[token.start()]
        depth += (mark in b"[{") - (mark in b"]}")
        if not depth:
            return token.end()
    return None if next(tokens, None) else len(data)


def _end(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    found = pattern.match(data, start)
    return found.end() if found else start
