"""The tests that a task adds or changes, and what their changed lines assert."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from specgap.audit.scene import Scene
from specgap.languages.outcomes import is_assertion, is_group_body, is_test_body, own_nodes
from specgap.languages.sketch import Node

QUOTE_SIZE = 400


class Trial:
    """A test, or a helper of tests. Its `title` begins with those of its groups, and `suite` is its class."""

    def __init__(self, path: str, function: Node, title: str, lines: Sequence[int]) -> None:
        self.path = path
        self.title = title
        self.suite = next((outer.name for outer in function.around("type")), "")
        self.text = function.text
        self.function = function
        self._lines = lines

    @property
    def is_new(self) -> bool:
        return (self.function.head or self.function).span.line in self._lines

    @property
    def is_test(self) -> bool:
        """Whether it is no helper, as far as its name or its heading tells."""
        function = self.function
        is_marked = any("test" in mark.name.lower() for mark in self.heading)
        return is_marked or is_test_body(function) or function.name.lower().startswith("test")

    @cached_property
    def heading(self) -> list[Node]:
        """The decorators above it, or the call that gives it a table."""
        function, outer = self.function, self.function.parent
        if outer and outer.form == "call":
            return [outer.head] if outer.head and outer.head.form == "call" else []
        siblings = outer.children if outer else [function]
        at = bisect_left(siblings, function.span, key=lambda each: each.span)
        above: list[Node] = []
        while at and siblings[at - 1].form in ("decorator", "comment"):
            at -= 1
            above.append(siblings[at])
        return [each for each in (*above, *function.children) if each.form == "decorator"]

    @cached_property
    def calls(self) -> set[str]:
        return {call.name for call in self.function.walk("call")}

    @cached_property
    def changed(self) -> list[Node]:
        return [each for each in self._statements if each.touches(self._lines)]

    @cached_property
    def assertions(self) -> list[Node]:
        """The new and the changed ones."""
        return list(filter(is_assertion, self.changed))

    def checks_of(self, name: str) -> list[Node]:
        """A new test that asserts nothing still expects its calls not to fail."""
        if self.assertions or not (self.function.heads and self.is_new):
            return self.assertions
        return [each for each in self._statements if any(call.name == name for call in each.walk("call"))]

    def quote(self, assertions: Sequence[Node]) -> str:
        """As many of the assertions as fit a line, after the assignments that they read."""
        quoted = ""
        for count in range(1, len(assertions) + 1):
            longer = "; ".join(map(_one_line, self._with_inputs(assertions[:count])))
            if len(longer) > QUOTE_SIZE:
                break
            quoted = longer
        quoted = quoted or _one_line(assertions[0])
        return quoted if len(quoted) <= QUOTE_SIZE else f"{quoted[:QUOTE_SIZE]} …"

    def _with_inputs(self, assertions: Sequence[Node]) -> list[Node]:
        kept: list[Node] = []
        wanted: set[str] = set()
        for statement in reversed(self._statements):
            binding = next((node for node in (statement, *statement.children) if node.form == "assign"), None)
            bound = {name.text for head in binding.heads for name in head.walk("name")} if binding else set()
            if statement in assertions or wanted & bound:
                kept.append(statement)
                wanted = (wanted | {name.text for name in statement.walk("name")}) - bound
        return kept[::-1]

    @cached_property
    def _statements(self) -> list[Node]:
        """Those with no block in them, and the assertions that have one."""
        found, pending = [], self.function.tails[::-1]
        while pending:
            node = pending.pop()
            if node.form == "block":
                pending += node.children[::-1]
            elif (blocks := [each for each in own_nodes(node) if each.form == "block"]) and not is_assertion(
                node
            ):
                pending += blocks[::-1]
            else:
                found.append(node)
        return found


def trials(scene: Scene) -> Iterator[Trial]:
    for path in scene.sides.tests:
        if lines := scene.test_lines(path):
            yield from trials_in(scene.sketch(scene.sides.before, path), path, lines)


def trials_in(root: Node, path: str, lines: Sequence[int]) -> Iterator[Trial]:
    """Those of one file that touch the lines."""
    pending = [(root, "")]
    while pending:
        node, title = pending.pop()
        if node.form == "function":
            is_test = is_test_body(node)
            given = node.parent.tail if node.parent and (is_test or is_group_body(node)) else None
            title = f"{title} {given.value if given else node.name}".strip()
            if is_test or node.name:
                yield Trial(path, node, title, lines)
                continue
        pending += [(child, title) for child in reversed(node.children_on(lines))]


def _one_line(statement: Node) -> str:
    text = statement.text
    for comment in statement.walk("comment"):
        text = text.replace(comment.text.rstrip(), "", 1)
    return " ".join(filter(None, map(str.strip, re.split(r"[\r\n]", text)))).removesuffix(";")
