"""Building a matrix, by running a task's tests on each candidate in the sandbox."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from specgap.languages import LANGUAGES
from specgap.model import Missing, Place, SpecgapError, placed
from specgap.runs.bench import Bench, site_for
from specgap.runs.options import Options
from specgap.runs.process import LimitReached, RunError
from specgap.runs.runners.runner import Results, gist
from specgap.runs.scratch import Edits
from specgap.scores.matrix import Matrix
from specgap.scores.results.cells import FAILED, MISSING, spelt
from specgap.scores.results.tally import Tally
from specgap.tasks.task import Brief, Code

Candidate = tuple[str, Edits | str]
"""A name, with its edits or why it cannot be read."""


class Trials(NamedTuple):
    """`problems` say why some candidates have no results."""

    matrix: Matrix
    problems: Mapping[str, str]


def run_trials(
    code: Code, brief: Brief, candidates: Sequence[Candidate], options: Options, home: Path, missing: Missing
) -> Trials:
    """A test that a finished run gives no result for has failed, since the candidate does not build or load.

    The results of a run that is stopped at a limit are missing, and so is that of a skipped test.
    """
    tally = Tally()
    sheet = tally.sheet(brief.id, Place(home))
    with placed(Place(home)):
        for name, _ in candidates:
            sheet.add_row(name, b"")
        problems = {name: edits for name, edits in candidates if isinstance(edits, str)}
        readable = {name: edits for name, edits in candidates if not isinstance(edits, str)}
        if not readable:
            name, cause = next(iter(problems.items()))
            raise SpecgapError(f"no candidate can be read; `{name}`: {cause}")
        valid: set[str] = set()
        with site_for(code, brief, options, home) as site:
            for language in (each for each in LANGUAGES if any(map(each.is_source, code.tests))):
                bench = Bench(site, code, brief, language)
                if not bench.not_among(()):
                    continue
                if options.set_up and site.sandbox.uses_host:
                    options.progress("Downloading the dependencies")
                    bench.set_up()
                reference = Results()
                if code.solution:
                    options.progress("Running the reference solution")
                    reference = bench.test({})
                runs = _run(bench, readable, problems, options)
                valid |= reference.passed
                for test in _tests(bench, [reference, *runs.values()], problems, options):
                    for name, _ in candidates:
                        own = runs[name].outcomes.get(test) if name in runs else None
                        sheet.add(name, test, spelt(own) if own else FAILED if name in runs else MISSING)
        if not sheet.tests:
            raise SpecgapError("has no tests that specgap can run")
    sheet.valid = np.array([test in valid for test in sheet.tests]) if code.solution else None
    return Trials(sheet.matrix(missing), problems)


def _run(
    bench: Bench, candidates: Mapping[str, Edits], problems: dict[str, str], options: Options
) -> dict[str, Results]:
    """Candidates that are the same are run once."""
    done: dict[object, Results | str] = {}
    runs = {}
    for number, (name, edits) in enumerate(candidates.items(), 1):
        key = frozenset(edits.items())
        if key not in done:
            options.progress(f"Running `{name}` ({number} of {len(candidates)})")
            try:
                results = bench.test(edits)
                done[key] = Results(results.outcomes, "" if results.passed else gist(results.log))
            except LimitReached as error:
                done[key] = error.cause
        if isinstance(outcome := done[key], str):
            problems[name] = outcome
        else:
            runs[name] = outcome
    return runs


def _tests(bench: Bench, runs: Sequence[Results], problems: Mapping[str, str], options: Options) -> list[str]:
    """In the order in which they ran, and then those that built with no candidate."""
    fullest = sorted(runs, key=lambda run: -len(run.outcomes))
    ids = dict.fromkeys(test for run in fullest for test in run.outcomes)
    if not ids:
        causes = (*(run.log for run in reversed(runs) if run.log), *problems.values(), "it printed nothing")
        advice = "" if options.set_up else "; if they lack dependencies, run with `--setup`"
        raise RunError(f"no candidate got as far as a test ({gist(causes[0])}){advice}")
    cases = bench.cases(ids)
    counted = {own for case in cases for own in case.ids}
    return [*(test for test in ids if test in counted), *bench.not_among(cases)]
