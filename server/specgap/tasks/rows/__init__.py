"""Data sets stored as rows. `containers/` knows how rows are stored, and `schema.py` what they mean."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from specgap.model import SpecgapError
from specgap.tasks.rows.containers import SUFFIXES, container_of, may_hold_rows
from specgap.tasks.rows.containers.record import Record, reading
from specgap.tasks.rows.limits import MOST_BAD_ROWS, PastLimit, check_rows
from specgap.tasks.rows.schema import audited_fields, has_tests
from specgap.tasks.rows.spill import Spill
from specgap.tasks.rows.task import RowTask, text_fields

__all__ = ["SUFFIXES", "RowTask", "lines_are_rows", "looks_like_rows", "read_rows", "row_of"]

SNIFFED_ROWS = 5
COUNTED_FROM = 20_000
"""A file that has so many rows is first gone through quickly, to see if it has too many."""


def looks_like_rows(path: Path) -> bool:
    """For files met in a folder, where most data is something else."""
    if not (path.name.lower().endswith(SUFFIXES) and path.is_file()):
        return False
    try:
        with reading(path):
            return may_hold_rows(path) and has_tests(islice(container_of(path).names(), SNIFFED_ROWS))
    except SpecgapError:
        # It may well be a data set, so reading it will say what is wrong.
        return True


def read_rows(path: Path) -> Iterator[RowTask]:
    """Where a file breaks off, the rows so far are followed by one failed task for the rest."""
    is_audited, spill = audited_fields(text_fields(path)), Spill()
    number = last_task = 0
    try:
        with reading(path):
            container = container_of(path)
            for number, record in enumerate(container.records(is_audited), 1):
                if number == COUNTED_FROM:
                    check_rows(path, container.count())
                yield RowTask.of(path, number, record, is_audited, spill)
                if isinstance(record.fields, dict) and has_tests([record.fields]):
                    last_task = number
                elif number - last_task == MOST_BAD_ROWS:
                    cause = (
                        f"the last {MOST_BAD_ROWS} rows were no tasks, so the rest of the file was not read"
                    )
                    raise SpecgapError(cause)
    except SpecgapError as error:
        if not number or isinstance(error, PastLimit):
            raise
        yield RowTask.rest(path, number + 1, error)


def lines_are_rows(lines: Iterable[str]) -> bool:
    """For the lines of a `.jsonl` file in an editor."""
    records = map(_record, islice(filter(str.strip, lines), SNIFFED_ROWS))
    return has_tests(record.fields for record in records if isinstance(record.fields, dict))


def row_of(path: Path, line: str) -> RowTask:
    """One such line, which need not be saved, as if it were the file's first."""
    return RowTask.of(path, 1, _record(line), bool, Spill())


def _record(line: str) -> Record:
    from specgap.tasks.rows.containers.json_rows import parse_row

    try:
        return Record(parse_row(line), 1)
    except SpecgapError as error:
        return Record(error, 1)
