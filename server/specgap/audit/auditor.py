"""The audit of one task. The command line runs it once, and the editor again after each change."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from specgap import rules
from specgap.audit.memo import Memo
from specgap.audit.needs import Analysis, Sides, analyse
from specgap.audit.scored import Scoring, unknown_ids
from specgap.audit.verdicts import Verdicts, demands
from specgap.audit.waivers import PLACEHOLDER, covers
from specgap.languages import LANGUAGES, UNSUPPORTED_SUFFIXES
from specgap.languages.protocol import Language
from specgap.model import CONFIDENCES, Confidence, Finding, Place, Report, Span, SpecgapError, Unchecked
from specgap.tasks.task import Brief, Code, Source
from specgap.trees.files import Changes, Files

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
        self._analyses: dict[Language[Any], Memo[Analysis]] = defaultdict(Memo)
        self._unknown_ids: Memo[tuple[str, ...]] = Memo()

    @property
    def inputs(self) -> set[Path]:
        """The files and folders on which the last run depended, whether or not they exist."""
        return self._brief_files.inputs | self._code_files.inputs

    def forget(self, changes: Changes) -> bool:
        """Whether the changes concern this task. Its text is not code, even inside a checkout."""
        prose = self._brief_files.inputs - self._code_files.inputs
        if self._code_files.is_affected(changes, apart=prose):
            self._code = None
            return True
        return self._brief_files.is_affected(changes)

    def run(self, buffers: Mapping[Path, str] | None = None) -> Report:
        """Never raises: what goes wrong in one task is that task's report."""
        source = self.source
        brief = None
        try:
            self._brief_files = Files(buffers)
            brief = source.brief(self._brief_files)
            if self._code is None:
                self._code_files = Files(buffers)
                self._code = source.code(self._code_files, self._repos)
            return self._audit(brief, self._code)
        except SpecgapError as error:
            failure = error
        except OSError as error:
            failure = SpecgapError(error.strerror or str(error), Place(Path(error.filename or source.home)))
        except Exception as error:
            log.exception("the audit of %s failed", source.home)
            failure = SpecgapError(f"a fault in specgap: {type(error).__name__}: {error}", Place(source.home))
        self._code = None
        return Report(
            brief.id if brief else source.default_id, source.home, source.manifest, errors=(failure,)
        )

    def _audit(self, brief: Brief, code: Code) -> Report:
        report = Report(brief.id, self.source.home, self.source.manifest, errors=code.problems)
        if code.problems and code.solution is None:
            # A test file that did not apply may declare what the others seem to lack.
            return report
        analyses = [analysis for language in LANGUAGES if (analysis := self._analyse(language, code))]
        unchecked = (*(file for analysis in analyses for file in analysis.unchecked), *_unsupported(code))
        scoring, unknown = self._score(brief, code, analyses)
        is_complete = not (unchecked or code.problems)
        verdicts = Verdicts(brief, list(demands(analyses, scoring)), code.before, is_complete)
        needs = [need for need in verdicts.needs if need.confidence in self._shown]
        unstated = [need for need in verdicts.needs if need.status != "text"]
        waivers = brief.settings.waivers
        return replace(
            report,
            needs=tuple(
                sorted(needs, key=lambda need: (need.uses[0].path, need.uses[0].span, need.symbol.key))
            ),
            findings=(
                *self._findings(brief, code, unchecked, unknown),
                *verdicts.stale_lines(Place(report.home)),
            ),
            unchecked=unchecked,
            addendum=verdicts.addendum(),
            waivers=waivers,
            used_waivers=frozenset(
                waiver
                for waiver in waivers
                if any(covers(waiver, brief.id, need.symbol, need.rule) for need in unstated)
            ),
            stale_waiver_level=brief.settings.level(rules.STALE_WAIVER),
        )

    def _analyse(self, language: Language[Any], code: Code) -> Analysis | None:
        tests = tuple(sorted(path for path, tree in code.tests.items() if tree and language.is_source(path)))
        if not tests:
            return None
        solution = None if code.solution is None else tuple(sorted(code.solution))
        return self._analyses[language].get(
            (tests, solution),
            (code.base, code.before, code.after),
            lambda base, before, after: analyse(language, Sides(base, before, after, tests, solution)),
        )

    def _score(
        self, brief: Brief, code: Code, analyses: Sequence[Analysis]
    ) -> tuple[Scoring, tuple[str, ...]]:
        """The scoring, and the ids that name no test.

        Looking for an id outside the touched units means searching the tree. That is done for ids that a
        person typed, and for a harness's ids only if none of them is of any use.
        """
        if not brief.scored:
            return Scoring(None, analyses), ()
        is_typed, has_needs = any(brief.scored.values()), any(analysis.needs for analysis in analyses)
        if not analyses or not (is_typed or has_needs):
            return Scoring(None, analyses), ()
        scoring = Scoring(brief.scored, analyses)
        ids = scoring.elsewhere
        if not ids or not (is_typed or len(ids) == len(brief.scored)):
            return scoring, ()
        unknown = self._unknown_ids.get(ids, (code.after,), partial(unknown_ids, ids))
        return Scoring(None, analyses) if len(unknown) == len(brief.scored) else scoring, unknown

    def _findings(
        self, brief: Brief, code: Code, unchecked: Sequence[Unchecked], unknown: Sequence[str]
    ) -> Iterator[Finding]:
        text = Place(brief.text.file or self.source.home)
        found: list[tuple[rules.Rule, str, Place]] = []
        for file in unchecked:
            place = code.after.locate(file.path, file.span or Span(1, 1, 1, 1)) or text
            found.append((rules.UNCHECKED_FILE, f"`{file.path}` was not fully checked: {file.reason}", place))
        scored = brief.scored or {}
        if unknown and len(unknown) == len(scored):
            message = f"No scored id names a test (the first is `{unknown[0]}`), so every test counts"
            found.append((rules.UNMATCHED_TEST, message, scored[unknown[0]] or text))
        elif not unchecked:
            found += [
                (rules.UNMATCHED_TEST, f"No test has the scored id `{test}`", scored[test] or text)
                for test in unknown
            ]
        if not code.tests and not code.problems:
            found.append(
                (
                    rules.NO_TESTS,
                    "No test file has changed, so nothing was audited",
                    Place(self.source.manifest),
                )
            )
        found += [
            (rules.UNEXPLAINED_WAIVER, f"The waiver of `{waiver.name}` has no reason yet", waiver.place)
            for waiver in brief.settings.waivers
            if waiver.reason.startswith(PLACEHOLDER) and waiver.task in (None, brief.id)
        ]
        for rule, message, place in found:
            if (level := brief.settings.level(rule)) != "off":
                yield Finding(rule.name, level, message, place)


def _unsupported(code: Code) -> Iterator[Unchecked]:
    for path, tree in code.tests.items():
        if tree and path.endswith(UNSUPPORTED_SUFFIXES) and not TEST_DATA.search(path):
            yield Unchecked(path, f"specgap does not read {Path(path).suffix} files")
