"""Attempts held against the needs of their tasks."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from specgap.audit.attempts import Candidate, Outcome, Programs
from specgap.audit.auditor import Auditor
from specgap.audit.demands import Demand, blocked_by
from specgap.audit.equivalents import equivalents
from specgap.audit.needs import Hit
from specgap.audit.predictions import Attempt
from specgap.audit.scored import Scoring
from specgap.audit.workers import collect_now_and_then, workers_for
from specgap.languages.protocol import Language, Test
from specgap.model import Confidence, Need, Place, Report, SpecgapError, Symbol
from specgap.tasks.task import Source
from specgap.trees.files import Files

Status = Literal["lacks", "complete", "incomplete", "empty", "not-applied", "error"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Standing:
    """One need in one attempt. `equivalent` is what the attempt seems to have declared instead."""

    need: Need
    outcome: Outcome
    lost_tests: int = 0
    equivalent: Symbol | None = None

    @property
    def is_hidden(self) -> bool:
        return is_hidden(self.need)


@dataclass(frozen=True)
class Review:
    """One attempt. Only one that applies has `standings`. `lost` are the names or ids of the `lost_tests`."""

    model: str | None
    place: Place
    status: Status
    error: str | None = None
    standings: tuple[Standing, ...] = ()
    lost_tests: int = 0
    lost: tuple[str, ...] = ()

    def having(self, outcome: Outcome) -> list[Standing]:
        return [standing for standing in self.standings if standing.outcome == outcome]


@dataclass(frozen=True)
class Feedback:
    report: Report
    reviews: tuple[Review, ...]


def is_hidden(need: Need) -> bool:
    """A waiver accepts a gap, and tells the solver nothing."""
    return need.status in ("gap", "waived")


def review_all(
    work: Sequence[tuple[Source, Sequence[Attempt]]],
    repos: Path | None,
    min_confidence: Confidence,
    jobs: int | None,
) -> list[Feedback]:
    """In order. Each task is audited once, however many attempts it has."""
    with workers_for(len(work), jobs, None) as workers:
        done = dict(workers.map(partial(_review_task, repos, min_confidence), work, range(len(work))))
    return [done[number] or _lost(*item) for number, item in enumerate(work)]


def _lost(source: Source, attempts: Sequence[Attempt]) -> Feedback:
    error = SpecgapError("the process that read it died", Place(source.home))
    return _failed(Report(source.default_id, source.home, source.manifest, errors=(error,)), attempts)


def _failed(report: Report, attempts: Sequence[Attempt]) -> Feedback:
    cause = "\n".join(map(str, report.errors))
    return Feedback(
        report, tuple(Review(attempt.model, attempt.place, "error", cause) for attempt in attempts)
    )


def _review_task(
    repos: Path | None, min_confidence: Confidence, item: tuple[Source, Sequence[Attempt]]
) -> Feedback:
    collect_now_and_then()
    source, attempts = item
    auditor = Auditor(source, repos, min_confidence)
    report = auditor.run()
    if report.errors or auditor.code is None:
        return _failed(report, attempts)
    reviewer = _Reviewer(report, auditor.demands, Programs(auditor.code), source.brief(Files()).scored)
    return Feedback(report, tuple(map(reviewer.review, attempts)))


class _Reviewer:
    def __init__(
        self, report: Report, demands: Sequence[Demand], programs: Programs, scored: Iterable[str] | None
    ) -> None:
        self._report = report
        self._programs = programs
        self._demands = {demand.symbol: demand for demand in demands}
        tests: dict[Language[Any], frozenset[Test]] = defaultdict(frozenset)
        for demand in demands:
            tests[demand.language] |= blocked_by(demand.hits)
        scoring = Scoring(list(scored) if scored else None, tests)
        # The audit scores every test where it cannot read the ids.
        self._scoring = scoring if any(map(scoring.count, tests.values())) else Scoring(None, {})

    def review(self, attempt: Attempt) -> Review:
        try:
            candidate = Candidate(self._programs, attempt.patch, attempt.place)
        except SpecgapError as error:
            return Review(attempt.model, attempt.place, "not-applied", error.cause)
        try:
            return self._compare(attempt, candidate)
        except Exception as error:
            if not isinstance(error, SpecgapError):
                log.exception("the attempt at %a could not be read", str(attempt.place))
            return Review(attempt.model, attempt.place, "error", f"{attempt.place}: {error}")

    def _compare(self, attempt: Attempt, candidate: Candidate) -> Review:
        outcomes = {need.symbol: candidate.outcome(self._demands[need.symbol]) for need in self._report.needs}
        lacking = [self._demands[symbol] for symbol, (outcome, _) in outcomes.items() if outcome == "lacks"]
        others = equivalents(candidate, lacking)
        standings = tuple(
            Standing(need, outcome, self._count(hits), others.get(need.symbol))
            for need, (outcome, hits) in zip(self._report.needs, outcomes.values(), strict=True)
        )
        unmet = [hit for _, hits in outcomes.values() for hit in hits]
        tests = blocked_by(unmet)
        lost = (
            self._scoring.ids(tests)
            if self._scoring.is_limited
            else sorted(t.name for t in tests if t.declared)
        )
        is_whole = not self._report.unchecked and all(each.outcome == "has" for each in standings)
        status: Status = "lacks" if lacking else "complete" if is_whole else "incomplete"
        status = status if attempt.patch.strip() else "empty"
        return Review(attempt.model, attempt.place, status, None, standings, self._count(unmet), tuple(lost))

    def _count(self, hits: Iterable[Hit]) -> int:
        return self._scoring.count(blocked_by(hits))
