"""The interface line that states a need, and finding such lines again in an addendum."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from specgap.languages.protocol import Language
from specgap.model import Symbol
from specgap.shares import count

HEADING = "## Interface addendum"
SECTION = re.compile(r"(?im)^ {0,3}(#{1,6})[ \t]+Interface addendum[ \t]*(?=\r?$)")
RELIED_ON = re.compile(r" \(relied on by \d+ required tests?\)\.")
VERBS = {
    "produce": "literal",
    "recognise": "literal",
    "write": "file",
    "use": "mock",
    "define": "signature",
    "implement": "signature",
    "change": "behaviour",
}
"""The verbs that a `Wording` may have, and the kind of need that each stands for."""
LINE = re.compile(
    r"(?m)^[ \t]*(?:[-*+] )?(?P<sentence>The (?:solution|"
    r"(?:(?P<noun>type|callable) `(?P<owner>[^`\r\n]+)` in the )?\w+ `(?P<home>[^`\r\n]+)`) must "
    rf"(?:exist|provide|(?P<verb>declare|have|accept|{'|'.join(VERBS)}) the [A-Za-z ]+ "
    r"(?:`(?P<name>[^`\r\n]+)`|(?P<fence>``+) (?P<fenced>[^\r\n]+?) (?P=fence)))"
    rf"(?P<detail>[^\r\n]*?){RELIED_ON.pattern})"
)


class Subject(NamedTuple):
    """What a line is about. A module has only a `home`. `sort` is the last part of a symbol's key."""

    home: str
    owner: str
    name: str
    sort: str


@dataclass(frozen=True, slots=True)
class InterfaceLine:
    start: int
    end: int
    sentence: str
    subject: Subject
    detail: str

    @property
    def name(self) -> str:
        return self.subject.name or self.subject.home

    def also_states(self, symbol: Symbol) -> bool:
        """Whether the line's place, owner or signature gives away another need."""
        home, owner, name, sort = self.subject
        if symbol.wording or sort in VERBS.values():
            is_shape = symbol.wording is not None and symbol.wording.verb == "define"
            return is_shape and not sort and name == symbol.name and bool(self.detail)
        if symbol.kind == "module":
            return not symbol.holds and bool(re.match(rf"{re.escape(symbol.home)}([./:]|$)", home))
        if home != symbol.home:
            return False
        words = re.findall(r"\w+", f"{owner} {self.detail}")
        if symbol.kind == "parameter":
            return (symbol.scope or "", symbol.owner) == (owner, name) and symbol.name in words
        return symbol.kind == "type" and symbol.name != name and symbol.name in words


def subject_of(symbol: Symbol) -> Subject:
    owner = ".".join(filter(None, (symbol.scope, symbol.owner)))
    return Subject(symbol.home, owner, "" if symbol.kind == "module" else symbol.name, symbol.key[-1])


def interface_line(symbol: Symbol, language: Language[Any], blocked_tests: int, with_value: bool) -> str:
    _, owner, name, _ = subject_of(symbol)
    place = f"{language.module_noun} `{symbol.home}`"
    if wording := symbol.wording:
        holder = f"type `{owner}` in the {place}" if owner else place if symbol.home else "solution"
        demand = f"The {holder} must {wording.verb} the {wording.noun} {as_code(name)}{wording.detail}"
    elif symbol.holds:
        demand = f"The {place} must provide {', '.join(f'`{name}`' for name in symbol.holds)}"
    elif symbol.kind == "module":
        demand = f"The {place} must exist"
    elif symbol.kind == "parameter":
        demand = f"The callable `{owner}` in the {place} must accept the {language.parameter_noun} `{name}`"
    elif owner:
        kind = "member" if symbol.kind == "name" else symbol.kind
        demand = f"The type `{owner}` in the {place} must have the {kind} `{name}`"
    else:
        demand = f"The {place} must declare the {symbol.kind} `{name}`"
    if symbol.signature and symbol.signature != name:
        demand += f", {'as' if name else 'with'} {as_code(symbol.signature)}"
    if symbol.value and with_value and name:
        demand += f", with the value {as_code(symbol.value)}"
    return f"{demand} (relied on by {count(blocked_tests, 'required test')})."


def as_code(text: str) -> str:
    """A Markdown code span that nothing in the text can end early."""
    text = re.sub(r"\s*[\r\n]\s*", " ", text)
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def addendum_section(text: str) -> tuple[int, int, int] | None:
    """The offsets of the last addendum heading's start and end, and of its section's end."""
    headings = list(SECTION.finditer(text))
    if not headings:
        return None
    as_high = re.compile(rf"(?m)^ {{0,3}}#{{1,{len(headings[-1][1])}}}[ \t]")
    following = as_high.search(text, headings[-1].end())
    return *headings[-1].span(), following.start() if following else len(text)


def find_lines(text: str, is_section: bool) -> list[InterfaceLine]:
    """The lines that `fix` wrote. They are known by their wording, since a solver would read any marker."""
    _, start, end = (addendum_section(text) or (0, 0, 0)) if is_section else (0, 0, len(text))
    return [
        InterfaceLine(
            *line.span("sentence"),
            line["sentence"],
            Subject(
                line["home"] or "",
                line["owner"] or "",
                line["name"] or line["fenced"] or "",
                "=" if line["noun"] == "callable" else VERBS.get(line["verb"], ""),
            ),
            line["detail"] or "",
        )
        for line in LINE.finditer(text, start, end)
    ]
