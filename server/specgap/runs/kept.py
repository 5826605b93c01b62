"""What runs showed, in the user's cache. It holds while the code, scored tests and `[run]` are unchanged."""

import contextlib
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from specgap.audit.entries import Entries
from specgap.model import Report, SpecgapError
from specgap.tasks.repositories import cache_folder
from specgap.tasks.task import Brief, Code
from specgap.trees.commit import CommitTree

T = TypeVar("T")

MOST_BYTES = 64 << 20


class _Entry(msgspec.Struct):
    inputs: str
    results: dict[str, msgspec.Raw]


@dataclass(frozen=True)
class Ledger(Generic[T]):
    """One file for each task, with results by key. Any of it may vanish, and nothing here raises."""

    folder: str
    result: type[T]

    def read(self, report: Report, task: Callable[[], tuple[Code, Brief]]) -> dict[str, T]:
        """For a task that was never run it costs one failed look-up."""
        try:
            entry = msgspec.json.decode(self._entries().read(_name(report)) or b"", type=_Entry)
            results = entry.results if entry.inputs == _inputs(*task()) else {}
            return {key: msgspec.json.decode(raw, type=self.result) for key, raw in results.items()}
        except (OSError, ValueError, RecursionError, msgspec.DecodeError, SpecgapError):
            return {}

    def add(self, report: Report, code: Code, brief: Brief, new: Mapping[str, T]) -> None:
        if not new:
            return
        results = {**self.read(report, lambda: (code, brief)), **new}
        with contextlib.suppress(OSError, SpecgapError, UnicodeError):
            data = msgspec.json.encode({"inputs": _inputs(code, brief), "results": results})
            self._entries().write(_name(report), data)

    def _entries(self) -> Entries:
        return Entries(cache_folder() / self.folder, MOST_BYTES)


def _name(report: Report) -> str:
    return digest((str(report.home), report.id))


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _inputs(code: Code, brief: Brief) -> str:
    base = code.base
    whole = (
        base.commit
        if isinstance(base, CommitTree)
        else [(path, base.content_id(path)) for path in base.walk()]
    )
    changes = [
        [(path, tree and tree.content_id(path)) for path, tree in sorted(change.items())]
        for change in (code.tests, code.solution or {})
    ]
    return digest((whole, changes, sorted(brief.scored or ()), brief.settings.run, brief.image))
