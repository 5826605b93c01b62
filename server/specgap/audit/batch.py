"""Auditing many tasks: from the cache where it can be, and on several processes when that pays."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from specgap.audit.auditor import Auditor
from specgap.audit.reach import Blocked, Heirloom, Question, with_reach
from specgap.audit.spool import Spool
from specgap.audit.stamps import Stamps, stamps_of
from specgap.audit.waivers import with_stale_waivers
from specgap.audit.workers import DIED, Workers, collect_now_and_then, workers_for
from specgap.model import Confidence, Place, Report, SpecgapError, Symbol
from specgap.tasks.repositories import given_roots
from specgap.tasks.task import Source
from specgap.trees.files import Files, absolute

CACHED_FROM = 8
"""Fewer tasks than this are audited sooner than the cache is opened and kept."""


@dataclass(frozen=True)
class _Job:
    repos: Path | None
    min_confidence: Confidence
    is_stamped: bool

    def audit(self, source: Source) -> tuple[Report, Stamps | None]:
        collect_now_and_then()
        auditor, start = Auditor(source, self.repos, self.min_confidence), time.time_ns()
        report = auditor.run()
        is_kept = self.is_stamped and not report.errors
        return report, stamps_of(auditor.inputs, unchanged_since=start) if is_kept else None

    def inherit(self, question: tuple[Source, tuple[Heirloom, ...]]) -> Mapping[Symbol, Blocked] | None:
        auditor = Auditor(question[0], self.repos, self.min_confidence)
        auditor.run()
        return auditor.still_blocked(question[1])


def audit_all(
    sources: Sequence[Source],
    roots: Sequence[Path],
    repos: Path | None = None,
    min_confidence: Confidence = "likely",
    jobs: int | None = None,
    on_done: Callable[[], object] = lambda: None,
    scheduler: str | None = None,
) -> Sequence[Report]:
    """A report for each source, in order. `roots` are the paths at which the sources were found."""
    store = None
    if len(sources) >= CACHED_FROM:
        from specgap.audit.store import Store

        store = Store(repos, min_confidence)
    # A worker elsewhere has its own environment and working folder.
    job = _Job(next(iter(given_roots(repos)), None), min_confidence, is_stamped=store is not None)
    reports, due = Spool(), list[int]()
    chained: set[tuple[Path, str]] = set()
    has_waivers = False

    def add(number: int, report: Report) -> None:
        nonlocal has_waivers
        reports[number] = report
        chained.update(report.earlier and (report.key, *report.earlier))
        has_waivers |= bool(report.waivers)
        on_done()

    for number, source in enumerate(sources):
        if store and (kept := store.get(source)):
            add(number, kept)
        else:
            due.append(number)
    with workers_for(len(due), jobs, scheduler) as workers:
        for number, outcome in workers.map(job.audit, sources, _by_repository(sources, due)):
            report, stamps = outcome or (_lost(sources[number]), None)
            if store and stamps is not None:
                store.put(sources[number], report, stamps)
            add(number, report)
        if chained:
            links = {number: report for number, report in enumerate(reports) if report.key in chained}
            ask = partial(_ask, workers, job, [sources[number] for number in links])
            for number, report in zip(links, with_reach(list(links.values()), ask), strict=True):
                reports[number] = report
    if has_waivers:
        _add_stale_waivers(reports, [absolute(root) for root in roots])
    return reports


def _add_stale_waivers(reports: Spool, roots: Sequence[Path]) -> None:
    """They are judged on only as much of each report as that takes, with one copy of what tasks share."""
    shared = cache(lambda waivers: waivers)
    outlines = [
        Report(
            report.id,
            report.home,
            report.manifest,
            report.errors,
            waivers=shared(report.waivers),
            used_waivers=shared(report.used_waivers),
            stale_waiver_level=report.stale_waiver_level,
            is_complete=report.is_complete,
        )
        for report in reports
    ]
    for number, outline in enumerate(with_stale_waivers(outlines, roots)):
        if outline.findings:
            report = reports[number]
            reports[number] = replace(report, findings=report.findings + outline.findings)


def _ask(
    workers: Workers, job: _Job, sources: Sequence[Source], questions: Sequence[Question]
) -> list[Mapping[Symbol, Blocked] | None]:
    items = [(sources[number], gaps) for number, gaps in questions]
    answers = dict(workers.map(job.inherit, items, range(len(items))))
    return [answers[number] for number in range(len(items))]


def _by_repository(sources: Sequence[Source], numbers: Sequence[int]) -> Sequence[int]:
    """Neighbours in one repository share the facts that a process has cached."""
    if len(numbers) <= 2:
        return numbers
    groups: dict[str, list[int]] = defaultdict(list)
    for number in numbers:
        origin = None
        with contextlib.suppress(SpecgapError, OSError):  # Its audit will say what is wrong.
            origin = sources[number].origin(Files())
        groups[origin.name if origin else ""].append(number)
    return [number for group in groups.values() for number in group]


def _lost(source: Source) -> Report:
    error = SpecgapError(DIED, source.record or Place(source.home))
    return Report(source.default_id, source.home, source.manifest, (error,), record=source.record)
