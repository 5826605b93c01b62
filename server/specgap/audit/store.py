"""Finished reports on disk, so that a run that is interrupted or repeated does only what is left.

An entry holds while specgap and everything that the audit read are unchanged. Any entry may vanish or be
damaged, and the folder may be read-only: the task is then audited again.
"""

import contextlib
import hashlib
import os
import sys
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import msgspec

from specgap.audit.entries import Entries
from specgap.audit.spool import UNFIT, decoder, encoded
from specgap.audit.stamps import Stamps, stamps_of
from specgap.model import Confidence, Document, Report, SpecgapError
from specgap.tasks.repositories import cache_folder, given_roots
from specgap.tasks.task import Source
from specgap.trees.files import Files
from specgap.trees.roots import VARIABLE


class Entry(msgspec.Struct):
    stamps: Stamps
    report: Report


class Store:
    def __init__(self, repos: Path | None, min_confidence: Confidence) -> None:
        self._entries = Entries(cache_folder() / "reports")
        # A branch or tag may be another commit in another copy of its repository.
        roots = given_roots(repos), os.environ.get(VARIABLE)
        self._salt = _digest(ascii((_version(), roots, min_confidence)))
        self._stamp = lru_cache(maxsize=4096)(_stamp)

    def get(self, source: Source) -> Report | None:
        """The texts are not stored, but read again."""
        if (data := self._entries.read(self._name(source))) is None:
            return None
        try:
            entry: Entry = decoder(Entry).decode(data)
            if any(self._stamp(path) != stamp for path, stamp in entry.stamps.items()):
                return None
            brief = source.brief(Files())
        except (OSError, SpecgapError, *UNFIT):
            return None
        addendum = entry.report.addendum
        addendum = addendum and replace(addendum, document=brief.addendum or brief.text)
        return replace(entry.report, text=brief.text, addendum=addendum)

    def put(self, source: Source, report: Report, stamps: Stamps) -> None:
        addendum = report.addendum and replace(report.addendum, document=Document("", None))
        entry = Entry(stamps, replace(report, text=None, addendum=addendum))
        with contextlib.suppress(*UNFIT):
            self._entries.write(self._name(source), encoded(entry))

    def _name(self, source: Source) -> str:
        # A row is read by its source, and not through the files that are stamped.
        data = self._stamp(str(source.home)) if source.record else None
        return _digest(f"{self._salt}{source!a}{data}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _stamp(path: str) -> str | None:
    return (stamps_of([path]) or {}).get(path)


def _version() -> object:
    """All of specgap's own files, and the installed libraries, whose folders are named for their versions."""
    tree = os.walk(Path(__file__).parent.parent)
    own = (
        f"{folder}/{name}"
        for folder, _, names in tree
        if not folder.endswith("__pycache__")
        for name in names
    )
    libraries = (found.name for folder in sys.path for found in Path(folder).glob("*.*-info"))
    return sys.version, stamps_of(sorted(own)), sorted(libraries)
