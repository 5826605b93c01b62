"""Rows in Parquet and Arrow files, which take the `parquet` extra."""

import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

from specgap.model import Place, SpecgapError
from specgap.tasks.rows.containers.arrow_sizes import VALUE_BYTES, expanded_size, unpacked_size
from specgap.tasks.rows.containers.record import MAX_ROW_BYTES, Changes, Record, Wanted
from specgap.tasks.rows.containers.suffixes import ARROW, PARQUET
from specgap.tasks.rows.limits import PastLimit, check_nesting, check_rows, too_large, unpacked_limit

PARQUET_START = b"PAR1"
ARROW_FILE_START = b"ARROW1"
ARROW_STARTS = (ARROW_FILE_START, b"\xff\xff\xff\xff")
BATCH_ROWS = 32
MEASURED_ROWS = 1024
BUFFER_BYTES = 1 << 20


@dataclass(frozen=True)
class Parquet:
    path: Path

    def suffixes(self) -> tuple[str, ...]:
        return (PARQUET,)

    def names(self) -> Iterator[list[str]]:
        with self._open() as file:
            yield file.schema_arrow.names

    def count(self) -> int:
        with self._open() as file:
            return sum(file.metadata.row_group(number).num_rows for number in range(file.num_row_groups))

    def records(self, wanted: Wanted) -> Iterator[Record]:
        self._check_size(wanted)
        with self._open() as file:
            names = file.schema_arrow.names
            columns = list(filter(wanted, names))
            yield from _records(file.iter_batches(BATCH_ROWS, columns=columns), names)

    def write(self, changes: Changes, output: Path, stream: IO[bytes]) -> None:
        """With the same schema, metadata, row groups and compression."""
        self._check_size(bool)
        with self._open() as file:
            metadata, chunks = dict(file.metadata.metadata or {}), list(_chunks(file))
            columns = [file.schema.column(number) for number in range(file.metadata.num_columns)]
            with import_module("pyarrow.parquet").ParquetWriter(
                stream,
                file.schema_arrow,
                version=file.metadata.format_version,
                compression={c.path_in_schema: c.compression.replace("UNCOMPRESSED", "NONE") for c in chunks},
                use_deprecated_int96_timestamps=any(c.physical_type == "INT96" for c in columns),
                use_compliant_nested_type=False,
                store_decimal_as_integer=any(
                    c.logical_type.type == "DECIMAL" and c.physical_type.startswith("INT") for c in columns
                ),
                store_schema=False,
            ) as writer:
                if metadata:
                    writer.add_key_value_metadata(metadata)
                groups = map(file.read_row_group, range(file.num_row_groups))
                for group in _changed(groups, changes):
                    writer.write_table(group, row_group_size=max(len(group), 1))

    def _check_size(self, wanted: Wanted) -> None:
        """First as the file states it. Then with its repeats, which a dictionary lets us count."""
        check_rows(self.path, self.count())
        with self._open() as file:
            chunks = [chunk for chunk in _chunks(file) if wanted(_top(chunk.path_in_schema))]
        _check_total(self.path, (c.total_uncompressed_size + VALUE_BYTES * c.num_values for c in chunks))
        texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
        with self._open(read_dictionary=list(texts)) as file, suppress(OSError, NotImplementedError):
            columns = list(filter(wanted, file.schema_arrow.names))
            groups = (file.iter_batches(MEASURED_ROWS, [n], columns) for n in range(file.num_row_groups))
            _check_total(self.path, (_size(batch) for group in groups for batch in group))

    @contextmanager
    def _open(self, **options: object) -> Iterator[Any]:
        with _arrow(self.path, "Parquet"), self.path.open("rb") as stream:
            yield import_module("pyarrow.parquet").ParquetFile(
                stream, buffer_size=BUFFER_BYTES, pre_buffer=False, **options
            )


@dataclass(frozen=True)
class Arrow:
    """A stream, as `save_to_disk` writes it, or a file with an index."""

    path: Path
    head: bytes

    def suffixes(self) -> tuple[str, ...]:
        return (ARROW,)

    def names(self) -> Iterator[list[str]]:
        with self._open() as (schema, _):
            yield schema.names

    def count(self) -> int:
        with self._open() as (_, batches):
            return sum(map(len, batches))

    def records(self, wanted: Wanted) -> Iterator[Record]:
        # Where the file breaks off, reading it says why.
        with self._open() as (schema, batches), suppress(OSError, ValueError):
            columns = [number for number, name in enumerate(schema.names) if wanted(name)]
            _check_total(self.path, (_size(batch.select(columns)) for batch in batches))
        with self._open() as (schema, batches):
            yield from _records((batch.select(columns) for batch in batches), schema.names)

    def write(self, changes: Changes, output: Path, stream: IO[bytes]) -> None:
        with self._open() as (schema, batches):
            ipc = import_module("pyarrow.ipc")
            with (ipc.new_file if self._has_index else ipc.new_stream)(stream, schema) as writer:
                for batch in _changed(batches, changes):
                    writer.write_batch(batch)

    @property
    def _has_index(self) -> bool:
        return self.head.startswith(ARROW_FILE_START)

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, Iterator[Any]]]:
        with _arrow(self.path, "Arrow") as arrow, self.path.open("rb") as stream:
            with self.path.open("rb") as whole, suppress(OSError, ValueError, struct.error):
                whole.seek(8 * self._has_index)
                _check_total(self.path, map(unpacked_size, arrow.ipc.MessageReader.open_stream(whole)))
            if self._has_index:
                file = arrow.ipc.open_file(stream)
                yield file.schema, map(file.get_batch, range(file.num_record_batches))
            else:
                reader = arrow.ipc.open_stream(stream)
                yield reader.schema, iter(reader)


def footer(path: Path) -> bytes:
    """The end of a Parquet file, which has the names of its columns."""
    with path.open("rb") as stream:
        end = stream.seek(-8, os.SEEK_END)
        size, mark = int.from_bytes(stream.read(4), "little"), stream.read()
        if mark != PARQUET_START or size > end:
            raise EOFError("the Parquet file is cut short")
        stream.seek(end - size)
        return stream.read(min(size, BUFFER_BYTES))


@contextmanager
def _arrow(path: Path, kind: str) -> Iterator[Any]:
    try:
        arrow = import_module("pyarrow")
    except ImportError as error:
        cause = f"reading {kind} takes pyarrow; run `pip install '.[parquet]'` in specgap's clone"
        raise SpecgapError(cause, Place(path)) from error
    try:
        yield arrow
    except MemoryError as error:
        raise SpecgapError("needs more memory to unpack than there is", Place(path)) from error
    except arrow.ArrowException as error:
        raise SpecgapError(f"not valid {kind}: {error}", Place(path)) from error


def _check_total(path: Path, sizes: Iterable[int]) -> None:
    limit = unpacked_limit(path)
    if any(total > limit for total in accumulate(sizes)):
        raise too_large(path)


def _size(batch: Any) -> int:
    return sum(map(expanded_size, batch.columns))


def _records(batches: Iterator[Any], names: list[str]) -> Iterator[Record]:
    for batch in batches:
        is_small = _size(batch) <= MAX_ROW_BYTES
        for at in range(len(batch)):
            try:
                if not is_small and _size(batch.slice(at, 1)) > MAX_ROW_BYTES:
                    raise PastLimit(f"is larger than the limit of {MAX_ROW_BYTES >> 20} MiB")
                (row,) = batch.slice(at, 1).to_pylist(maps_as_pydicts="strict")
                check_nesting(row)
                yield Record({name: _decoded(row.get(name)) for name in names})
            except PastLimit as error:
                yield Record(error)
            except (ValueError, KeyError, OverflowError) as error:
                yield Record(SpecgapError(f"has a value that cannot be read: {error}"))


def _decoded(value: object) -> object:
    """Some writers store strings as bytes."""
    return value.decode() if isinstance(value, bytes) else value


def _changed(parts: Iterator[Any], changes: Changes) -> Iterator[Any]:
    """Tables or batches, in which only the changed cells pass through Python."""
    arrow, first = import_module("pyarrow"), 1
    for part in parts:
        here = {at: changes[first + at] for at in range(len(part)) if first + at in changes}
        for name in {name for values in here.values() for name in values}:
            number = part.schema.get_field_index(name)
            field, column = part.field(number), part.column(number)
            pieces, done = [], 0
            for at in (at for at, values in here.items() if name in values):
                pieces += [column[done:at], arrow.array([here[at][name]], field.type)]
                done = at + 1
            chunks = [c for piece in (*pieces, column[done:]) for c in getattr(piece, "chunks", [piece])]
            is_table = isinstance(part, arrow.Table)
            column = arrow.chunked_array(chunks) if is_table else arrow.concat_arrays(chunks)
            part = part.set_column(number, field, column)
        first += len(part)
        yield part


def _chunks(file: Any) -> Iterator[Any]:
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        yield from map(group.column, range(group.num_columns))


def _top(column: str) -> str:
    return column.partition(".")[0]
