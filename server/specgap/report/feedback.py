"""What to tell a solver about one attempt, and how often many attempts guessed each hidden name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from specgap.audit.feedback import Feedback, Review, Standing, Status, is_hidden
from specgap.model import Need, Report, Symbol
from specgap.report.data import VERSION, error_data, symbol_data, unchecked_data
from specgap.report.messages import count

SHOWN_EQUIVALENTS = 3
NOT_COUNTED: dict[Status, str] = {
    "not-applied": "did not apply",
    "empty": "empty",
    "error": "could not be read",
}


class Guesses(NamedTuple):
    """How one hidden name fared. `instead` counts what the attempts that lack it declared."""

    need: Need
    guessed: int
    lacked: int
    unchecked: int
    instead: Counter[str]


def guesses(feedback: Feedback) -> Iterator[Guesses]:
    counted = [review for review in feedback.reviews if review.status not in NOT_COUNTED]
    for at, need in enumerate(feedback.report.needs):
        if is_hidden(need) and not feedback.report.errors:
            standings = [review.standings[at] for review in counted]
            outcomes = Counter(standing.outcome for standing in standings)
            instead = Counter(_place(each.equivalent, need.symbol) for each in standings if each.equivalent)
            yield Guesses(need, outcomes["has"], outcomes["lacks"], outcomes["unchecked"], instead)


def message(report: Report, review: Review) -> list[str]:
    """It has names and their interface lines, and nothing else of the tests."""
    if review.error:
        opening = (
            "Your patch could not be applied" if review.status == "not-applied" else "Nothing was checked"
        )
        return [f"{opening}: {review.error.removeprefix('the patch does not apply: ')}"]
    lines = ["Your patch is empty."] if review.status == "empty" else []
    lacking, unchecked = review.having("lacks"), review.having("unchecked")
    if lacking:
        noun = "thing" if any(each.need.symbol.wording for each in lacking) else "name"
        loss = f", so {count(review.lost_tests, 'test')} cannot pass" if review.lost_tests else ""
        lines.append(f"Your patch lacks {count(len(lacking), noun)} that the tests need{loss}.")
    elif unchecked or report.unchecked:
        lines.append("Your patch lacks none of the names that could be checked. No test was run.")
    else:
        lines.append("Your patch lacks no name that the tests need. No test was run.")
    for is_unstated, heading in (
        (True, "The task never stated these:"),
        (False, "The task states these, or they follow from the code:"),
    ):
        if items := [_item(each) for each in lacking if each.is_hidden == is_unstated]:
            lines += ["", heading, *items]
    # What a check of behaviour or a mock asks for would give away the test.
    names = [f"`{each.need.symbol.label}`" for each in unchecked if not each.need.symbol.wording]
    kinds = Counter(each.need.symbol.kind for each in unchecked if each.need.symbol.wording)
    names += [f"{count(number, 'need')} of the kind `{kind}`" for kind, number in kinds.items()]
    names += [f"{count(len(report.unchecked), 'file')} that could not be read"] if report.unchecked else []
    return [*lines, "", f"Not checked: {', '.join(names)}."] if names else lines


def _item(standing: Standing) -> str:
    need, other = standing.need, standing.equivalent
    hint = f" You declared `{_place(other, need.symbol)}`, which may be meant for it." if other else ""
    return f"- {need.interface}{hint}"


def _place(other: Symbol, need: Symbol) -> str:
    is_moved = other.module != need.module and other.kind != "module"
    return f"{other.module}:{other.label}" if is_moved else other.label


def tally(results: Sequence[Feedback], skipped: int) -> Iterator[str]:
    tasks = [(feedback, list(guesses(feedback))) for feedback in results]
    for feedback, names in tasks:
        unapplied = [review for review in feedback.reviews if review.status == "not-applied"]
        if names or unapplied:
            yield feedback.report.id
            yield from (f"  {_line(each)}" for each in names)
            yield from (f"  not counted: {each.model or each.place}: {each.error}" for each in unapplied)
            yield ""
    every = [each for _, names in tasks for each in names]
    guessed, lacked = sum(each.guessed for each in every), sum(each.lacked for each in every)
    statuses = Counter(review.status for feedback in results for review in feedback.reviews)
    notes = [f"{statuses[status]} {note}" for status, note in NOT_COUNTED.items() if statuses[status]]
    notes += [f"{skipped} more for other tasks"] if skipped else []
    line = f"{count(statuses.total(), 'attempt')} at {count(len(results), 'task')}"
    line += f" ({', '.join(notes)})" if notes else ""
    line += f": {count(len(every), 'hidden name')}"
    yield f"{line}, guessed {guessed} of {count(guessed + lacked, 'time')}"


def _line(each: Guesses) -> str:
    attempts = count(each.guessed + each.lacked, "attempt")
    line = f"`{each.need.symbol.label}`: guessed in {each.guessed} of {attempts}"
    line += f", not checked in {each.unchecked}" if each.unchecked else ""
    instead = [f"`{name}` ({number})" for name, number in each.instead.most_common(SHOWN_EQUIVALENTS)]
    return f"{line}; instead {', '.join(instead)}" if instead else line


def document(results: Sequence[Feedback], skipped: Sequence[str], errors: Sequence[str]) -> dict[str, Any]:
    return {
        "version": VERSION,
        "tasks": list(map(_task, results)),
        "skipped": list(skipped),
        "errors": list(errors),
    }


def _task(feedback: Feedback) -> dict[str, Any]:
    report = feedback.report
    return {
        "id": report.id,
        "error": error_data(report),
        "unchecked": unchecked_data(report),
        "attempts": [_review(report, review) for review in feedback.reviews],
        "hidden": [
            {
                **symbol_data(each.need.symbol),
                "guessed": each.guessed,
                "lacked": each.lacked,
                "unchecked": each.unchecked,
                "instead": dict(each.instead.most_common()),
            }
            for each in guesses(feedback)
        ],
    }


def _review(report: Report, review: Review) -> dict[str, Any]:
    return {
        "model": review.model,
        "status": review.status,
        "error": review.error,
        "needs": [
            {
                **symbol_data(each.need.symbol),
                "status": each.need.status,
                "hidden": each.is_hidden,
                "outcome": each.outcome,
                "equivalent": symbol_data(each.equivalent) if each.equivalent else None,
                "lost_tests": each.lost_tests,
            }
            for each in review.standings
        ],
        "lost_tests": review.lost_tests,
        "lost": list(review.lost),
        "message": "\n".join(message(report, review)),
    }
