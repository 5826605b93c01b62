"""Whether a drafted test is a counterexample: it must tell the mutant from the reference, and be fair."""

from collections.abc import Sequence
from dataclasses import replace
from time import monotonic
from typing import Any

from specgap.audit.auditor import Auditor
from specgap.languages.protocol import Language
from specgap.model import Need
from specgap.obligations.model import Counterexample
from specgap.obligations.trials import allowance
from specgap.obligations.witnesses.hunt import Draft, Hunt
from specgap.runs.additions import with_tests
from specgap.runs.bench import Bench
from specgap.runs.cases import cases_of, name_of
from specgap.runs.process import LimitReached
from specgap.runs.runners.runner import Results, gist
from specgap.runs.witness import patch_of
from specgap.tasks.restaged import Restaged
from specgap.tasks.task import Code

OF_THE_OBLIGATION = ("signature", "behaviour")
"""A test of an obligation that the text lacks has such a gap until the obligation is stated."""
OLD_GAPS = "old gaps"
LEAST_USUAL = 10
"""A replay is worth waiting for, so the reference is taken to need at least so many seconds."""


def confirm(hunt: Hunt, draft: Draft) -> Counterexample | str:
    """The counterexample, or why the draft is none."""
    names = [draft.name] if draft.name else []
    start = monotonic()
    reference = hunt.bench.test_added(draft.edits, {}, names)
    seconds = allowance(max(monotonic() - start, LEAST_USUAL))
    own = own_tests(hunt.bench, hunt.code, hunt.language, draft, reference)
    if not own:
        return f"it does not pass on the reference ({gist(reference.log)})"
    try:
        outcomes = hunt.bench.test_added(draft.edits, hunt.mutant.edits, names, seconds).outcomes
    except LimitReached as error:
        return f"on the mutant, {error.cause}"
    telling = [test for test in own if outcomes.get(test) == "failed"]
    if not telling:
        return "it does not fail on the mutant"
    if opened := _opened_gaps(hunt, draft):
        return f"it needs `{opened[0].symbol.label}`, which the task never states"
    return Counterexample(
        telling[0], draft.source, draft.edits, patch_of(hunt.code.after, draft.edits), draft.layer
    )


def own_tests(
    bench: Bench, code: Code, language: Language[Any], draft: Draft, reference: Results
) -> list[str]:
    """The ids that may tell, of those that pass on the reference. None do if no new test passes there.

    A draft with no name may add to a test that counts. The other old tests in its files say nothing.
    """
    if draft.name:
        return sorted(own for own in reference.passed if draft.name in own)
    program = language.open(code.before)
    paths = filter(language.is_source, filter(code.before.has, draft.edits))
    old = {test for path in paths for test in program.tests(path) if test.declared}
    counting = {name_of(test) for case in bench.baseline.steady for test in case.tests}
    owners = {
        own: set(map(name_of, case.tests))
        for case in cases_of(language, old, reference.outcomes, None)
        for own in case.ids
    }
    new = sorted(own for own, tests in owners.items() if not tests)
    if new and reference.passed.isdisjoint(new):
        return []
    counted = sorted(own for own, tests in owners.items() if tests & counting)
    return [own for own in (*new, *counted) if reference.outcomes[own] == "passed"]


def _opened_gaps(hunt: Hunt, draft: Draft) -> list[Need]:
    def gaps(code: Code) -> Sequence[Need]:
        brief = replace(hunt.brief, scored=None, failing=())
        report = Auditor(Restaged(hunt.source, code, brief)).run()
        if report.errors:
            raise report.errors[0]
        return [gap for gap in report.gaps if gap.symbol.kind not in OF_THE_OBLIGATION]

    new = gaps(with_tests(hunt.code, draft.edits))
    if new and OLD_GAPS not in hunt.notes:
        hunt.notes[OLD_GAPS] = {gap.symbol.key for gap in gaps(hunt.code)}
    return [gap for gap in new if gap.symbol.key not in hunt.notes[OLD_GAPS]]
