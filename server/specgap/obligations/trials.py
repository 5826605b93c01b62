"""Running a task's own tests on the reference, on a broken solution and on mutants."""

from collections.abc import Sequence
from dataclasses import replace
from time import monotonic
from typing import Any

from specgap.languages.protocol import Language
from specgap.obligations.model import Control, Mutant
from specgap.obligations.mutants import broken
from specgap.runs.bench import Bench
from specgap.runs.process import LimitReached, RunError
from specgap.runs.runners.runner import Results, Site
from specgap.runs.scratch import Edits
from specgap.shares import count
from specgap.tasks.task import Brief, Code

SLACK, SPARE_SECONDS = 4, 5


def allowance(usual: float) -> int:
    """The seconds for a solution that may loop for ever, where the reference takes the `usual` ones."""
    return round(SPARE_SECONDS + SLACK * usual)


def trials_of(site: Site, code: Code, brief: Brief, languages: Sequence[Language[Any]]) -> list["Trials"]:
    """A language that is among the tests only as data, such as a script for a page, is left out."""
    benches = {language: Bench(site, code, brief, language) for language in languages}
    tested = [language for language, bench in benches.items() if bench.not_among(())]
    return [Trials(site, code, language, benches[language]) for language in tested or languages]


class Trials:
    """One language's tests. Raises `RunError` unless the reference steadily passes some."""

    def __init__(self, site: Site, code: Code, language: Language[Any], bench: Bench) -> None:
        self.language, self.bench = language, bench
        self._code, self._usual = code, site.limits.seconds
        self._known: dict[frozenset[tuple[str, bytes | None]], list[Mutant]] = {}
        if site.options.set_up and site.sandbox.uses_host:
            site.options.progress("Downloading the dependencies")
            self.bench.set_up()
        start = monotonic()
        if not self.bench.baseline.steady:
            raise RunError("the reference does not steadily pass any test that counts")
        site.options.progress("Running a broken solution")
        self.controls = (self._reference(), self._broken())
        self._usual = (monotonic() - start) / 2

    def run(self, mutant: Mutant, is_kill_expected: bool = True) -> Mutant:
        """The mutant with its fate. A kill that is not expected may be chance, so it must happen twice."""
        runs = self._known.setdefault(frozenset(mutant.edits.items()), [])
        if not runs:
            runs.append(self._run(mutant))
        if not is_kill_expected and len(runs) == 1 and runs[0].outcome == "killed":
            runs.append(self._run(mutant))
        return replace(mutant, outcome=runs[-1].outcome, killed_by=runs[-1].killed_by)

    def _run(self, mutant: Mutant) -> Mutant:
        results = self._test(mutant.edits)
        if isinstance(results, LimitReached):
            return replace(mutant, outcome="killed", killed_by=(results.cause,))
        failed = tuple(sorted(self.bench.baseline.failed(results)))
        if not failed:
            return replace(mutant, outcome="survived")
        # Code that does not build gives no results, so a test that has one and fails spares a build.
        if not any(results.outcomes.get(own) == "failed" for own in self._ids(failed)):
            if self.bench.fault(mutant.edits):
                return replace(mutant, outcome="unbuilt")
            self._time_reference()
        return replace(mutant, outcome="killed", killed_by=failed)

    def _test(self, edits: Edits) -> Results | LimitReached:
        """A limit may be the machine's doing. If the reference is now much slower too, it is tried again."""
        while True:
            try:
                return self.bench.test(edits, allowance(self._usual))
            except LimitReached as error:
                if (now := self._time_reference()) <= 2 * self._usual:
                    return error
                self._usual = now

    def _time_reference(self) -> float:
        """Raises `RunError` if the tests have stopped working, for then no failure says anything."""
        start = monotonic()
        if self.bench.baseline.failed(self.bench.test({})):
            raise RunError("the reference no longer passes the tests")
        return monotonic() - start

    def _ids(self, names: Sequence[str]) -> list[str]:
        wanted = set(names)
        return [own for case in self.bench.baseline.steady if case.name in wanted for own in case.ids]

    def _reference(self) -> Control:
        baseline = self.bench.baseline
        aside = len(baseline.failing) + len(baseline.flaky) + len(baseline.not_run)
        more = f"; {aside} that fail, vary or do not run are set aside" if aside else ""
        return Control("reference", True, f"passes {count(len(baseline.steady), 'test')} twice{more}")

    def _broken(self) -> Control:
        for mutant in map(self.run, broken(self._code)):
            if mutant.outcome == "killed":
                failing = count(len(mutant.killed_by), "test")
                return Control("broken", True, f"{mutant.description}: fails {failing}")
            if mutant.outcome == "survived":
                return Control("broken", False, f"{mutant.description}: passes every test")
        return Control("broken", False, "none that builds could be made")
