"""The functions of the files that the solution changes, as they were and as they are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from specgap.audit.scene import Scene
from specgap.audit.words import stems
from specgap.languages.sketch import Node


@dataclass(eq=False)
class Function:
    """A function with its overloads, `old` and `new`. `added` has the names and literals on its new lines."""

    path: str
    name: str
    owner: str
    old: list[Node]
    new: list[Node]
    added: list[Node]
    is_changed: bool

    @cached_property
    def calls(self) -> frozenset[str]:
        return frozenset[str]().union(*(each.once(_calls) for each in self.new))

    @cached_property
    def novel(self) -> frozenset[str]:
        """The stems of the words that the solution brings into it."""
        added, old = (stems(" ".join(node.text for node in nodes)) for nodes in (self.added, self.old))
        return frozenset(added - old)


def functions(scene: Scene, path: str) -> Iterator[Function]:
    before, after = scene.sides.before, scene.sides.after
    in_base = scene.sketch(before, path).once(_declared)
    lines = scene.solution_lines(path)
    removed = scene.added_lines(after, before, path) if in_base else []
    for key, new in scene.sketch(after, path).once(_declared).items():
        old, added = in_base.get(key, []), _code(new, lines)
        yield Function(path, *key, old, new, added, bool(added or _code(old, removed)))


def by_name(declared: Iterable[Function]) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for function in declared:
        found.setdefault(function.name, []).append(function)
    return found


def _declared(root: Node) -> dict[tuple[str, str], list[Node]]:
    """The functions that are in no other, by their names and the names of their types."""
    found: dict[tuple[str, str], list[Node]] = {}
    pending = [(root, "")]
    while pending:
        node, owner = pending.pop()
        if node.form == "function" and node.name:
            found.setdefault((node.name, owner), []).append(node)
        elif node.form != "import":
            inner = node.name if node.form == "type" else owner
            pending += [(child, inner) for child in reversed(node.children)]
    return found


def _calls(function: Node) -> set[str]:
    return {call.name for call in function.walk("call")}


def _code(overloads: Sequence[Node], lines: Sequence[int]) -> list[Node]:
    """A docstring is not code."""
    return [
        node
        for function in overloads
        if function.touches(lines)
        for body in function.tails
        for node in body.walk("name", "string", "constant", lines=lines)
        if not (node.form == "string" and node.parent is body and node is not body.children[-1])
    ]
