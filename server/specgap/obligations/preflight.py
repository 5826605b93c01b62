"""What a task obliges a solution to do, and which tests enforce it, as far as reading can tell."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from specgap import rules
from specgap.audit.auditor import Auditor
from specgap.audit.checks.mocks import MOCKS
from specgap.audit.scene import Use
from specgap.audit.statements import Statements
from specgap.audit.waivers import PLACEHOLDER
from specgap.model import Excerpt, Finding, Place, Report, SpecgapError
from specgap.obligations.model import Card, Item, Obligation
from specgap.obligations.reading import catalogue, surface
from specgap.obligations.reading.facts import Facts, Gatherer
from specgap.obligations.reading.links import Links
from specgap.obligations.reading.origins import Found, Origins
from specgap.tasks.task import Brief, Code, Recorded
from specgap.trees.files import Files
from specgap.trees.tree import Tree

log = logging.getLogger(__name__)


class Preflight:
    """Keeps what it read of the code for as long as the auditor keeps the code."""

    def __init__(self, auditor: Auditor) -> None:
        self._auditor = auditor
        self._gatherer = Gatherer()
        self._last: tuple[Facts, Origins] | None = None

    def run(self, report: Report, buffers: Mapping[Path, str] | None = None) -> Card:
        """The card for the auditor's last run, which gave the report. Never raises."""
        auditor = self._auditor
        code, brief, text = auditor.code, auditor.brief, auditor.statements
        if code is None or brief is None or text is None:
            return Card(report, unread=tuple(map(str, report.errors)))
        try:
            return self._card(report, code, brief, text, Files(buffers))
        except (SpecgapError, OSError) as error:
            return Card(report, unread=(str(error),))
        except Exception as error:
            log.exception("the preflight of %a failed", str(report.home))
            return Card(report, unread=(f"a fault in specgap: {type(error).__name__}: {error}",))

    def _card(self, report: Report, code: Code, brief: Brief, text: Statements, files: Files) -> Card:
        facts, origins = self._read(report, code)
        read = list(catalogue.entries(brief.settings.catalogues, files))
        self._auditor.depend_on(files.inputs)
        faults = [each for each in read if isinstance(each, SpecgapError)]
        entries = [each for each in read if isinstance(each, catalogue.Entry)]
        records = [each for each in brief.settings.obligations if each.task in (None, brief.id)]
        found, stale = origins.find(text.pages, entries, records)
        found = [each._replace(obligation=_located(each.obligation, code.after)) for each in found]
        obligations = tuple(each.obligation for each in found)
        return Card(
            report,
            obligations,
            _once(surface.interface(report.needs, facts.called)),
            _once(surface.boundary(facts.reference, report.needs, facts.sources)),
            _once(iter((*surface.assets(obligations), *facts.state))),
            facts.tests,
            (
                *_unenforced(found, brief, report),
                *_stale(stale, brief, report),
                *_unexplained(obligations, brief),
                *_faulty(faults, report),
            ),
            (*_unread(report, facts), *map(str, faults)),
        )

    def _read(self, report: Report, code: Code) -> tuple[Facts, Origins]:
        unscored = self._auditor.unscored
        if self._last is None or self._last[0].code is not code or self._last[0].unscored != unscored:
            dead: dict[str, list[Use]] = defaultdict(list)
            for mocks in filter(None, (analysis.evidence.get(MOCKS) for analysis in self._auditor.analyses)):
                for use in (remark.about for remark in mocks.dead):
                    dead[use.path].append(use)
            needed = frozenset(hits[0].symbol.name for each in self._auditor.analyses for hits in each.needs)
            facts = self._gatherer.facts(code, needed, unscored)
            is_complete = not (any(_unread(report, facts)) or any(file.borrows for file in facts.files))
            self._last = facts, Origins(Links(facts, dead, is_complete))
        return self._last


def _located(obligation: Obligation, solved: Tree) -> Obligation:
    """What is read of the code is kept by content, and so knows only its paths in the repository."""

    def at(code: Excerpt) -> Excerpt:
        return replace(code, place=solved.locate(code.path, code.span))

    return replace(
        obligation,
        safeguards=tuple(replace(each, code=at(each.code)) for each in obligation.safeguards),
        assertions=tuple(replace(each, code=at(each.code)) for each in obligation.assertions),
    )


def _unread(report: Report, facts: Facts) -> Iterator[str]:
    yield from map(str, report.errors)
    yield from (f"`{file.path}` was not fully read: {file.reason}" for file in report.unchecked)
    if not facts.files:
        yield "the task changes no test source, so no obligation could be linked to a test"


def _unenforced(found: Sequence[Found], brief: Brief, report: Report) -> Iterator[tuple[str, Finding]]:
    """What nobody stated is only a hint."""
    rule = rules.UNENFORCED_OBLIGATION
    if (level := brief.settings.level(rule)) == "off":
        return
    for obligation, lack in found:
        if obligation.link != "unlinked" or obligation.dismissal:
            continue
        place = obligation.place or report.record or Place(brief.text.file or report.home)
        if obligation.origin == "catalogue":
            message = f"No sentence or test has this rule for {obligation.domain}: {obligation.text}"
        else:
            message = f"{lack[0].upper()}{lack[1:]}"
        yield obligation.id, Finding(rule.name, level if obligation.is_stated else "hint", message, place)


def _stale(records: Sequence[Recorded], brief: Brief, report: Report) -> Iterator[tuple[str, Finding]]:
    """A dismissal that several tasks inherit may be meant for another of them."""
    level = brief.settings.level(rules.STALE_WAIVER)
    for record in records:
        is_own = record.task or (record.place.file.parent == report.home and not report.record)
        if level != "off" and is_own and report.is_complete:
            message = f"The dismissal of “{record.text}” matches no obligation"
            yield record.id or "", Finding(rules.STALE_WAIVER.name, level, message, record.place)


def _unexplained(obligations: Sequence[Obligation], brief: Brief) -> Iterator[tuple[str, Finding]]:
    rule = rules.UNEXPLAINED_WAIVER
    if (level := brief.settings.level(rule)) == "off":
        return
    for each in obligations:
        if each.recorded and (each.dismissal or "").startswith(PLACEHOLDER):
            message = f"The dismissal of `{each.id}` has no reason yet"
            yield each.id, Finding(rule.name, level, message, each.recorded.place)


def _faulty(faults: Sequence[SpecgapError], report: Report) -> Iterator[tuple[str, Finding]]:
    for fault in faults:
        message = f"This catalogue was not used: {fault.cause}"
        yield "", Finding(rules.UNCHECKED_FILE.name, "error", message, fault.place or Place(report.manifest))


def _once(items: Iterator[Item]) -> tuple[Item, ...]:
    return tuple({item.name: item for item in items}.values())
