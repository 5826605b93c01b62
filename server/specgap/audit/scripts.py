"""A task whose only tests are scripts. Of all that they need, only the files that they expect are found."""

from collections.abc import Iterable
from typing import Any

from specgap.audit.checks.outputs import OUTPUTS
from specgap.audit.needs import Analysis
from specgap.audit.scene import Scene, Sides, Use
from specgap.audit.users import Impacts
from specgap.languages.protocol import Impact, Language, Test


def analyse_scripts(language: Language[Any], sides: Sides) -> Analysis:
    evidence = {OUTPUTS: OUTPUTS.gather(Scene(language, sides))}
    return Analysis(language, (), frozenset(), (), {}, frozenset, evidence, _impacts)


def _impacts(uses: Iterable[Use]) -> Impacts:
    """Each script is one test."""
    tests = {use: frozenset({Test(use.path, use.path, (use.path,))}) for use in uses}
    return Impacts({use: Impact(own, own) for use, own in tests.items()}, frozenset())
