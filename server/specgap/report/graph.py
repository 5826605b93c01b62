"""Chains of tasks laid out as a commit graph is: a row for each task, and lanes for the lines between."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from specgap.report.results import Results, Task

Links = Mapping[int, Sequence[int]]


class Node(NamedTuple):
    task: Task
    row: int
    lane: int
    after: list[Task]


class Edge(NamedTuple):
    """It `is_blocked` if a gap at or before its start still blocks its end."""

    start: Node
    end: Node
    is_blocked: bool


class Chain(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    lanes: int


def chains(results: Results) -> list[Chain]:
    """One for each set of linked tasks, those with a gap first."""
    before: dict[int, list[int]] = defaultdict(list)
    later: dict[int, list[int]] = defaultdict(list)
    for number, report in enumerate(results.reports):
        for earlier in dict.fromkeys(results.find(task, report) for task in report.after):
            if earlier is not None and earlier != number:
                before[number].append(earlier)
                later[earlier].append(number)
    found = [
        _lay_out(_in_order(members, before, later), before, later, results.tasks)
        for members in _linked(before, later)
    ]
    return sorted(found, key=lambda chain: not any(node.task.report.gaps for node in chain.nodes))


def _linked(before: Links, later: Links) -> Iterator[set[int]]:
    seen: set[int] = set()
    for first in sorted(later):
        members, pending = set(), [first]
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                members.add(number)
                pending += [*before[number], *later[number]]
        if members:
            yield members


def _in_order(members: set[int], before: Links, later: Links) -> list[int]:
    """Each task after those that it follows, and else as stored. Tasks in or behind a cycle come last."""
    waiting = {number: len(before[number]) for number in members}
    ready = sorted(number for number in members if not waiting[number])
    order = []
    while ready:
        order.append(heapq.heappop(ready))
        for number in later[order[-1]]:
            waiting[number] -= 1
            if not waiting[number]:
                heapq.heappush(ready, number)
    return order + sorted(members.difference(order))


def _lay_out(order: list[int], before: Links, later: Links, tasks: Sequence[Task]) -> Chain:
    """A task keeps its lane down to the last task that follows it."""
    rows = {number: row for row, number in enumerate(order)}
    busy_until: list[int] = []
    nodes: dict[int, Node] = {}
    edges = []
    for row, number in enumerate(order):
        task, starts = tasks[number], [nodes[earlier] for earlier in before[number] if earlier in nodes]
        lanes = (*sorted(start.lane for start in starts), *range(len(busy_until)))
        lane = next((lane for lane in lanes if busy_until[lane] <= row), len(busy_until))
        busy_until[lane : lane + 1] = [max((rows[after] for after in later[number]), default=row)]
        nodes[number] = node = Node(task, row, lane, [tasks[earlier] for earlier in before[number]])
        for start in starts:
            origins = {start.task.number, *start.task.inherited}
            edges.append(Edge(start, node, not origins.isdisjoint(task.inherited)))
    return Chain(list(nodes.values()), sorted(edges, key=lambda edge: edge.is_blocked), len(busy_until))
