"""A Markdown text's blocks. Each section is parsed by itself and kept, so a keystroke costs only its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from specgap.languages.kept import RECENT
from specgap.positions import Lines

MARKDOWN = MarkdownIt("commonmark")
BEFORE_HEADING = re.compile(r"\n\r?\n(?=#{1,6} )")
HEADING = "# next"


@dataclass(frozen=True)
class Block:
    """A paragraph, heading, list item or piece of code. Its token's lines count from its section's start."""

    start: int
    end: int
    token: Token

    @property
    def is_code(self) -> bool:
        return self.token.type in ("fence", "code_block")


def blocks_of(source: str) -> Iterator[Block]:
    """A link's definition bears on every section, so a text that may have one is parsed whole."""
    start = 0
    for gap in () if "]:" in source else BEFORE_HEADING.finditer(source):
        blocks = _kept(source[start : gap.end()] + HEADING, start)
        if not blocks or blocks.pop().start != gap.end():
            break  # That is no heading, but a line in a listing or in HTML.
        yield from blocks
        start = gap.end()
    yield from _kept(source[start:], start)


def parse(source: str) -> list[Block]:
    lines = Lines(source)
    return [
        Block(lines.start(token.map[0] + 1), lines.start(token.map[1] + 1), token)
        for token in MARKDOWN.parse(source)
        if token.map and token.type in ("inline", "fence", "code_block", "html_block")
    ]


def _kept(section: str, offset: int) -> list[Block]:
    blocks = RECENT.get((parse, section), lambda: (parse(section), len(section)))
    return [Block(offset + block.start, offset + block.end, block.token) for block in blocks]
