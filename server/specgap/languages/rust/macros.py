"""Expanding `macro_rules!` macros. Fragments are matched by where they must end, not by parsing them."""

from collections.abc import Iterator
from typing import NamedTuple

from specgap.languages.rust.snippets import Snippet
from specgap.languages.rust.tokens import Token, Tokens, expression_end, made_up, render, tokenise

MAX_TOKENS = 40_000

_REPEATS = ("*", "+", "?")
_AFTER_TYPE = frozenset({",", ";", "=>", "=", "|", ">", ":", "as", "where", "{"})
_AFTER_PATTERN = frozenset({",", ";", "=>", "=", "if", "in"})
_NO_EXPRESSION = frozenset({"#", "@", "fn", "pub", "struct", "enum", "impl", "let", "mod", "type", "use"})


class _Variable(NamedTuple):
    name: str
    fragment: str
    is_spaced: bool


class _Repeat(NamedTuple):
    pieces: "list[_Piece]"
    separator: Token | None
    times: str
    names: frozenset[str]


class _Group(NamedTuple):
    bracket: Token
    pieces: "list[_Piece]"


_Piece = Token | _Variable | _Repeat | _Group


class _Match(NamedTuple):
    """What each variable holds, and for one in a repetition, the match of each round."""

    values: dict[str, Tokens]
    rounds: "dict[str, list[_Match]]"


class _TooLarge(Exception):
    pass


class Rules:
    def __init__(self, body: Snippet) -> None:
        groups = [token.inside for token in tokenise(body) if token.inside is not None]
        self._rules = [
            (_read(pattern, is_pattern=True), _read(result, is_pattern=False))
            for pattern, result in zip(groups[::2], groups[1::2], strict=False)
        ]

    def expand(self, arguments: Snippet, crate: str) -> Snippet | None:
        """None if no rule matches. `crate` is how the caller spells the macro's crate."""
        tokens = tokenise(arguments)
        for pattern, result in self._rules:
            match = _Match({"crate": [made_up(crate)]}, {})
            if _match(pattern, tokens, 0, match) == len(tokens):
                try:
                    return render(_Transcriber().write(result, match))
                except _TooLarge:
                    return None
        return None

    def outlines(self) -> Iterator[Snippet]:
        """Each rule's result, with a made-up name for every variable and one round of every repetition."""
        return (render(list(_outline(result))) for _, result in self._rules)


def _read(tokens: Tokens, is_pattern: bool) -> list[_Piece]:
    pieces: list[_Piece] = []
    at = 0
    while at < len(tokens):
        token, after = tokens[at], tokens[at + 1 : at + 4]
        at += 1
        if token.text == "$" and len(after) > 1 and after[0].text == "(":
            has_separator = len(after) > 2 and (
                after[1].text not in _REPEATS or (after[1].text == "+" and after[2].text in ("*", "+"))
            )
            inner = _read(after[0].inside or (), is_pattern)
            separator = after[1] if has_separator else None
            pieces.append(_Repeat(inner, separator, after[1 + has_separator].text, frozenset(_names(inner))))
            at += 2 + has_separator
        elif token.text == "$" and after and after[0].is_word:
            has_fragment = is_pattern and len(after) == 3 and after[1].text == ":"
            pieces.append(_Variable(after[0].text, after[2].text if has_fragment else "", token.is_spaced))
            at += 3 if has_fragment else 1
        else:
            pieces.append(token if token.inside is None else _Group(token, _read(token.inside, is_pattern)))
    return pieces


def _names(pieces: list[_Piece]) -> Iterator[str]:
    for piece in pieces:
        if isinstance(piece, _Variable):
            yield piece.name
        elif isinstance(piece, _Repeat):
            yield from piece.names
        elif isinstance(piece, _Group):
            yield from _names(piece.pieces)


def _match(pieces: list[_Piece], tokens: Tokens, at: int, match: _Match) -> int | None:
    """Where the match ends, if there is one."""
    for piece in pieces:
        end: int | None = None
        if isinstance(piece, _Repeat):
            end = _match_rounds(piece, tokens, at, match)
        elif isinstance(piece, _Variable):
            end = _fragment_end(piece.fragment, tokens, at)
            value = tokens[at:end] if end else ()
            is_compound = piece.fragment.startswith("expr") and len(value) > 1
            match.values[piece.name] = [made_up("(", value)] if is_compound else value
        elif at < len(tokens) and isinstance(piece, _Group):
            inside = tokens[at].inside or ()
            if tokens[at].text == piece.bracket.text and _match(piece.pieces, inside, 0, match) == len(
                inside
            ):
                end = at + 1
        elif at < len(tokens) and isinstance(piece, Token) and tokens[at].text == piece.text:
            end = at + 1
        if end is None:
            return None
        at = end
    return at


def _match_rounds(repeat: _Repeat, tokens: Tokens, at: int, match: _Match) -> int | None:
    rounds: list[_Match] = []
    while at < len(tokens) and not (rounds and repeat.times == "?"):
        start, each = at, _Match({}, {})
        if rounds and repeat.separator:
            if tokens[at].text != repeat.separator.text:
                break
            start += 1
        end = _match(repeat.pieces, tokens, start, each)
        if end is None or end == start:
            break
        rounds.append(each)
        at = end
    match.rounds.update(dict.fromkeys(repeat.names, rounds))
    return at if rounds or repeat.times != "+" else None


def _fragment_end(fragment: str, tokens: Tokens, at: int) -> int | None:
    texts = [token.text for token in tokens[at : at + 2]]
    if fragment == "vis":
        return at + (2 if texts == ["pub", "("] else texts[:1] == ["pub"])
    if not texts:
        return None
    first, length = texts[0], 0
    match fragment:
        case "tt":
            length = 1
        case "ident":
            length = tokens[at].is_word and first != "_"
        case "lifetime":
            length = first[0] == "'" and first[-1] != "'"
        case "block":
            length = first == "{"
        case "literal":
            is_literal = first[0].isdigit() or first[-1] in "\"'#" or first in ("true", "false")
            length = len(texts) if first == "-" else is_literal and first != "#"
        case "ty" | "path":
            if tokens[at].is_word or first in ("&", "&&", "(", "[", "<", "*", "::", "!"):
                length = _type_end(tokens, at) - at
        case "pat" | "pat_param":
            length = expression_end(tokens, at, _AFTER_PATTERN) - at
        case "item":
            length = _item_end(tokens, at) - at
        case _ if fragment == "stmt" or first not in _NO_EXPRESSION:
            length = expression_end(tokens, at) - at
    return at + length if length else None


def _type_end(tokens: Tokens, start: int) -> int:
    angles = 0
    for at in range(start, len(tokens)):
        text = tokens[at].text
        follows_name = at > start and tokens[at - 1].is_word and tokens[at - 1].text not in ("mut", "const")
        if not angles and (text in _AFTER_TYPE or (text == "[" and follows_name)):
            return at
        angles += (text == "<") - (text == ">")
    return len(tokens)


def _item_end(tokens: Tokens, start: int) -> int:
    for at in range(start, len(tokens)):
        if tokens[at].text == ";":
            return at + 1
        if tokens[at].text == "{" and not any(after.text in (";", ".") for after in tokens[at + 1 : at + 2]):
            return at + 1
    return start


class _Transcriber:
    def __init__(self) -> None:
        self._left = MAX_TOKENS

    def write(self, pieces: list[_Piece], match: _Match) -> list[Token]:
        written: list[Token] = []
        for piece in pieces:
            self._left -= 1
            if self._left < 0:
                raise _TooLarge
            if isinstance(piece, Token):
                written.append(piece)
            elif isinstance(piece, _Group):
                written.append(piece.bracket._replace(inside=tuple(self.write(piece.pieces, match))))
            elif isinstance(piece, _Repeat):
                written += self._repeat(piece, match)
            else:
                # A variable that nothing binds belongs to a macro that this one defines.
                value = match.values.get(
                    piece.name, (made_up("$"), made_up(piece.name)._replace(is_spaced=False))
                )
                self._left -= len(value)
                written += [*(first._replace(is_spaced=piece.is_spaced) for first in value[:1]), *value[1:]]
        return written

    def _repeat(self, repeat: _Repeat, match: _Match) -> Iterator[Token]:
        lists = {id(match.rounds[name]): match.rounds[name] for name in repeat.names if name in match.rounds}
        for number, rounds in enumerate(zip(*lists.values(), strict=False)):
            inner = _Match(dict(match.values), {})
            for each in rounds:
                inner.values.update(each.values)
                inner.rounds.update(each.rounds)
            if number and repeat.separator:
                yield repeat.separator
            yield from self.write(repeat.pieces, inner)


def _outline(pieces: list[_Piece]) -> Iterator[Token]:
    for piece in pieces:
        if isinstance(piece, Token):
            yield piece
        elif isinstance(piece, _Group):
            yield piece.bracket._replace(inside=tuple(_outline(piece.pieces)))
        elif isinstance(piece, _Repeat):
            yield from _outline(piece.pieces)
        else:
            yield made_up("crate" if piece.name == "crate" else "__")
