"""Which tests reach which statements of the test-side files, through helpers, fixtures and `setUp`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from specgap.languages.protocol import Test
from specgap.languages.python.collection import Case
from specgap.languages.python.facts import Function, Imported, Mentions, Unit
from specgap.languages.python.fixtures import fixture_option
from specgap.languages.python.inference import Inference
from specgap.languages.python.values import File, Site

RUNS_AROUND_TESTS = re.compile(
    r"(?:async|_pre|_post)?_?(?:set_?up|tear_?down)_?(?:class|method|function|module|test_?data)?|__init__|run",
    re.IGNORECASE,
)

# A statement in its scope, a member as one test class sees it, a name from another file, or a test.
Node = tuple[Site, str] | tuple[str, Site, str] | str | Test


class Reach:
    """Across files, names are matched by spelling, which errs towards too many tests."""

    def __init__(
        self, inference: Inference, files: Iterable[File], shared: set[File], cases: list[Case]
    ) -> None:
        self._inference = inference
        self._callers: dict[Node, set[Node]] = defaultdict(set)
        self._mentions: dict[tuple[Site, str], Mentions] = {}
        self._holders: set[Site] = set()
        self._requested: list[tuple[Node, Site, Site]] = []
        self._reached: dict[tuple[Site, str], frozenset[Test]] = {}
        self._files: set[File] = set()
        for file in files:
            self._add_file(file, file in shared)
        for case in cases:
            self._add_case(case)
        for node, holder, fixture in self._requested:
            site, name = fixture.parent, fixture.facts.name
            self._link(node, [(site, name), *self._fixtures(holder, site, name)])

    def tests(self, file: File, unit: Unit) -> frozenset[Test]:
        start = (Site(file, unit.scope), unit.name)
        if start not in self._reached:
            seen: set[Node] = {start}
            pending: list[Node] = [start]
            while pending:
                callers = self._callers.get(pending.pop(), set()) - seen
                seen |= callers
                pending += callers
            self._reached[start] = frozenset(node for node in seen if isinstance(node, Test))
        return self._reached[start]

    def _link(self, caller: Node, callees: Iterable[Node]) -> None:
        for callee in callees:
            self._callers[callee].add(caller)

    def _add_file(self, file: File, is_shared: bool) -> None:
        if file in self._files:
            return
        self._files.add(file)
        module = Site(file)
        for mentions in self._inference.sources.uses(file.path).mentions:
            if mentions.unit.scope not in file.outline.scopes:
                continue
            site, name = Site(file, mentions.unit.scope), mentions.unit.name
            self._mentions[site, name] = mentions
            function = site.child(name)
            local = function.facts.names if function and not function.is_class else {}
            names = [other for other in mentions.names if other not in local]
            self._link((site, name), [(module, n) if n in module.facts.names else n for n in names])
            self._link((site, name), mentions.attributes)
        for scope in file.outline.scopes:
            site = Site(file, scope)
            if site.is_class:
                self._link((site.parent, site.facts.name), [(site, name) for name in ("", *site.facts.names)])
        for name, bindings in module.facts.names.items():
            if RUNS_AROUND_TESTS.fullmatch(name):
                self._link(("module", module, ""), [(module, name)])
            values = (binding.value for binding in bindings)
            self._link((module, name), [v.name for v in values if isinstance(v, Imported) and v.name])
            if is_shared:
                self._link(name, [(module, name)])

    def _fixtures(self, holder: Site, site: Site, name: str) -> list[Node]:
        """The fixtures that a statement asks for, as the tests of `holder` see them."""
        if not self._inference.fixtures.has_any(holder):
            return []
        mentions, function = self._mentions.get((site, name)), site.child(name)
        asked = set(mentions.fixtures if mentions else ())
        if function and isinstance(function.facts, Function):
            asked.update(function.facts.parameters)
        fixtures = (self._inference.fixtures.named(holder, wanted, function) for wanted in asked)
        return [self._fixture(holder, fixture) for fixture in fixtures if fixture]

    def _fixture(self, holder: Site, fixture: Site) -> Node:
        """A fixture's own fixtures are those that the test sees, which may override the ones beside it."""
        node = ("fixture", holder, f"{fixture.file.path}:{fixture.scope}")
        if node not in self._callers:
            self._callers[node] = set()
            self._requested.append((node, holder, fixture))
        return node

    def _add_case(self, case: Case) -> None:
        holder = case.holder
        if holder not in self._holders:
            self._holders.add(holder)
            self._add_holder(holder)
        self._link(case.test, [("around", holder, "")])
        if holder.is_class:
            self._link(case.test, [("member", holder, case.name)])
        elif case.name:
            self._link(case.test, [(holder, case.name), *self._fixtures(holder, holder, case.name)])

    def _add_holder(self, holder: Site) -> None:
        """Links what runs around each test of a class or module, and a class's members to one another."""
        module, around = Site(holder.file), ("around", holder, "")
        for fixture in self._inference.fixtures.visible(holder).values():
            if fixture_option(fixture, "autouse") == "True":
                self._link(around, [self._fixture(holder, fixture)])
        self._link(around, [("module", module, "")])
        self._link(around, self._fixtures(holder, module, "pytestmark"))
        if not holder.is_class:
            return
        declarers: dict[str, list[Site]] = defaultdict(list)
        is_test_side = self._inference.sources.is_test_side
        for cls in self._inference.classes.lineage(holder).classes:
            if is_test_side(cls.file.path):
                self._add_file(cls.file, is_shared=True)
            self._link(
                around,
                [(cls, ""), *self._fixtures(holder, cls, ""), *self._fixtures(holder, cls, "pytestmark")],
            )
            for name in cls.facts.names:
                declarers[name].append(cls)
        for name, classes in declarers.items():
            member = ("member", holder, name)
            # What overrides a member of the product's base class is called by code that is not followed.
            is_hook = not is_test_side(classes[-1].file.path) and not name.startswith("test")
            if is_hook or RUNS_AROUND_TESTS.fullmatch(name):
                self._link(around, [member])
            for cls in classes:
                mentions = self._mentions.get((cls, name))
                attributes = mentions.attributes if mentions else set()
                self._link(member, [(cls, name), *self._fixtures(holder, cls, name)])
                self._link(member, [("member", holder, other) for other in attributes if other in declarers])
                if mentions and name not in attributes:
                    break
