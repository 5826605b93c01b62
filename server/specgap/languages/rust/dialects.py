"""The items in a call of a macro whose definition is not in the repository, rewritten as plain Rust."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from specgap.languages.rust.snippets import Snippet
from specgap.languages.rust.tokens import Token, Tokens, made_up, render, split, tokenise

_CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "snake": lambda name: re.sub(r"(?<=[^_])(?=[A-Z])", "_", name).lower(),
    "camel": lambda name: "".join(word[:1].upper() + word[1:] for word in name.split("_")),
}


def as_items(macro: str, arguments: Snippet) -> Snippet:
    """What the call declares, if the result parses. Most such macros take items much as they are."""
    tokens = tokenise(arguments)
    if macro == "cfg_if":
        return render([each for token in tokens if token.text == "{" for each in token.inside or ()])
    if macro in ("paste", "item"):
        return render(list(map(_pasted, tokens)))
    if macro == "bitflags":
        return render(list(_flags(tokens)))
    plain = list(_plain(tokens, are_tests=macro == "quickcheck"))
    if plain and plain[-1].text not in (";", "{"):
        plain.append(made_up(";"))
    return render(plain)


def _words(text: str) -> list[Token]:
    return list(tokenise(Snippet.join([text])))


def _pasted(token: Token) -> Token:
    """`[<get_ Name:lower>]` is one name."""
    texts = [each.text for each in token.inside or ()]
    if token.text != "[" or texts[:1] != ["<"] or texts[-1:] != [">"]:
        return token._replace(inside=token.inside and tuple(map(_pasted, token.inside)))
    pieces = [""]
    for before, text in pairwise(texts[:-1]):
        if before == ":":
            pieces[-1] = _CASES.get(text, str)(pieces[-1])
        elif text != ":":
            pieces.append(text.strip('"'))
    return made_up("".join(pieces) or "_")


def _plain(tokens: Tokens, are_tests: bool) -> Iterator[Token]:
    """`static ref X` loses its `ref`, and the `x in strategy` of a property becomes a local."""
    drawn: list[Token] = []
    for at, token in enumerate(tokens):
        before = [each.text for each in tokens[max(at - 2, 0) : at]]
        if token.text == "fn" and are_tests:
            yield from _words(" #[test]")
        if token.text == "(" and before[:1] == ["fn"] and any(t.text == "in" for t in token.inside or ()):
            drawn = [each for parameter in split(token.inside or ()) for each in _local(parameter)]
            yield token._replace(inside=())
        elif token.text == "{" and drawn:
            yield token._replace(inside=(*drawn, *(token.inside or ())))
            drawn = []
        elif token.text != "ref" or before[-1:] != ["static"]:
            yield token


def _local(parameter: Tokens) -> list[Token]:
    at = next((at for at, token in enumerate(parameter) if token.text == "in"), len(parameter))
    return [
        made_up("let"),
        *parameter[:at],
        *_words(" = __"),
        made_up("(", parameter[at + 1 :]),
        made_up(";"),
    ]


def _flags(tokens: Tokens) -> Iterator[Token]:
    """`struct Mode: u8 { const READ = 1; }` is a type with constants, and with methods that are not shown."""
    head: list[Token] = []
    for token in tokens:
        texts = [each.text for each in head] if token.text == "{" else []
        if "struct" not in texts[:-1]:
            head.append(token)
            continue
        end = texts.index("struct") + 2
        constants: list[Token] = []
        for each in token.inside or ():
            extra = _words({"const": " pub", "=": ": Self"}.get(each.text, ""))
            constants += [*extra, each]
        yield from (*_words(" #[bitflags]"), *head[:end], *_words("; impl"), head[end - 1])
        yield token._replace(inside=tuple(constants))
        head = []
