"""A task laid out in a sandbox, on which any variation of its solution can be built and tested."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, cached_property
from math import inf
from pathlib import Path
from typing import Any

from specgap.audit.scored import Scoring
from specgap.languages.protocol import Language, Test
from specgap.runs.additions import with_tests
from specgap.runs.cache import drop_idle_installs
from specgap.runs.cases import Baseline, Case, cases_of, name_of
from specgap.runs.docker import Docker
from specgap.runs.options import Options
from specgap.runs.process import Limits, RunError
from specgap.runs.runners import runner_for
from specgap.runs.runners.runner import Results, Site, gist
from specgap.runs.sandbox import Bubblewrap, Sandbox, Unconfined
from specgap.runs.scratch import Edits, scratch_in
from specgap.tasks.repositories import cache_folder
from specgap.tasks.task import Brief, Code
from specgap.trees.commit import AbsentObject, CommitTree
from specgap.trees.folder import FolderTree
from specgap.trees.tree import Tree

SECONDS, MEBIBYTES = 600, 4096
WRITING_TIME = timedelta(days=30)
"""A solution may depend on what was released after its base."""


class Bench:
    """One language's tests. Edits are to the solved code, and nothing of one run is left for the next.

    It runs the build units that the task's tests touch, and those of the `more` tests.
    """

    def __init__(
        self, site: Site, code: Code, brief: Brief, language: Language[Any], more: Iterable[Test] = ()
    ) -> None:
        self._site, self._code, self._language = site, code, language
        program = language.open(code.before)
        touched = (path for path, tree in code.tests.items() if tree and language.is_source(path))
        self._known = {*more, *(test for path in touched for test in program.tests(path))}
        scoring = Scoring(brief.scored, {language: self._known})
        # As in the audit, every test counts if the scored ids name none of them.
        self._scored = brief.scored if any(map(scoring.counts, self._known)) else None
        self._tests = {
            test
            for test in self._known
            if test.keys and language.is_source(test.path)
            if self._scored is None or scoring.counts(test)
            if test.path in code.tests or not site.options.changed_tests
        }
        self._runner_within = cache(lambda seconds: runner_for(language, site.within(seconds), self._tests))
        self._runner = self._runner_within(inf)

    def set_up(self) -> None:
        self._site.scratch.lay({})
        self._runner.set_up()

    def test(self, edits: Edits, seconds: float = inf) -> Results:
        self._lay(edits)
        return self._runner_within(seconds).test()

    def test_added(
        self, added: Edits, edits: Edits, names: Sequence[str] = (), seconds: float = inf
    ) -> Results:
        """Run the tests in the `added` files, or only those whose ids hold one of the names.

        A runner that cannot choose tests by name gives the results of their neighbours too.
        """
        language, extended = self._language, with_tests(self._code, added)
        program = language.open(extended.before)
        sources = (path for path, data in added.items() if data is not None and language.is_source(path))
        tests = {test for path in sources for test in program.tests(path) if test.path in added and test.keys}
        if not tests:
            return Results(log="it adds no test")
        merged = {**added, **edits}
        for path in added.keys() & edits.keys():
            merged[path] = language.with_tests(edits[path] or b"", added[path] or b"") or edits[path]
        site = replace(self._site.within(seconds), tree=extended.after, only=tuple(names))
        runner = runner_for(language, site, tests)
        site.scratch.lay(merged)
        runner.furnish()
        return runner.test()

    def fault(self, edits: Edits) -> str | None:
        """Why the non-test code does not build with the edits. The reference's own faults do not count."""
        code, language = self._code, self._language
        changed = filter(language.is_source, {*edits, *(code.solution or ())})
        is_test = {path: path in code.tests and path not in code.mixed for path in changed}
        paths = sorted(path for path in is_test if not (is_test[path] or language.is_test(path)))
        return self.fault_in(paths, edits)

    def fault_in(self, paths: Sequence[str], edits: Edits) -> str | None:
        self._lay(edits)
        faults = self._runner.faults(paths)
        if not faults:
            return None
        self._lay({})
        excused = Counter[str | None](fault.kind for fault in self._runner.faults(paths) if fault.kind)
        new = Counter(fault.kind for fault in faults) - excused
        return gist("\n".join(fault.message for fault in faults if fault.kind in new)) if new else None

    @cached_property
    def baseline(self) -> Baseline:
        """Runs the reference twice. It must pass some test."""
        if not self._tests:
            raise RunError("the task has no test that counts")
        options = self._site.options
        options.progress("Running the reference solution")
        runs = [self.test({})]
        if not runs[0].passed:
            advice = (
                ""
                if options.set_up or not self._site.sandbox.uses_host
                else "; if it lacks dependencies, run with `--setup`"
            )
            raise RunError(f"the reference passes no test ({gist(runs[0].log)}){advice}")
        options.progress("Running it again")
        runs.append(self.test({}))
        return Baseline(self.cases({own for run in runs for own in run.outcomes}), self._tests, runs)

    def cases(self, ids: Collection[str]) -> list[Case]:
        """Those that count, among a runner's ids."""
        cases = cases_of(self._language, self._known, ids, self._scored)
        return [case for case in cases if not case.tests or case.tests & self._tests]

    def not_among(self, cases: Iterable[Case]) -> list[str]:
        """The tests that count and are in none of the cases."""
        left = self._tests.difference(*(case.tests for case in cases))
        return sorted(name_of(test) for test in left if test.declared)

    def _lay(self, edits: Edits) -> None:
        self._site.scratch.lay(edits)
        self._runner.furnish()


@contextmanager
def site_for(code: Code, brief: Brief, options: Options, home: Path) -> Iterator[Site]:
    """Raises `RunError` if there is no sandbox. `home` is the task's folder."""
    settings, runs = brief.settings.run, cache_folder().resolve() / "runs"
    sandbox = sandbox_for(options, settings.image or brief.image, settings.workdir)
    seconds, memory = options.timeout or settings.timeout, options.memory or settings.memory
    limits = Limits(seconds or SECONDS, (memory or MEBIBYTES) << 20, options.is_cancelled)
    changed = {*code.tests, *(code.solution or ())}
    try:
        with scratch_in(runs / "scratch") as scratch:
            scratch.fill(code.after, frozenset(path for path in changed if not code.after.has(path)))
            near, era, tests = _near(code.base, home), _era(code.base), tuple(sorted(code.tests))
            yield Site(code.after, settings, options, sandbox, scratch, limits, runs, near, era, tests)
    except OSError as error:
        raise RunError(
            f"the code cannot be laid out in the cache, which $SPECGAP_CACHE moves: {error}"
        ) from error
    drop_idle_installs(runs)


def sandbox_for(options: Options, image: str | None = None, workdir: str | None = None) -> Sandbox:
    if os.name != "posix":
        raise RunError("tests are run only on Linux and macOS; on Windows, use WSL")
    if options.sandbox == "docker":
        return Docker(options.image or image, workdir)
    return (
        Unconfined() if options.sandbox == "none" else Bubblewrap([path.resolve() for path in options.shown])
    )


def edits_to(tree: Tree, paths: Collection[str]) -> Mapping[str, bytes | None]:
    """What makes these files as the tree has them. One that a partial clone lacks is deleted."""
    edits: dict[str, bytes | None] = {}
    for path in paths:
        try:
            edits[path] = tree.read(path)
        except AbsentObject:
            edits[path] = None
    return edits


def _near(base: Tree, home: Path) -> tuple[Path, ...]:
    if isinstance(base, CommitTree) and base.repository.checkout:
        return base.repository.checkout, home
    return (base.file(""), home) if isinstance(base, FolderTree) else (home,)


def _era(base: Tree) -> date | None:
    commit = base.repository.object(base.commit) if isinstance(base, CommitTree) else None
    stamp = re.search(rb"(?m)^committer .* (\d{1,10}) ", commit or b"")
    return date.fromtimestamp(int(stamp[1])) + WRITING_TIME if stamp else None
