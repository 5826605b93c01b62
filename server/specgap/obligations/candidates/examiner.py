"""Running solutions on the task's tests, on its obligations' tests, and against the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic
from typing import Any

from specgap.languages.protocol import Language
from specgap.languages.python import Python
from specgap.obligations.candidates.blame import blamed, is_binding
from specgap.obligations.model import Card, Counterexample, Obligation
from specgap.obligations.proving import own_tests
from specgap.obligations.trials import allowance
from specgap.obligations.witnesses import author
from specgap.obligations.witnesses.hunt import Budget, Draft
from specgap.obligations.witnesses.search.searcher import Searcher
from specgap.obligations.witnesses.search.writing import drafted
from specgap.runs.bench import Bench
from specgap.runs.process import LimitReached, RunError
from specgap.runs.runners.python import Pytest
from specgap.runs.runners.runner import Results, Site, gist
from specgap.runs.scratch import Edits
from specgap.runs.witness import patch_of
from specgap.tasks.task import Brief, Code


@dataclass
class Mark:
    """As in an `Attempt`."""

    edits: Edits
    passes: bool | None = None
    broken: dict[str, Counterexample] = field(default_factory=dict)
    problem: str | None = None


@dataclass(frozen=True)
class Examiner:
    site: Site
    bench: Bench
    code: Code
    brief: Brief
    language: Language[Any]
    card: Card
    budget: Budget

    def marks(self, solutions: Sequence[Edits]) -> list[Mark]:
        marks = list(map(Mark, solutions))
        if not marks:
            return []
        self.site.options.progress(f"Running {len(marks)} candidates")
        self._test(marks)
        passing = [mark for mark in marks if mark.passes]
        obligations = [each for each in self.card.obligations if not each.dismissal]
        for obligation in obligations if passing else ():
            for draft in self._checks(obligation):
                if any(map(self.language.is_source, draft.edits)):
                    self._check(obligation, draft, passing)
        unbroken = [mark for mark in passing if not mark.broken]
        if unbroken and isinstance(self.language, Python):
            self._search(unbroken, obligations)
        return marks

    def _test(self, marks: Sequence[Mark]) -> None:
        """One that runs into a limit fails, as it would in a harness."""
        baseline = self.bench.baseline
        if batch := self._batch([mark.edits for mark in marks]):
            for mark, results in zip(marks, batch, strict=True):
                mark.passes = results is not None and not baseline.failed(results)
            return
        for mark in marks:
            try:
                mark.passes = not baseline.failed(self.bench.test(mark.edits))
            except LimitReached:
                mark.passes = False
            except RunError as error:
                mark.problem = error.cause

    def _batch(self, solutions: Sequence[Edits]) -> list[Results | None]:
        """Empty unless pytest runs the tests, and the reference passes them in a batch too."""
        site, baseline = self.site, self.bench.baseline
        if not isinstance(self.language, Python) or site.settings.command or not site.sandbox.uses_host:
            return []
        tests = {test for case in baseline.steady for test in case.tests}
        limits = replace(site.limits, seconds=site.limits.seconds * (1 + len(solutions)))
        runner = Pytest(replace(site, limits=limits), tests)
        site.scratch.lay({})
        runner.furnish()
        try:
            reference, *others = runner.test_each([{}, *solutions])
        except RunError:
            return []
        return others if reference and not baseline.failed(reference) else []

    def _checks(self, obligation: Obligation) -> Iterator[Draft]:
        found = obligation.verdict and obligation.verdict.counterexample
        if found and found.layer != author.LAYER:
            yield Draft(found.test, found.source, found.edits, found.layer)
        if check := author.authors_check(self.code, obligation):
            yield check

    def _check(self, obligation: Obligation, draft: Draft, marks: Sequence[Mark]) -> None:
        start = monotonic()
        reference = self._run(draft, {})
        seconds = allowance(monotonic() - start)
        telling = own_tests(self.bench, self.code, self.language, draft, reference)
        for mark in (mark for mark in marks if obligation.id not in mark.broken):
            if not telling:
                mark.problem = f"the reference fails the test of `{obligation.id}` ({gist(reference.log)})"
                continue
            results = self._run(draft, mark.edits, seconds)
            if failed := [test for test in telling if results.outcomes.get(test) == "failed"]:
                mark.broken[obligation.id] = self._counterexample(failed[0], draft)
            elif not results.passed.issuperset(telling):
                mark.problem = f"the test of `{obligation.id}` gave no result ({gist(results.log)})"

    def _run(self, draft: Draft, edits: Edits, seconds: float = inf) -> Results:
        try:
            return self.bench.test_added(draft.edits, edits, seconds=seconds)
        except RunError as error:
            return Results(log=error.cause)

    def _search(self, marks: Sequence[Mark], obligations: Sequence[Obligation]) -> None:
        self.site.options.progress(f"Comparing {len(marks)} candidates with the reference")
        kinds = {each.kind for each in obligations if is_binding(each)}
        searcher = Searcher(self.site, self.bench, self.code, self.brief, self.budget)
        try:
            results = searcher.search([mark.edits for mark in marks], kinds, True)
        except RunError as error:
            for mark in marks:
                mark.problem = f"it was not compared with the reference: {error.cause}"
            return
        for mark, result in zip(marks, results, strict=True):
            if result.witness and (topic := blamed(result.witness, self.card.obligations)):
                draft = drafted(result.witness, self.code, topic)
                mark.broken[topic] = self._counterexample(draft.name, draft)
            elif not result.is_searched:
                mark.problem = f"it was not compared with the reference: {result.evidence[-1].outcome}"

    def _counterexample(self, test: str, draft: Draft) -> Counterexample:
        patch = patch_of(self.code.after, draft.edits)
        return Counterexample(test, draft.source, draft.edits, patch, draft.layer)
