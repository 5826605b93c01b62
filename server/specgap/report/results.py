"""One run of `check` as a flat list of entries, from which every exported format is written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from markdown_it import MarkdownIt

from specgap.model import Finding, Need, Place, Report, Severity
from specgap.report.baseline import Comparison, Identity, finding_identity, need_identity
from specgap.report.control import printable
from specgap.report.messages import count, has_no_tests, message, subject, summary, tallies

if TYPE_CHECKING:
    from specgap.scores.rescoring.rescore import Rescoring

Kind = Literal["gap", "finding", "error", "waived", "convention", "earlier-task"]
Outcome = Literal["gaps", "error", "incomplete", "no-tests", "inherits", "clean"]

NOT_CHECKED: tuple[Outcome, ...] = ("error", "incomplete", "no-tests")
CODE_SPANS = MarkdownIt("zero").enable("backticks")


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing to say about a task. It `is_known` if the baseline has it."""

    kind: Kind
    rule: str | None
    severity: Severity
    message: str
    place: Place
    identity: Identity = ()
    need: Need | None = None
    is_known: bool = False

    @property
    def is_news(self) -> bool:
        """Whether it is to be mended, and the baseline does not excuse it."""
        return self.kind in ("gap", "finding", "error") and not self.is_known


@dataclass(frozen=True, slots=True, eq=False)
class Task:
    """`inherited` has each earlier task whose gaps block this one, with the most tests that one blocks."""

    number: int
    report: Report
    entries: tuple[Entry, ...]
    inherited: dict[int, int]

    @property
    def outcome(self) -> Outcome:
        """Its status, where "clean" is kept for a task that was checked and that nothing blocks."""
        if self.report.status != "clean":
            return self.report.status
        return "no-tests" if has_no_tests(self.report) else "inherits" if self.inherited else "clean"


@dataclass(frozen=True)
class Results:
    """`unchanged` counts the tasks that were left out, because they are as they were at `since`."""

    reports: Sequence[Report]
    comparison: Comparison | None = None
    since: str | None = None
    unchanged: int = 0
    rescoring: "Rescoring | None" = None

    @cached_property
    def tasks(self) -> list[Task]:
        """A finding in a manifest that several tasks share is an entry of the first."""
        seen: set[Finding] = set()
        tasks = []
        for number, report in enumerate(self.reports):
            inherited: dict[int, int] = {}
            for gap in report.inherited:
                if (origin := self.find(gap.task, report)) is not None:
                    inherited[origin] = max(inherited.get(origin, 0), gap.blocked_tests)
            tasks.append(Task(number, report, tuple(self._entries(number, seen)), inherited))
            seen.update(found for found in report.findings if found.place.file.name == report.manifest.name)
        return tasks

    def find(self, task: str, near: Report) -> int | None:
        """The number of the task with this id. Of several, it is the one in the same file or folder."""
        keys = ((task, near.home), (task, near.home.parent), (task, None))
        return next((self._numbers[key] for key in keys if key in self._numbers), None)

    @property
    def summary(self) -> str:
        sentences = [summary(self.reports)] if self.reports else []
        if any(report.result_files for report in self.reports):
            sentences.append(tallies(self.reports))
        if self.since is not None:
            sentences.append(f"Left out {count(self.unchanged, 'task')} with no change since `{self.since}`")
        if self.comparison:
            ages = Counter(
                entry.is_known
                for task in self.tasks
                for entry in task.entries
                if entry.kind in ("gap", "finding")
            )
            mended = len(self.comparison.mended)
            sentences.append(f"Against the baseline: {ages[False]} new, {ages[True]} known, {mended} mended")
        return ". ".join(sentences)

    def age(self, entry: Entry) -> str | None:
        """How a gap or finding stands to the baseline, if there is one."""
        if not self.comparison or entry.kind not in ("gap", "finding"):
            return None
        return "known" if entry.is_known else "new"

    @cached_property
    def root(self) -> Path:
        """The top of the checkout that the command runs in, from which code hosts count paths."""
        here = Path.cwd()
        return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)

    def path(self, place: Place) -> str:
        file = place.file
        return (file.relative_to(self.root) if file.is_relative_to(self.root) else file).as_posix()

    def where(self, task: Task, entry: Entry) -> str:
        """For a reader. A use that is in a commit or a row goes by its path in the task's repository."""
        use = entry.need.uses[0] if entry.need else None
        if use and (use.place is None or use.place.file == task.report.home):
            return f"{use.path}:{use.span.line}"
        path, span = self.path(entry.place), entry.place.span
        return f"{path}:{span.line}" if span else path

    @cached_property
    def _numbers(self) -> dict[tuple[str, Path | None], int]:
        return {
            (report.id, near): number
            for number, report in enumerate(self.reports)
            for near in (report.home, report.home.parent, None)
        }

    def _entries(self, number: int, seen: set[Finding]) -> Iterator[Entry]:
        report = self.reports[number]
        known = self.comparison.known[number] if self.comparison else frozenset()
        for error in report.errors:
            yield Entry("error", None, "error", error.cause, error.place or anchor(report))
        for need in sorted(report.needs, key=lambda need: (need.status != "gap", -need.blocked_tests)):
            if need.status != "text":
                text = message(need) if need.status == "gap" else f"Tests need {subject(need)}"
                place = need.uses[0].place or need.passage.place or anchor(report)
                identity = need_identity(report.id, need.symbol)
                yield Entry(need.status, need.rule, need.severity, text, place, identity, need, need in known)
        for finding in report.findings:
            if finding not in seen:
                identity = finding_identity(report, finding)
                place = anchor(report) if finding.place == Place(report.home) else finding.place
                rule, text = finding.rule, finding.message
                yield Entry("finding", rule, finding.severity, text, place, identity, None, finding in known)


def anchor(report: Report) -> Place:
    """Where to show what has no place of its own."""
    return report.record or Place((report.text and report.text.file) or report.home)


def one_line(text: str) -> str:
    return re.sub("[\t\n\u2028\u2029]", " ", printable(text))


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """A message's stretches, and whether each is code."""
    (line,) = CODE_SPANS.parseInline(one_line(text))
    return ((piece.content, piece.type == "code_inline") for piece in line.children or ())
