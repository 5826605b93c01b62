"""Rows in Parquet and Arrow files, which take the `parquet` extra."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from specgap.model import Place, SpecgapError
from specgap.tasks.rows.containers.record import MAX_UNPACKED_BYTES, Changes, Record, Wanted, too_large

PARQUET, ARROW = ".parquet", ".arrow"
PARQUET_START = b"PAR1"
ARROW_FILE_START = b"ARROW1"
ARROW_STARTS = (ARROW_FILE_START, b"\xff\xff\xff\xff")
BATCH_ROWS = 32
BUFFER_BYTES = 1 << 20


@dataclass(frozen=True)
class Parquet:
    path: Path

    def suffixes(self) -> tuple[str, ...]:
        return (PARQUET,)

    def names(self) -> Iterator[list[str]]:
        with self._open() as file:
            yield file.schema_arrow.names

    def records(self, wanted: Wanted) -> Iterator[Record]:
        with self._open() as file:
            names = file.schema_arrow.names
            columns = list(filter(wanted, names))
            sizes = (c.total_uncompressed_size for c in _chunks(file) if wanted(_top(c.path_in_schema)))
            if sum(sizes) > MAX_UNPACKED_BYTES:
                raise too_large(self.path)
            yield from _records(self.path, file.iter_batches(BATCH_ROWS, columns=columns), names)

    def write(self, changes: Changes, output: Path, stream: IO[bytes]) -> None:
        """With the same schema, metadata, row groups and compression."""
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

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with _arrow(self.path, "Parquet"), self.path.open("rb") as stream:
            yield import_module("pyarrow.parquet").ParquetFile(
                stream, buffer_size=BUFFER_BYTES, pre_buffer=False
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

    def records(self, wanted: Wanted) -> Iterator[Record]:
        with self._open() as (schema, batches):
            columns = [number for number, name in enumerate(schema.names) if wanted(name)]
            yield from _records(self.path, (batch.select(columns) for batch in batches), schema.names)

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
        cause = f"reading {kind} takes pyarrow; install specgap with its extra, as `specgap[parquet]`"
        raise SpecgapError(cause, Place(path)) from error
    try:
        yield arrow
    except arrow.ArrowException as error:
        raise SpecgapError(f"not valid {kind}: {error}", Place(path)) from error


def _records(path: Path, batches: Iterator[Any], names: list[str]) -> Iterator[Record]:
    size = 0
    for batch in batches:
        size += batch.nbytes
        if size > MAX_UNPACKED_BYTES:
            raise too_large(path)
        for at in range(len(batch)):
            try:
                (row,) = batch.slice(at, 1).to_pylist(maps_as_pydicts="strict")
                yield Record({name: _decoded(row.get(name)) for name in names})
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
