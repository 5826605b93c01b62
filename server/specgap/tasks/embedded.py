"""A task's text inside another file: after a preamble, or as a string in YAML or JSON."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from specgap.model import Place, SpecgapError
from specgap.positions import LINE_END, Lines, differing, line_end
from specgap.tasks.rows.json_text import holding
from specgap.trees.limits import too_large

if TYPE_CHECKING:
    from yaml import Node

ESCAPED = re.compile(
    r"(?s)\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\(?:x(..)|u(....)|U(.{8}))|(\\[ntrvfNLP_\s]|\s)|\\?."
)
TOKENS = {"'": re.compile(r"''|\S"), "": re.compile(r"\S")}
BLOCK_HEADER = re.compile(r"[|>](?P<marks>[-+\d]*)[^\r\n]*(?:\r\n|\r|\n|\Z)")
INDENT = "  "
MAX_YAML_BYTES = 1 << 20
MAX_YAML_DEPTH = 100


@dataclass(frozen=True)
class Preamble:
    """The solver reads all but the file's first lines."""

    text: str
    start: int

    def offset(self, at: int) -> int:
        return self.start + at

    def holding(self, part: str) -> str:
        head = self.text[: self.start]
        return head + ("" if head.endswith(("\n", "\r")) else line_end(head)) + part


@dataclass(frozen=True)
class JsonString:
    """The string `value`, written from `start` to `end` in the file, quotes included."""

    text: str
    start: int
    end: int
    value: str

    def offset(self, at: int) -> int:
        return self._offsets[min(at, len(self.value))]

    def holding(self, part: str) -> str:
        return (
            self.text[: self.start] + holding(self.text[self.start : self.end], part) + self.text[self.end :]
        )

    @cached_property
    def _offsets(self) -> list[int]:
        """Folding and indenting change only white space, so the other characters pair off in order."""
        tokens, offsets, end = self._tokens(), [], self.start
        for character in self.value:
            token = None if character.isspace() else next(tokens, None)
            offsets.append(token.start() if token else end)
            end = token.end() if token else end
        return [*offsets, end]

    def _tokens(self) -> Iterator[re.Match[str]]:
        for token in ESCAPED.finditer(self.text, self.start + 1, self.end - 1):
            code = token[1] or token[2] or token[3]
            if not (token[4] or (code and chr(int(code, 16)).isspace())):
                yield token


class YamlString(JsonString):
    """A top-level value. It is written back as a literal block, wherever that reads back the same."""

    def holding(self, part: str) -> str:
        block = self._in_block(part.rstrip("\n"))
        try:
            written = [value.value for _, value in read_yaml(Path(), block).value]
        except SpecgapError:
            written = []
        if any(isinstance(value, str) and value.rstrip("\n") == part.rstrip("\n") for value in written):
            return block
        return self.text[: self.start] + _quoted(part) + self.text[self._last :]

    @property
    def _last(self) -> int:
        """A block's end takes in the blank lines after it."""
        return self.start + len(self.text[self.start : self.end].rstrip())

    def _in_block(self, part: str) -> str:
        text, newline = self.text, line_end(self.text)
        stop = LINE_END.search(text, self._last)
        end = stop.start() if stop else len(text)
        header = BLOCK_HEADER.match(text, self.start)
        if header and header[0][0] == "|" and self.value.strip():
            old, stored = self.value.split("\n"), LINE_END.split(text[header.end() : end])
            indent = next(
                line[: len(line) - len(bare)] for line, bare in zip(stored, old, strict=False) if bare
            )
            same = self.value.count("\n", 0, differing(f"{self.value}\n", f"{part}\n")[0])
            head, kept = text[: header.end()], stored[: min(same, part.count("\n"))]
        else:
            comment = header[0][header.end("marks") - self.start :] if header else text[self._last : end]
            head, indent, kept = f"{text[: self.start]}|-{comment.rstrip()}{newline}", INDENT, []
        lines = [line and indent + line for line in part.split("\n")[len(kept) :]]
        return head + newline.join([*kept, *lines]) + text[end:]

    def _tokens(self) -> Iterator[re.Match[str]]:
        quote = self.text[self.start : self.start + 1]
        if quote == '"':
            return super()._tokens()
        header = BLOCK_HEADER.match(self.text, self.start)
        start = header.end() if header else self.start + (quote == "'")
        return TOKENS.get(quote, TOKENS[""]).finditer(self.text, start, self.end)


def _quoted(text: str) -> str:
    import yaml

    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")


@lru_cache(maxsize=16)
def read_yaml(path: Path, text: str) -> "Node":
    """Nodes only: no tag is constructed and no alias is expanded."""
    import yaml

    class Loader(yaml.BaseLoader):
        def fetch_more_tokens(self) -> None:
            if self.flow_level + len(self.indents) > MAX_YAML_DEPTH:
                raise SpecgapError(f"is nested deeper than the limit of {MAX_YAML_DEPTH} levels", Place(path))
            super().fetch_more_tokens()

    if len(text) > MAX_YAML_BYTES:
        raise SpecgapError(too_large(MAX_YAML_BYTES), Place(path))
    try:
        root = yaml.compose(text, Loader)
    except yaml.MarkedYAMLError as error:
        span = Lines(text).whole_line(error.problem_mark.line + 1) if error.problem_mark else None
        raise SpecgapError(f"not valid YAML: {error.problem}", Place(path, span)) from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SpecgapError(f"not valid YAML: {str(error).splitlines()[0]}", Place(path)) from error
    if not isinstance(root, yaml.MappingNode):
        raise SpecgapError("should be a YAML mapping of keys to values", Place(path))
    return root


def yaml_at(node: "Node | None", *keys: str) -> "Node | None":
    from yaml import MappingNode

    for key in keys:
        pairs = node.value if isinstance(node, MappingNode) else []
        node = next((value for name, value in reversed(pairs) if name.value == key), None)
    return node


def yaml_text(node: "Node | None", *keys: str) -> str | None:
    found = yaml_at(node, *keys)
    return found.value if found and isinstance(found.value, str) else None


def yaml_items(node: "Node | None", *keys: str) -> list["Node"]:
    from yaml import SequenceNode

    found = yaml_at(node, *keys)
    return found.value if isinstance(found, SequenceNode) else []
