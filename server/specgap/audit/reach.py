"""How far along a chain each gap blocks tests. A solver carries a wrong guess into the later tasks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from specgap.languages.protocol import CannotTell, Found, Language, Test
from specgap.model import Inherited, Need, Place, Reach, Report, SpecgapError, Symbol
from specgap.trees.tree import Tree


class Heirloom(NamedTuple):
    """A gap of an earlier task, and the test files in which that task uses it."""

    symbol: Symbol
    paths: frozenset[str]

    @classmethod
    def of(cls, gap: Need) -> "Heirloom":
        return cls(gap.symbol, frozenset(use.path for use in gap.uses))


class Blocked(NamedTuple):
    tests: int = 0
    ids: tuple[str, ...] = ()


Question = tuple[int, tuple[Heirloom, ...]]
"""A later task's number among the reports, and the gaps before it."""
Ask = Callable[[Sequence[Question]], Iterable[Mapping[Symbol, Blocked] | None]]
"""For each question, the scored tests of that task which each gap still blocks. None if not known."""


def with_reach(reports: Sequence[Report], ask: Ask) -> list[Report]:
    """The reports, with each gap only at its origin, and with its reach there."""
    numbers = {report.key: number for number, report in enumerate(reports)}
    origins: dict[int, dict[tuple[str, ...], tuple[int, Need]]] = {}
    for number, report in enumerate(reports):
        earlier = [numbers[key] for key in report.earlier if key in numbers]
        # A task has more earlier ones than any of those has, so the first to have a gap is its origin.
        earlier.sort(key=lambda other: (len(reports[other].earlier), other), reverse=True)
        gaps = {gap.symbol.key: (other, gap) for other in earlier for gap in reports[other].gaps}
        if gaps and not report.errors:
            origins[number] = gaps
    questions = [
        (number, tuple(Heirloom.of(gap) for _, gap in gaps.values())) for number, gaps in origins.items()
    ]
    result = list(reports)
    reach: dict[tuple[int, Symbol], list[Reach]] = defaultdict(list)
    for (number, _), counts in zip(questions, ask(questions) if questions else (), strict=True):
        report = reports[number]
        if counts is None:
            failure = SpecgapError(
                "the gaps that it inherits could not be worked out", report.record or Place(report.home)
            )
            result[number] = replace(report, errors=(failure,))
            continue
        own = {gap.symbol.key: gap.blocked_tests for gap in report.gaps}
        inherited = []
        for key, (origin, gap) in origins[number].items():
            found = counts.get(gap.symbol, Blocked())
            if blocked := own.get(key) or found.tests:
                inherited.append(Inherited(reports[origin].id, gap.symbol, blocked, found.ids))
                reach[origin, gap.symbol].append(Reach(report.id, blocked))
        result[number] = _inheriting(report, inherited)
    for number in {origin for origin, _ in reach}:
        needs = (
            replace(need, reach=tuple(reach.get((number, need.symbol), ()))) for need in result[number].needs
        )
        result[number] = replace(result[number], needs=tuple(needs))
    return result


def blocked_in(
    language: Language[Any], tree: Tree, gaps: Sequence[Heirloom], changed_tests: frozenset[str]
) -> dict[Symbol, frozenset[Test]]:
    """The tests of a later task that use each gap, or are built with one that does."""
    by_word: dict[str, list[Heirloom]] = defaultdict(list)
    for gap in gaps:
        for word in gap.symbol.holds or (gap.symbol.word,):
            by_word[word].append(gap)
    known = changed_tests.union(*(gap.paths for gap in gaps))
    program = language.open(tree)
    blocked: dict[Symbol, set[Test]] = defaultdict(set)
    for path in filter(language.is_source, tree.search(frozenset(by_word), language.suffixes)):
        for use in program.references(path) if path in known or language.is_test(path) else ():
            for gap in by_word.get(use.name, ()):
                answer = program.resolve(path, use)
                if isinstance(answer, CannotTell):
                    is_same = path in gap.paths
                else:
                    seen = (answer.symbol, answer.through if isinstance(answer, Found) else None)
                    is_same = any(_is_same(gap.symbol, symbol) for symbol in seen if symbol)
                if is_same:
                    blocked[gap.symbol] |= program.impact(path, use).blocked
    return {symbol: frozenset(tests) for symbol, tests in blocked.items()}


def _is_same(gap: Symbol, seen: Symbol) -> bool:
    return seen.module == gap.module if gap.holds else seen.key == gap.key


def _inheriting(report: Report, inherited: Sequence[Inherited]) -> Report:
    origins = {gap.symbol.key: gap.task for gap in inherited}
    needs = tuple(
        replace(need, status="earlier-task", evidence=f"It is a gap of {origin}, and is reported there.")
        if need.status == "gap" and (origin := origins.get(need.symbol.key))
        else need
        for need in report.needs
    )
    report = replace(report, needs=needs, inherited=tuple(inherited))
    return report if report.gaps else replace(report, blocked_tests=0)
