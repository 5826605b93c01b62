"""The audit of one task. The command line runs it once, and the editor again after each change."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from specgap import rules
from specgap.audit.chain import Chain, read_chain
from specgap.audit.checks.outputs.scripts import SCRIPT
from specgap.audit.demands import Demand, blocked_by, demands, units
from specgap.audit.expectations import expected, judge
from specgap.audit.findings import Findings, contradictions
from specgap.audit.memo import Memo, recall
from specgap.audit.needs import Analysis, analyse
from specgap.audit.places import unplaced
from specgap.audit.reach import Blocked, Heirloom, blocked_in
from specgap.audit.roster import enrol
from specgap.audit.scene import Sides
from specgap.audit.scored import Scoring, unknown_ids
from specgap.audit.scripts import analyse_scripts
from specgap.audit.statements import Statements
from specgap.audit.verdicts import Verdicts
from specgap.audit.waivers import covers
from specgap.languages import LANGUAGES, UNSUPPORTED_SUFFIXES, language_of
from specgap.languages.protocol import Language, Test
from specgap.model import CONFIDENCES, Confidence, Place, Report, SpecgapError, Symbol, Unchecked
from specgap.tasks.task import Brief, Code, Source
from specgap.trees.files import Changes, Files
from specgap.trees.tree import Tree, words_in

SNAPSHOT = re.compile(r"((?:.*/)?)__snapshots__/([^/]+)\.\w+")
TEST_DATA = re.compile(r"(^|/)(testdata|fixtures|static|_static)/")

log = logging.getLogger(__name__)


class Auditor:
    """Keeps what it can between runs: the code until told of a change, the needs while their inputs hold."""

    def __init__(
        self, source: Source, repos: Path | None = None, min_confidence: Confidence = "likely"
    ) -> None:
        self.source = source
        self._repos = repos
        self._shown = CONFIDENCES[: CONFIDENCES.index(min_confidence) + 1]
        self._code: Code | None = None
        self._brief_files = Files()
        self._code_files = Files()
        self._changed: set[Path] = set()
        self._analyses: dict[Language[Any], Memo[Analysis]] = defaultdict(Memo)
        self._unknown_ids: Memo[tuple[str, ...]] = Memo()
        self._known_words: Memo[frozenset[str]] = Memo()
        self._inherited: dict[Language[Any], Memo[dict[Symbol, frozenset[Test]]]] = defaultdict(Memo)
        self._last: tuple[Brief, list[Statements], list[Analysis]] | None = None
        self.demands: Sequence[Demand] = ()
        """The needs of the last run before their verdicts, with their languages and the tests they block."""
        self._scoring = Scoring(None, {})

    @property
    def inputs(self) -> set[Path]:
        """The files and folders on which the last run depended, whether or not they exist."""
        return self._brief_files.inputs | self._code_files.inputs

    @property
    def code(self) -> Code | None:
        """What the last run audited, until it changes."""
        return self._code

    @property
    def tests(self) -> Tree | None:
        """The tree in which the last run found its uses, until the code changes."""
        return self._code.before if self._code else None

    @property
    def brief(self) -> Brief | None:
        """What people wrote about the task, if the last run got as far as auditing it."""
        return self._last[0] if self._last else None

    @property
    def statements(self) -> Statements | None:
        """The task's own text, as the last run read it."""
        return self._last[1][0] if self._last else None

    @property
    def analyses(self) -> Sequence[Analysis]:
        """What the last run found in the code, for each language that has tests."""
        return self._last[2] if self._last else ()

    @property
    def unscored(self) -> frozenset[Test]:
        """The tests that the last run knows not to count, in their own class or in one that inherits them."""
        scoring = self._scoring
        tests = [test for analysis in self.analyses for test in analysis.tests] if scoring.is_limited else []
        names = {test: re.split("::|#", test.name)[-1] for test in tests if test.declared}
        counted = {name for test, name in names.items() if scoring.counts(test)}
        return frozenset(test for test, name in names.items() if name not in counted)

    def depend_on(self, paths: Iterable[Path]) -> None:
        """Count more files among the last run's inputs, like its text."""
        for path in paths:
            self._brief_files.depend_on(path)

    def forget(self, changes: Changes) -> bool:
        """Whether the changes concern this task. Its text is not code, even inside a checkout."""
        prose = self._brief_files.inputs - self._code_files.inputs
        is_code = self._code_files.is_affected(changes, apart=prose)
        if not (is_code or self._brief_files.is_affected(changes)):
            return False
        self._changed |= changes.paths
        if is_code:
            self._code = None
        return True

    def run(self, buffers: Mapping[Path, str] | None = None) -> Report:
        """Never raises: what goes wrong in one task is that task's report."""
        source = self.source
        report = self._last = None
        self.demands = ()
        try:
            self._brief_files = Files(buffers)
            brief = source.brief(self._brief_files)
            origin = source.origin(self._brief_files)
            report = Report(
                brief.id,
                source.home,
                source.manifest,
                repository=origin.name if origin else None,
                record=source.record,
            )
            chain = read_chain(source, brief, self._brief_files)
            report = replace(
                report,
                after=tuple(chain.earlier[task].id for task in brief.after if task in chain.earlier),
                earlier=frozenset((task.home, earlier.id) for task, earlier in chain.earlier.items()),
            )
            if self._code is None:
                self._code_files = Files(buffers).following(self._code_files, self._changed)
                self._changed = set()
                self._code = source.code(self._code_files, self._repos)
            return self._audit(report, brief, chain, self._code)
        except SpecgapError as error:
            failure = error
        except OSError as error:
            failure = SpecgapError(error.strerror or str(error), Place(Path(error.filename or source.home)))
        except Exception as error:
            log.exception("the audit of %a failed", str(source.home))
            failure = SpecgapError(f"a fault in specgap: {type(error).__name__}: {error}", Place(source.home))
        self._code = None
        report = report or Report(source.default_id, source.home, source.manifest, record=source.record)
        return replace(report, errors=(failure,))

    def still_blocked(self, gaps: Sequence[Heirloom]) -> dict[Symbol, Blocked] | None:
        """The scored tests that each gap of an earlier task blocks in the last run, unless stated since."""
        try:
            return self._count_blocked(gaps, self._code, *self._last) if self._last and self._code else None
        except Exception:
            log.exception("the inherited gaps of %a could not be worked out", str(self.source.home))
            return None

    def _count_blocked(
        self,
        gaps: Sequence[Heirloom],
        code: Code,
        brief: Brief,
        texts: list[Statements],
        analyses: list[Analysis],
    ) -> dict[Symbol, Blocked]:
        touched = {test for analysis in analyses for test in analysis.tests}
        counts = {}
        for language in LANGUAGES:
            own = (gap for gap in gaps if not gap.symbol.wording and language_of(min(gap.paths)) is language)
            unstated = tuple(
                gap for gap in own if not any(text.states(gap.symbol, language) for text in texts)
            )
            if unstated:
                changed = frozenset(code.tests)
                find = partial(blocked_in, language, gaps=unstated, changed_tests=changed)
                blocked = self._inherited[language].get((unstated, changed), (code.before,), find)
                scoring = Scoring(brief.scored, {language: frozenset[Test]().union(*blocked.values())})
                for symbol, tests in blocked.items():
                    counts[symbol] = Blocked(
                        scoring.count(tests if brief.scored else tests & touched), scoring.ids(tests)
                    )
        return counts

    def _audit(self, report: Report, brief: Brief, chain: Chain, code: Code) -> Report:
        report = replace(report, errors=code.problems)
        if code.problems and code.solution is None:
            # A test file that did not apply may declare what the others seem to lack.
            return report
        was_run = bool(report.record and brief.scored)
        analyses = [
            analysis for language in LANGUAGES if (analysis := self._analyse(language, code, was_run))
        ]
        unchecked = (
            *(file for analysis in analyses for file in analysis.unchecked),
            *_unsupported(code, bool(analyses)),
        )
        if not analyses and any(map(SCRIPT.search, code.tests)):
            # Any language will do to hold them, since they have no test source in it.
            analyses = [self._open(LANGUAGES[0], code, was_run, analyse_scripts)]
        texts = [Statements(told) for told in (brief, *chain.earlier.values())]
        judged = [judge(analysis, texts) for analysis in analyses]
        reached = {each.analysis.language: each.impacts() for each in judged}
        concerned = {
            analysis.language: analysis.concerned | reached[analysis.language].concerned
            for analysis in analyses
        }
        has_needs = any(each.analysis.needs or each.expectations for each in judged)
        scoring, unknown = self._score(brief, code, concerned, has_needs)
        is_complete = bool(analyses) and not (unchecked or code.problems)
        self._last, self._scoring = (brief, texts, analyses), scoring
        found = list(demands(analyses, scoring))
        found += list(unplaced(found, texts, scoring))
        failing = Scoring(brief.failing, concerned) if scoring.is_limited and brief.failing else None
        failing = failing if failing and len(failing.elsewhere) < len(brief.failing) else None
        for each in judged:
            found += expected(each, reached[each.analysis.language].of, scoring, failing)
        self.demands = found
        # An addendum outside the task's folder may hold other tasks' lines too.
        page = brief.addendum or brief.text
        is_own = page.file is None or page.container is not None or report.home in page.file.parents
        verdicts = Verdicts(
            brief, texts, found, code.before, partial(self._in_code, code, analyses), is_complete and is_own
        )
        needs = [need for need in verdicts.needs if need.confidence in self._shown]
        roster, needs = enrol(brief, code, concerned, found, needs, scoring.is_limited or not unknown)
        gaps = {need.symbol for need in needs if need.status == "gap"}
        stated = {need.symbol for need in verdicts.needs if need.status not in ("gap", "waived")}
        unstated = [demand for demand in found if demand.symbol not in stated]
        waivers = brief.settings.waivers
        blocked = blocked_by(hit for demand in found if demand.symbol in gaps for hit in demand.hits)
        return replace(
            report,
            needs=tuple(
                sorted(needs, key=lambda need: (need.uses[0].path, need.uses[0].span, need.symbol.key))
            ),
            findings=(
                *Findings(brief, code, self.source).of(
                    bool(analyses),
                    unchecked,
                    unknown,
                    found,
                    chain,
                    [remark for each in judged for remark in each.remarks],
                ),
                *contradictions(needs),
                *verdicts.stale_lines(report.record or Place(report.home)),
            ),
            unchecked=unchecked,
            units=units(found, gaps, scoring),
            blocked_tests=scoring.count(blocked),
            blocked_ids=scoring.ids(blocked),
            scored_tests=max(
                len(brief.scored or ()) or sum(scoring.count(analysis.tests) for analysis in analyses),
                scoring.count(blocked),
            ),
            text=brief.text,
            addendum=verdicts.addendum(),
            waivers=waivers,
            used_waivers=frozenset(
                waiver
                for waiver in waivers
                if any(covers(waiver, brief.id, demand.symbol, demand.rule.name) for demand in unstated)
            ),
            stale_waiver_level=brief.settings.level(rules.STALE_WAIVER),
            is_complete=is_complete,
            roster=roster,
            result_files=brief.settings.result_files,
            suspect_test_level=brief.settings.level(rules.SUSPECT_TEST),
        )

    def _in_code(self, code: Code, analyses: Sequence[Analysis], words: frozenset[str]) -> frozenset[str]:
        suffixes = tuple(suffix for analysis in analyses for suffix in analysis.language.suffixes)
        return self._known_words.get(
            (words, suffixes), (code.after,), lambda tree: words_in(tree, words, suffixes)
        )

    def _analyse(self, language: Language[Any], code: Code, was_run: bool) -> Analysis | None:
        return self._open(language, code, was_run, analyse) if _sources(language, code) else None

    def _open(
        self,
        language: Language[Any],
        code: Code,
        was_run: bool,
        run: Callable[[Language[Any], Sides], Analysis],
    ) -> Analysis:
        return recall(self._analyses[language], sides_of(language, code, was_run), partial(run, language))

    def _score(
        self, brief: Brief, code: Code, tests: Mapping[Language[Any], frozenset[Test]], has_needs: bool
    ) -> tuple[Scoring, tuple[str, ...]]:
        """The scoring, and the ids that name no test.

        Looking for an id outside the touched units means searching the tree. That is done for ids that a
        person typed, and for a harness's ids only if none of them is of any use.
        """
        everything = Scoring(None, {})
        if not brief.scored:
            return everything, ()
        is_typed = any(brief.scored.values())
        if not tests or not (is_typed or has_needs):
            return everything, ()
        scoring = Scoring(brief.scored, tests)
        ids = scoring.elsewhere
        if not ids or not (is_typed or len(ids) == len(brief.scored)):
            return scoring, ()
        touched = frozenset(test.path for known in tests.values() for test in known)
        unknown = self._unknown_ids.get((ids, touched), (code.after,), partial(unknown_ids, ids, touched))
        # A harness always scores a test that the task touches, so its unknown ids were misread.
        is_lost = len(unknown) == len(brief.scored) or (unknown and not is_typed)
        return everything if is_lost else scoring, unknown


def sides_of(language: Language[Any], code: Code, was_run: bool = False) -> Sides:
    """One language's part of the code, which `was_run` if a harness gave the ids of its tests."""
    is_first = not any(_sources(other, code) for other in LANGUAGES[: LANGUAGES.index(language)])
    solution = None if code.solution is None else tuple(sorted(code.solution))
    is_draft = code.is_draft or not any(map(language.is_source, solution or ()))
    return Sides(
        code.base,
        code.before,
        code.after,
        _sources(language, code),
        solution,
        tuple(sorted(path for path, tree in code.tests.items() if tree and not language_of(path))),
        is_draft,
        was_run and not is_draft,
        judges_scripts=is_first,
    )


def _sources(language: Language[Any], code: Code) -> tuple[str, ...]:
    """The test-side sources that change, and those whose snapshots do."""
    paths = {path for path, tree in code.tests.items() if tree}
    for snapshot in filter(None, map(SNAPSHOT.fullmatch, tuple(paths))):
        paths.update(
            filter(code.before.has, (f"{snapshot[1]}{snapshot[2]}{end}" for end in ("", *language.suffixes)))
        )
    return tuple(sorted(filter(language.is_source, paths)))


def _unsupported(code: Code, has_other_tests: bool) -> Iterator[Unchecked]:
    """Beside tests that were read, a script or a file among their data is no test of its own."""
    for path, tree in code.tests.items():
        is_support = has_other_tests and (path.endswith(".sh") or TEST_DATA.search(path))
        if tree and path.endswith(UNSUPPORTED_SUFFIXES) and not is_support:
            yield Unchecked(path, f"specgap does not read {Path(path).suffix} files")
