"""The workspace as a tree to show: task, build unit, need, use. The most tests at risk come first."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from lsprotocol import types

from specgap.lsp.commands import target_of
from specgap.lsp.diagnostics import error_place
from specgap.lsp.mapper import Mapper
from specgap.lsp.node import Node
from specgap.lsp.obligations.nodes import obligation_nodes
from specgap.lsp.views import Views
from specgap.model import Need, Place, Report, Unit
from specgap.obligations.model import Card
from specgap.report.cards.deck import warned
from specgap.report.messages import count, proof_line, standing, summary, why
from specgap.rules import STALE_ADDENDUM

USES_LISTED = 50
DESCRIPTIONS = {
    "waived": "waived",
    "text": "stated",
    "convention": "by convention",
    "earlier-task": "from an earlier task",
}


@dataclass
class Overview:
    """`state` is "clean" only if there are tasks, and every one was checked in full and has no gap."""

    state: Literal["empty", "gaps", "unchecked", "clean"]
    gaps: int
    label: str
    summary: str
    tasks: list[Node]
    unenforced: int = 0


class _Made(NamedTuple):
    report: Report
    card: Card | None
    show: Collection[str]
    node: Node


class Overviews:
    """Keeps each task's node for as long as its report and card last."""

    def __init__(self, views: Views, can_prove: Callable[[Report, Need], bool]) -> None:
        self._views = views
        self._can_prove = can_prove
        self._made: dict[Path, _Made] = {}

    def of(
        self,
        reports: Sequence[Report],
        show: Collection[str],
        mapper: Mapper,
        cards: Mapping[Path, Card],
        can_run: Callable[[Path], bool],
    ) -> Overview:
        made = {}
        for report in sorted(reports, key=lambda r: (-r.blocked_tests, not r.errors, r.id, r.home)):
            home, card = report.home, cards.get(report.home)
            old = self._made.get(home)
            if old and old.report is report and old.card is card and old.show == show:
                made[home] = old
            else:
                task = _Task(report, show, mapper, self._views, self._can_prove, card, can_run(home))
                made[home] = _Made(report, card, show, task.node())
        self._made = made
        return _overview(reports, cards, [each.node for each in made.values() if each.node.children])


def _overview(reports: Sequence[Report], cards: Mapping[Path, Card], nodes: list[Node]) -> Overview:
    gaps = sum(len(report.gaps) for report in reports)
    unsure = sum(not report.is_complete for report in reports)
    if not reports:
        return Overview("empty", 0, "No tasks", "No tasks in this workspace", nodes)
    parts = [count(gaps, "gap") if gaps else "", f"{unsure} not checked" if unsure else ""]
    label = ", ".join(filter(None, parts)) or "No gaps"
    if unenforced := sum(len(warned(card)) for card in cards.values()):
        label += f", {unenforced} unenforced"
    return Overview(
        "gaps" if gaps else "unchecked" if unsure else "clean",
        gaps,
        label,
        summary(reports),
        nodes,
        unenforced,
    )


@dataclass
class _Task:
    report: Report
    show: Collection[str]
    mapper: Mapper
    views: Views
    can_prove: Callable[[Report, Need], bool]
    card: Card | None
    can_run: bool

    def node(self) -> Node:
        report = self.report
        units = sorted(report.units, key=lambda unit: -unit.blocked_tests)
        children = [*(node for unit in units if (node := self._unit(unit)).children), *self._problems()]
        if self.card:
            children += obligation_nodes(self.card, self.show, self.mapper, self.views, self.can_run)
        is_stale = any(finding.rule == STALE_ADDENDUM.name for finding in report.findings)
        is_fixable = not report.errors and (report.gaps or is_stale)
        text = report.text.file if report.text and children else None
        return Node(
            str(report.home),
            "task",
            report.id,
            standing(report),
            str(report.home),
            report.status,
            types.Location(self.mapper.uri(text), types.Range(*[types.Position(0, 0)] * 2)) if text else None,
            {"path": str(report.home)} if is_fixable else None,
            children,
        )

    def _unit(self, unit: Unit) -> Node:
        node_id = f"{self.report.home}\n{unit.name}"
        needs = [
            n
            for n in self.report.needs
            if n.status in self.show and any(u.path in unit.paths for u in n.uses)
        ]
        needs.sort(key=lambda need: (need.status != "gap", -need.blocked_tests))
        blocked = f"{count(unit.blocked_tests, 'test')} blocked" if unit.blocked_tests else ""
        return Node(
            node_id,
            "unit",
            "(root)" if unit.name == "." else unit.name,
            blocked,
            children=[self._need(node_id, unit, need) for need in needs],
        )

    def _need(self, parent: str, unit: Unit, need: Need) -> Node:
        node_id = "\n".join((parent, *need.symbol.key))
        uses = [use for use in need.uses if use.path in unit.paths][:USES_LISTED]
        locations = self.views.locations(self.report, uses, self.mapper)
        children = [
            Node(
                f"{node_id}\n{use.path}:{use.span}",
                "use",
                f"{use.path.rpartition('/')[2]}:{use.span.line}",
                use.line.strip(),
                use.path,
                location=location,
            )
            for use, location in zip(uses, locations, strict=False)
        ]
        place = need.waiver.place if need.waiver else need.passage.place
        proof = need.proof
        notes = [
            proof.status if proof else "",
            need.symbol.kind if need.symbol.wording else "",
            DESCRIPTIONS.get(need.status, f"blocks {count(need.blocked_tests, 'test')}"),
        ]
        return Node(
            node_id,
            "need",
            need.symbol.label,
            ", ".join(filter(None, notes)),
            "\n".join([why(need), *([proof_line(proof)] if proof else []), need.interface]),
            need.status,
            self.mapper.location(place) if place else None,
            target_of(self.report, need) if need.status == "gap" else None,
            children,
            self.can_prove(self.report, need),
            (proof.witness or "").encode(errors="replace").decode() if proof else "",
        )

    def _problems(self) -> Iterator[Node]:
        """These show under every filter, so that an empty view means that nothing is wrong."""
        report = self.report
        problems: list[tuple[str, str, Place]] = [
            *(("error", error.cause, error_place(report, error, self.mapper)) for error in report.errors),
            *((finding.severity, finding.message, finding.place) for finding in report.findings),
        ]
        for number, (state, text, place) in enumerate(problems):
            yield Node(
                f"{report.home}\n\n{number}", "problem", text, "", text, state, self.mapper.location(place)
            )
