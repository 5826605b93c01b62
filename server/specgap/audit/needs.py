"""What the tests use that the base lacks. `languages/protocol.py` has the table that this follows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from specgap.audit.checks import CHECKS
from specgap.audit.checks.check import Check
from specgap.audit.lines import WORD, words, words_of
from specgap.audit.scene import Scene, Sides, Use
from specgap.audit.surroundings import Surroundings, Survey
from specgap.audit.text import ORDINARY
from specgap.audit.users import Impacts, Reach
from specgap.languages.kept import reading
from specgap.languages.protocol import (
    CannotTell,
    Focus,
    Found,
    Impact,
    Language,
    Missing,
    Program,
    Reference,
    Test,
)
from specgap.model import CONFIDENCES, Confidence, Span, Symbol, Unchecked
from specgap.trees.tree import Tree


@dataclass(frozen=True, slots=True)
class Hit:
    """One use of something that the base lacks. `is_unsolved` if a finished solution surely does too."""

    symbol: Symbol
    confidence: Confidence
    path: str
    span: Span
    line: str
    impact: Impact
    is_unsolved: bool


@dataclass(frozen=True)
class Analysis:
    """Hits grouped by need, and every test in the touched build units.

    `vocabulary` gives the words of the changed source files. With no need, a proven solution's tests are not
    listed. `evidence` is what each of the other checks gathered, and `impacts` finds the tests that reach the
    places which they then pick.
    """

    language: Language[Any]
    needs: tuple[tuple[Hit, ...], ...]
    tests: frozenset[Test]
    unchecked: tuple[Unchecked, ...]
    surroundings: Mapping[object, Surroundings]
    vocabulary: Callable[[], frozenset[str]]
    evidence: Mapping[Check[Any], Any]
    impacts: Callable[[frozenset[Use]], Impacts]

    @property
    def concerned(self) -> frozenset[Test]:
        """Those tests, and any others that a need blocks."""
        return self.tests.union(*{hit.impact.blocked for hits in self.needs for hit in hits})


def analyse(language: Language[Any], sides: Sides) -> Analysis:
    with closing(Scene(language, sides)) as scene:
        return _Comparison(scene).run()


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


class _Known(NamedTuple):
    symbol: Symbol
    confidence: Confidence


class _Comparison:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._language = scene.language
        self._sides = scene.sides
        self._before, self._after = scene.before, scene.after
        self._damaged: dict[str, Span | None] = {}
        self._solved: dict[object, Found] = {}

    def run(self) -> Analysis:
        needs: dict[object, dict[object, Hit]] = defaultdict(dict)
        for path in self._sides.tests:
            self._note_damage(self._before, path)
            with reading(path):
                for hit in self._hits(path):
                    needs[hit.symbol.key][hit.path, hit.span] = hit
        if self._after:
            for path in self._scene.solution_sources:
                self._note_damage(self._after, path)
        unchecked = (
            Unchecked(path, f"syntax error at line {span.line}", span)
            for path, span in self._damaged.items()
            if span
        )
        ordered = tuple(
            tuple(sorted(hits.values(), key=lambda hit: (hit.path, hit.span))) for hits in needs.values()
        )
        survey = Survey(self._language, self._before, self._sides.base)
        symbols = (best_hit(hits).symbol for hits in ordered)
        surroundings: dict[object, Surroundings] = {
            symbol.key: survey.around(symbol, self._solved.get(symbol.key)) for symbol in symbols
        }
        changed = (*self._sides.tests, *filter(self._language.is_source, self._sides.solution or ()))
        vocabulary = cache(partial(_words_in, self._sides.after, changed))
        tests = self._tests if ordered or not self._sides.is_proven else frozenset()
        evidence = {check: check.gather(self._scene) for check in CHECKS}
        impacts = Reach(self._language, self._before, self._sides).impacts
        return Analysis(
            self._language, ordered, tests, tuple(unchecked), surroundings, vocabulary, evidence, impacts
        )

    @cached_property
    def _tests(self) -> frozenset[Test]:
        return frozenset(test for path in self._sides.tests for test in self._before.tests(path))

    def _needed(self, path: str, lines: Sequence[str]) -> list[tuple[Reference, _Known | Missing]]:
        """A name that neither change mentions resolves as it did before, when the tests passed.

        Where the language can tell what the solution supplies, so does any other name on an old line, unless
        a new line needs it too.
        """
        if self._after is None:
            return self._resolved(path, self._before.references(path))
        if self._sides.is_proven and self._declarable is not None:
            is_concerned = not self._declarable.isdisjoint(words_of(self._sides.before, path))
            return self._resolved(path, self._named(path, self._declarable) if is_concerned else ())
        new = set(lines).difference(self._scene.lines(self._sides.base, path))
        mentioned = words(new) | self._solution_words
        if self._declarable is None:
            return self._resolved(path, self._named(path, mentioned))
        supplied = self._declarable | self._added_words
        numbers = {at for at, line in enumerate(lines, 1) if line in new}.union(self._scene.test_lines(path))
        on_new = [
            use
            for use in self._before.references(path, Focus(set(), sorted(numbers)))
            if use.span.line in numbers and _is_among(use.name, mentioned)
        ]
        first = self._resolved(path, (use for use in on_new if not _is_among(use.name, supplied)))
        return self._resolved(path, self._named(path, supplied | words(use.name for use, _ in first)))

    def _named(self, path: str, known: Set[str]) -> list[Reference]:
        references = self._before.references(path, Focus(known))
        names = {name for name in {use.name for use in references} if _is_among(name, known)}
        return [use for use in references if use.name in names]

    def _resolved(self, path: str, uses: Iterable[Reference]) -> list[tuple[Reference, _Known | Missing]]:
        return [(use, need) for use in uses if (need := self._need(path, use))]

    def _hits(self, path: str) -> list[Hit]:
        lines = self._scene.lines(self._sides.before, path)
        needed = self._needed(path, lines)
        # In a test file, unlike a helper module, a use that blocks nothing is surely dead code.
        must_block = needed and self._language.is_test(path) and any(test.declared for test in self._tests)
        guessed = {use.name for use, need in needed if isinstance(need, Missing)}
        old = self._unresolved_in_base(path, guessed)
        hits = []
        for use, need in needed:
            impact, confidence, is_unsolved = self._before.impact(path, use), need.confidence, False
            if (must_block and not impact.blocked) or (isinstance(need, Missing) and need.symbol.key in old):
                confidence = "possible"
            elif isinstance(need, Missing) and self._after and not self._may_be_unwritten(use.name):
                confidence, is_unsolved = "possible", need.confidence == "certain"
            hits.append(
                Hit(need.symbol, confidence, path, use.span, lines[use.span.line - 1], impact, is_unsolved)
            )
        return hits

    def _need(self, path: str, reference: Reference) -> _Known | Missing | None:
        """`Missing` is a need that no solution bears out."""
        before = self._before.resolve(path, reference)
        if isinstance(before, Found):
            return None
        if isinstance(before, CannotTell) and before.damaged:
            self._note_damage(self._before, before.damaged)
            return None
        if self._after is None:
            return before if isinstance(before, Missing) else None
        is_unsure = isinstance(before, CannotTell) and self._language.spells_names
        if is_unsure and not self._solution_words.issuperset(WORD.findall(reference.name)):
            return None
        after = self._after.resolve(path, reference)
        if isinstance(after, Missing):
            return after
        if isinstance(after, CannotTell):
            if after.damaged:
                self._note_damage(self._after, after.damaged)
            return _Known(before.symbol, "possible") if isinstance(before, Missing) else None
        if after.symbol is None:
            return None
        is_sure = isinstance(before, Missing)
        symbol = self._before.unmet(after) or (before.symbol if isinstance(before, Missing) else None)
        if symbol is None:
            return None
        self._solved.setdefault(symbol.key, after)
        return _Known(symbol, "certain" if is_sure else "likely")

    def _may_be_unwritten(self, name: str) -> bool:
        """Whether the solution has yet to get to a name, which is not just the start of one that it adds.

        Plain words do not count, since a comment's "drains" does not make `drain` half-typed.
        """
        return self._sides.is_draft and not any(
            word != name and word.startswith(name) and not ORDINARY.fullmatch(word)
            for word in self._added_words
        )

    def _unresolved_in_base(self, path: str, names: set[str]) -> set[object]:
        """What the base's own copy of the test already seemed to lack: generated code, most often."""
        base = self._sides.base
        if not names or base.content_id(path) in (None, self._sides.before.content_id(path)):
            return set()
        program = self._scene.base
        uses = (use for use in program.references(path, Focus(names)) if use.name in names)
        answers = (program.resolve(path, use) for use in uses)
        return {answer.symbol.key for answer in answers if isinstance(answer, Missing)}

    @cached_property
    def _solution_words(self) -> set[str]:
        """The words of the lines that the solution adds or removes, and of its paths."""
        added, removed = self._changed_lines
        return words((*added, *removed, *(self._sides.solution or ())))

    @cached_property
    def _declarable(self) -> set[str] | None:
        """All that the solution can supply, where the language can tell."""
        names = self._language.declarable(*self._changed_lines)
        new_files = (path for path in self._sides.solution or () if not self._sides.base.has(path))
        return None if names is None else names | words(new_files)

    @cached_property
    def _changed_lines(self) -> tuple[list[str], list[str]]:
        added: list[str] = []
        removed: list[str] = []
        for path in self._solution_sources:
            old, new = (
                Counter(self._scene.lines(tree, path)) for tree in (self._sides.base, self._sides.after)
            )
            for line, _ in old.items() ^ new.items():
                (added if new[line] > old[line] else removed).append(line)
        return added, removed

    @cached_property
    def _solution_sources(self) -> list[str]:
        suffixes = self._language.suffixes
        return [path for path in self._sides.solution or () if any(end in path for end in suffixes)]

    @cached_property
    def _added_words(self) -> frozenset[str]:
        """Those that are new to the solution's files."""
        old, new = (_words_in(tree, self._solution_sources) for tree in (self._sides.base, self._sides.after))
        return new - old

    def _note_damage(self, program: Program[Any], path: str) -> None:
        self._damaged[path] = self._damaged.get(path) or program.damage(path)


def _is_among(name: str, known: Set[str]) -> bool:
    """A name, such as an import path's last segment, may be several words."""
    return name in known or known >= set(WORD.findall(name))


def _words_in(tree: Tree, paths: Iterable[str]) -> frozenset[str]:
    return frozenset[str]().union(*(words_of(tree, path) for path in paths))
