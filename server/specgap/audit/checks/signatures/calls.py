"""The tests' new calls of the callables whose headers the solution writes or changes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from specgap.audit.checks.signatures.changes import Changes
from specgap.audit.lines import WORD
from specgap.audit.scene import Use
from specgap.audit.words import parts
from specgap.languages.calling import Arguments, Header
from specgap.languages.kept import RECENT
from specgap.languages.protocol import Focus, Found, Reference
from specgap.languages.sketch import Node
from specgap.model import Span, Symbol
from specgap.trees.tree import Tree

LAST_PART = re.compile(r"(?<=[^\W_])(?:_[^\W_]+|[A-Z][a-z\d]*)\Z")
MOST_MODELS = 24
CALL_WEIGHT = 32
PROMISING = frozenset({"then", "resolves", "rejects"})
RUNNING = re.compile(r"(?:^asyncio\.(?:run|gather|wait_for|create_task)|\brun_until_complete|\bblock_on)$")
"""What drives an async call from code that is not async."""


class Call(NamedTuple):
    """`targets` are the names that it gives the results. `is_awaited` if it needs the callee to be async."""

    arguments: Arguments
    targets: tuple[str, ...]
    is_used: bool
    is_awaited: bool


class Called(NamedTuple):
    """A callable as the solution declares it, and the tests' new calls, which all fit that.

    `old` are the base's declarations of it, and `old_calls` the calls in the base's copies of the tests.
    `models` are other callables in the base's files that a solver could take the shape from.
    """

    symbol: Symbol
    header: Header
    calls: tuple[tuple[Use, Call], ...]
    old: tuple[Header, ...]
    old_calls: tuple[Call, ...]
    models: tuple[Header, ...]

    @property
    def kin(self) -> list[Header]:
        """The models whose names are like its own."""
        return [each for each in self.models if _is_alike(each.name, self.header.name)]


def gather(changes: Changes) -> Iterator[Called]:
    return _Search(changes).run()


def accepts(header: Header, arguments: Arguments, counts: bool) -> bool:
    count, parameters = len(arguments.positional), header.parameters
    if count > len(parameters) and not any(each.is_rest for each in parameters):
        return False
    return not counts or all(
        each.is_optional or each.name in arguments.keywords for each in parameters[count:]
    )


def _is_alike(old: str, new: str) -> bool:
    """`insert` is like `insert_slice`, and `from_unix_secs` like `from_unix_millis`."""
    stem = LAST_PART.sub("", new)
    return old == stem or (old.startswith(stem) and len(parts(stem)) > 1 and stem != new)


class _Search:
    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._scene, self._sides, self._calling = changes.scene, changes.sides, changes.calling
        self._references = cache(self._references_to)
        self._old = cache(self._old_headers)
        self._imported = cache(self._import_of)

    def run(self) -> Iterator[Called]:
        wanted = set[str]().union(*self._changes.test_words.values())
        by_name: dict[str, list[tuple[str, Header]]] = defaultdict(list)
        for path in self._scene.solution_sources:
            for header in self._changed_headers(path, wanted):
                by_name[header.name].append((path, header))
        found: dict[tuple[str, Header], tuple[Found, list[tuple[Use, Call]]]] = {}
        for path, name, call in self._new_calls(by_name.keys()):
            fitting = [
                each
                for each in by_name[name.text]
                if accepts(each[1], call.arguments, self._calling.counts_arguments)
            ]
            if any(_has_choices(each[1], call) or self._old(*each) for each in fitting) and (
                meant := self._meant(path, name, fitting)
            ):
                use = self._scene.use(path, name.span, self._calling.is_compiled)
                found.setdefault(meant[1], (meant[0], []))[1].append((use, call))
        for (path, header), (answer, calls) in found.items():
            old, symbol = self._old(path, header), answer.symbol
            if symbol is None or (not old and self._follows_an_interface(header, symbol, answer)):
                continue
            if old and not (calls := self._without_other_overloads(path, header, calls)):
                continue
            old_calls = self._old_calls(header.name, {use.path for use, _ in calls}) if old else ()
            models = () if old else self._models(header)
            yield Called(symbol, header, tuple(calls), old, tuple(old_calls), tuple(models))

    def _without_other_overloads(
        self, path: str, header: Header, calls: list[tuple[Use, Call]]
    ) -> list[tuple[Use, Call]]:
        """A call may be of any overload with as many parameters, so of one that the solution leaves alone."""
        now = self._changes.headers(self._sides.after, path, {header.name})
        kept = set(self._old(path, header)).intersection(now)
        return [
            own for own in calls if not any(accepts(each, own[1].arguments, counts=True) for each in kept)
        ]

    def _follows_an_interface(self, header: Header, symbol: Symbol, found: Found) -> bool:
        return header.is_inherited or bool(header.owner and self._scene.before.grounds(symbol, found))

    def _changed_headers(self, path: str, wanted: set[str]) -> list[Header]:
        changes, before, after = self._changes, self._sides.before, self._sides.after
        added, lines = self._scene.solution_lines(path), self._scene.lines(after, path)
        names = changes.declared(after, path, added)
        if before.has(path):
            names |= changes.declared(before, path, self._scene.added_lines(after, before, path))
        names &= wanted.union(self._calling.constructors)
        returning = [at for at in added if self._calling.returns_several(lines[at - 1])]
        found = (*changes.headers(after, path, names), *changes.headers_on(after, path, returning))
        new = [header for header in dict.fromkeys(found) if header.name in wanted]
        names = {name for header in new for name in self._spellings(header)}
        old = set(changes.headers(before, path, names))
        return [header for header in new if header not in old]

    def _spellings(self, header: Header) -> set[str]:
        return {header.name, *(self._calling.constructors if header.is_constructor else ())}

    def _new_calls(self, names: Set[str]) -> Iterator[tuple[str, Node, Call]]:
        for path, words in self._changes.test_words.items():
            added = self._scene.test_lines(path) if words & names else ()
            found = self._calls(self._sides.before, path, words & names, added)
            yield from ((path, name, call) for name, call in found)

    def _old_calls(self, name: str, paths: set[str]) -> Iterator[Call]:
        base = self._sides.base

        def find(path: str) -> tuple[list[Call], int]:
            found = self._calls(base, path, {name}, self._changes.lines_with(base, path, {name}))
            return (calls := [call for _, call in found]), CALL_WEIGHT * len(calls)

        for path in sorted(paths):
            yield from RECENT.get((Call, name, path, base.content_id(path)), partial(find, path))

    def _calls(
        self, tree: Tree, path: str, names: Set[str], lines: Sequence[int]
    ) -> Iterator[tuple[Node, Call]]:
        """A compiler holds a test's own implementation of a method to its header, as it does a call."""
        for node in self._changes.nodes_on(tree, path, lines):
            if (
                node.form not in ("call", "function")
                or node.name not in names
                or not (name := _name_of(node))
            ):
                continue
            if node.form == "call" and (call := self._read(node)):
                yield name, call
            elif self._calling.is_compiled and (header := self._calling.header(node)) and header.owner:
                yield name, _as_call(header)

    def _read(self, node: Node) -> Call | None:
        arguments, holder = self._calling.arguments(node), node.parent
        if arguments is None or holder is None:
            return None
        result = holder if holder.form == "await" else node
        if self._calling.awaits_anything:
            above = holder.parent if holder.form == "call" and holder.name == "expect" else holder
            is_awaited = above is not None and above.form == "member" and above.name in PROMISING
        else:
            is_awaited = result is holder or bool(
                node in holder.positions and RUNNING.search(".".join(holder.chain))
            )
        targets = tuple(each.text for each in self._calling.targets(result))
        is_used = result.parent is not None and result.parent.form != "block"
        return Call(arguments, targets, is_used, is_awaited)

    def _meant(
        self, path: str, name: Node, declared: Sequence[tuple[str, Header]]
    ) -> tuple[Found, tuple[str, Header]] | None:
        """Which of the declarations a call resolves to in the solved code."""
        named, solved = self._references(path, name.text), self._scene.after
        # Where a bare name is imported, the import may stand for all its uses.
        is_bare = name.parent is not None and name.parent.form == "call"
        reference = named.get(name.span) or (self._imported(path, name.text) if is_bare else None)
        answer = solved.resolve(path, reference) if solved and reference else None
        if not isinstance(answer, Found) or answer.symbol is None:
            return None
        symbol = answer.symbol
        if not symbol.home:
            symbol = self._scene.before.unmet(answer) or symbol
        fitting = [each for each in declared if _describes(symbol, each[1])]
        is_at_home = [each for each in fitting if self._scene.language.module_of(each[0]) == symbol.module]
        best = is_at_home or fitting
        return (replace(answer, symbol=symbol), best[0]) if len({header for _, header in best}) == 1 else None

    def _references_to(self, path: str, name: str) -> dict[Span, Reference]:
        found = self._scene.before.references(path, Focus({name}))
        return {each.span: each for each in found if each.name == name}

    def _import_of(self, path: str, name: str) -> Reference | None:
        root = self._scene.sketch(self._sides.before, path)
        for span, reference in self._references(path, name).items():
            holder = root.at(span).parent
            if holder and holder.form not in ("member", "keyword", "pair", "call"):
                return reference
        return None

    def _old_headers(self, path: str, header: Header) -> tuple[Header, ...]:
        """In the same file or else, as it may have moved, in any that the solution changes."""
        before, names = self._sides.before, self._spellings(header)
        for paths in ([path], self._changes.old_sources):
            found = (each for own in paths for each in self._changes.headers(before, own, names))
            if old := tuple(each for each in found if (each.name, each.owner) == (header.name, header.owner)):
                return old
        return ()

    def _models(self, header: Header) -> Iterator[Header]:
        """Those with its name or one like it, with its last parameter, or that are async as it is."""
        changes, before, stem = self._changes, self._sides.before, LAST_PART.sub("", header.name)
        words = {each.name for each in header.parameters[-1:]} | ({"async"} if header.is_async else set())
        for path in changes.old_sources:
            near = WORD.findall("\n".join(line for line in self._scene.lines(before, path) if stem in line))
            yield from changes.headers(
                before, path, {header.name, *(each for each in set(near) if _is_alike(each, header.name))}
            )
            yield from changes.headers_on(before, path, changes.lines_with(before, path, words)[:MOST_MODELS])


def _as_call(header: Header) -> Call:
    arguments = Arguments(tuple(each.type for each in header.parameters), frozenset())
    return Call(arguments, header.results, is_used=True, is_awaited=header.is_async)


def _has_choices(header: Header, call: Call) -> bool:
    """Whether a new callable could well have been given a shape that the call does not fit."""
    passed = header.parameters[: len(call.arguments.positional)]
    is_ordered = sum(not each.is_customary for each in passed) > 1 or len(call.targets) > 1
    return is_ordered or call.is_awaited or bool(header.wrapper and call.is_used)


def _name_of(call: Node) -> Node | None:
    callee = call.head
    while callee and callee.form != "name":
        callee = callee.tail if callee.form == "member" else callee.head
    return callee


def _describes(symbol: Symbol, header: Header) -> bool:
    if header.is_constructor:
        return symbol.kind == "type"
    if symbol.kind == "type" or not symbol.signature:
        return False
    if symbol.owner and header.owner and symbol.owner != header.owner:
        return False
    words = set(WORD.findall(symbol.signature))
    return words.issuperset(word for each in header.parameters for word in WORD.findall(each.name)[:1])
