"""Auditing many tasks, on several processes when that pays."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from specgap.audit.auditor import Auditor
from specgap.audit.waivers import with_stale_waivers
from specgap.model import Confidence, Report
from specgap.tasks.task import Source
from specgap.trees.files import absolute

TASKS_PER_PROCESS = 12
"""Starting a process costs about as much as auditing this many small tasks."""


def audit_all(
    sources: Sequence[Source],
    roots: Sequence[Path],
    repos: Path | None = None,
    min_confidence: Confidence = "likely",
    jobs: int | None = None,
    on_done: Callable[[], object] = lambda: None,
) -> list[Report]:
    """A report for each source, in order. `roots` are the paths at which the sources were found."""
    reports = []
    for report in _map(partial(_audit, repos=repos, min_confidence=min_confidence), sources, jobs):
        reports.append(report)
        on_done()
    return with_stale_waivers(reports, [absolute(root) for root in roots])


def _audit(source: Source, repos: Path | None, min_confidence: Confidence) -> Report:
    return Auditor(source, repos, min_confidence).run()


def _map(audit: Callable[[Source], Report], sources: Sequence[Source], jobs: int | None) -> Iterator[Report]:
    jobs = min(jobs, len(sources)) if jobs else min(os.cpu_count() or 1, len(sources) // TASKS_PER_PROCESS)
    if jobs <= 1:
        yield from map(audit, sources)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Neighbours tend to share a repository, and so the facts that a process has cached.
    pool = ProcessPoolExecutor(jobs, mp_context=get_context("spawn"))
    try:
        yield from pool.map(audit, sources, chunksize=max(1, min(8, len(sources) // (4 * jobs))))
    finally:
        pool.shutdown(cancel_futures=True)
