"""The needs that matter to scored tests, and how many tests they block."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from specgap import rules
from specgap.audit.needs import Analysis, Hit, best_hit
from specgap.audit.scored import Scoring
from specgap.audit.surroundings import Surroundings
from specgap.audit.told import Cue
from specgap.languages.protocol import Language, Test
from specgap.model import Symbol, Unit


@dataclass(frozen=True)
class Demand:
    """A need before its verdict, with only the uses that block a scored test."""

    language: Language[Any]
    best: Hit
    hits: tuple[Hit, ...]
    tests: tuple[str, ...]
    blocked_tests: int
    surroundings: Surroundings
    vocabulary: Callable[[], frozenset[str]]
    stated: Cue | None = None
    """Where the prose states a need that is not a name, as its check found."""

    @property
    def symbol(self) -> Symbol:
        return self.best.symbol

    @property
    def rule(self) -> rules.Rule:
        return rules.BY_KIND.get(self.symbol.kind, rules.HIDDEN_NAME)


def demands(analyses: Sequence[Analysis], scoring: Scoring) -> Iterator[Demand]:
    for analysis in analyses:
        for hits in analysis.needs:
            counted = [hit for hit in hits if not scoring.is_limited or scoring.count(hit.impact.blocked)]
            counted = [hit for hit in counted if hit.confidence != "possible"] or counted
            if counted:
                yield demand_of(analysis, counted, scoring)


def demand_of(analysis: Analysis, hits: Sequence[Hit], scoring: Scoring, stated: Cue | None = None) -> Demand:
    users = frozenset[Test]().union(*{hit.impact.users for hit in hits})
    names = sorted({test.name for test in users if test.declared and scoring.counts(test)})
    best = best_hit(hits)
    return Demand(
        analysis.language,
        best,
        tuple(hits),
        tuple(names),
        scoring.count(blocked_by(hits)),
        analysis.surroundings.get(best.symbol.key, Surroundings()),
        analysis.vocabulary,
        stated,
    )


def units(found: Sequence[Demand], gaps: Collection[Symbol], scoring: Scoring) -> tuple[Unit, ...]:
    paths: dict[str, set[str]] = defaultdict(set)
    blocking: dict[str, list[Hit]] = defaultdict(list)
    for demand in found:
        for hit in demand.hits:
            unit = demand.language.module_of(hit.path)
            paths[unit].add(hit.path)
            if demand.symbol in gaps:
                blocking[unit].append(hit)
    return tuple(
        Unit(unit, frozenset(paths[unit]), scoring.count(blocked_by(blocking[unit])))
        for unit in sorted(paths)
    )


def blocked_by(hits: Iterable[Hit]) -> frozenset[Test]:
    """Many needs block one and the same set, which is then not copied."""
    groups = {hit.impact.blocked for hit in hits}
    return groups.pop() if len(groups) == 1 else frozenset[Test]().union(*groups)
