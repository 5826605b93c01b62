"""A card in words. Every text is prose in which only code spans are markup."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from specgap.audit.interface import as_code
from specgap.model import Excerpt, Finding
from specgap.obligations.model import Card, Item, Mutant, Obligation, Verdict
from specgap.report.cards.confidence import candidate_lines
from specgap.report.cards.deck import LABELS, Deck, State, problems, remarks, state_of, tally
from specgap.report.cards.table import enforced_by, enforcing
from specgap.report.messages import SHOWN, count, first_few

FATES = {"killed": "killed", "survived": "survived", "unbuilt": "did not build", "not-run": "not run"}
NO_SENTENCE = "no stated sentence found"


class Fact(NamedTuple):
    """Some `lines` of prose, and perhaps a `block` of code in a `syntax`."""

    label: str
    lines: Sequence[str] = ()
    block: str = ""
    syntax: str = ""


class Entry(NamedTuple):
    obligation: Obligation
    state: State
    finding: Finding | None
    tests: list[str]
    facts: list[Fact]

    @property
    def label(self) -> str:
        return LABELS[self.state]


class Sheet(NamedTuple):
    """`entries` have the most urgent first. `tests` has the stated obligations that each test enforces.

    The task's `state` is that of its most urgent part.
    """

    id: str
    state: State
    standing: str
    problems: list[str]
    facts: list[Fact]
    entries: list[Entry]
    tests: dict[str, list[Obligation]]


def sheet_of(deck: Deck, card: Card) -> Sheet:
    findings = dict(card.findings)
    entries = [
        Entry(
            each,
            state_of(each, deck.was_run),
            findings.get(each.id),
            enforcing(card, each),
            facts_of(each, deck.replay(card, each)),
        )
        for each in deck.shown(card)
    ]
    entries.sort(key=lambda entry: list(LABELS).index(entry.state))
    tests = {
        test: [each for each in enforced if each.is_stated] for test, enforced in enforced_by(card).items()
    }
    states, unread = deck.states(card), problems(card)
    if card.report.errors and not states:
        return Sheet(card.report.id, "unchecked", "Could not be checked", unread, [], [], {})
    standing = f"{count(len(states), 'obligation')}: {tally(states)}" if states else "No obligation was found"
    if unread:
        standing += " (not checked in full)"
    if unread or not states:
        states.append("unchecked")
    state = min(states, key=list(LABELS).index)
    return Sheet(
        card.report.id, state, standing, unread, list(_about(card)), entries, {} if deck.chosen else tests
    )


def facts_of(obligation: Obligation, replay: str | None = None) -> list[Fact]:
    facts = [
        Fact("origin", [origin(obligation)]),
        Fact("dismissed", [obligation.dismissal] if obligation.dismissal else []),
        Fact("reference", [f"{each.summary} ({where(each.code)})" for each in obligation.safeguards]),
        Fact("reading", _reading(obligation)),
        *(_runs(obligation.verdict) if obligation.verdict else ()),
        Fact("replay", block=replay or "", syntax="sh"),
    ]
    return [fact for fact in facts if fact.lines or fact.block]


def origin(obligation: Obligation) -> str:
    passage = f" ({where(obligation.passage)})" if obligation.passage else ""
    if obligation.origin == "catalogue":
        return f"the catalogue's entry for {obligation.domain}{passage}; no sentence was found for it"
    if obligation.origin == "reference":
        return "the reference solution; no sentence was found for it"
    if obligation.origin == "author" and obligation.recorded:
        return f"the author, in {obligation.recorded.place.file.name}"
    return f"the text{passage}"


def where(excerpt: Excerpt) -> str:
    return as_code(f"{excerpt.path}:{excerpt.span.line}")


def listed(tests: Sequence[str]) -> str:
    return first_few(list(map(as_code, tests)))


def _about(card: Card) -> Iterator[Fact]:
    parts = {"interface": card.interface, "trust boundary": card.boundary, "protected assets": card.assets}
    for label, items in parts.items():
        yield Fact(label, list(map(_item, items)) or ["none found"])
    if card.controls:
        lines = [f"{each.name} {'holds' if each.holds else 'FAILS'}: {each.detail}" for each in card.controls]
        yield Fact("controls", lines)
    for finding in remarks(card):
        yield Fact(finding.severity, [f"{finding.message} ({as_code(str(finding.place))})"])
    if card.attempts:
        yield Fact("candidates", list(candidate_lines(card)))


def _item(item: Item) -> str:
    is_prose = "`" in item.name or item.name.startswith("the ")
    name = item.name if is_prose else as_code(item.name)
    return f"{name}: {item.reason}" if item.reason else name


def _reading(obligation: Obligation) -> list[str]:
    assertions = obligation.assertions
    if not assertions and obligation.verdict and obligation.verdict.status == "enforced":
        return []
    if not assertions:
        is_sure = obligation.link == "unlinked"
        return ["no assertion enforces it" if is_sure else "no assertion was found for it, but one may exist"]
    lines = [f"{as_code(each.test)}: {each.reason} ({where(each.code)})" for each in assertions[:SHOWN]]
    more = len(assertions) - len(lines)
    return [*lines, f"and {count(more, 'other assertion')}"] if more else lines


def _runs(verdict: Verdict) -> Iterator[Fact]:
    yield Fact("runs", [verdict.reason])
    yield Fact("mutants", list(map(_fate, verdict.mutants)))
    yield Fact(
        "evidence",
        [
            f"{layer}: {outcome}{f' ({budget})' if budget else ''}"
            for layer, outcome, budget in verdict.evidence
        ],
    )
    if survivor := verdict.survivor:
        yield Fact("survivor", [survivor.description], survivor.patch, "diff")
    if example := verdict.counterexample:
        found = f"passes on the reference and fails on the survivor (from: {example.layer})"
        yield Fact("counterexample", [found], example.source)


def _fate(mutant: Mutant) -> str:
    killers = f" by {listed(mutant.killed_by)}" if mutant.killed_by else ""
    return f"{FATES[mutant.outcome]}{killers}: {mutant.description}"
