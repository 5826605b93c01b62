"""The findings that take several tasks to see, worked out again only when they can have changed."""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from specgap.audit.reach import Heirloom, Question, with_reach
from specgap.audit.waivers import with_stale_waivers
from specgap.lsp.desk import Answer
from specgap.model import Finding, Report


class Joint:
    """`reports` are the ones to show, and `changed` has the tasks whose report is new or gone.

    A task in `asked` is due for a job that answers its `question`.
    """

    def __init__(self) -> None:
        self.reports: dict[Path, Report] = {}
        self.changed: set[Path] = set()
        self.asked: set[Path] = set()
        self.questions: dict[Path, tuple[Heirloom, ...]] = {}
        self._answers: dict[Path, tuple[tuple[Heirloom, ...], Answer]] = {}
        self._alone: dict[Path, Report] = {}
        self._chained: dict[Path, Report] = {}
        self._later: dict[Path, set[Path]] = {}
        self._unchained: set[Path] = set()
        self._stale_waivers: dict[Path, tuple[Finding, ...]] = {}
        self._waivers_are_due = False
        self._roots: Collection[Path] = ()

    def put(self, report: Report, gaps: tuple[Heirloom, ...], answer: Answer) -> None:
        home = report.home
        self._unlink(home)
        self._alone[home], self._answers[home] = report, (gaps, answer)
        for earlier, _ in report.earlier:
            self._later.setdefault(earlier, set()).add(home)
        if report.earlier or home in self._later:
            self._unchained.add(home)
        self._show(report)

    def remove(self, home: Path) -> None:
        self._unlink(home)
        self._unchained.discard(home)
        self._unchained |= self._later.get(home, set())
        for kept in (self.reports, self._chained, self._answers, self.questions, self._stale_waivers):
            kept.pop(home, None)
        self.changed.add(home)
        self._waivers_are_due = True

    def awaits_chain(self, home: Path) -> bool:
        return home in self._unchained

    def join_chain(self, home: Path, due: Container[Path]) -> None:
        """Once none of the tasks in its chain is `due` for an audit."""
        if home not in self._unchained:
            return
        members, queue = {home}, [home]
        for member in queue:
            if member in due:
                return
            queue += (new := set(self._linked(member)) - members)
            members |= new
        homes = sorted(members & self._alone.keys())

        def ask(questions: Sequence[Question]) -> Iterator[Answer]:
            for number, gaps in questions:
                answered, answer = self._answers[homes[number]]
                if answered != gaps:
                    self.questions[homes[number]] = gaps
                    self.asked.add(homes[number])
                yield answer if answered == gaps else {}

        chained = with_reach([self._alone[home] for home in homes], ask)
        if self.asked.isdisjoint(members):
            self._unchained -= members
            for report in chained:
                self._show(report)

    def join_all(self, roots: Collection[Path]) -> None:
        """For when every task is audited, since any of them may be the one that uses a shared waiver."""
        for home in list(self._unchained):
            self.join_chain(home, self.asked)
        if self.asked or not (self._waivers_are_due or roots != self._roots):
            return
        self._waivers_are_due, self._roots = False, roots
        before = [report for report in self._chained.values() if report.waivers or report.errors]
        before.sort(key=lambda report: report.home)
        after = with_stale_waivers(before, (*roots, *self._chained))
        old, self._stale_waivers = (
            self._stale_waivers,
            {a.home: b.findings[len(a.findings) :] for a, b in zip(before, after, strict=True) if a is not b},
        )
        for home in {*old, *self._stale_waivers}:
            if old.get(home) != self._stale_waivers.get(home):
                self._finish(home)

    def _linked(self, home: Path) -> Iterator[Path]:
        yield from self._later.get(home, ())
        if home in self._alone:
            yield from (earlier for earlier, _ in self._alone[home].earlier)

    def _unlink(self, home: Path) -> None:
        old = self._alone.pop(home, None)
        for earlier in {earlier for earlier, _ in old.earlier} if old else ():
            self._unchained.add(earlier)
            self._later[earlier].remove(home)
            if not self._later[earlier]:
                del self._later[earlier]

    def _show(self, report: Report) -> None:
        old, self._chained[report.home] = self._chained.get(report.home), report
        if old is not report:
            self._waivers_are_due |= old is None or _waiving(old) != _waiving(report)
            self._finish(report.home)

    def _finish(self, home: Path) -> None:
        report, stale = self._chained[home], self._stale_waivers.get(home)
        self.reports[home] = replace(report, findings=(*report.findings, *stale)) if stale else report
        self.changed.add(home)


def _waiving(report: Report) -> object:
    """All of a report that decides which waivers are stale."""
    own = report.id, report.used_waivers, report.is_complete, report.stale_waiver_level
    return bool(report.errors), report.waivers and (report.waivers, own)
