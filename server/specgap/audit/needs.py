"""What the tests use that the base lacks. `languages/protocol.py` has the table that this follows."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from specgap.languages.protocol import CannotTell, Found, Impact, Language, Missing, Program, Reference, Test
from specgap.model import CONFIDENCES, Confidence, Span, Symbol, Unchecked
from specgap.trees.tree import Tree, decode

WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Sides:
    """One language's part of a task. `solution` is None if there is none."""

    base: Tree
    before: Tree
    after: Tree
    tests: tuple[str, ...]
    solution: tuple[str, ...] | None


@dataclass(frozen=True, slots=True)
class Hit:
    """One use of something that the base lacks."""

    symbol: Symbol
    confidence: Confidence
    path: str
    span: Span
    line: str
    impact: Impact


@dataclass(frozen=True)
class Analysis:
    """Hits grouped by need, and every test in the touched build units."""

    language: Language[Any]
    needs: tuple[tuple[Hit, ...], ...]
    tests: frozenset[Test]
    unchecked: tuple[Unchecked, ...]


def analyse(language: Language[Any], sides: Sides) -> Analysis:
    return _Comparison(language, sides).run()


def best_hit(hits: Iterable[Hit]) -> Hit:
    """The use that tells the most about a need."""
    return min(
        hits,
        key=lambda hit: (
            CONFIDENCES.index(hit.confidence),
            hit.symbol.kind == "name",
            not hit.symbol.signature,
        ),
    )


class _Comparison:
    def __init__(self, language: Language[Any], sides: Sides) -> None:
        self._language = language
        self._sides = sides
        self._before: Program[Any] = language.open(sides.before)
        self._after: Program[Any] | None = None if sides.solution is None else language.open(sides.after)
        self._damaged: dict[str, Span | None] = {}

    def run(self) -> Analysis:
        needs: dict[object, dict[object, Hit]] = defaultdict(dict)
        tests: set[Test] = set()
        for path in self._sides.tests:
            self._note_damage(self._before, path)
            tests.update(self._before.tests(path))
            for hit in self._hits(path):
                needs[hit.symbol.key][hit.path, hit.span] = hit
        if self._after:
            for path in filter(self._language.is_source, self._sides.solution or ()):
                if self._sides.after.has(path):
                    self._note_damage(self._after, path)
        unchecked = (
            Unchecked(path, f"syntax error at line {span.line}", span)
            for path, span in self._damaged.items()
            if span
        )
        ordered = (
            tuple(sorted(hits.values(), key=lambda hit: (hit.path, hit.span))) for hits in needs.values()
        )
        return Analysis(self._language, tuple(ordered), frozenset(tests), tuple(unchecked))

    def _hits(self, path: str) -> list[Hit]:
        lines = _lines(self._sides.before, path)
        references = self._before.references(path)
        if self._after:
            # A name that neither change mentions resolves as it did before, when the tests passed.
            changed = _words(set(lines).difference(_lines(self._sides.base, path))) | self._solution_words
            references = [use for use in references if changed.issuperset(WORD.findall(use.name))]
        needed = [(use, need) for use in references if (need := self._need(path, use))]
        if not self._after:
            unresolved = self._unresolved_in_base(path, {use.name for use, _ in needed})
            needed = [
                (use, (need[0], "possible") if need[0].key in unresolved else need) for use, need in needed
            ]
        return [
            Hit(*need, path, use.span, lines[use.span.line - 1], self._before.impact(path, use))
            for use, need in needed
        ]

    def _need(self, path: str, reference: Reference) -> tuple[Symbol, Confidence] | None:
        before = self._before.resolve(path, reference)
        if isinstance(before, Found):
            return None
        if isinstance(before, CannotTell) and before.damaged:
            self._note_damage(self._before, before.damaged)
            return None
        if self._after is None:
            return (before.symbol, before.confidence) if isinstance(before, Missing) else None
        after = self._after.resolve(path, reference)
        if isinstance(after, Found):
            if after.symbol is None:
                return None
            unmet = self._before.unmet(after)
            if isinstance(before, Missing):
                return unmet or before.symbol, "certain"
            return (unmet, "likely") if unmet else None
        if isinstance(after, CannotTell) and after.damaged:
            self._note_damage(self._after, after.damaged)
        return (before.symbol, "possible") if isinstance(before, Missing) else None

    def _unresolved_in_base(self, path: str, names: set[str]) -> set[object]:
        """What the base's own copy of the test already seemed to lack: generated code, most often."""
        base = self._sides.base
        if not names or base.content_id(path) in (None, self._sides.before.content_id(path)):
            return set()
        answers = (self._base.resolve(path, use) for use in self._base.references(path) if use.name in names)
        return {answer.symbol.key for answer in answers if isinstance(answer, Missing)}

    @cached_property
    def _base(self) -> Program[Any]:
        return self._language.open(self._sides.base)

    @cached_property
    def _solution_words(self) -> set[str]:
        paths = self._sides.solution or ()
        sources = [path for path in paths if self._language.suffix in path]
        return _words([*paths, *(decode(self._sides.after.read(path) or b"") for path in sources)])

    def _note_damage(self, program: Program[Any], path: str) -> None:
        self._damaged[path] = self._damaged.get(path) or program.damage(path)


def _lines(tree: Tree, path: str) -> list[str]:
    return decode(tree.read(path) or b"").replace("\r\n", "\n").split("\n")


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text)}
