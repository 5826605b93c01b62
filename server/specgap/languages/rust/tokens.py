"""Token trees, as macros see code."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from specgap.languages.rust.snippets import Name, Snippet

MAX_NESTING = 100

_TOKEN = re.compile(
    rb"""(?P<doc>///(?!/)[^\n]*)|(?P<blank>\s+|//[^\n]*)|(?P<comment>/\*)
    |[bc]?r(?P<hashes>\#*)".*?"(?P=hashes)|[bc]?"(?:[^"\\]|\\.)*+"
    |b?'(?:[^'\\\x80-\xff]|[\x80-\xff]{2,4}|\\.[^']{0,9})'|\d\w*(?:\.\d\w*)?|(?:r\#|')?[\w\x80-\xff]+
    |::|=>|->|\.\.[.=]?|[=!+*/%^-]=|&&|\|\||.""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_EDGE = re.compile(rb"/\*|\*/")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_WORD = re.compile(r"(?:r#)?[^\W\d]\w*")


class Token(NamedTuple):
    """A word, a literal or a sign, or else an opening bracket with all that is `inside` the pair."""

    name: Name
    is_spaced: bool = True
    inside: "tuple[Token, ...] | None" = None

    @property
    def text(self) -> str:
        return self.name.text

    @property
    def is_word(self) -> bool:
        return bool(_WORD.fullmatch(self.name.text))


Tokens = Sequence[Token]


def made_up(text: str, inside: Iterable[Token] | None = None) -> Token:
    return Token(Name(text), inside=None if inside is None else tuple(inside))


_DOC = (made_up("#"), made_up("[", map(made_up, ("doc", "=", '""'))))


def tokenise(snippet: Snippet) -> Tokens:
    """Brackets that do not pair up, or that nest too deeply, give no tokens."""
    data, at, is_spaced = snippet.data, 0, False
    tokens: list[Token] = []
    outer: list[list[Token]] = []
    while found := _TOKEN.match(data, at):
        at = _comment_end(data, at) if found["comment"] else found.end()
        if found.lastgroup in ("doc", "blank", "comment"):
            tokens += _DOC if found["doc"] and not (tokens and tokens[-1] is _DOC[-1]) else ()
            is_spaced = True
            continue
        text = found[0].decode(errors="replace")
        if text in _CLOSERS.values():
            if not outer:
                return ()
            inside, tokens = tuple(tokens), outer.pop()
            tokens[-1] = tokens[-1]._replace(inside=inside)
        else:
            tokens.append(Token(Name(text, *snippet.origin(found.start())), is_spaced))
        if text in _CLOSERS:
            if len(outer) == MAX_NESTING:
                return ()
            outer.append(tokens)
            tokens = []
        is_spaced = False
    return () if outer else tokens


def render(tokens: Tokens) -> Snippet:
    return Snippet.join(_pieces(tokens))


def one_line(snippet: Snippet) -> str:
    """The code as it would be written on one line, without comments and attributes."""
    text = render(_tidy(tokenise(snippet))).data.decode(errors="replace").strip()
    return re.sub(r"(?<=<) |, (?=>)", "", text).removesuffix(",")


def expression_end(tokens: Tokens, at: int, stops: Container[str] = (",", ";", "=>")) -> int:
    """Where the expression that starts here ends. The commas of `::<A, B>` and `|a, b|` are its own."""
    start, angles, in_parameters = at, 0, False
    while at < len(tokens):
        text, previous = tokens[at].text, tokens[at - 1].text if at > start else ""
        if text == "<" and (angles or previous in ("::", "")):
            angles += 1
        elif text == ">" and angles:
            angles -= 1
        elif text == "|" and (in_parameters or previous in ("", "move", "&", "=", "async")):
            in_parameters = not in_parameters
        elif text in stops and not (angles or in_parameters):
            break
        at += 1
    return at


def split(tokens: Tokens, stops: Container[str] = (",",)) -> Iterator[Tokens]:
    at = 0
    while at < len(tokens):
        end = expression_end(tokens, at, stops)
        if end > at:
            yield tokens[at:end]
        at = end + 1


def _comment_end(data: bytes, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(data, start):
        depth += 1 if edge[0] == b"/*" else -1
        if not depth:
            return edge.end()
    return len(data)


def _pieces(tokens: Tokens) -> Iterator[Name | str]:
    pending: list[Token | str] = list(reversed(tokens))
    after_word = False
    while pending:
        token = pending.pop()
        if isinstance(token, str):
            yield token
            after_word = False
            continue
        is_word = token.text[0].isalnum() or token.text[0] == "_"
        if token.is_spaced or (after_word and is_word):
            yield " "
        yield token.name
        after_word = is_word
        if token.inside is not None:
            pending += [_CLOSERS[token.text], *reversed(token.inside)]
            if token.text == "{" and token.inside:
                pending.insert(-len(token.inside), " ")


def _tidy(tokens: Tokens) -> list[Token]:
    kept: list[Token] = []
    for token in tokens:
        if token.text == "[" and kept and kept[-1].text == "#":
            kept.pop()
        elif token.inside:
            inside = _tidy(token.inside)
            commas = sum(each.text == "," for each in inside)
            is_single = token.text == "(" and commas == 1 and not token.inside[0].is_spaced
            if inside and inside[-1].text == "," and not is_single:
                inside.pop()
            inside[:1] = [first._replace(is_spaced=token.text == "{") for first in inside[:1]]
            kept.append(token._replace(inside=tuple(inside)))
        else:
            kept.append(token)
    return kept
