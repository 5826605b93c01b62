"""An obligation's safeguards, and the assertions that enforce it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from specgap.audit.scene import Use
from specgap.model import Excerpt
from specgap.obligations.model import Assertion
from specgap.obligations.reading import keeping
from specgap.obligations.reading.catalogue import Entry, finder, spaced
from specgap.obligations.reading.clauses import names_in
from specgap.obligations.reading.facts import Facts
from specgap.obligations.reading.failing import WORDS
from specgap.obligations.reading.probes import Probe
from specgap.obligations.reading.reference import Guard
from specgap.obligations.reading.refusals import Tested
from specgap.obligations.reading.results import MOST, of_result
from specgap.obligations.reading.terms import plain, terms
from specgap.obligations.reading.ties import Claim
from specgap.trees.tree import Tree

MOST_LISTED = 20
_BORROWED = re.compile(r"&(?!(?:'\w+ )?mut\b)")


class Linked(NamedTuple):
    """`lack` says what no test does, if it is `unlinked`."""

    link: Literal["linked", "unlinked", "unknown"]
    assertions: tuple[Assertion, ...] = ()
    guards: tuple[Guard, ...] = ()
    assets: tuple[str, ...] = ()
    lack: str = ""


class Links:
    """If not all the tests were read, any of the others may enforce anything: nothing is `unlinked`."""

    def __init__(self, facts: Facts, dead: Mapping[str, Sequence[Use]], is_complete: bool) -> None:
        self.facts = facts
        self._dead = dead
        self._is_complete = is_complete

    def of_claim(self, claim: Claim, guards: Sequence[Guard], refusals: Sequence[Claim]) -> Linked:
        kind = claim.clause.kind
        if kind == "protection":
            return self._of_files(claim.clause.files)
        if kind == "copy":
            return self._of_copy(claim.subjects or _handles(guards), guards)
        if kind == "refusal" or (kind == "bound" and guards and all(each.is_refusal for each in guards)):
            return self._of_refusal(claim, guards, refusals)
        guards = [each for each in guards if not (each.is_refusal and self.of_guard(each).link == "unlinked")]
        is_of_result = kind == "result" or (kind in ("normalisation", "bound") and not guards)
        whole = self.facts.ties.of_result(claim) if is_of_result else []
        callers = frozenset[str]().union(*(guard.callers for guard in whole))
        tested = of_result(claim, callers, self.facts.probes, self._dead)
        is_of_function = is_of_result and claim.subjects.isdisjoint(self.facts.types) and self._is_new(claim)
        by = (
            *(pair for each in guards if each.is_refusal for pair in self.facts.refusals.of_guard(each).by),
            *tested.by,
        )
        lack = f"every check of {_listed(claim.subjects)} would pass on an empty result"
        return self._linked(
            Tested(by, tested.is_possible or not is_of_function), dict.fromkeys((*guards, *whole)), lack
        )

    def of_guard(self, guard: Guard) -> Linked:
        safeguard = guard.safeguard
        if safeguard.kind == "copy":
            return self._of_copy(guard.callers, [guard])
        if not guard.is_refusal:
            return Linked("unknown", guards=(guard,))
        tested = self.facts.refusals.of_guard(guard)
        if not (tested.by or tested.is_possible):
            tested = Tested((), self._is_in_data(guard.terms) or bool(guard.says(self.facts.plain_data)))
        return self._linked(tested, [guard], f"no test expects that {safeguard.summary}")

    def of_entry(self, entry: Entry, guards: Sequence[Guard]) -> Linked:
        signs = finder(entry.signs)
        tried = (
            probe
            for probe in self.facts.probes
            if probe.is_new and (probe.failure or entry.kind != "refusal")
        )
        found = [
            (probe, "it tries such a case")
            for probe in tried
            if signs.search(spaced(f"{probe.title} {probe.code}"))
        ]
        found += [
            pair for each in guards if each.is_refusal for pair in self.facts.refusals.of_guard(each).by
        ]
        is_possible = any(signs.search(spaced(file.source)) for file in self.facts.files if not found)
        return self._linked(Tested(tuple(found[:MOST]), is_possible), guards, "no test tries such a case")

    def _of_refusal(self, claim: Claim, guards: Sequence[Guard], refusals: Sequence[Claim]) -> Linked:
        """A sentence that has several cases is without a test if one of its own cases is."""
        own = self.facts.refusals.of_claim(claim, guards, refusals)
        if not guards:
            is_possible = own.is_possible or not self._is_new(claim) or self._is_in_data(claim.clause.terms)
            is_quoted = any(plain(quote) in self.facts.plain_data for quote in claim.clause.quotes)
            return self._linked(Tested(own.by, is_possible or is_quoted), (), "no test expects this failure")
        each = {guard: self.of_guard(guard) for guard in guards}
        bare = [guard for guard in guards if each[guard].link == "unlinked"]
        rest = [guard for guard in guards if guard not in bare]
        assertions = tuple(dict.fromkeys(found for guard in rest for found in each[guard].assertions))
        answered = frozenset[str]().union(*(guard.terms for guard in rest))
        apart = [
            guard
            for guard in bare
            if (guard.terms - answered) & claim.clause.terms
            or (claim.is_named and guard.handle in claim.subjects - _handles(rest))
        ]
        explained = {probe for guard in rest for probe, _ in self.facts.refusals.of_guard(guard).by}
        is_met = own.is_possible or any(probe not in explained for probe, _ in own.by)
        if (apart or not rest) and not is_met:
            lacking = apart or bare
            return Linked("unlinked", assertions, (*lacking, *rest), lack=each[lacking[0]].lack)
        assertions = assertions or self._assertions(own.by)
        return Linked(
            "linked" if assertions else "unknown", assertions, (*apart, *rest) if rest else (*bare,)
        )

    def _is_new(self, claim: Claim) -> bool:
        """Whether it is of code that the base lacks, so that no test in another file can enforce it."""
        routines = self.facts.reference.routines
        if not routines:
            return bool(claim.subjects) and claim.subjects <= self.facts.needed
        about = [each for each in routines if each.handle in claim.subjects or each.owner in claim.subjects]
        is_coined = not self.facts.reference.coined.isdisjoint(
            set(names_in(claim.clause.text)) - claim.clause.errors
        )
        return (is_coined and not claim.clause.is_bare) or (
            bool(about) and all(each.is_new for each in about)
        )

    def _of_copy(self, functions: frozenset[str], guards: Sequence[Guard]) -> Linked:
        """A compiler keeps safe what is only borrowed."""
        routines = [each for each in self.facts.reference.routines if each.handle in functions]
        types = [parameter.type for each in routines for parameter in each.parameters]
        functions |= frozenset[str]().union(*(guard.callers for guard in guards))
        if not functions or any(map(_BORROWED.match, types)):
            return Linked("unknown", guards=tuple(guards))
        tested = keeping.of_argument(functions, self.facts.probes)
        is_old = not guards and not all(each.is_new for each in routines)
        lack = "no test looks at what it passed after the call"
        return self._linked(Tested(tested.by, tested.is_possible or is_old), guards, lack)

    def _of_files(self, written: Sequence[str]) -> Linked:
        """A file that the tests replace with their own copy needs no check."""
        code = self.facts.code
        paths = tuple(dict.fromkeys(path for each in written for path in _found(code.base, each)))
        kept = [path for path in paths if path not in code.tests and path not in (code.solution or ())]
        each = {path: keeping.of_file(path, self.facts.probes) for path in kept}
        sources = (self.facts.data, *(file.source for file in self.facts.files))
        everywhere = "\n".join(sources)
        bare = [path for path in kept if not each[path].by and path.rpartition("/")[2] not in everywhere]
        assertions = self._assertions(pair for tested in each.values() for pair in tested.by)
        if (
            bare
            and self._is_complete
            and not re.search(r"git (?:diff|status|checkout)|sha\d+sum", everywhere)
        ):
            return Linked("unlinked", assertions, (), paths, f"no test reads {_listed(bare)}")
        return Linked("linked" if assertions else "unknown", assertions, (), paths)

    def _is_in_data(self, wanted: frozenset[str]) -> bool:
        """Whether the tests' data may hold a case that is to fail in these words."""
        return bool(WORDS.search(self.facts.data)) and 2 * len(wanted & terms(self.facts.data)) > len(wanted)

    def _linked(self, tested: Tested, guards: Iterable[Guard], lack: str) -> Linked:
        if tested.by:
            return Linked("linked", self._assertions(tested.by), tuple(guards))
        if tested.is_possible or not self._is_complete:
            return Linked("unknown", guards=tuple(guards))
        return Linked("unlinked", guards=tuple(guards), lack=lack)

    def _assertions(self, by: Iterable[tuple[Probe, str]]) -> tuple[Assertion, ...]:
        tree = self.facts.code.before
        lines = {(probe.test, probe.path, probe.span.line): (probe, reason) for probe, reason in by}
        return tuple(
            Assertion(test, Excerpt(path, probe.span, probe.line, tree.locate(path, probe.span)), reason)
            for (test, path, _), (probe, reason) in list(lines.items())[:MOST_LISTED]
        )


def _found(base: Tree, written: str) -> list[str]:
    """The files of the base that a path in the text means. It may start outside the repository."""
    parts = written.strip("/").split("/")
    for start in range(len(parts)):
        path = "/".join(parts[start:])
        if base.has(path):
            return [path]
    if written.endswith("/"):
        return [
            f"{path}/{name}"
            for path in [written.strip("/")]
            for name in base.listing(path).files[:MOST_LISTED]
        ]
    below = (f"{folder}/{written}" for folder in base.listing("").folders)
    return list(filter(base.has, below))[:1]


def _handles(guards: Iterable[Guard]) -> frozenset[str]:
    return frozenset(guard.handle for guard in guards)


def _listed(names: Iterable[str]) -> str:
    return " or ".join(f"`{name}`" for name in sorted(names)[:3])
