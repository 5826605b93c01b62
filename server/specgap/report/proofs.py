"""What running the tests showed, as JSON data and for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rich.text import Text

from specgap.model import Need
from specgap.report.control import printable
from specgap.report.data import VERSION, task_data
from specgap.report.messages import count, first_few, has_no_tests, outcome, subject
from specgap.report.terminal import GUTTER

if TYPE_CHECKING:
    from specgap.runs.verify import Controls, Trial, Verification

STYLES = {"confirmed": "bold red", "refuted": "bold green", "unchecked": "bold yellow"}


def document(verifications: Sequence["Verification"]) -> dict[str, Any]:
    tasks = [
        {
            **task_data(each.report),
            "controls": [asdict(controls) for controls in each.controls],
            **({"alternative": _trial_data(each.trial)} if each.trial else {}),
        }
        for each in verifications
    ]
    return {"version": VERSION, "tasks": tasks}


def _trial_data(trial: "Trial") -> dict[str, Any]:
    def named(need: Need) -> dict[str, Any]:
        symbol = need.symbol
        return {"name": symbol.name, "owner": symbol.owner, "module": symbol.module, "status": need.status}

    return {
        "problem": trial.problem,
        "failed_tests": len(trial.failed),
        "failed": [{"test": test, "needs": list(map(named, needs))} for test, needs in trial.failed.items()],
        "unexplained": trial.unexplained,
    }


def lines(verification: "Verification") -> Iterator[Text]:
    report = verification.report
    proved = [(need, need.proof) for need in report.needs if need.proof]
    if not (proved or verification.trial):
        return
    yield Text(printable(report.id), "bold")
    for controls in verification.controls:
        yield from _controls(controls)
    for need, proof in proved:
        yield _headline(proof.status, STYLES[proof.status], f"{subject(need)}: {outcome(proof)}")
        if proof.status != "unchecked":
            yield _note("change", proof.reason)
        if proof.failed:
            yield from _listed("failed", [test for test in proof.failed if test in proof.predicted])
            yield from _listed("failed, not predicted", sorted({*proof.failed} - {*proof.predicted}))
            yield from _listed("predicted, but passed", sorted({*proof.predicted} - {*proof.failed}))
    if verification.trial:
        yield from _trial(verification.trial)
    yield Text()


def summary(verifications: Sequence["Verification"]) -> Text:
    statuses = Counter[str](
        need.proof.status for each in verifications for need in each.report.needs if need.proof
    )
    counts = ", ".join(f"{statuses[status]} {status}" for status in STYLES if statuses[status])
    tasks = count(len(verifications), "task")
    errors = sum(bool(each.report.errors) for each in verifications)
    is_open = errors or any(each.report.gaps for each in verifications)
    line = (
        f"{count(statuses.total(), 'gap')} in {tasks}: {counts}"
        if statuses
        else f"{'No gap was tried' if is_open else 'No gaps to prove'} in {tasks}"
    )
    others = {
        "could not be audited or run": errors,
        "with no tests": sum(has_no_tests(each.report) for each in verifications),
        "incomplete": sum(bool(each.report.unchecked) for each in verifications),
    }
    notes = ", ".join(f"{number} {label}" for label, number in others.items() if number)
    return Text(f"{line} ({notes})" if notes else line, "bold")


def _controls(controls: "Controls") -> Iterator[Text]:
    if controls.steady:
        passes = f"the reference passes {count(controls.steady, 'test')} twice"
        base = (
            f"but the base gave no result: {controls.base_stopped or 'it could not be run'}"
            if controls.base_fails is None
            else f"and the base fails {controls.base_fails}"
        )
        yield _headline("controls", GUTTER, f"{passes}, {base}")
    yield from _listed("set aside, as the reference fails", controls.failing)
    yield from _listed("set aside as flaky", controls.flaky)
    yield from _listed("skipped or not run", controls.not_run)


def _trial(trial: "Trial") -> Iterator[Text]:
    verdict = f"it fails {count(len(trial.failed), 'test')}" if trial.failed else "it passes"
    yield _headline("alternative", GUTTER, f"not checked: {trial.problem}" if trial.problem else verdict)
    for need in dict.fromkeys(need for needs in trial.failed.values() for need in needs):
        standing = {"gap": "a gap", "waived": "a waived gap"}.get(need.status, "not a gap")
        tests = [test for test, needs in trial.failed.items() if need in needs]
        yield from _listed(f"for lack of {subject(need)}, which is {standing}", tests)
    yield from _listed("unexplained", trial.unexplained)


def _listed(label: str, tests: Sequence[str]) -> Iterator[Text]:
    if tests:
        yield _note(label, first_few(tests))


def _headline(label: str, style: str, text: str) -> Text:
    return Text.assemble("  ", (label, style), printable(f": {text}").replace("\n", " "))


def _note(label: str, text: str) -> Text:
    return Text.assemble(("    = ", GUTTER), printable(f"{label}: {text}").replace("\n", " "))
