"""Giving each obligation a verdict, by running the tests on solutions that break it."""

import logging
import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from specgap.audit.auditor import Auditor
from specgap.languages import LANGUAGES, language_of
from specgap.model import SpecgapError
from specgap.obligations.candidates import attempts, together
from specgap.obligations.candidates.stored import stored_in
from specgap.obligations.model import Card, Control, Counterexample, Evidence, Mutant, Obligation, Verdict
from specgap.obligations.mutants import mutants
from specgap.obligations.proving import confirm
from specgap.obligations.trials import Trials, trials_of
from specgap.obligations.verdicts import with_verdicts
from specgap.obligations.witnesses import FINDERS
from specgap.obligations.witnesses.author import authors_check, authors_mutant
from specgap.obligations.witnesses.hunt import Budget, Finder, Hunt
from specgap.runs.bench import site_for
from specgap.runs.options import Options
from specgap.runs.process import Cancelled, RunError
from specgap.runs.runners.runner import Site
from specgap.tasks.task import Brief, Code, Source
from specgap.trees.files import Files

MOST_DRAFTS = 4
"""How many of a finder's drafts are replayed for one survivor."""
FORBIDS = re.compile(r"(?i)\b(?:never|not|no|only|without)\b|n't\b")
BLUNT = ("constant-result", "undo-change")
"""Any test of a function fails these."""

log = logging.getLogger(__name__)


def assure(
    auditor: Auditor,
    card: Card,
    options: Options,
    budget: Budget,
    is_chosen: Callable[[Obligation], bool] = bool,
    candidates: Path | None = None,
    buffers: Mapping[Path, str] | None = None,
) -> Card:
    """The card of the auditor's last run, with a verdict on each chosen obligation.

    Raises `Cancelled` if asked to stop, and `SpecgapError` if there is no sandbox or an author's files cannot
    be used. Whatever else goes wrong leaves an obligation `unchecked`.
    """
    code, chosen = auditor.code, list(filter(is_chosen, card.obligations))
    if code is None or card.report.errors:
        return card
    brief = auditor.source.brief(Files(buffers))
    if code.solution is None:
        return _without_runs(card, brief, chosen, "the task has no reference solution")
    languages = [language for language in LANGUAGES if any(map(language.is_source, code.tests))]
    if not languages:
        return _without_runs(card, brief, chosen, "the task has no tests that specgap can run")
    # Bad input is refused before anything runs.
    for obligation in card.obligations if candidates else chosen:
        if not obligation.dismissal:
            authors_mutant(code, obligation)
            authors_check(code, obligation)
    if candidates and not list(stored_in(candidates, brief.id, code)):
        card = replace(card, unread=(*card.unread, f"`{candidates}` has no candidate for this task"))
    if not (chosen or candidates):
        return card
    with site_for(code, brief, options, card.report.home) as site:
        try:
            trials = trials_of(site, code, brief, languages)
        except RunError as error:
            return _without_runs(card, brief, chosen, error.cause)
        judge = _Judge(site, auditor.source, code, brief, trials, budget)
        card = with_verdicts(card, brief, {obligation.id: judge.verdict(obligation) for obligation in chosen})
        if candidates:
            found = [
                attempts(site, each.bench, code, brief, each.language, card, candidates, budget)
                for each in trials
            ]
            card = replace(card, attempts=tuple(map(together, zip(*found, strict=True))))
        return replace(card, controls=tuple(control for each in trials for control in each.controls))


class _Judge:
    def __init__(
        self, site: Site, source: Source, code: Code, brief: Brief, trials: Sequence[Trials], budget: Budget
    ) -> None:
        self._site, self._source, self._code, self._brief = site, source, code, brief
        self._trials, self._budget = trials, budget

    def verdict(self, obligation: Obligation) -> Verdict:
        if obligation.dismissal:
            return Verdict("unchecked", f"dismissed: {obligation.dismissal}")
        self._site.options.progress(f"Trying `{obligation.id}`")
        tried: list[Mutant] = []
        evidence: list[Evidence] = []
        notes: dict[Hashable, object] = {}
        for mutant in self._runs(obligation):
            tried.append(mutant)
            if mutant.outcome == "survived" and (found := self._witness(obligation, mutant, evidence, notes)):
                reason = f"the tests pass a solution that breaks it: {mutant.description}"
                return Verdict("unenforced", reason, tuple(tried), mutant, found, self._all(tried, evidence))
        survivor = next((mutant for mutant in tried if mutant.outcome == "survived"), None)
        verdict = Verdict("unchecked", "", tuple(tried), survivor, evidence=self._all(tried, evidence))
        if survivor:
            return replace(
                verdict, reason="a mutant passes the tests, but no input was found that shows it wrong"
            )
        if any(mutant.outcome == "not-run" for mutant in tried):
            return replace(verdict, reason="a mutant of it could not be run")
        killed = [mutant for mutant in tried if mutant.outcome == "killed"]
        if any(mutant.operator not in BLUNT for mutant in killed):
            return replace(verdict, status="enforced", reason="the tests fail every mutant that builds")
        if killed:
            return replace(verdict, reason="the tests fail its mutants, but those may not break it")
        if tried:
            return replace(verdict, reason="no mutant of it builds")
        if obligation.safeguards:
            return replace(verdict, reason="no mutant that breaks it could be made of the reference's code")
        return replace(verdict, reason="no code that upholds it was found in the reference")

    def _runs(self, obligation: Obligation) -> Iterator[Mutant]:
        """One that does not build says nothing, so as many more are tried in the place of those."""
        built = 0
        derived = (each for each in mutants(self._code, obligation) if _breaks(each, obligation))
        wanted = chain(filter(None, [authors_mutant(self._code, obligation)]), derived)
        for count, mutant in enumerate(wanted, 1):
            mutant = self._run(mutant, is_kill_expected=obligation.link == "linked")
            yield mutant
            built += mutant.outcome in ("killed", "survived")
            if built == self._budget.mutants or count == 2 * self._budget.mutants:
                return

    def _run(self, mutant: Mutant, is_kill_expected: bool) -> Mutant:
        try:
            for trials in self._trials:
                if (mutant := trials.run(mutant, is_kill_expected)).outcome != "survived":
                    break
        except RunError as error:
            return replace(mutant, outcome="not-run", description=f"{mutant.description} ({error.cause})")
        return mutant

    def _witness(
        self, obligation: Obligation, mutant: Mutant, evidence: list[Evidence], notes: dict[Hashable, object]
    ) -> Counterexample | None:
        own = set(map(language_of, mutant.edits))
        trials = next((each for each in self._trials if each.language in own), self._trials[0])
        hunt = Hunt(
            self._site,
            trials.bench,
            self._code,
            self._brief,
            trials.language,
            obligation,
            mutant,
            self._budget,
            self._source,
            notes,
        )
        for finder in FINDERS:
            try:
                if found := _first(hunt, finder, evidence):
                    return found
            except RunError as error:
                evidence.append(Evidence("search", f"stopped: {error.cause}"))
            except (Cancelled, SpecgapError, OSError):
                raise
            except Exception as error:
                log.exception("the search for a counterexample to `%s` failed", obligation.id)
                evidence.append(Evidence("search", f"a fault in specgap: {type(error).__name__}: {error}"))
        return None

    def _all(self, tried: Sequence[Mutant], evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
        if not tried:
            return ()
        fates = [mutant.outcome for mutant in tried]
        outcome = ", ".join(f"{fates.count(fate)} {fate}" for fate in dict.fromkeys(fates))
        return Evidence("mutation", outcome, f"up to {self._budget.mutants} built"), *evidence


def _breaks(mutant: Mutant, obligation: Obligation) -> bool:
    """A change anywhere in a function may still obey a ban, and a weaker guard one that nobody stated."""
    is_unaimed = mutant.safeguard is not None and mutant.safeguard.kind == "result"
    if is_unaimed and FORBIDS.search(obligation.text):
        return False
    return obligation.is_stated or not mutant.is_partial


def _first(hunt: Hunt, finder: Finder, evidence: list[Evidence]) -> Counterexample | None:
    drafts = 0
    for found in finder(hunt):
        if isinstance(found, Evidence):
            evidence.append(found)
            continue
        result = confirm(hunt, found)
        if isinstance(result, Counterexample):
            outcome = f"the {found.layer} test passes on the reference and fails on the mutant"
            evidence.append(Evidence("replay", outcome))
            return result
        evidence.append(Evidence("replay", f"the {found.layer} test was dropped: {result}"))
        if (drafts := drafts + 1) == MOST_DRAFTS:
            break
    return None


def _without_runs(card: Card, brief: Brief, chosen: Sequence[Obligation], reason: str) -> Card:
    verdicts = {obligation.id: Verdict("unchecked", reason) for obligation in chosen}
    return replace(with_verdicts(card, brief, verdicts), controls=(Control("reference", False, reason),))
