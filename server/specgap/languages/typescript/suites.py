"""The tests, suites and hooks that a file declares, in the style that all common runners share."""

import re
from dataclasses import dataclass, field
from typing import Literal

from specgap.languages.protocol import Test
from specgap.languages.typescript import ids, nodes, outline, paths, scopes
from specgap.languages.typescript.sites import Site, kept, unescape

_TESTS = frozenset({"it", "test", "specify", "fit", "xit", "xtest", "o", "tap", "bench"})
_SUITES = frozenset({"describe", "context", "suite", "fdescribe", "xdescribe", "spec"})
_HOOKS = frozenset(
    {"before", "beforeAll", "beforeEach", "after", "afterAll", "afterEach", "setup", "teardown"}
)
_HOSTS = frozenset({"Deno", "QUnit", "t"})
_SKIPS = frozenset({"skip", "todo", "xit", "xtest", "xdescribe", "fixme", "ignore"})
_TABLES = frozenset({"each", "for"})
_NOT_TESTS = frozenset({"step", "extend", "use", "equals", "satisfies", "notEquals", "deepEquals"})
_EXPORTED = re.compile(r"test[A-Z\d_]")
_TITLE_KEY = re.compile(r"(?i).*(?:name|title|desc|description|label)")
_PLACEHOLDER = re.compile(r"%[sdifjop#$O]|\$[\w.]+")


@dataclass(eq=False)
class Block:
    """A call, or an export, that declares a test, a suite or a hook. `tests` are those that run it."""

    call: Site
    role: Literal["test", "suite", "hook"]
    titles: tuple[str, ...]
    is_skipped: bool
    outer: "Block | None"
    tests: list[Test] = field(default_factory=list)


@dataclass(frozen=True)
class Suites:
    """`blocks` are by their call. `unseen` stands for the tests that other code may declare for the file."""

    blocks: dict[Site, Block]
    declared: tuple[Test, ...]
    unseen: tuple[Test, ...]

    @property
    def tests(self) -> tuple[Test, ...]:
        return self.declared + self.unseen


@kept
def suites(root: Site) -> Suites:
    blocks: dict[Site, Block] = {}
    tests: dict[Test, None] = {}
    outer: Block | None = None
    for call, words in sorted(_calls(root).items(), key=lambda each: each[0].node.start_byte):
        while outer and not outer.call.holds(call):
            outer = outer.outer
        block = blocks[call] = _block(call, words, outer)
        if block.role == "test" and not block.is_skipped:
            test = ids.make_test(root.source.path, block.titles)
            tests[test] = None
            holder: Block | None = block
            while holder:
                holder.tests.append(test)
                holder = holder.outer
        outer = block
    for name in () if blocks else _exported_tests(root):
        test = ids.make_test(root.source.path, [name.text])
        tests[test] = None
        blocks[name.up] = Block(name.up, "test", (name.text,), False, None, [test])
    bodies = [
        root,
        *(body for block in blocks.values() if block.role == "suite" for body in _bodies(block.call)),
    ]
    sharing = [each for body in bodies for each in body.parts if _may_declare_tests(each, blocks)]
    titles = [title for statement in sharing for title in _titles_given(statement)]
    unseen = (ids.unseen_tests(root.source.path, titles),) if sharing or not tests else ()
    return Suites(blocks, tuple(tests), unseen)


def _exported_tests(root: Site) -> list[Site]:
    """Runners such as lib0's call each `testX` that a test file exports."""
    exported = outline.exports(root).names if paths.is_test(root.source.path) else {}
    return [site for name, sites in exported.items() if _EXPORTED.match(name) for site in sites[:1]]


def _titles_given(statement: Site) -> list[str]:
    """The strings that a shared suite is given: as its first argument, or as the names of its cases."""
    sites = [site for site in statement.within() if site.string and site.string.strip()]
    return [
        site.word
        for site in sites
        if (site.fills("value") and _TITLE_KEY.fullmatch(site.up.parts[0].word))
        or (site.up.up.up == statement and site.position == 0)
    ]


def _calls(root: Site) -> dict[Site, list[str]]:
    """Each call such as `it.only.each(table)(title, body)`, with the words of its callee."""
    found = {}
    for start in sorted(_TESTS | _SUITES | _HOOKS | _HOSTS):
        for site in root.source.occurrences(start):
            words = [start]
            while site.kind != "property_identifier" and site.fills("object", "function"):
                site = site.up
                words += [site.parts[-1].text] if site.kind == "member_expression" else []
                if site.kind == "call_expression" and not site.fills("function"):
                    found[site] = words
                    break
    return {call: words for call, words in found.items() if _is_block(call, set(words))}


def _is_block(call: Site, words: set[str]) -> bool:
    arguments = call.arguments
    if words & _NOT_TESTS or not arguments:
        return False
    if words & _HOOKS:
        return arguments[-1].kind in nodes.FUNCTIONS | {"identifier"} or arguments[0].kind in nodes.FUNCTIONS
    if "Deno" in words or ("QUnit" in words and "module" in words):
        return bool(words & {"test", "module"})
    if words & _TESTS and arguments[0].kind == "object" and "fn" in outline.members(arguments[0]).names:
        return True
    bodies = nodes.FUNCTIONS | {"identifier", "call_expression", "member_expression"}
    return bool(words & (_TESTS | _SUITES)) and any(each.kind in bodies for each in arguments[1:])


def _block(call: Site, words: list[str], outer: Block | None) -> Block:
    titles = outer.titles if outer else ()
    is_skipped = bool(_SKIPS.intersection(words)) or bool(outer and outer.is_skipped)
    if _HOOKS.intersection(words):
        return Block(call, "hook", titles, is_skipped, outer)
    if _is_in_helper(call, outer):
        titles = (*titles, ids.HOLE)
    title = _title(call.arguments[0])
    if _TABLES.intersection(words):
        title = _PLACEHOLDER.sub(ids.HOLE, title).replace("%%", "%")
    is_suite = _SUITES.intersection(words) or "module" in words
    return Block(call, "suite" if is_suite else "test", (*titles, title), is_skipped, outer)


def _is_in_helper(call: Site, outer: Block | None) -> bool:
    """Whether it is declared by a function that any suite may call."""
    for site in call.around():
        if outer and site == outer.call:
            break
        if site.kind in nodes.FUNCTIONS and site.up.kind not in ("arguments", "parenthesized_expression"):
            return True
    return False


def _title(written: Site) -> str:
    pieces, pending = [], [written]
    while pending:
        site = pending.pop()
        if site.kind == "binary_expression" and site.part("+"):
            pending += reversed(site.parts)
        elif site.kind in nodes.STRINGS:
            pieces += [
                ids.HOLE if each.kind == "template_substitution" else unescape(each.text)
                for each in site.parts
            ]
        elif site.kind == "object":
            keys = (key for key in map(outline.name_of, site.parts) if key and key.word == "name")
            pending += [key.up.parts[-1] if key.up.kind == "pair" else key for key in keys][:1]
        else:
            pieces.append(ids.HOLE)
    return "".join(pieces)


def _bodies(call: Site) -> list[Site]:
    return [body for argument in call.arguments if (body := argument.field("body"))]


def _may_declare_tests(statement: Site, blocks: dict[Site, Block]) -> bool:
    """A bare `require(…)`, or a call of something imported, may run a suite that is shared."""
    call = statement.first if statement.kind == "expression_statement" else None
    if call is None or call in blocks or call.callee is None or call.callee.kind != "identifier":
        return False
    declared = scopes.bindings(call.callee)
    return call.called == "require" or any(
        scopes.is_alias(name) or "require(" in name.up.up.text[:200] for name in declared
    )
