"""Audits and preflights, with what the latest few tasks need to be audited again quickly.

The server has one desk for the tasks being edited, and its worker process has another for the rest.
"""

import logging
import pickle
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from specgap.audit.auditor import Auditor
from specgap.audit.reach import Blocked, Heirloom
from specgap.model import Confidence, Excerpt, Place, Report, Roster, SpecgapError, Symbol
from specgap.obligations.model import Card
from specgap.runs.proofs import with_proofs
from specgap.scores.evidence import Evidence
from specgap.tasks.folder import FolderTask
from specgap.tasks.rows import row_of
from specgap.trees.files import Changes
from specgap.trees.tree import Tree

if TYPE_CHECKING:
    from specgap.obligations.preflight import Preflight

TASKS_KEPT = 6

log = logging.getLogger(__name__)


class Packed(NamedTuple):
    """A test file that exists only in a patch or a commit."""

    content_id: str
    compressed: bytes


TestFiles = Mapping[str, Path | Packed]
Answer = Mapping[Symbol, Blocked] | None


@dataclass(frozen=True, eq=False)
class Job:
    """`changed` is all that did since the desk's last job. `gaps` are those of earlier tasks in a chain.

    `root` is the workspace folder that holds the task, within which its files may lie.
    With a `row`, the home is a data set, and only that line of it is audited.
    """

    home: Path
    buffers: Mapping[Path, str]
    changed: frozenset[Path]
    audits: bool
    reviews: bool
    gaps: tuple[Heirloom, ...] = ()
    root: Path | None = None
    row: str | None = None


@dataclass(frozen=True)
class Outcome:
    """All that is kept of a task that is not being edited. `inputs` leave out the `card_inputs`."""

    report: Report
    inputs: frozenset[Path]
    card: Card | None = None
    card_inputs: frozenset[Path] = frozenset()
    files: TestFiles = field(default_factory=dict)
    has_solution: bool = False
    still_blocked: Answer = None
    packed_roster: bytes | None = None

    def packed(self) -> "Outcome":
        """The roster is nine tenths of a report, and only `specgap/tasks` has a use for it."""
        report = replace(self.report, roster=Roster())
        roster = zlib.compress(pickle.dumps(self.report.roster), 1)
        card = self.card and replace(self.card, report=report)
        return replace(self, report=report, card=card, packed_roster=roster)

    @property
    def roster(self) -> Roster:
        if self.packed_roster is None:
            return self.report.roster
        roster: Roster = pickle.loads(zlib.decompress(self.packed_roster))
        return roster


@dataclass
class _Kept:
    auditor: Auditor
    outcome: Outcome | None = None
    preflight: "Preflight | None" = None


class Desk:
    """One thread uses it at a time."""

    def __init__(self, repos: Path | None, min_confidence: Confidence, room: int = TASKS_KEPT) -> None:
        self._room = room
        self._repos = repos
        self._min_confidence = min_confidence
        self._evidence = Evidence()
        self._kept: dict[tuple[Path, Path | None], _Kept] = {}

    def work(self, job: Job) -> Outcome:
        """Never raises."""
        try:
            return self._work(job)
        except Exception as error:
            log.exception("the audit of %s failed", job.home)
            self._kept.pop((job.home, job.root), None)
            return failed(job.home, f"a fault in specgap: {type(error).__name__}: {error}")

    def _work(self, job: Job) -> Outcome:
        if job.row is not None:
            auditor = Auditor(row_of(job.home, job.row), self._repos, self._min_confidence)
            return Outcome(auditor.run(job.buffers), frozenset())
        if job.changed:
            changes = Changes(job.changed)
            self._evidence.forget(changes)
            for each in self._kept.values():
                each.auditor.forget(changes)
        key = job.home, job.root
        old = self._kept.pop(key, None)
        kept = self._kept[key] = old or _Kept(Auditor(FolderTask(*key), self._repos, self._min_confidence))
        if len(self._kept) > self._room:
            del self._kept[next(iter(self._kept))]
        if job.audits or kept.outcome is None or kept.auditor.code is None:
            kept.outcome = self._audit(kept.auditor, job)
        return self._review(kept, kept.outcome, job) if job.reviews else kept.outcome

    def _audit(self, auditor: Auditor, job: Job) -> Outcome:
        report = self._evidence.join(auditor.run(job.buffers), lambda: auditor.tests)
        report = with_proofs(report, auditor.source, self._repos, auditor.code, job.buffers)
        return Outcome(
            report,
            frozenset(auditor.inputs | self._evidence.inputs(job.home)),
            files=_files(auditor.tests, (use for need in report.needs for use in need.uses)),
            has_solution=bool(auditor.code and auditor.code.solution),
            still_blocked=auditor.still_blocked(job.gaps) if job.gaps else None,
        )

    def _review(self, kept: _Kept, audited: Outcome, job: Job) -> Outcome:
        from specgap.obligations.kept import with_kept_verdicts
        from specgap.obligations.preflight import Preflight

        auditor, report = kept.auditor, audited.report
        kept.preflight = kept.preflight or Preflight(auditor)
        try:
            card = with_kept_verdicts(auditor, kept.preflight.run(report, job.buffers), job.buffers)
            files = _files(auditor.tests, (each.code for one in card.obligations for each in one.assertions))
        except Exception as error:
            log.exception("the preflight of %s failed", job.home)
            card, files = Card(report, unread=(f"a fault in specgap: {error}",)), {}
        return replace(
            audited,
            card=card,
            card_inputs=frozenset(auditor.inputs) - audited.inputs,
            files={**files, **audited.files},
        )


def failed(home: Path, cause: str) -> Outcome:
    report = Report(home.name, home, FolderTask(home).manifest, (SpecgapError(cause, Place(home)),))
    return Outcome(report, frozenset({home}), Card(report, unread=(cause,)))


def _files(tree: Tree | None, uses: Iterable[Excerpt]) -> TestFiles:
    if tree is None:
        return {}
    return {
        path: tree.file(path) or Packed(tree.content_id(path) or "", _compress(tree.read(path) or b""))
        for path in {use.path for use in uses}
    }


@lru_cache(maxsize=64)
def _compress(data: bytes) -> bytes:
    return zlib.compress(data, 1)
