"""The text that tests add: their strings, and the lines of their snapshots, golden files and inputs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from specgap.audit.checks.literals.phrases import Phrase
from specgap.audit.checks.literals.strings import joined
from specgap.audit.checks.literals.supplied import is_readable
from specgap.audit.lines import held
from specgap.audit.scene import Scene, Use
from specgap.languages.roles import (
    MOST_SETTINGS,
    SETTINGS,
    Role,
    expected_output,
    is_in_document,
    is_pattern,
    role_of,
)
from specgap.model import Span

FILE_NAME = re.compile(r"(?i)[\w./\\{}%\0*~-]*\w\.(?:[a-z]{1,4}|jsonl|golden|parquet|sqlite3?|properties)")
DOTTED_KEY = re.compile(r"(?:[\w-]+\.)+(?:size|name|port|host|ur[il]|path|mode|type|max|min|id|ttl|user)")
"""Its last word is short, but no file's suffix."""
EXPECTED_FILE = re.compile(r"(?i)snap|golden|expect|approved|baseline|\.(?:std)?(?:out|err)$")
SETTINGS_FILE = re.compile(r"\.(?:ya?ml|toml|ini|cfg|conf|env|properties)$")
SNAPSHOT_TITLE = re.compile(r"exports\[`(.*) \d+`\]")
SHORTEST_TITLE = 4


class Wanted(NamedTuple):
    """`written` is the source text of the `use`.

    It `is_sample` if it is passed in as part of a document, whose format is most often another program's.
    """

    phrase: Phrase
    role: Role
    is_pattern: bool
    use: Use
    written: str
    is_sample: bool = False

    def narrowed(self, text: str) -> Use:
        """The use, cut down to a part of its text where that stands as it is."""
        at = self.written.find(text)
        if at < 0 or "\n" in text:
            return self.use
        above = self.written[:at].split("\n")
        line, column = self.use.span.line + len(above) - 1, len(above[-1]) + 1
        column += self.use.span.column - 1 if len(above) == 1 else 0
        shown = self.use.line if len(above) == 1 else self.written.split("\n")[len(above) - 1].rstrip("\r")
        return self.use._replace(span=Span(line, column, line, column + len(text)), line=shown)


def in_sources(scene: Scene) -> Iterator[Wanted]:
    for path, node, text in joined(scene.in_tests("string", "regex")):
        is_file = FILE_NAME.fullmatch(text) and not DOTTED_KEY.fullmatch(text)
        if not is_file and (role := role_of(node)) != "aside":
            pattern = is_pattern(node)
            is_sample = is_in_document(node) if role == "setting" else role == "input" and _is_document(text)
            yield Wanted(
                Phrase(text, pattern), role, pattern, scene.use(path, node.span), node.text, is_sample
            )
    for path, comment in scene.in_tests("comment"):
        if text := expected_output(comment):
            yield Wanted(Phrase(text), "expected", False, scene.use(path, comment.span), comment.text)
    for path, pair in scene.in_tests("pair") if scene.language.has_bare_keys else ():
        if (key := pair.head) and key.form == "name" and role_of(key) == "key":
            yield Wanted(Phrase(key.text), "key", False, scene.use(path, key.span), key.text)


def _is_document(text: str) -> bool:
    return "\n" in text or text.count('":') > MOST_SETTINGS


def in_support(scene: Scene) -> Iterator[Wanted]:
    """A file that no test names is read only if its own name says that it is expected output."""
    paths = [path for path in scene.sides.support if not path.endswith(".sh")]
    tree = scene.sides.before
    strings = [
        (path, node)
        for path in (scene.sides.tests if paths else ())
        for node in scene.sketch(tree, path).walk("string")
    ]
    for path in paths:
        *_, folder, name = f"/{path}".split("/")
        naming = [(at, node.span) for at, node in strings if name in node.value]
        naming = naming or [
            (at, node.span) for at, node in strings if node.value in (name.partition(".")[0], folder)
        ]
        is_expected = bool(EXPECTED_FILE.search(f"{folder}/{name}"))
        if not ((naming or is_expected) and is_readable(held(tree, path))):
            continue
        is_sample = not (is_expected or SETTINGS_FILE.search(name) or SETTINGS.search(name))
        role: Role = "expected" if is_expected else "input"
        added = set(scene.test_lines(path))
        for number, line in enumerate(scene.lines(tree, path), 1):
            if title := SNAPSHOT_TITLE.match(line):
                titled = (each for each in strings if len(each[1].value) >= SHORTEST_TITLE)
                naming = [(at, node.span) for at, node in titled if title[1].endswith(node.value)]
            start = title.end() if title else 0
            if number in added and not line.lstrip().startswith(("#", "//")):
                use = Use(path, Span(number, start + 1, number, len(line) + 1), line, through=tuple(naming))
                yield Wanted(Phrase(line[start:]), role, False, use, line[start:], is_sample)
