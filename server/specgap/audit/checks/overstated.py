"""`overstated`: a text that dictates the solution's body, or names helpers that no test needs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from specgap import rules
from specgap.audit.checks.check import Check, Remark
from specgap.audit.lines import WORD, of_content, words_of
from specgap.audit.scene import Scene
from specgap.audit.statements import Page
from specgap.audit.text import ORDINARY, Mention
from specgap.audit.told import Told
from specgap.languages.sketch import Node
from specgap.trees.tree import decode

FEWEST_LINES = 3
MOST_APART = 6
"""How many lines of the text may lie between two that are copied, in one passage."""
LOGIC = re.compile(r"(?![#*]|/[/*])(?=.{12})(?=.*?[\w\])>](?:\(|[-+*/|&:]?=)|if|for|while|return)")
"""A line, without its spaces, that does something and is long enough to give it away."""
MARKUP = re.compile(r"^(?:>(?!>>)|[\s+`]|[-*] `|\d+[.)] `)*|`[.,]?\s*$")
FRAME = re.compile(r'(?m)File "[^"]*", line \d+|^\s*at \S.*:\d+|\.\w+:\d+:? in ')
"""The line of a traceback that says where it is."""


class Insides(NamedTuple):
    """The solution's new lines of logic and its untested helpers, each with its file."""

    logic: Mapping[str, str]
    helpers: Mapping[str, str]


def gather(scene: Scene) -> Insides:
    sides = scene.sides
    logic: dict[str, str] = {}
    helpers: dict[str, str] = {}
    added: list[str] = []
    for path in scene.solution_sources:
        lines, numbers = scene.lines(sides.after, path), scene.solution_lines(path)
        added += (lines[number - 1] for number in numbers)
        inside: set[int] = set()
        for node in _outline(scene.sketch(sides.after, path), numbers) if numbers else ():
            inside.update(_body(node))
            has_code = node.form in ("function", "type") and any(node.walk("function"))
            if has_code and scene.language.is_private(node):
                helpers[node.name] = path
        bare = (_bare(lines[number - 1]) for number in numbers if number in inside)
        logic |= {line: path for line in bare if LOGIC.match(line)}
    if not (logic or helpers):
        return Insides({}, {})
    known = [(sides.base, path) for path in sides.solution or ()]
    known += ((sides.before, path) for path in (*sides.tests, *sides.support))
    old = set[str]().union(*(of_content(*file, _bare_lines).intersection(logic) for file in known))
    # One that the solution only declares is a hook that other code calls, and so no free choice.
    counts = Counter(WORD.findall("\n".join(added)) if helpers else ())
    used = {name for name in helpers if counts[name] > 1 and not ORDINARY.fullmatch(name)}
    untested = used.difference(*(words_of(*file) & used for file in known if used))
    return Insides(
        {line: path for line, path in logic.items() if line not in old},
        {name: path for name, path in helpers.items() if name in untested},
    )


def judge(insides: Insides, told: Told) -> Iterator[Remark]:
    needed = {word for symbol in told.names for word in (symbol.word, symbol.owner)}
    unnamed = {name: path for name, path in insides.helpers.items() if name not in needed}
    for page in told.own.pages:
        copies = list(_copies(page, insides.logic))
        stretches = [Mention(line.start, line.end) for line in page.lines] + [copy[0] for copy in copies]
        for passage, count, path in copies:
            message = f"The text copies {count} lines of the solution's `{path}`"
            yield Remark(rules.OVERSTATED, message, page.excerpt(passage))
        for name, path in tuple(unnamed.items()):
            for mention in page.prose.mentions(name):
                is_covered = any(each.start <= mention.start < each.end for each in stretches)
                if not is_covered and not _is_traced(page.prose.source, mention.start):
                    message = f"The text names `{name}`, a private part of `{path}` that no test uses"
                    yield Remark(rules.OVERSTATED, message, page.excerpt(mention))
                    del unnamed[name]
                    break


def _outline(root: Node, lines: Sequence[int]) -> Iterator[Node]:
    """The types on these lines, and the outermost functions, branches and loops."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.form in ("function", "type", "branch", "loop"):
            yield node
        if node.form not in ("function", "branch", "loop"):
            pending += node.children_on(lines)


def _body(node: Node) -> Iterator[int]:
    """The lines of its statements, without a signature or a docstring."""
    if node.form in ("branch", "loop"):
        yield from range(node.span.line, node.span.end_line + 1)
    elif node.form == "function" and node.tail:
        for statement in node.tail.children:
            if statement.form not in ("string", "comment"):
                yield from range(max(statement.span.line, node.span.line + 1), statement.span.end_line + 1)


def _bare(line: str) -> str:
    return "".join(line.split()).replace("'", '"').rstrip(";")


def _bare_lines(data: bytes) -> frozenset[str]:
    """Each line as `_bare` gives it. The usual white space is taken from all at once."""
    lines = decode(data.translate(None, b" \t\r")).replace("'", '"').split("\n")
    return frozenset(line.rstrip(";") if line.isprintable() else _bare(line) for line in lines)


def _is_traced(text: str, at: int) -> bool:
    """Whether an offset is on a traceback's line for a frame, or on the line of code below that."""
    above = text.rfind("\n", 0, max(text.rfind("\n", 0, at), 0)) + 1
    end = text.find("\n", at)
    return bool(FRAME.search(text, above, len(text) if end < 0 else end))


def _copies(page: Page, logic: Mapping[str, str]) -> Iterator[tuple[Mention, int, str]]:
    """Each passage of copied lines, with their number and the file of the first."""
    runs: list[dict[str, Mention]] = []
    last = -MOST_APART - 2
    for number, line in enumerate(re.finditer(r"(?m)^[^\r\n]*", page.prose.source) if logic else ()):
        bare = _bare(MARKUP.sub("", line[0]))
        if bare in logic and not _is_traced(page.prose.source, line.start()):
            if number - last > MOST_APART + 1:
                runs.append({})
            runs[-1].setdefault(bare, Mention(line.end() - len(line[0].lstrip()), line.end()))
            last = number
    for run in runs:
        if len(run) >= FEWEST_LINES:
            first, *_, final = run
            yield Mention(run[first].start, run[final].end), len(run), logic[first]


OVERSTATED = Check(gather, judge)
