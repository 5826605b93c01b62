"""Telling, from the first rows of a CSV file, its title from its header, and ids from results."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from specgap.model import SpecgapError
from specgap.scores.results.cells import FAILED, spelt
from specgap.scores.results.long import CANDIDATES, LABELS, TASKS, TESTS, columns_of, role_of

ID_HEADS = ("", "#", "id", "name", "row", "index", "number", "sample", "unnamed:_0", *CANDIDATES)
NUMBER = re.compile(r"\s*-?[\d.,]+\s*")
FEWEST_NUMBERED = 4
"""Fewer rows that start 0, 1, 2 are more likely to have a wrong result than to be numbered."""


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """Without the empty cells at its end."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)

    def unindexed(self) -> "Row":
        return Row(self.line, ["", *self.cells[1:]])

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells[: self.width]]


def below_title(rows: list[Row]) -> list[Row]:
    """A title is narrower than the table. If it has several cells, a header must follow it."""
    for number, row in enumerate(rows):
        wider = next((each for each in rows[number + 1 :] if each.width > row.width), None)
        if not (wider and is_header(row) and (row.width == 1 or _is_surely_header(wider))):
            return rows[number:]
    return rows


def is_header(row: Row) -> bool:
    """Tests may be numbered from 0, so a header can start like a row of results."""
    first, *rest = row.filled
    if not rest:
        return not spelt(first)
    if role_of(first) in ID_HEADS and (first or rest in (["0"], ["0", "1"])):
        return True
    results = sum(spelt(cell) >= FAILED for cell in rest)
    # The heading `passed` is spelt like a result.
    has_words = sum(not spelt(cell) for cell in rest) > results or (results == 1 and columns_of(row.filled))
    return bool(has_words) or _is_count(row.filled, 3) or _is_count(rest, 3)


def made_header(rows: Sequence[Row]) -> list[str]:
    """For a table without one, whose tests are numbered from 0."""
    width = min(len(rows[0].cells), max(row.width for row in rows))
    has_ids = _holds_ids([row.cells[0] for row in rows])
    return ["candidate"] * has_ids + [str(number) for number in range(width - has_ids)]


def is_indexed(header: Sequence[str], rows: Sequence[Row]) -> bool:
    """A data frame is saved with its rows' numbers in a first column that has no name."""
    has_ids = any(role_of(name) in CANDIDATES for name in header)
    return not header[0] and has_ids and _is_count([row.cells[0].strip() for row in rows], 2)


def id_column(header: Sequence[str], rows: Sequence[Row]) -> int | None:
    """The one called `candidate`, or else the first in use, if its name or its cells say so."""
    roles = list(map(role_of, header))
    if "candidate" in roles:
        return roles.index("candidate")
    for column, role in enumerate(roles):
        cells = [row.cells[column] for row in rows if column < len(row.cells)]
        if role in (*TASKS, *LABELS) or not (header[column] or any(map(str.strip, cells))):
            continue
        if role in ID_HEADS or (role not in TESTS and _holds_ids(cells)):
            return column
        if role in TESTS and _holds_ids(cells):
            raise SpecgapError("has a row for each test; give a row for each candidate")
        break
    if not set(roles).isdisjoint(TASKS):
        raise SpecgapError("has a column of tasks and none called `candidate`; give a row for each candidate")
    return None


def _is_surely_header(row: Row) -> bool:
    """Rather than a row of results with a fault in it."""
    first, *rest = row.filled
    has_results = any(spelt(cell) >= FAILED for cell in rest)
    return is_header(row) and (role_of(first) in ID_HEADS or not has_results or bool(columns_of(row.cells)))


def _holds_ids(cells: Sequence[str]) -> bool:
    words = [cell for cell in cells if not (spelt(cell) or NUMBER.fullmatch(cell))]
    return 2 * len(words) > len(cells) or _is_count([cell.strip() for cell in cells], FEWEST_NUMBERED)


def _is_count(cells: list[str], fewest: int) -> bool:
    """Whether they run 0, 1, 2 or 1, 2, 3."""
    counts = ([str(number) for number in range(start, start + len(cells))] for start in (0, 1))
    return len(cells) >= fewest and cells in counts
