"""Finished reports on disk, so that a run that is interrupted or repeated does only what is left.

An entry holds while specgap and everything that the audit read are unchanged. Any entry may vanish or be
damaged, and the folder may be read-only: the task is then audited again.
"""

import contextlib
import hashlib
import os
import sys
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import msgspec

from specgap.audit.stamps import Stamps, stamps_of
from specgap.model import Confidence, Document, Report, SpecgapError
from specgap.tasks.repositories import cache_folder, given_roots
from specgap.tasks.task import Source
from specgap.trees.files import Files

MOST_BYTES = 256 << 20
READERS = ("tree", "markdown", "unidiff")
"""How the names of the libraries start whose versions can change a report."""


class Entry(msgspec.Struct):
    stamps: Stamps
    report: Report


class Store:
    def __init__(self, repos: Path | None, min_confidence: Confidence) -> None:
        self._folder = cache_folder() / "reports"
        # A branch or tag may be another commit in another copy of its repository.
        self._salt = ascii((_version(), given_roots(repos), min_confidence))
        self._decoder = msgspec.msgpack.Decoder(Entry, dec_hook=_path)
        self._current: dict[str, str | None] = {}

    def get(self, source: Source) -> Report | None:
        """The texts are not stored, but read again."""
        try:
            entry = self._decoder.decode(self._file(source).read_bytes())
            if any(self._stamp(path) != stamp for path, stamp in entry.stamps.items()):
                return None
            brief = source.brief(Files())
        except (OSError, ValueError, TypeError, msgspec.DecodeError, SpecgapError):
            return None
        addendum = entry.report.addendum
        addendum = addendum and replace(addendum, document=brief.addendum or brief.text)
        return replace(entry.report, text=brief.text, addendum=addendum)

    def put(self, source: Source, report: Report, stamps: Stamps) -> None:
        addendum = report.addendum and replace(report.addendum, document=Document("", None))
        entry = Entry(stamps, replace(report, text=None, addendum=addendum))
        file = self._file(source)
        scratch = file.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError, UnicodeError):
            self._folder.mkdir(parents=True, exist_ok=True)
            scratch.write_bytes(msgspec.msgpack.encode(entry, enc_hook=os.fspath))
            scratch.replace(file)

    def prune(self) -> None:
        """Drop the oldest entries beyond the limit."""
        with contextlib.suppress(OSError):
            files = sorted(
                ((file.stat(), file) for file in self._folder.iterdir()), key=lambda f: -f[0].st_mtime
            )
            room = MOST_BYTES
            for status, file in files:
                room -= status.st_size
                if room < 0:
                    file.unlink(missing_ok=True)

    def _file(self, source: Source) -> Path:
        # A row is read by its source, and not through the files that are stamped.
        data = self._stamp(str(source.home)) if source.record else None
        name = f"{self._salt}{source!a}{data}"
        return self._folder / hashlib.sha256(name.encode()).hexdigest()

    def _stamp(self, path: str) -> str | None:
        if path not in self._current:
            self._current[path] = (stamps_of([path]) or {}).get(path)
        return self._current[path]


def _path(kind: type, value: Any) -> Path:
    if kind is not Path:
        raise TypeError(kind)
    return Path(value)


def _version() -> object:
    own = Path(__file__).parent.parent
    names = ((found.name or "", found) for found in distributions())
    libraries = sorted((name, found.version) for name, found in names if name.lower().startswith(READERS))
    return sys.version_info[:2], stamps_of(sorted(own.rglob("*.py"))), libraries
