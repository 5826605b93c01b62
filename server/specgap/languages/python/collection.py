"""Lists the tests that pytest or unittest would collect from a file."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from specgap.languages.protocol import Test
from specgap.languages.python import ids
from specgap.languages.python.facts import Constant, Defined, Function, Imported
from specgap.languages.python.fixtures import fixture_mark
from specgap.languages.python.inference import Inference
from specgap.languages.python.values import File, Site

# Each starts with a word, which makes a search as fast as a literal's.
GENERATE_TESTS = (
    re.compile(rb"load_tests\b(?<!\wload_tests)"),
    re.compile(rb"setattr(?<!\wsetattr)\(\w+, *f?[\"']?test"),
    re.compile(rb"type(?<!\wtype)\(f?[\"']\w*Test"),
    re.compile(rb"metaclass="),
)
ABSTRACT_NAME = re.compile(r"Mixin|Base|Abstract|^_")


class Case(NamedTuple):
    """A test, the class or module that it is collected from, and its name there."""

    test: Test
    holder: Site
    name: str


@lru_cache(maxsize=2048)
def _test(path: str, names: tuple[str, ...], summary: str) -> Test:
    return Test(path, "::".join((path, *names)), ids.keys_of(path, names, summary))


class Collection:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._cases: dict[File, list[Case]] = {}
        self._inherited: dict[File, set[Site]] = {}

    def cases(self, file: File) -> list[Case]:
        if file not in self._cases:
            cases = list(self._collect(Site(file), ()))
            if self._hides_tests(file):
                unseen = Test(file.path, file.path, ids.unseen_keys(file.path), declared=False)
                cases.append(Case(unseen, Site(file), ""))
            self._cases[file] = cases
        return self._cases[file]

    def _collect(self, holder: Site, outer: tuple[str, ...]) -> Iterator[Case]:
        path = holder.file.path
        owners = self._inference.classes.lineage(holder).classes if holder.is_class else (holder,)
        members = {
            name: (owner, bound[-1].value)
            for owner in owners[::-1]
            for name, bound in owner.facts.names.items()
        }
        for name, (owner, value) in members.items():
            site = Site(owner.file, value.scope) if isinstance(value, Defined) else None
            names = (*outer, name)
            if site and site.is_class:
                if owner == holder and self._is_suite(site):
                    yield from self._collect(site, names)
            elif site and name.startswith("test") and not fixture_mark(site):
                summary = facts.summary if isinstance(facts := site.facts, Function) else ""
                yield Case(_test(path, names, summary), holder, name)

    def _is_suite(self, cls: Site) -> bool:
        """A project may name its classes as it likes, so one that nothing marks as abstract counts too."""
        enabled = cls.facts.names.get("__test__")
        if enabled and isinstance(flag := enabled[-1].value, Constant):
            return flag.text == "True"
        name, lineage = cls.facts.name, self._inference.classes.lineage(cls)
        if name.startswith("Test") or any("TestCase" in base for base in lineage.standard):
            return True
        return not ABSTRACT_NAME.search(name) and (lineage.foreign or not self._is_inherited(cls))

    def _is_inherited(self, cls: Site) -> bool:
        file = cls.file
        if file not in self._inherited:
            sites = (Site(file, scope) for scope in file.outline.scopes)
            lineages = (self._inference.classes.lineage(site) for site in sites if site.is_class)
            self._inherited[file] = {ancestor for lineage in lineages for ancestor in lineage.classes[1:]}
        return cls in self._inherited[file]

    def _hides_tests(self, file: File) -> bool:
        outline, names = file.outline, Site(file).facts.names
        if outline.error or outline.dynamic or outline.stars:
            return True
        for name, bindings in names.items():
            value = bindings[-1].value
            if isinstance(value, Defined):
                site = Site(file, value.scope)
                if site.is_class and (self._inference.classes.lineage(site).foreign or site.facts.decorators):
                    return True
            elif name.lower().startswith("test") and not (isinstance(value, Imported) and name == "TestCase"):
                return True
        source = self._inference.sources.read(file.path)
        return any(pattern.search(source) for pattern in GENERATE_TESTS)
