"""What a Markdown text states."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from specgap.audit.blocks import Block, blocks_of
from specgap.audit.prose import is_unmarked_code
from specgap.languages import LANGUAGES
from specgap.languages.kept import RECENT
from specgap.trees.limits import MAX_DEPTH

# Scripts that are written without spaces end a token, as a space would.
LETTER = r"[^\W\u0e00-\u0eff\u2e80-\ud7ff\uf900-\uffff]"
TOKEN = re.compile(rf"(?:{LETTER}|\\_)+")
ORDINARY = re.compile(r"[A-Z]?[a-z]+|[A-Z]{1,4}")
PATH = re.compile(rf"(?:{LETTER}|-|\\_)+(?:(?:[./\\]|::)(?:{LETTER}|-|\\_)+)*")
NOT_CODE = re.compile(
    r"\bhttps?://[^\s#)>]+|(?<![\w.])[\w.]+@[\w.]+|<(?:a|img|div|span|p|td|table|details|video) [^<>]*>"
    r"|(?<![\w./-])[\w./-]+\.(?:md|rst|txt|ya?ml|toml|cfg|ini|html|png)\b(?!\()"
)
"""Addresses, HTML attributes and the names of documents, whose dots and signs qualify nothing."""
FROM_IMPORT = re.compile(r"\bfrom[ \t]+([\w.]{1,300})[ \t]+import[ \t]+([\w, \t]+)")
CODE_TAG = re.compile(r"(?is)<(code|pre|tt|kbd)\b[^<>]*>(.*?)(?:</\1>|\Z)")
QUALIFIER_BEFORE = re.compile(r"(?:(?<!\.)\.|::|(?<!\w)@)\Z")
QUALIFIER_AFTER = re.compile(r"(?:\.|::)[^\W\d]|\((?!e?s\))|=(?!=)")
SUFFIXES = "|".join(re.escape(suffix) for language in LANGUAGES for suffix in language.suffixes)
SOURCE_SUFFIX = re.compile(rf"(?:{SUFFIXES})(?![\w(])")
SHARED_TAIL = re.compile(r"(?<![\w/.])([a-z]{2,6})/[a-z]{2,6}(_\w+|[A-Z]\w*)(?![\w/]|\.\w)")
"""`get/set_size` is two names."""
CLASS_FILE = re.compile(r"[A-Z]\w*\.java\b")
"""A file whose name is that of the type in it."""
MORE_ON_LINE = re.compile(r"[ \t]*\S")
LIST_NUMBER = re.compile(r"(?m)^[ \t>]*\d+[.)](?=\s)")


class Mention(NamedTuple):
    """A stretch of the text, by offsets. `is_code` if it is written as code, qualified or called."""

    start: int
    end: int
    is_code: bool = True


class Text:
    def __init__(self, source: str) -> None:
        self.source = source
        self.blocks = list(blocks_of(source))

    def naming(self, name: str) -> Mention | None:
        """Where the text states an identifier."""
        if not TOKEN.fullmatch(name):
            at = self.source.find(name)
            return Mention(at, at + len(name)) if at >= 0 else None
        mentions = self._mentions.get(name, [])
        as_code = next((mention for mention in mentions if mention.is_code), None)
        if as_code or not ORDINARY.fullmatch(name):
            return as_code or next(iter(mentions), None)
        return next((at for at in mentions if is_unmarked_code(self.source, at.start, at.end)), None)

    def mentions(self, word: str) -> list[Mention]:
        return self._mentions.get(word, [])

    def is_name(self, word: str, mention: Mention) -> bool:
        """Whether this very mention is an identifier, even if its block has the word in prose as well."""
        if not ORDINARY.fullmatch(word):
            return True
        starts, ticks = self._marks
        start = starts[bisect_left(starts, mention.start + 1) - 1]
        is_ticked = (bisect_left(ticks, mention.start) - bisect_left(ticks, start)) % 2 == 1
        is_qualified = QUALIFIER_BEFORE.search(self.source, max(mention.start - 2, 0), mention.start)
        return mention.is_code and bool(
            is_ticked or is_qualified or QUALIFIER_AFTER.match(self.source, mention.end)
        )

    @cached_property
    def names(self) -> list[str]:
        """The words that the text marks as identifiers, or that can be nothing else."""
        return [
            word
            for word, mentions in self._mentions.items()
            if not ORDINARY.fullmatch(word) or any(mention.is_code for mention in mentions)
        ]

    @cached_property
    def inline_names(self) -> list[str]:
        """Those that its sentences state. A listing is full of names that ask for nothing."""
        listings = set[int]().union(
            *(range(block.start, block.end) for block in self.blocks if block.is_code)
        )
        return [
            word
            for word in self.names
            if any(
                mention.start not in listings and self.is_name(word, mention)
                for mention in self._mentions[word]
            )
        ]

    def plain_word(self, name: str) -> Mention | None:
        """Where the name stands free in the prose, so that backticks around it would state it."""
        in_prose = re.compile(rf"(?<![^\s*(\"']){re.escape(name)}(?![./-]?\w)")
        return next(
            (found for found in self._mentions.get(name, []) if in_prose.match(self.source, found.start)),
            None,
        )

    def placing(self, module: str, module_of: Callable[[str], str], has_namesake: bool) -> Mention | None:
        """Where the text states a module, by a file path or an import path that agrees with its own.

        Its last segment alone will do, unless that is just as well the name of something in it.
        """
        wanted = re.split(r"[/.]|::", module)
        for mention, written in self._paths:
            if wanted[-1] not in written:
                continue
            is_file = bool(SOURCE_SUFFIX.search(written))
            segments = re.split(r"[/.]", module_of(written) if is_file else written)
            if segments[0] == "crate" and "::" in module:
                segments[0] = wanted[0]
            if not is_file and self._is_subpath(mention, module):
                return mention
            for end in (n + 1 for n, segment in enumerate(segments[:MAX_DEPTH]) if segment == wanted[-1]):
                if _agree(segments[:end], wanted) and (
                    is_file or end > 1 or self._is_module_name(mention, segments, has_namesake)
                ):
                    return mention
        return None

    def has_value(self, literal: str) -> bool:
        """Whether the text already gives a constant's value."""
        quoted = re.fullmatch(r"""(?s)[bru]?(["'`])(.*)\1""", literal)
        value = quoted[2] if quoted else literal
        # Starting with the value makes the search as fast as a literal's.
        whole = r"{0}(?<!\w{0})(?<!\d\.{0})(?<!\w-{0})(?!\w|\.\d)".format(re.escape(value))
        is_there = re.search(r"\d|\w.|.\w", value) and value in self._without_numbering
        return bool(is_there and re.search(whole, self._without_numbering))

    def _is_subpath(self, mention: Mention, module: str) -> bool:
        """Whether a path is the module's inside a package, whose name need not be that of its folder."""
        sign = self.source[max(mention.start - 1, 0) : mention.start]
        inside = self.source[mention.start : mention.end].split("/")[2 if sign == "@" else 1 :]
        tail = "/".join(inside if sign == "@" else ["src", *inside])
        return bool(inside) and sign in ("@", "`", "'", '"') and f"/{module}".endswith(f"/{tail}")

    def _is_module_name(self, mention: Mention, segments: list[str], has_namesake: bool) -> bool:
        if has_namesake and len(segments) == 1:
            around = self.source[max(mention.start - 16, 0) : mention.end + 16]
            if not re.search(r"(?i)module|package|file|from|import", around):
                return False
        name = segments[0]
        return (name, mention.start) in self._in_code or not ORDINARY.fullmatch(name)

    @cached_property
    def _in_code(self) -> set[tuple[str, int]]:
        return {(word, at.start) for word, found in self._mentions.items() for at in found if at.is_code}

    @cached_property
    def _marks(self) -> tuple[list[int], list[int]]:
        """Where the lines start, and where the backticks are."""
        starts, ticks = ([at.start() for at in re.finditer(mark, self.source)] for mark in ("(?m)^", "`"))
        return starts, ticks

    @cached_property
    def _without_numbering(self) -> str:
        return LIST_NUMBER.sub("", self.source)

    @cached_property
    def _paths(self) -> list[tuple[Mention, str]]:
        imported = {
            at: found[1] for found in FROM_IMPORT.finditer(self.source) for at in range(*found.span(2))
        }
        paths = []
        for path in PATH.finditer(self.source):
            written = path.group().replace("\\_", "_").replace("\\", "/").replace("::", ".")
            if not NOT_CODE.fullmatch(written):
                paths.append(
                    (Mention(*path.span()), f"{imported.get(path.start(), '')}.{written}".lstrip("."))
                )
        return paths

    @cached_property
    def _mentions(self) -> dict[str, list[Mention]]:
        mentions = defaultdict(list)
        for block in self.blocks:
            for word, start, end, is_code in _words_of(block, self.source[block.start : block.end]):
                mentions[word].append(Mention(block.start + start, block.start + end, is_code))
        return mentions


def _words_of(block: Block, source: str) -> list[tuple[str, int, int, bool]]:
    """Each with its offsets in the block. A keystroke leaves the other blocks' as they were."""
    children = block.token.children or []
    code = " ".join(child.content for child in children if child.type == "code_inline")
    given = source, block.is_code, code, " ".join(child.content for child in children)
    return RECENT.get((_words, *given), lambda: (list(_words(*given)), len(source)))


def _words(source: str, is_listing: bool, code: str, content: str) -> Iterator[tuple[str, int, int, bool]]:
    in_code = set(TOKEN.findall(" ".join((code, *(tag[2] for tag in CODE_TAG.finditer(source))))))
    shown = set(TOKEN.findall(content))
    not_code = {at for found in NOT_CODE.finditer(source) for at in range(*found.span())}
    for token in TOKEN.finditer(source):
        (start, end), word = token.span(), token.group().replace("\\_", "_")
        if SOURCE_SUFFIX.match(source, end) and not CLASS_FILE.match(source, start):
            continue
        is_qualified = start not in not_code and (
            QUALIFIER_BEFORE.search(source, max(start - 2, 0), start) or QUALIFIER_AFTER.match(source, end)
        )
        is_code = bool(is_listing or word in in_code or is_qualified)
        yield word, start, end, is_code
        if word not in shown and word.strip("_") in shown:
            yield word.strip("_"), start, end, is_code
    for pair in SHARED_TAIL.finditer(source):
        yield pair[1] + pair[2], *pair.span(), True


def _agree(written: list[str], wanted: list[str]) -> bool:
    """Whether one path ends with the other. A package's `src` may be left out, and its `_` written as `-`."""
    paths = [[segment.replace("-", "_") for segment in path] for path in (written, wanted)]
    bare = [[path[0], *(segment for segment in path[1:] if segment != "src")] for path in paths]
    return any(
        all(a == b for a, b in zip(ours[::-1], theirs[::-1], strict=False)) for ours, theirs in (paths, bare)
    )


@lru_cache(maxsize=128)
def read_text(source: str) -> Text:
    return Text(source)


def without_comments(source: str) -> str:
    """The source with its HTML comments blanked out. A comment that is shown as code stays."""
    hidden: list[tuple[int, int]] = []
    for block in read_text(source).blocks:
        children = block.token.children or []
        at = max(block.start, hidden[-1][1] if hidden else 0)
        while block.token.type == "html_block" and (start := source.find("<!--", at, block.end)) >= 0:
            end = source.find("-->", start)
            at = end + len("-->") if end >= 0 else len(source)
            hidden.append((start, at))
        for child in children:
            # Each `<!--` in the block belongs to one child, in order.
            for _ in range(child.content.count("<!--")):
                start = source.find("<!--", at, block.end)
                if start < 0:
                    break
                at = start + 1
                if child.type == "html_inline" and child.content.startswith("<!--"):
                    at = source.find("-->", start) + len("-->")
                    hidden.append((start, at))
                    break
    return blank(source, hidden)


def blank(source: str, stretches: list[tuple[int, int]]) -> str:
    """The source with spaces in place of the stretches, so that every offset and line stays."""
    parts, done = [], 0
    for start, end in stretches:
        spaces = re.sub(r"[^\r\n]", " ", source[start:end])
        if MORE_ON_LINE.match(source, end):
            # Words after so many spaces would be an indented code block.
            spaces = re.sub(r"(?m)^ (?= *\Z)", ".", spaces)
        parts += [source[done:start], spaces]
        done = end
    return "".join(parts) + source[done:]
