"""One row as a task."""

import hashlib
import json
import sys
import zlib
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from specgap.model import Document, Place, Span, SpecgapError
from specgap.tasks.manifest import MANIFEST, read_settings
from specgap.tasks.repositories import find_commit, find_named, find_repository, is_named
from specgap.tasks.rows.code import code_of, revisions_of
from specgap.tasks.rows.containers.record import MARK, Fields, Record, Stored, Wanted
from specgap.tasks.rows.schema import FAILING, Row
from specgap.tasks.rows.spill import Kept, Spill
from specgap.tasks.task import Brief, Code, Dataset, Origin
from specgap.trees.commit import CommitTree
from specgap.trees.files import Files


@dataclass(frozen=True, slots=True)
class Packed:
    """The audited fields of a row that cannot be read again alone, and the names of the others."""

    digest: bytes
    kept: Kept = field(compare=False, repr=False)
    spill: Spill = field(compare=False, repr=False, default_factory=Spill)

    @classmethod
    def of(cls, fields: Fields, is_audited: Wanted, spill: Spill) -> "Packed":
        kept = {name: value if is_audited(name) else None for name, value in fields.items()}
        data = zlib.compress(json.dumps(kept, default=str).encode(), 1)
        return cls(hashlib.blake2b(data, digest_size=15).digest(), spill.keep(data), spill)

    def __reduce__(self) -> tuple[type, tuple[bytes, bytes]]:
        """It takes its content along to another process."""
        return Packed, (self.digest, self.spill.read(self.kept))

    def fields(self, path: Path) -> Fields:
        fields: Fields = json.loads(zlib.decompress(self.spill.read(self.kept)))
        return fields


@dataclass(frozen=True, slots=True)
class Broken:
    cause: str

    def fields(self, path: Path) -> Fields:
        raise SpecgapError(self.cause)


@dataclass(frozen=True, slots=True)
class RowTask:
    """`number` counts rows from 1, and `line` is where this one starts, if its file has lines."""

    home: Path
    number: int
    line: int | None
    stored: Stored
    id: str | None = None
    repo: str | None = None
    revisions: tuple[str, ...] = ()

    @classmethod
    def of(cls, path: Path, number: int, record: Record, is_audited: Wanted, spill: Spill) -> "RowTask":
        if isinstance(record.fields, SpecgapError):
            return cls(path, number, record.line, Broken(record.fields.cause))
        row = Row(record.fields)
        stored = record.stored or Packed.of(record.fields, is_audited, spill)
        repo, revisions = None, tuple[str, ...]()
        # The audit says what is wrong with it.
        with suppress(SpecgapError):
            repo = row.repo
            revisions = revisions_of(row)
        return cls(path, number, record.line, stored, row.id, repo and sys.intern(repo), revisions)

    @classmethod
    def rest(cls, path: Path, number: int, error: SpecgapError) -> "RowTask":
        return cls(path, number, None, Broken(error.cause))

    @property
    def manifest(self) -> Path:
        return self.home.parent / MANIFEST

    @property
    def default_id(self) -> str:
        return self.id or f"{self.home.name}:{self._own_line or self.number}"

    @property
    def record(self) -> Place:
        return Place(self.home, Span(self.line, 1, self.line, 1) if self.line else None)

    @property
    def data(self) -> bytes:
        """Its content, which is the same wherever in the file it is."""
        try:
            return json.dumps(self.stored.fields(self.home)).encode()
        except SpecgapError as error:
            return error.cause.encode(errors="replace")

    def origin(self, files: Files) -> Origin | None:
        dataset = self._dataset(files)
        if self.repo:
            name = dataset.repos.get(self.repo, self.repo)
            return Origin(name, self.revisions, fallback=None if name == self.repo else self.repo)
        given = dataset.repo
        return Origin(given.value, self.revisions) if given and is_named(given.value, given.folder) else None

    def brief(self, files: Files) -> Brief:
        settings = read_settings(self.home.parent, files)
        with self._row() as row:
            if row.has("specs") and row.has("prev_ver") and not row.has(MARK):
                advice = "name the benchmark's folder, which has `data/<chain>_specs_chain.jsonl`"
                raise SpecgapError(f"a SWE-Chain row is read only from its chain's own file; {advice}")
            if not row.repo and not settings.dataset.repo:
                advice = f'add `repo = "owner/name"` under `[dataset]` in {MANIFEST}'
                raise SpecgapError(f"missing required field `repo`; if all rows have the same, {advice}")
            row.key(MARK)
            text, *more = (Document(part, None) for part in row.prompt(settings.dataset.text))
            scored = dict.fromkeys(row.scored()) or None
            failing = tuple(row.scored(FAILING))
            image = row.image
        return Brief(
            self.default_id,
            text,
            settings,
            scored=scored,
            more_text=tuple(more),
            failing=failing,
            image=image,
        )

    def code(self, files: Files, repos: Path | None) -> Code:
        dataset = self._dataset(files)
        with self._row() as row:
            code = code_of(row, self._base(row.commit, dataset, files, repos), self.record)
        return replace(code, problems=tuple(map(self._placed, code.problems)))

    def with_text(self, files: Files, text: str) -> Fields:
        """The fields to change so that this is the row's text, each encoded as it was."""
        with self._row() as row:
            return row.with_text(self._dataset(files).text, text)

    def without_scored(self, ids: Set[str]) -> Fields:
        """The fields to change so that these tests no longer count."""
        with self._row() as row:
            return row.without_scored(ids)

    def failing(self) -> list[str]:
        """The scored tests that fail without a solution."""
        with self._row() as row:
            return row.scored(FAILING)

    def _dataset(self, files: Files) -> Dataset:
        return read_settings(self.home.parent, files).dataset

    def _base(self, commit: str, dataset: Dataset, files: Files, repos: Path | None) -> CommitTree:
        if self.repo is None and (given := dataset.repo):
            repository = find_repository(given.value, given.folder, files, repos, given.place)
            return find_commit(repository, commit, files, self.record)
        name = self.repo or ""
        if name not in dataset.repos:
            repository = find_named(name, files, repos, self.record)
            try:
                return find_commit(repository, commit, files, self.record)
            except SpecgapError as error:
                advice = f'add `repos."{name}" = "owner/name"` under `[dataset]` in {MANIFEST}'
                raise SpecgapError(f"{error.cause}; if it is in another, {advice}") from error
        try:
            repository = find_named(dataset.repos[name], files, repos, self.record)
            return find_commit(repository, commit, files, self.record)
        except SpecgapError:
            # Of the tasks under one name, some may be from before a repository moved and some from after.
            with suppress(SpecgapError):
                return find_commit(find_named(name, files, repos, self.record), commit, files, self.record)
            raise

    @contextmanager
    def _row(self) -> Iterator[Row]:
        """The row is read anew each time, so that a list of tasks stays small."""
        try:
            yield Row(self.stored.fields(self.home))
        except SpecgapError as error:
            raise self._placed(error) from error

    def _placed(self, error: SpecgapError) -> SpecgapError:
        if error.place not in (None, self.record):
            return error
        return SpecgapError(
            error.cause if self._own_line else f"row {self.number}: {error.cause}", self.record
        )

    @property
    def _own_line(self) -> int | None:
        """A whole array may be on one line."""
        return self.line if self.line and self.line >= self.number else None


def text_fields(path: Path) -> tuple[str, ...] | None:
    """The fields that the manifests above a data file choose. A fault in them is each row's to report."""
    with suppress(SpecgapError):
        return read_settings(path.parent, Files()).dataset.text
    return None
