"""What the containers that are text share: each row is a stretch of a file that may be gzipped."""

import codecs
import gzip
import shutil
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple, cast

from specgap.model import Place, SpecgapError
from specgap.tasks.rows.containers.record import Changes, Fields, Record, Wanted, reading
from specgap.tasks.rows.limits import MAX_ROWS, MOST_BAD_ROWS, too_large, unpacked_limit

GZIP_START = b"\x1f\x8b"
GZIP_RATIO = 1032
"""The most that the format can pack into one byte."""
CHUNK_BYTES = 1 << 20


class Piece(NamedTuple):
    """The bytes of one row, and where they start in the unpacked file."""

    data: bytes
    offset: int
    line: int


@dataclass(frozen=True)
class TextRows(ABC):
    path: Path

    @abstractmethod
    def pieces(self, stream: IO[bytes]) -> Iterator[Piece]: ...

    @abstractmethod
    def parse(self, text: str) -> Fields: ...

    @abstractmethod
    def edited(self, text: str, values: Fields) -> str:
        """The row with these values, and every other character as it was."""

    def fields(self, data: bytes) -> Fields:
        try:
            return self.parse(data.decode())
        except UnicodeDecodeError as error:
            raise SpecgapError("not UTF-8; save the file as UTF-8") from error

    def names(self) -> Iterator[list[str]]:
        rows = islice(self.records(bool), MOST_BAD_ROWS)
        return (list(row.fields) for row in rows if isinstance(row.fields, dict))

    def count(self) -> int:
        rows = 0
        # Where the file breaks off, reading it says why.
        with unpacked(self.path) as stream, suppress(SpecgapError, EOFError, OSError, zlib.error):
            for _ in islice(self.pieces(stream), MAX_ROWS + 1):
                rows += 1
        return rows

    def records(self, wanted: Wanted) -> Iterator[Record]:
        with unpacked(self.path) as stream:
            can_seek = not isinstance(stream, gzip.GzipFile)
            if not can_seek:
                _check_unpacked(self.path)
            for data, offset, line in self.pieces(stream):
                stored = Stretch(self, offset, len(data), zlib.crc32(data)) if can_seek else None
                try:
                    yield Record(self.fields(data), line, stored)
                except SpecgapError as error:
                    yield Record(error, line)

    def write(self, changes: Changes, output: Path, stream: IO[bytes]) -> None:
        with unpacked(self.path) as rows, unpacked(self.path) as original, packed(output, stream) as copy:
            original.seek(0)
            for number, (data, offset, _) in enumerate(self.pieces(rows), 1):
                while between := original.read(min(offset - original.tell(), CHUNK_BYTES)):
                    copy.write(between)
                original.read(len(data))
                copy.write(
                    self.edited(data.decode(), changes[number]).encode() if number in changes else data
                )
            shutil.copyfileobj(original, copy)


@dataclass(frozen=True, slots=True)
class Stretch:
    container: TextRows
    offset: int
    size: int
    checksum: int

    def fields(self, path: Path) -> Fields:
        with reading(path), path.open("rb") as stream:
            stream.seek(self.offset)
            data = stream.read(self.size)
        if zlib.crc32(data) != self.checksum:
            raise SpecgapError("changed while it was being audited; run this again", Place(path))
        return self.container.fields(data)


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, from after its byte order mark."""
    with path.open("rb") as file:
        is_packed = file.peek().startswith(GZIP_START)
        with cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_packed else nullcontext(file) as stream:
            if stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
                stream.seek(0)
            yield stream


def _check_unpacked(path: Path) -> None:
    """The size that a gzipped file states is only that of its last part, less any multiple of 4 GiB."""
    limit = unpacked_limit(path)
    if GZIP_RATIO * path.stat().st_size > limit:
        with gzip.open(path) as stream, suppress(EOFError, OSError, zlib.error):
            if stream.seek(limit + 1) > limit:
                raise too_large(path)


def packed(output: Path, stream: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    """The same rows give the same bytes, so the header has neither a name nor a time."""
    if output.suffix.lower() != ".gz":
        return nullcontext(stream)
    return cast(IO[bytes], gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0))


def head_of(path: Path) -> bytes:
    with unpacked(path) as stream:
        return stream.read(CHUNK_BYTES)
