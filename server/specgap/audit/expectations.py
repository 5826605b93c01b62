"""Running the checks against the text, and finding the tests that each of their needs blocks."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from specgap.audit.checks.check import Expectation, Remark
from specgap.audit.demands import Demand, demand_of
from specgap.audit.needs import Analysis, Hit, best_hit
from specgap.audit.scene import Use
from specgap.audit.scored import Scoring
from specgap.audit.statements import Statements
from specgap.audit.told import Told
from specgap.audit.users import Impacts
from specgap.languages.protocol import Impact
from specgap.model import CONFIDENCES


class Judged(NamedTuple):
    analysis: Analysis
    expectations: list[Expectation]
    remarks: list[Remark]

    def impacts(self) -> Impacts:
        uses = frozenset(use for expectation in self.expectations for use in expectation.uses)
        return self.analysis.impacts(uses) if uses else Impacts({}, frozenset())


def judge(analysis: Analysis, texts: Sequence[Statements]) -> Judged:
    told = Told(texts, analysis.language, [best_hit(hits).symbol for hits in analysis.needs])
    found = [each for check, evidence in analysis.evidence.items() for each in check.judge(evidence, told)]
    expectations = [each for each in found if isinstance(each, Expectation)]
    return Judged(analysis, _once(expectations), [each for each in found if isinstance(each, Remark)])


def _once(expectations: Sequence[Expectation]) -> list[Expectation]:
    """A behaviour's line quotes its first assertion, and so gives whatever that fixes of the signature."""
    quoted: dict[str, Use] = {}
    for each in expectations:
        if each.symbol.kind == "behaviour" and each.confidence == "likely":
            quoted.setdefault(each.symbol.name, each.uses[0])

    def is_repeat(each: Expectation) -> bool:
        quote = quoted.get(each.symbol.name) if each.symbol.kind == "signature" else None
        return quote is not None and all(
            use.path == quote.path and use.span.touches(quote.span) for use in each.uses
        )

    return [each for each in expectations if not is_repeat(each)]


def expected(
    judged: Judged, impacts: Mapping[Use, Impact], scoring: Scoring, failing: Scoring | None
) -> Iterator[Demand]:
    """One demand for each key. A use that only `failing` tests do not reach is met by the base already."""
    by_key: dict[object, tuple[Expectation, dict[Use, Hit]]] = {}
    ranked = sorted(
        judged.expectations, key=lambda each: (bool(each.stated), CONFIDENCES.index(each.confidence))
    )
    for each in ranked:
        counted = [
            use
            for use in each.uses
            if (failing or scoring).count(blocked := impacts[use].blocked)
            or (blocked and not scoring.is_limited)
        ]
        if counted:
            first, hits = by_key.setdefault(each.symbol.key, (each, {}))
            for use in counted if bool(each.stated) == bool(first.stated) else ():
                hit = Hit(first.symbol, each.confidence, use.path, use.span, use.line, impacts[use], False)
                hits.setdefault(use, hit)
    for first, hits in by_key.values():
        ordered = sorted(hits.values(), key=lambda hit: (hit.path, hit.span))
        yield demand_of(judged.analysis, ordered, scoring, first.stated)
