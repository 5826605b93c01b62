"""What is said about a need, in the terminal and the editor alike."""

from collections.abc import Sequence

from specgap.model import Excerpt, Failures, Need, Proof, Report
from specgap.shares import count as count

SHOWN = 3


def subject(need: Need) -> str:
    symbol = need.symbol
    if symbol.wording:
        return symbol.wording.subject
    if symbol.kind == "parameter":
        return f"the keyword `{symbol.name}` of `{symbol.owner}`"
    return f"the module `{symbol.name}`" if symbol.kind == "module" else f"`{symbol.label}`"


def message(need: Need) -> str:
    symbol, blocks = need.symbol, f"blocks {count(need.blocked_tests, 'test')}"
    if need.reach:
        blocks += f" here, and more in {count(len(need.reach), 'later task')}"
    if symbol.wording:
        return f"{symbol.wording.fault} ({blocks})"
    if need.misnamed:
        return f"Tests need {subject(need)}, but the task says `{need.misnamed.word}` ({blocks})"
    if symbol.holds:
        more = f" and {count(len(symbol.holds) - 1, 'other name')}" if symbol.holds[1:] else ""
        wanted = f"`{symbol.holds[0]}`{more} in `{symbol.name}`"
        return f"Tests look for {wanted}, a place that the task never gives ({blocks})"
    fault = "has only as an ordinary word" if need.plain_word else "never names"
    return f"Tests need {subject(need)}, which the task {fault} ({blocks})"


def first_few(names: Sequence[str]) -> str:
    more = f" and {count(len(names) - SHOWN, 'other')}" if len(names) > SHOWN else ""
    return ", ".join(names[:SHOWN]) + more


def first_uses(need: Need) -> list[Excerpt]:
    """One for each line."""
    lines: dict[tuple[str, int], Excerpt] = {}
    for use in need.uses:
        lines.setdefault((use.path, use.span.line), use)
    return list(lines.values())[:SHOWN]


def reach(need: Need) -> str:
    return ", ".join(f"{later.task} ({count(later.blocked_tests, 'test')})" for later in need.reach)


def why(need: Need) -> str:
    """Why the need is or is not a gap."""
    where = f"{need.passage.path}, line {need.passage.span.line}"
    if need.waiver:
        return f"Not a gap: it is waived in {need.waiver.place.file.name}. {need.waiver.reason}"
    if need.status == "text":
        return f"Not a gap: it is stated in {where}."
    if need.status == "convention":
        return f"Not a gap: {need.evidence}"
    if need.evidence:
        return need.evidence
    if wording := need.symbol.wording:
        return f"A gap: {wording.reason[:1].lower()}{wording.reason[1:]} {wording.advice}".rstrip()
    if need.misnamed:
        return f"A gap: {where} says `{need.misnamed.word}`, which the code does not have."
    if need.symbol.holds:
        return "A gap: the task names what is new, but nothing in it leads to this place."
    if need.plain_word:
        return (
            f"A gap: the base lacks it, and {where} has it only as an ordinary word. "
            "Write it as code, qualified or called."
        )
    return "A gap: the base lacks it, and the task never names it."


def outcome(proof: Proof) -> str:
    """A proof in a few words, without its status."""
    if proof.status == "unchecked":
        return proof.reason
    if proof.status == "refuted":
        return f"no test fails without it ({len(proof.predicted)} predicted)"
    agreement = (
        "exactly those predicted" if proof.failed == proof.predicted else f"{len(proof.predicted)} predicted"
    )
    verb = "fail" if proof.failed[1:] else "fails"
    return f"{count(len(proof.failed), 'test')} {verb} without it ({agreement})"


def proof_line(proof: Proof) -> str:
    if proof.status == "unchecked":
        return f"Not proved: {outcome(proof).rstrip('.')}."
    return f"{proof.status.capitalize()}: {outcome(proof)}. The change: {proof.reason.rstrip('.')}."


def failures_line(failures: Failures) -> str:
    return (
        f"Its tests failed in {failures.failed_runs} of {count(failures.runs, 'run')} "
        f"({failures.failed_results} of {count(failures.results, 'result')})."
    )


def tallies(reports: Sequence[Report]) -> str:
    """How much of the run results was used."""
    found = [report.tally for report in reports if report.tally]
    others = {
        "unmatched id": sum(tally.unmatched_ids for tally in found),
        "missing result": sum(tally.missing_results for tally in found),
    }
    notes = ", ".join(count(number, noun) for noun, number in others.items() if number)
    line = f"Results by test for {sum(bool(tally.tests) for tally in found)} of {count(len(reports), 'task')}"
    return f"{line} ({notes})" if notes else line


def summary(reports: Sequence[Report]) -> str:
    gaps = sum(len(report.gaps) for report in reports)
    tasks = count(len(reports), "task")
    line = f"{count(gaps, 'gap')} in {sum(bool(report.gaps) for report in reports)} of {tasks}"
    others = {
        "waived": sum(need.status == "waived" for report in reports for need in report.needs),
        "blocked by an earlier task": sum(bool(report.inherited) for report in reports),
        "incomplete": sum(bool(report.unchecked) for report in reports),
        "with no tests": sum(map(has_no_tests, reports)),
        "could not be audited": sum(bool(report.errors) for report in reports),
    }
    notes = [f"{number} {label}" for label, number in others.items() if number]
    if findings := len({finding for report in reports for finding in report.findings}):
        notes.append(count(findings, "other finding"))
    audited = sum(not report.errors for report in reports)
    if not gaps:
        line = f"No gaps in {count(audited, 'task')}" if audited else "Nothing was audited"
    return line + (f" ({', '.join(notes)})" if notes else "")


def standing(report: Report) -> str:
    """One task in a few words."""
    if report.errors:
        return "Could not be audited"
    unchecked = f"{count(len(report.unchecked), 'file')} not checked"
    if report.gaps:
        blocks = "blocks" if len(report.gaps) == 1 else "block"
        gaps = f"{count(len(report.gaps), 'gap')} {blocks} {count(report.blocked_tests, 'test')}"
        return f"{gaps}, {unchecked}" if report.unchecked else gaps
    if has_no_tests(report):
        return "No tests yet"
    if report.inherited and not report.unchecked:
        return f"Inherits {count(len(report.inherited), 'gap')}"
    return unchecked if report.unchecked else "No gaps"


def has_no_tests(report: Report) -> bool:
    return not (report.is_complete or report.errors or report.unchecked)
