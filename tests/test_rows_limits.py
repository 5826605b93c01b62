"""Data sets past a limit are refused, in a process with too little memory and time to read them."""

import gzip
import json
from functools import reduce

import pyarrow as pa
import pytest

from rows import CONTAINERS, arrow, jsonl, parquet, table
from specgap.model import SpecgapError
from specgap.tasks import rows
from specgap.tasks.rows import limits, read_rows
from specgap.tasks.rows.containers import text
from support import write

ROW = {"instance_id": "a", "repo": "a/b", "base_commit": "1", "problem_statement": "Do.", "test_patch": ""}
START, HEADER = jsonl([ROW]), table([ROW])
MIB = 1 << 20


def zipped(start, unit, mebibytes):
    return gzip.compress(start) + gzip.compress(unit * (MIB // len(unit))) * mebibytes


def nested(levels):
    return reduce(lambda inner, _: [inner], range(levels - 1), [])


def repeats(rows, size=MIB):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), rows), ["x" * size])


def listed(items):
    return pa.table({"test_patch": [""], "PASS_TO_PASS": pa.ListArray.from_arrays([0, len(items)], items)})


def stream(data, new=pa.ipc.new_stream, **options):
    sink = pa.BufferOutputStream()
    with new(sink, data.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(data)
    return sink.getvalue().to_pybytes()


def zeros(columns):
    """Each is 16 MiB, in a field that is not audited."""
    column = pa.array([bytes(16 * MIB)])
    return pa.table({"test_patch": [""]} | {f"other_{number}": column for number in range(columns)})


UNPACKS, LARGE = "unpacks to more than the limit", "larger than the limit of 64 MiB"
DEEP, MANY = "nested deeper than the limit of 100 levels", "more than the limit of 5,000,000 values"
ROWS, BLANKS = "more than the limit of 1,000,000 rows", "more than the limit of 2,000,000 empty rows"
CASES = {
    "rows.jsonl": (ROWS, lambda: b'{"test_patch":""}\n' * 1_000_001),
    "rows.parquet": (ROWS, lambda: parquet(pa.table({"test_patch": repeats(1_000_001, 0)}))),
    "rows.arrow": (ROWS, lambda: stream(pa.table({"test_patch": pa.nulls(1_000_001)}))),
    "blank.jsonl.gz": (BLANKS, lambda: zipped(START, b"\n", 200)),
    "long.jsonl.gz": (LARGE, lambda: zipped(START, b"x", 200)),
    "escapes.json.gz": (LARGE, lambda: zipped(b'[{"test_patch": "', b"abcdefg\\\\", 200)),
    "long.csv.gz": (LARGE, lambda: zipped(HEADER, b"x", 200)),
    "long.parquet": (LARGE, lambda: parquet(listed(repeats(65)), store_schema=False, compression="zstd")),
    "long.arrow": (LARGE, lambda: stream(listed(repeats(65)))),
    "lists.jsonl.gz": (MANY, lambda: zipped(START + b'{"a": [', b"[], ", 60)),
    "cells.csv.gz": (MANY, lambda: zipped(HEADER, b",", 60)),
    "ids.csv": (MANY, lambda: table([ROW | {"FAIL_TO_PASS": "[" + "'' " * 2_600_000 + "]"}])),
    "deep.jsonl": (DEEP, lambda: START + b"[" * MIB),
    "deep.jsonl.gz": (DEEP, lambda: gzip.compress(jsonl([ROW | {"base": nested(100)}]))),
    "deep.csv": (DEEP, lambda: table([ROW | {"FAIL_TO_PASS": "[" * MIB}])),
    "issues.jsonl": (DEEP, lambda: jsonl([ROW | {"problem_statement": "", "resolved_issues": str(nested(101))}])),
    "python.csv": ("is not a list of test ids", lambda: table([ROW | {"FAIL_TO_PASS": "['a', " * 100_000}])),
    "deep.parquet": ("deep.parquet: ", lambda: parquet([ROW | {"base": nested(101)}], store_schema=False)),
    "spaces.json.gz": (UNPACKS, lambda: zipped(b"[" + START, b" ", 400)),
    "repeats.parquet": (UNPACKS, lambda: parquet(pa.table({"test_patch": repeats(50_000)}), store_schema=False, compression="zstd")),
    "list.parquet": (UNPACKS, lambda: parquet(listed(repeats(50_000)), store_schema=False, compression="zstd")),
    "repeats.arrow": (UNPACKS, lambda: stream(listed(repeats(50_000)))),
    "nulls.arrow": (UNPACKS, lambda: stream(listed(pa.Array.from_buffers(pa.null(), 2_000_000_000, [None])))),
    "zeros.arrow": (UNPACKS, lambda: stream(zeros(18), compression="zstd")),
    "indexed.arrow": (UNPACKS, lambda: stream(zeros(18), pa.ipc.new_file, compression="zstd")),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_quick_refusal(fork, tmp_path, name):
    cause, make = CASES[name]
    caps = "caps(megabytes=900, seconds=20)"
    done = fork("check", name, "--format", "concise", cwd=write(tmp_path, {name: make()}), setup=caps)
    assert (done.status, done.stderr, done.peak_bytes < 400 * MIB) == (2, "", True)
    assert any(line.startswith(name) and cause in line for line in done.stdout.splitlines()), done.stdout


def test_fix_does_not_unpack_what_the_audit_had_no_need_of(fork, tmp_path):
    write(
        tmp_path, {"a.parquet": parquet(pa.table({"test_patch": [""], "logs": listed(repeats(50_000))[1]}))}
    )
    done = fork("fix", "a.parquet", "--output", "b.parquet", cwd=tmp_path, setup="caps(900, 20)")
    assert (done.status, f"a.parquet: {UNPACKS}" in done.stderr) == (2, True)


@pytest.mark.parametrize("name", ["rows.jsonl", "line.json.gz", "rows.csv", "test.parquet", "file.arrow"])
def test_the_limit_on_rows_is_exact(tmp_path, monkeypatch, name):
    monkeypatch.setattr(rows, "COUNTED_FROM", 2)
    for module in (limits, text):
        monkeypatch.setattr(module, "MAX_ROWS", 5)
    assert len(list(read_rows(write(tmp_path, {name: CONTAINERS[name]([ROW] * 5)}) / name))) == 5
    with pytest.raises(SpecgapError, match="limit of 5 rows"):
        list(read_rows(write(tmp_path, {name: CONTAINERS[name]([ROW] * 6)}) / name))


def test_what_is_within_the_limits_is_read(tmp_path):
    deep = ROW | {"base": nested(99)}
    pairs = pa.array([[("a", "b")]], pa.map_(pa.string(), pa.string()))
    kinds = pa.table({"test_patch": pa.array(["x"], pa.string_view()), "patch": repeats(1, 1), "base": pairs})
    files = {
        "a.jsonl.gz": gzip.compress(jsonl([deep])),
        "b.arrow": arrow([ROW]),
        "c.arrow": stream(kinds, compression="lz4"),
        "d.parquet": parquet(kinds),
    }
    found = [json.loads(row.data) for name in files for row in read_rows(write(tmp_path, files) / name)]
    assert found == [deep, ROW, *[{"test_patch": "x", "patch": "x", "base": {"a": "b"}}] * 2]
