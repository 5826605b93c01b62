"""All that preflight knows of a task's code. It is kept while the code holds, whatever the text becomes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

from specgap.audit.auditor import sides_of
from specgap.audit.lines import added_lines, held, lines_of
from specgap.audit.memo import Memo, recall
from specgap.audit.scene import Scene, Sides
from specgap.audit.words import squashed
from specgap.languages import LANGUAGES, language_of
from specgap.languages.protocol import Language, Test
from specgap.obligations.reading import surface
from specgap.obligations.reading.catalogue import finder, spaced
from specgap.obligations.reading.probes import Probed, probed
from specgap.obligations.reading.reference import Reference, Routine, read_reference
from specgap.obligations.reading.refusals import Refusals
from specgap.obligations.reading.terms import NAME, plain
from specgap.obligations.reading.ties import Ties
from specgap.obligations.safeguards import safeguards
from specgap.tasks.task import Code

T = TypeVar("T")

LARGEST_DATA = 1 << 20
"""A larger file among the tests' data is not read for what it expects."""


class Facts:
    """`needed` are the names that the tests use and the base lacks. `unscored` tests enforce nothing."""

    def __init__(
        self,
        code: Code,
        references: Sequence[Reference],
        files: Sequence[Probed],
        needed: frozenset[str],
        unscored: frozenset[Test],
    ) -> None:
        self.code = code
        self.needed = needed
        self.reference = Reference(
            tuple(routine for each in references for routine in each.routines),
            tuple(guard for each in references for guard in each.guards),
            tuple(line for each in references for line in each.added),
            frozenset[str]().union(*(each.coined for each in references)),
        )
        self.files = files
        self.unscored = unscored
        idle: dict[str, list[str]] = defaultdict(list)
        for test in unscored:
            idle[test.path].append(squashed(test.name))
        self.probes = [
            probe
            for file in files
            for probe in file.probes
            if not (
                probe.path in idle
                and probe.subject
                and any(each.endswith(probe.subject) for each in idle[probe.path])
            )
        ]
        self.tests = tuple(dict.fromkeys(test for file in files for test in file.tests))
        self.ties = Ties(self.reference.guards)
        self.refusals = Refusals(self.reference.guards, self.reference.routines, self.probes)
        self.state = tuple(surface.state(self.reference))
        self.sources = tuple(surface.sources(self.reference))
        self.public = frozenset(each.handle for each in self.reference.routines if each.is_public)
        self.types = frozenset(each.owner for each in self.reference.routines)
        self._uses: dict[tuple[str, ...], bool] = {}

    def uses(self, phrases: tuple[str, ...]) -> bool:
        if phrases not in self._uses:
            self._uses[phrases] = bool(finder(phrases).search(self._written))
        return self._uses[phrases]

    @cached_property
    def called(self) -> list[Routine]:
        """The changed functions that the new tests name."""
        mentioned = frozenset[str]().union(*{probe.names for probe in self.probes if probe.is_new})
        return [each for each in self.reference.routines if each.is_changed and each.handle in mentioned]

    @cached_property
    def callables(self) -> frozenset[str]:
        """What a sentence may be about: the reference's functions and types, or else what the tests call."""
        routines = self.reference.routines
        if routines:
            return frozenset(name for routine in routines for name in (routine.handle, routine.owner) if name)
        sources = {probe.whole for probe in self.probes if probe.is_new}
        return frozenset(
            name[0] for code in sources for name in NAME.finditer(code) if code[name.end() :][:1] == "("
        )

    @cached_property
    def _written(self) -> str:
        """The reference's new code, or failing that the tests', for the catalogue to search.

        A change that adds no function mends something, and does not take on the whole of a domain.
        """
        if self.reference.routines and not any(each.is_new for each in self.reference.routines):
            return ""
        lines = [line.line for line in self.reference.added]
        return spaced("\n".join(lines or dict.fromkeys(probe.whole for probe in self.probes if probe.is_new)))

    @cached_property
    def data(self) -> str:
        """What the task adds to the test-side files that are not code: golden files, snapshots, scripts."""
        code, added = self.code, []
        for path, tree in code.tests.items():
            if tree and not language_of(path) and len(held(code.before, path)) <= LARGEST_DATA:
                lines = lines_of(code.before, path)
                old = lines_of(code.base, path) if code.base.has(path) else []
                added += [path, *(lines[number - 1] for number in added_lines(old, lines))]
        return "\n".join(added)

    @cached_property
    def plain_data(self) -> str:
        return plain(self.data)


class Gatherer:
    """Reads anew only the files that changed: the reference as a whole, and each test file by itself."""

    def __init__(self) -> None:
        self._references: dict[Language[Any], Memo[Reference]] = defaultdict(Memo)
        self._files: dict[str, Memo[Probed]] = defaultdict(Memo)

    def facts(self, code: Code, needed: frozenset[str], unscored: frozenset[Test]) -> Facts:
        references, files = [], []
        for language in LANGUAGES:
            sides = sides_of(language, code)
            if any(map(language.is_source, sides.solution or ())):
                references.append(_recall(self._references[language], language, sides, _reference))
            for path in sides.tests:
                alone = replace(sides, tests=(path,), support=())
                files.append(_recall(self._files[path], language, alone, partial(probed, path=path)))
        return Facts(code, references, files, needed, unscored)


def _reference(scene: Scene) -> Reference:
    return read_reference(scene, safeguards(scene))


def _recall(memo: Memo[T], language: Language[Any], sides: Sides, read: Callable[[Scene], T]) -> T:
    def compute(recorded: Sides) -> T:
        with closing(Scene(language, recorded)) as scene:
            return read(scene)

    return recall(memo, sides, compute)
