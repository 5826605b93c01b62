"""What settles each need: the prose, an interface line or a waiver. The rest are gaps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgap.audit.demands import Demand
from specgap.audit.interface import RELIED_ON, InterfaceLine, interface_line, subject_of
from specgap.audit.statements import Statements
from specgap.audit.waivers import covers
from specgap.model import Addendum, Excerpt, Finding, Need, Place, Symbol, WrittenLine
from specgap.rules import STALE_ADDENDUM
from specgap.tasks.task import Brief
from specgap.trees.tree import Tree


class Verdicts:
    """`is_complete` says that no need can have been missed, so a line that matches none is stale."""

    def __init__(self, brief: Brief, found: Sequence[Demand], tests: Tree, is_complete: bool) -> None:
        self._brief = brief
        self._tests = tests
        self._is_complete = is_complete
        self._statements = statements = Statements(brief)
        self._names = Counter(demand.symbol.word for demand in found)
        self._fresh = {
            demand.symbol: interface_line(
                demand.symbol,
                demand.language,
                demand.blocked_tests,
                statements.has_value(demand.symbol),
            )
            for demand in found
        }
        self._line_of = _pair(statements.addendum.lines, list(self._fresh))
        self._symbol_of = {line: symbol for symbol, line in self._line_of.items()}
        self._current = [line for line in self._symbol_of if self._is_current(line)]
        self.needs = [need for demand in found if (need := self._need(demand))]

    def addendum(self) -> Addendum:
        page = self._statements.addendum
        lines = [
            WrittenLine(
                line.start,
                line.end,
                self._fresh[symbol] if symbol else None if self._is_complete else line.sentence,
            )
            for line in page.lines
            for symbol in [self._symbol_of.get(line)]
        ]
        return Addendum(page.document, self._statements.is_section, self._brief.strip_comments, tuple(lines))

    def stale_lines(self, record: Place) -> Iterator[Finding]:
        """`record` stands in for the place of a text that is not a file."""
        level = self._brief.settings.level(STALE_ADDENDUM)
        page = self._statements.addendum
        for line in page.lines if self._is_complete else ():
            symbol = self._symbol_of.get(line)
            if level == "off" or (symbol and self._is_current(line)):
                continue
            place = page.excerpt(line).place or record
            if symbol is None:
                yield Finding(
                    STALE_ADDENDUM.name, level, f"No scored test needs this line's `{line.name}`", place
                )
            elif line.subject != subject_of(symbol):
                message = f"This line misplaces `{line.name}`: tests need `{symbol.label}` in `{symbol.home}`"
                yield Finding(STALE_ADDENDUM.name, level, message, place)
            else:
                yield Finding(
                    STALE_ADDENDUM.name, "hint", f"This line on `{line.name}` is out of date", place
                )

    def _is_current(self, line: InterfaceLine) -> bool:
        return RELIED_ON.sub("", line.sentence) == RELIED_ON.sub("", self._fresh[self._symbol_of[line]])

    def _need(self, demand: Demand) -> Need | None:
        symbol, rule = demand.symbol, demand.rule
        level = self._brief.settings.level(rule)
        if level == "off":
            return None
        stated = self._stated(demand)
        passage, plain_word = (stated, False) if stated else self._statements.about(symbol, demand.tests)
        need = Need(
            symbol=symbol,
            status="text" if stated else "gap",
            rule=rule.name,
            severity=level,
            confidence=demand.best.confidence,
            uses=tuple(
                Excerpt(hit.path, hit.span, hit.line, self._tests.locate(hit.path, hit.span))
                for hit in demand.hits
            ),
            tests=demand.tests,
            blocked_tests=demand.blocked_tests,
            interface=self._fresh[symbol],
            passage=passage,
            plain_word=plain_word,
        )
        waivers = () if stated else self._brief.settings.waivers
        waiver = next(
            (waiver for waiver in waivers if covers(waiver, self._brief.id, symbol, rule.name)), None
        )
        return replace(need, status="waived", waiver=waiver) if waiver else need

    def _stated(self, demand: Demand) -> Excerpt | None:
        symbol = demand.symbol
        has_namesake = self._names[symbol.word] > 1
        if in_prose := self._statements.in_prose(symbol, demand.language, has_namesake):
            return in_prose
        line = self._line_of.get(symbol)
        if line is None or line.subject != subject_of(symbol):
            line = next((line for line in self._current if line.also_states(symbol)), None)
        return self._statements.addendum.excerpt(line) if line else None


def _pair(lines: Sequence[InterfaceLine], symbols: Sequence[Symbol]) -> dict[Symbol, InterfaceLine]:
    """Each need's own line: the one about it, or else a spare one with its name, from before it moved."""
    by_subject = {line.subject: line for line in reversed(lines)}
    paired = {symbol: line for symbol in symbols if (line := by_subject.pop(subject_of(symbol), None))}
    spare = {line.name: line for line in by_subject.values()}
    unpaired = [symbol for symbol in symbols if symbol not in paired]
    return paired | {symbol: line for symbol in unpaired if (line := spare.pop(symbol.name, None))}
