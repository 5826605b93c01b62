"""Rows in CSV, with any usual separator, below a header that may have a title above it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from specgap.model import SpecgapError
from specgap.tasks.rows.containers.record import MARK, MAX_ROW_BYTES, Fields, plain_name, too_long, too_many
from specgap.tasks.rows.containers.suffixes import CSV
from specgap.tasks.rows.containers.text import Piece, TextRows
from specgap.tasks.rows.limits import MAX_VALUES, check_blanks

SUFFIXES = CSV
SEPARATORS = ",;\t|"
TITLE_LINES = 20
SPREADSHEET_CELL = 32767
"""Excel cuts a cell at this length, without a word."""


@dataclass(frozen=True)
class CsvRows(TextRows):
    separator: str
    header: tuple[str, ...]
    header_line: int

    def suffixes(self) -> tuple[str, ...]:
        return SUFFIXES

    def names(self) -> Iterator[list[str]]:
        yield list(self.header)

    def pieces(self, stream: IO[bytes]) -> Iterator[Piece]:
        offset, line, size, values, blanks = stream.tell(), 1, 0, 0, 0
        # Latin-1 has a character for each byte, so a row in a wrong encoding stays that row's fault.
        text = io.TextIOWrapper(stream, "latin-1", newline="")
        taken: list[str] = []

        def lines() -> Iterator[str]:
            nonlocal size, values
            while more := text.readline(MAX_ROW_BYTES + 1):
                size += len(more)
                if size > MAX_ROW_BYTES:
                    raise too_long(self.path, line)
                values += 1 + more.count(self.separator)
                if values > MAX_VALUES:
                    raise too_many(self.path, line)
                taken.append(more)
                yield more if line > self.header_line else "\n"

        for cells in _reader(lines(), self.separator):
            if any(map(str.strip, cells)) and tuple(map(str.strip, cells)) != self.header:
                yield Piece("".join(taken).encode("latin-1"), offset, line)
            else:
                check_blanks(self.path, blanks := blanks + 1)
            offset, line, size, values = offset + size, line + len(taken), 0, 0
            taken.clear()

    def parse(self, text: str) -> Fields:
        try:
            cells = next(_reader(io.StringIO(text, newline=""), self.separator, strict=True))
        except csv.Error as error:
            raise SpecgapError(f"malformed CSV: {error}; a quote may be missing") from error
        if any(map(str.strip, cells[len(self.header) :])):
            raise SpecgapError(f"has {len(cells)} cells, and the header only {len(self.header)}")
        if MARK not in map(plain_name, self.header[: len(cells)]):
            raise SpecgapError(f"has only {len(cells)} of the header's {len(self.header)} cells")
        # A spreadsheet leaves out the empty cells at the end of a row.
        fields = dict.fromkeys(self.header, "") | dict(zip(self.header, cells, strict=False))
        for name, cell in fields.items():
            if len(cell) == SPREADSHEET_CELL:
                raise SpecgapError(f"`{name}` was cut at a spreadsheet's {SPREADSHEET_CELL} characters")
        return fields

    def edited(self, text: str, values: Fields) -> str:
        apart = re.escape(self.separator)
        cell = re.compile(rf'( *)("[^"]*+(?:""[^"]*+)*+"|[^{apart}\r\n]*){apart}?')
        cells, at = [], 0
        for name in self.header:
            found = cell.match(text, at)
            assert found
            written = found[2]
            if name in values:
                written = values[name]
                if found[2].startswith('"') or re.search(rf'^ |["\r\n{apart}]', written):
                    written = '"{}"'.format(written.replace('"', '""'))
            cells.append((found[1] + written, text[found.end(2) : found.end()]))
            at = found.end()
        last = max(number for number, name in enumerate(self.header) if name in values)
        ended = (cell + (self.separator if n < last else end) for n, (cell, end) in enumerate(cells))
        return "".join(ended) + text[at:]


def find_table(path: Path, head: bytes) -> CsvRows | None:
    for number, line in enumerate(re.split(rb"\r\n?|\n", head, maxsplit=TITLE_LINES)[:TITLE_LINES], 1):
        for separator in SEPARATORS:
            cells = next(_reader(iter([line.decode(errors="replace")]), separator), [])
            if len(cells) > 2 and MARK in map(plain_name, cells):
                return CsvRows(path, separator, tuple(map(str.strip, cells)), number)
    return None


def _reader(lines: Iterator[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
