"""Results in CSV, as programs write it and as spreadsheets save it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO

from specgap.model import SpecgapError, placed
from specgap.scores.results.cells import ABSENT, FAILED, cell_of, id_of, spelt
from specgap.scores.results.layout import Row, below_title, id_column, is_header, is_indexed, made_header
from specgap.scores.results.long import LABELS, TASKS, columns_of, read_long, role_of
from specgap.scores.results.tally import Source, Tally
from specgap.tasks.rows.containers.csv_rows import SEPARATORS, TITLE_LINES
from specgap.tasks.rows.containers.record import MAX_ROW_BYTES, too_long
from specgap.tasks.rows.containers.text import unpacked

SAMPLE_ROWS = 2 * TITLE_LINES
MAX_COLUMNS = 1_000_000
"""Counted by the separators in a line, before the cells take memory."""


def read_csv(source: Source, tally: Tally) -> None:
    separator = max(SEPARATORS, key=lambda each: _fit(source, each))
    with unpacked(source.path) as stream:
        rows = _rows(stream, source, separator, strict=True)
        sample = below_title(list(islice(rows, SAMPLE_ROWS)))
        if not sample:
            raise SpecgapError("is empty, so it has no candidates")
        first, has_header = sample[0], is_header(sample[0])
        header = first.filled if has_header else made_header(sample)
        if has_header and is_indexed(header, sample[1:]):
            sample, rows = list(map(Row.unindexed, sample)), map(Row.unindexed, rows)
        body = (row for row in chain(sample, rows) if not (has_header and row.cells == first.cells))
        fitted = _fitted(body, len(header), source)
        with placed(source.at(first.line)):
            if has_header and len(sample) == 1:
                raise SpecgapError("has no candidates below its header")
            _check_names(header)
            if columns := columns_of(header):
                named = ((line, dict(zip(header, cells, strict=False))) for line, cells in fitted)
                read_long(named, columns, source, tally)
            else:
                ids = id_column(header, sample[has_header:])
                _read_wide(Row(first.line, header), ids, fitted, source, tally)


def _read_wide(header: Row, ids: int | None, rows: Iterable[Row], source: Source, tally: Tally) -> None:
    names = header.cells
    others = [(column, name) for column, name in enumerate(names) if column != ids]
    labels = next((column for column, name in others if role_of(name) in LABELS), None)
    tasks = next((column for column, name in others if role_of(name) in TASKS), None)
    tests = [column for column, name in others if name and column not in (labels, tasks)]
    unnamed = [column for column, name in others if not name]
    seen = set()
    for line, cells in rows:
        with placed(source.at(line)):
            task = source.name if tasks is None else id_of(cells[tasks], "the task")
            if task not in seen:
                seen.add(task)
                tally.new_sheet(task, source.at(header.line)).name_tests(names[column] for column in tests)
            sheet = tally.sheets[task]
            candidate = str(len(sheet.rows)) if ids is None else id_of(cells[ids], "the candidate")
            if stray := [column for column in unnamed if cells[column].strip()]:
                raise SpecgapError(f"column {stray[0] + 1} has a value, but no name in the header")
            results = bytes([spelt(cells[column]) for column in tests])
            if ABSENT in results:
                column = tests[results.index(ABSENT)]
                cell_of(cells[column], f"column {column + 1} (`{names[column]}`)")
            sheet.add_row(candidate, results)
            if labels is not None:
                sheet.label(candidate, cell_of(cells[labels], f"`{names[labels]}`"))


def _rows(stream: IO[bytes], source: Source, separator: str, strict: bool) -> Iterator[Row]:
    """Those that are not empty."""
    text = io.TextIOWrapper(stream, "utf-8", "surrogateescape", newline="")
    line = 1

    def lines() -> Iterator[str]:
        while more := text.readline(MAX_ROW_BYTES + 1):
            if len(more) > MAX_ROW_BYTES:
                raise too_long(source.path, line)
            if more.count(separator) > MAX_COLUMNS:
                raise SpecgapError(f"has more than the limit of {MAX_COLUMNS:,} columns", source.at(line))
            more.encode()
            yield more

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except UnicodeEncodeError as error:
        raise SpecgapError("is not UTF-8; save the file as UTF-8", source.at(line)) from error
    except csv.Error as error:
        if strict:
            raise SpecgapError(f"malformed CSV: {error}; a quote may be missing", source.at(line)) from error


def _fit(source: Source, separator: str) -> tuple[bool, int, int]:
    """In the first rows: whether it lays any result bare, how many rows it splits, and the results."""
    with unpacked(source.path) as stream:
        rows = list(islice(_rows(stream, source, separator, strict=False), SAMPLE_ROWS))
    results = sum(spelt(cell) >= FAILED for row in rows for cell in row.cells)
    return results > 0, sum(len(row.cells) > 1 for row in rows), results


def _check_names(names: Sequence[str]) -> None:
    first: dict[str, int] = {}
    for column, name in enumerate(names, 1):
        if name and first.setdefault(name, column) != column:
            raise SpecgapError(f"`{name}` is repeated, in columns {first[name]} and {column}")


def _fitted(rows: Iterable[Row], width: int, source: Source) -> Iterator[Row]:
    for row in rows:
        if len(row.cells) < width or (len(row.cells) > width and row.width > width):
            cells = len(row.cells) if len(row.cells) < width else row.width
            raise SpecgapError(
                f"is ragged: {cells} cells, and the first row has {width}", source.at(row.line)
            )
        yield row
