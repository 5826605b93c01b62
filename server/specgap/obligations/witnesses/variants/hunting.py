"""A best-first search among scripts, steered by how far each gets towards the guard."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import repeat, tee
from math import log2

from specgap.languages.scripting import Script
from specgap.model import Span
from specgap.obligations.model import Evidence
from specgap.obligations.witnesses.hunt import Draft, Hunt
from specgap.obligations.witnesses.variants.aim import Aim, place_of
from specgap.obligations.witnesses.variants.changes import Changes
from specgap.obligations.witnesses.variants.choices import Choices
from specgap.obligations.witnesses.variants.drafting import LAYER, checks, draft
from specgap.obligations.witnesses.variants.marking import Way
from specgap.obligations.witnesses.variants.probing import Prober, Sighting
from specgap.obligations.witnesses.variants.product import Product
from specgap.obligations.witnesses.variants.seeding import Seeds

BATCHES = (180, 300, 500, 500)
MOST_SEEDS, FIRST_PARENTS, MOST_PARENTS, MOST_DRAFTS = 80, 6, 24, 2
MOST_REFUSED, ENOUGH = 120, 400
"""How many refused calls of a batch the mutant is given, and after how many like calls the search ends."""
GAIN = 3
"""What each stop that a script falls short of the best one adds to its cost."""
LETTERS = 20
"""So many of a test weigh as much as one unit of its cost."""


def find(hunt: Hunt) -> Iterator[Draft | Evidence]:
    if place := place_of(hunt):
        if (LAYER, place) not in hunt.notes:
            hunt.notes[LAYER, place] = _Search(hunt, *place)
        yield from hunt.notes[LAYER, place].run(hunt)


class _Search:
    """What it learns on the reference serves every mutant of the same place."""

    def __init__(self, hunt: Hunt, path: str, span: Span) -> None:
        self._hunt, product = hunt, Product(hunt, path)
        self._aim = aim = Aim(hunt, product, path, span)
        self._way = Way(product, path, aim.function.node, aim.focus)
        self._seeds = Seeds(hunt, product, aim)
        self._pages = self._seeds.pages
        self._choices = cache(lambda path: Choices(self._pages[path], aim))
        self._prober = Prober(hunt, self._pages)
        self._costs: dict[Script, float] = {}
        self._parents: dict[Script, Script] = {}
        self._depths: dict[Script, int] = {}
        self._batches = self._reaching()

    def run(self, hunt: Hunt) -> Iterator[Draft | Evidence]:
        self._batches, batches = tee(self._batches)
        reached = 0
        for there in batches:
            reached += len(there)
            if drafts := self._drafts(hunt, there):
                yield self._evidence("a difference", reached)
                yield from drafts
        yield self._evidence("no difference" if reached else "no call reached the code", reached)

    def _reaching(self) -> Iterator[Mapping[Script, Sighting]]:
        """The scripts of each batch that reach the guard."""
        seeds, way, reached = self._planted(self._seeds.likely()), self._way, 0
        for number, size in enumerate(BATCHES):
            if reached >= ENOUGH or not (batch := self._next(size, seeds)):
                break
            seen = self._prober.run(batch, way.marked())
            if not (seen or self._depths) and way.stops:
                way.stops = []
                seen = self._prober.run(batch, {})
            self._learn(seen)
            there = {script: each for script, each in seen.items() if each.depth >= len(way.stops)}
            reached += len(there)
            yield there
            best, seeds = max(self._depths.values(), default=0), []
            if number == 0 and way.stops and best < max(1, len(way.stops) - 1):
                seeds = self._planted(self._seeds.failing(way.blocked(best), self._prober.seconds))

    def _evidence(self, outcome: str, reached: int) -> Evidence:
        return Evidence(LAYER, outcome, f"{len(self._depths)} calls, of which {reached} reached the code")

    def _planted(self, scripts: Iterable[Script]) -> list[Script]:
        seeds: list[Script] = []
        for script in (each for each in scripts if each not in self._costs):
            seeds.append(script)
            self._costs[script] = log2(len(seeds)) / 2
            if len(seeds) == MOST_SEEDS:
                break
        return seeds

    def _next(self, size: int, seeds: list[Script]) -> list[Script]:
        """The seeds, and the cheapest changes of the first of them and of the scripts that got furthest."""
        best = max(self._depths.values(), default=0)
        depths = self._depths | dict.fromkeys(seeds[:FIRST_PARENTS], best + 1)
        costs = {each: self._costs[each] + GAIN * (best - depth) for each, depth in depths.items()}
        rows = (
            zip(Changes(self._choices(old.path), old).cheapest(costs[old]), repeat(old))
            for old in heapq.nsmallest(MOST_PARENTS, costs, key=costs.__getitem__)
        )
        batch, size = list(seeds), min(size, self._hunt.language.scripting().most_probes)
        for (cost, new), old in heapq.merge(*rows, key=lambda offer: offer[0][0]):
            if len(batch) >= size:
                break
            if new not in self._costs:
                self._costs[new], self._parents[new] = self._costs[old] + cost - costs[old], old
                batch.append(new)
        return batch

    def _learn(self, seen: Mapping[Script, Sighting]) -> None:
        """A change that gets further costs a quarter as much."""
        self._depths |= {script: each.depth for script, each in seen.items()}
        for script, each in seen.items():
            if (old := self._parents.get(script)) and each.depth > self._depths.get(old, 0):
                self._costs[script] = (3 * self._costs[old] + self._costs[script]) / 4

    def _drafts(self, hunt: Hunt, there: Mapping[Script, Sighting]) -> list[Draft]:
        """The plainest of those on which the mutant differs, and first those that it accepts."""
        aim, pages = self._aim, self._pages
        tried = sorted(there, key=lambda each: (not there[each].has_failed, self._costs[each]))
        tried = tried[:MOST_REFUSED] if aim.is_refusal else tried
        wrong = self._prober.run(tried, hunt.mutant.edits) if tried else {}
        found = {each: checks(hunt, pages[each.path], aim, each, there[each], wrong[each]) for each in wrong}

        def weight(script: Script) -> tuple[bool, float]:
            letters = len("".join((*script.steps, *found[script])))
            return wrong[script].has_failed, self._costs[script] + letters / LETTERS

        best = heapq.nsmallest(MOST_DRAFTS, filter(found.get, found), key=weight)
        return [draft(hunt, pages[each.path], aim, each, found[each]) for each in best]
