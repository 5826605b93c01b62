"""SWE-bench rows, in `.json` or `.jsonl`, gzipped or not."""

import gzip
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

import msgspec

from specgap.model import Document, Place, Span, SpecgapError
from specgap.tasks.inline import with_inline_tests
from specgap.tasks.manifest import MANIFEST, read_settings
from specgap.tasks.repositories import find_commit, find_named
from specgap.tasks.task import Brief, Code, Origin
from specgap.trees.files import Files
from specgap.trees.overlay import Change
from specgap.trees.patch import apply_patch
from specgap.trees.tree import Tree

SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz")
MAX_DATA_BYTES = 2 << 30
SNIFFED_BYTES = 1 << 20
BOM = b"\xef\xbb\xbf"
UNREADABLE = (OSError, EOFError, zlib.error)


class Row(msgspec.Struct, frozen=True):
    instance_id: str
    repo: str
    base_commit: str
    problem_statement: str
    test_patch: str
    patch: str | None = None
    FAIL_TO_PASS: str | list[str] | None = None
    PASS_TO_PASS: str | list[str] | None = None
    requirements: str | None = None
    interface: str | None = None


@dataclass(frozen=True)
class RowTask:
    """`line` is None for a row of a JSON array, which is known by its `number`."""

    home: Path
    number: int
    line: int | None
    data: bytes

    @property
    def manifest(self) -> Path:
        return self.home.parent / MANIFEST

    @property
    def default_id(self) -> str:
        try:
            return str(msgspec.json.decode(self.data, type=dict[str, Any])["instance_id"])
        except (ValueError, KeyError, RecursionError, msgspec.DecodeError):
            return f"{self.home.name}:{self.line or self.number}"

    @property
    def record(self) -> Place:
        return self._place

    def origin(self, files: Files) -> Origin:
        return Origin(self._row.repo, (self._row.base_commit,))

    def brief(self, files: Files) -> Brief:
        row = self._row
        scored = [*self._ids("FAIL_TO_PASS", row.FAIL_TO_PASS), *self._ids("PASS_TO_PASS", row.PASS_TO_PASS)]
        return Brief(
            row.instance_id,
            Document(_unquoted(row.problem_statement), None),
            read_settings(self.home.parent, files),
            scored=dict.fromkeys(scored) or None,
            more_text=tuple(
                Document(_unquoted(text), None) for text in (row.requirements, row.interface) if text
            ),
        )

    def code(self, files: Files, repos: Path | None) -> Code:
        row = self._row
        repository = find_named(row.repo, files, repos, self._place)
        base = find_commit(repository, row.base_commit, files, self._place)
        tests, problems = self._apply("test_patch", row.test_patch, base)
        solution, more = self._apply("patch", row.patch or "", base)
        code = with_inline_tests(
            Code(base, tests, solution if solution or more else None, (*problems, *more))
        )
        if not code.tests and not code.problems:
            raise self._error("`test_patch` changes no file")
        return code

    def check(self) -> None:
        """One row that is not JSON would spoil a whole array."""
        try:
            msgspec.json.decode(self.data, type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError) as error:
            raise self._error(
                f"not valid JSON, so it can be copied only into a .jsonl file: {error}"
            ) from error

    @cached_property
    def _row(self) -> Row:
        try:
            return msgspec.json.decode(self.data, type=Row)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise self._error(f"not a SWE-bench row: {error}") from error

    @property
    def _place(self) -> Place:
        return Place(self.home, Span(self.line, 1, self.line, 1) if self.line else None)

    def _error(self, cause: str) -> SpecgapError:
        return SpecgapError(cause if self.line else f"row {self.number}: {cause}", self._place)

    def _ids(self, column: str, value: str | list[str] | None) -> list[str]:
        try:
            return (
                msgspec.json.decode(value, type=list[str])
                if value and isinstance(value, str)
                else list(value or ())
            )
        except msgspec.DecodeError as error:
            raise self._error(f"`{column}` is not a JSON list of test ids: {error}") from error

    def _apply(self, column: str, text: str, base: Tree) -> tuple[Change, list[SpecgapError]]:
        try:
            change, problems = apply_patch(text, base, self._place)
        except SpecgapError as error:
            raise self._error(f"`{column}`: {error.cause}") from error
        return change, [self._error(f"`{column}`: {problem.cause}") for problem in problems]


def _unquoted(text: str) -> str:
    """SWE-bench Pro has texts that were encoded as JSON twice, in which `\\nName` would read as `nName`."""
    try:
        return msgspec.json.decode(text, type=str)
    except msgspec.DecodeError:
        return text


def looks_like_rows(path: Path) -> bool:
    """For files met in a folder, where most JSON is something else."""
    if not path.name.lower().endswith(SUFFIXES):
        return False
    try:
        with _open(path) as stream:
            head = stream.read(SNIFFED_BYTES)
    except UNREADABLE:
        # It may well be a data set, so reading it will say what is wrong.
        return True
    return b'"instance_id"' in head and b'"test_patch"' in head


def read_rows(path: Path) -> Iterator[RowTask]:
    """A file that is one JSON value holds a row or an array of them; any other has a row a line."""
    try:
        with _open(path) as stream:
            data = stream.read(MAX_DATA_BYTES + 1).removeprefix(BOM)
    except UNREADABLE as error:
        raise SpecgapError(f"cannot be read: {error}", Place(path)) from error
    if len(data) > MAX_DATA_BYTES:
        raise SpecgapError(f"larger than the limit of {MAX_DATA_BYTES >> 30} GiB", Place(path))
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise SpecgapError("is UTF-16; save it as UTF-8", Place(path))
    try:
        whole = msgspec.json.decode(
            data, type=list[msgspec.Raw] if data.lstrip()[:1] == b"[" else msgspec.Raw
        )
    except (msgspec.DecodeError, RecursionError) as error:
        if ".jsonl" not in path.name.lower() and "trailing characters" not in str(error):
            raise SpecgapError(f"not valid JSON: {error}", Place(path)) from error
        lines = ((number, line) for number, line in enumerate(data.split(b"\n"), 1) if line.strip())
        yield from (RowTask(path, row, number, line) for row, (number, line) in enumerate(lines, 1))
        return
    if isinstance(whole, list):
        yield from (RowTask(path, number, None, bytes(row)) for number, row in enumerate(whole, 1))
    else:
        yield RowTask(path, 1, data.count(b"\n", 0, len(data) - len(data.lstrip())) + 1, data)


def with_texts(path: Path, texts: Mapping[int, str], output: Path) -> bytes:
    """The data set with new texts for some rows, by number, in the form that the output's name asks for."""
    name = output.name.lower()
    if not name.endswith(SUFFIXES):
        raise SpecgapError(f"a data set's name must end in {', '.join(SUFFIXES)}", Place(output))
    if output.exists() and output.samefile(path):
        raise SpecgapError("a data set is not changed in place; give another --output", Place(output))
    rows = []
    for row in read_rows(path):
        data = row.data.strip()
        if row.number in texts:
            fields: dict[str, object] = dict(msgspec.json.decode(data, type=dict[str, msgspec.Raw]))
            data = msgspec.json.encode(fields | {"problem_statement": texts[row.number]})
        elif ".jsonl" not in name:
            row.check()
        rows.append(data)
    if ".jsonl" in name:
        # JSON has line ends only between its tokens.
        data = b"".join(re.sub(rb"[\r\n]\s*", b" ", row) + b"\n" for row in rows)
    else:
        data = b"[\n%b\n]\n" % b",\n".join(rows)
    return gzip.compress(data, mtime=0) if name.endswith(".gz") else data


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")
