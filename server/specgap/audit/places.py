"""Modules that a solver cannot know, although the text names what the tests import from them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgap.audit.demands import Demand, blocked_by
from specgap.audit.scored import Scoring
from specgap.audit.statements import Statements
from specgap.audit.words import parts, stems
from specgap.model import Symbol

FEWEST_ALIKE = 2
SHORTEST_ABBREVIATION = 4


def unplaced(found: Sequence[Demand], texts: Sequence[Statements], scoring: Scoring) -> Iterator[Demand]:
    """A demand for each such module that is not one already. `texts` are the task's and its earlier ones'."""
    missing = {demand.symbol.module for demand in found if demand.symbol.kind == "module"}
    by_module: dict[str, list[Demand]] = defaultdict(list)
    for demand in found:
        symbol = demand.symbol
        if symbol.owner or symbol.module in missing or demand.best.confidence == "possible":
            continue
        is_named = any(text.in_prose(symbol, demand.language, has_namesake=False) for text in texts)
        if is_named and not any(_has_lead(demand, text) for text in texts):
            by_module[symbol.module].append(demand)
    for module, inside in by_module.items():
        first = inside[0]
        holds = tuple(sorted({demand.symbol.name for demand in inside}))
        symbol = Symbol(module, "module", module, first.symbol.home, holds=holds)
        hits = tuple(
            sorted(
                (
                    replace(hit, symbol=symbol, confidence="likely")
                    for demand in inside
                    for hit in demand.hits
                ),
                key=lambda hit: (hit.path, hit.span),
            )
        )
        tests = tuple(sorted({test for demand in inside for test in demand.tests}))
        yield replace(
            first, best=hits[0], hits=hits, tests=tests, blocked_tests=scoring.count(blocked_by(hits))
        )


def _has_lead(demand: Demand, text: Statements) -> bool:
    """Whether a solver who reads the base would come to the module.

    A new one must be stated in full, unless it is the root of a package.
    """
    symbol, neighbours = demand.symbol, demand.surroundings.neighbours
    if demand.surroundings.is_obvious:
        return True
    if not neighbours and not symbol.module.endswith("/src"):
        return False
    said = text.stems | stems(symbol.name) if neighbours else text.stems
    topics = filter(None, map(stems, demand.surroundings.titles))
    if any(all(_is_among(stem, said) for stem in topic) for topic in topics):
        return True
    if any(text.naming(other.name, as_type=other.kind == "type") for other in neighbours):
        return True
    words = parts(symbol.name)
    others = [parts(other.name) for other in neighbours if other.kind == symbol.kind or symbol.kind == "name"]
    return len(words) > 1 and any(
        stems(words[end]) and sum(other[end:][:1] == [words[end]] for other in others) >= FEWEST_ALIKE
        for end in (0, -1)
    )


def _is_among(stem: str, said: set[str]) -> bool:
    """Modules have short names: `util` for utilities, `auth` for authentication."""
    return stem in said or (
        len(stem) >= SHORTEST_ABBREVIATION and any(word.startswith(stem) for word in said)
    )
