"""What every container gives and takes."""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from specgap.model import Place, SpecgapError
from specgap.tasks.rows.limits import TOO_MANY_VALUES

MAX_ROW_BYTES = 64 << 20

MARK = "test_patch"
"""The one field that every schema has."""

Fields = dict[str, Any]
Changes = Mapping[int, Fields]
"""The new values of some fields, by the number of their row."""

Wanted = Callable[[str], bool]


class Stored(Protocol):
    """A row that can be had again."""

    def fields(self, path: Path) -> Fields: ...


class Record(NamedTuple):
    """One row, or why it is none. `stored` finds it again, if the container can seek."""

    fields: Fields | SpecgapError
    line: int | None = None
    stored: Stored | None = None


class Container(Protocol):
    def names(self) -> Iterator[list[str]]:
        """The names of the fields, for each row that can be read or once for all."""

    def count(self) -> int:
        """How many rows it has, told without reading them. It may stop once that is past the limit."""

    def records(self, wanted: Wanted) -> Iterator[Record]:
        """The fields that are not wanted may be None."""

    def write(self, changes: Changes, output: Path, stream: IO[bytes]) -> None:
        """A copy, in the form that the output's name asks for."""

    def suffixes(self) -> tuple[str, ...]:
        """How the name of a copy may end."""


@lru_cache(maxsize=256)
def plain_name(name: str) -> str:
    """A field's name, however a spreadsheet's header spells it."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def too_long(path: Path, line: int) -> SpecgapError:
    cause = f"the row at line {line} is larger than the limit of {MAX_ROW_BYTES >> 20} MiB"
    return SpecgapError(f"{cause}, so the rest of the file was not read", Place(path))


def too_many(path: Path, line: int) -> SpecgapError:
    cause = f"the row at line {line} {TOO_MANY_VALUES}"
    return SpecgapError(f"{cause}, so the rest of the file was not read", Place(path))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SpecgapError(f"cannot be read: {cause}", Place(path)) from error
