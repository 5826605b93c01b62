"""Data sets stored as rows. `containers/` knows how rows are stored, and `schema.py` what they mean."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from specgap.model import SpecgapError
from specgap.tasks.rows.containers import SUFFIXES, container_of, may_hold_rows
from specgap.tasks.rows.containers.record import reading
from specgap.tasks.rows.schema import audited_fields, has_tests
from specgap.tasks.rows.task import RowTask, text_fields

__all__ = ["SUFFIXES", "RowTask", "looks_like_rows", "read_rows"]

SNIFFED_ROWS = 5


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
    is_audited = audited_fields(text_fields(path))
    number = 0
    try:
        with reading(path):
            for number, record in enumerate(container_of(path).records(is_audited), 1):
                yield RowTask.of(path, number, record, is_audited)
    except SpecgapError as error:
        if not number:
            raise
        yield RowTask.rest(path, number + 1, error)
