"""What the prose says of one callable's parameters and results."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from specgap.audit.passages import SENTENCE_END
from specgap.audit.told import Told
from specgap.audit.words import PART, stems
from specgap.languages.calling import Parameter

REACH = 900
"""How far after a callable's name the text may still be about it."""
MOST_MENTIONS = 40
SHORTEST_WORD = 3

NEXT_SUBJECT = re.compile(
    r"\n[\s*#>\d.-]*(?:(?:Function |Method )?Name|Function|Method|Class)\W{0,3}:|\n#{1,3} "
)
NEXT_BLOCK = re.compile(r"\n[ \t]*\n|\n(?:[-*+]|\d+[.)]) ")
SAME_SUBJECT = re.compile(r"It |This |```|The (?:function|method|constructor|helper) (?!`)")
CLAUSE_END = re.compile(rf"[.;](?:\s|\Z)|{NEXT_BLOCK.pattern}")
LABEL = r"(?im)(?:^[\s*#>`-]*|[.;,|] +|\*\*|\()(?:{})(?:\(s\))?[ *`]*(?::|$|[-\u2013\u2014] )"
INPUT_LABEL = re.compile(
    LABEL.format(r"inputs?(?: parameters)?|param(?:eter)?s?|arg(?:ument)?s|inputs?/outputs?")
)
OUTPUT_LABEL = re.compile(LABEL.format(r"outputs?|returns?(?: type| values?)?|results?|inputs?/outputs?"))
OPENING = re.compile(
    r"(?:/\w+)*`?(?:<[^()\n]{0,80}>|\[[^()\n]{0,80}\])?(?: *[=:] *(?:async *)?(?:function *|func)?)? ?\("
)


class Described:
    def __init__(self, name: str, told: Told) -> None:
        self._prose = told.prose.replace("\r\n", "\n")
        self._name = re.compile(rf"(?<!\w){re.escape(name)}(?!\w|/[\w/]*\.\w)")
        self.mentions = list(islice(self._name.finditer(self._prose), MOST_MENTIONS))

    @cached_property
    def passages(self) -> list[str]:
        """The paragraph or list item around each mention, and the list that it opens, without the name."""
        found = []
        for mention in self.mentions:
            start = max(mention.start() - REACH, 0)
            above = [
                start,
                *(each.end() for each in NEXT_BLOCK.finditer(self._prose, start, mention.start())),
            ]
            rest = self._entry(mention)
            ends = (each.start() for each in NEXT_BLOCK.finditer(rest))
            end = next((at for at in ends if not _runs_on(rest, at)), len(rest))
            found.append(self._name.sub(" ", self._prose[above[-1] : mention.start()] + " " + rest[:end]))
        return list(dict.fromkeys(found))

    @cached_property
    def lists(self) -> list[tuple[list[str], str]]:
        """The items in each pair of parentheses after the name, and the rest of that line."""
        openings = (OPENING.match(self._prose, mention.end()) for mention in self.mentions)
        found = (_items(self._prose[each.end() : each.end() + REACH]) for each in openings if each)
        return list(filter(None, found))

    @property
    def lists_inputs(self) -> bool:
        return any(INPUT_LABEL.search(self._entry(mention)) for mention in self.mentions)

    @property
    def lists_outputs(self) -> bool:
        return any(OUTPUT_LABEL.search(self._entry(mention)) for mention in self.mentions)

    def says(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, self.passages))

    def orders(self, parameters: Sequence[Parameter]) -> Iterator[list[int | None]]:
        """For each passage and each of its sentences, where it first speaks of each parameter."""
        sentences = (each for passage in self.passages for each in SENTENCE_END.split(passage))
        return _orders((*self._clauses, *self.passages, *sentences), parameters)

    def lists_all(self, parameters: Sequence[Parameter]) -> bool:
        """Whether one sentence goes on from the callable's name to the name of each parameter."""
        untyped = [each._replace(type="") for each in parameters]
        return any(None not in order for order in _orders(self._clauses, untyped))

    @cached_property
    def _clauses(self) -> list[str]:
        return [CLAUSE_END.split(self._entry(mention))[0] for mention in self.mentions]

    def _entry(self, mention: re.Match[str]) -> str:
        return NEXT_SUBJECT.split(self._prose[mention.end() : mention.end() + REACH])[0]


def is_nameless(parameter: Parameter) -> bool:
    """Whether prose would surely call it something else."""
    return not any(len(stem) >= SHORTEST_WORD for stem in stems(parameter.name))


def _runs_on(text: str, at: int) -> bool:
    """Whether the block after this break goes on about the same thing."""
    after = text[at:].lstrip(" \t\n-*+")
    return text[:at].rstrip(" *`").endswith(":") or bool(SAME_SUBJECT.match(after))


def _orders(texts: Iterable[str], parameters: Sequence[Parameter]) -> Iterator[list[int | None]]:
    clues = _clues(parameters)
    for text in dict.fromkeys(texts):
        words = [next(iter(stems(word)), "") for word in PART.findall(text)]
        yield [_place(words, each) for each in clues]


def _clues(parameters: Sequence[Parameter]) -> list[tuple[set[str], set[str]]]:
    """The words of each one's name and of its type that tell it from the others."""
    names, types = [stems(each.name) for each in parameters], [stems(each.type) for each in parameters]
    return [
        (
            {word for word in name if sum(word in other for other in names) == 1} or set(name),
            {word for word in kind if sum(word in other for other in types) == 1},
        )
        for name, kind in zip(names, types, strict=True)
    ]


def _place(words: list[str], clues: tuple[set[str], set[str]]) -> int | None:
    for group in clues:
        for at, word in enumerate(words):
            if any(_is_alike(word, clue) for clue in group):
                return at
    return None


def _is_alike(word: str, clue: str) -> bool:
    """`conf` and `cfg` are both short for `configuration`."""
    if word == clue or min(len(word), len(clue)) < SHORTEST_WORD:
        return word == clue
    letters = iter(word)
    is_contracted = (
        not re.search("[aeiou]", clue[1:]) and word[0] == clue[0] and all(each in letters for each in clue)
    )
    return word.startswith(clue) or (len(word) > SHORTEST_WORD and clue.startswith(word)) or is_contracted


def _items(text: str) -> tuple[list[str], str] | None:
    """`text` starts just inside the parenthesis."""
    items, depth, start = [], 0, 0
    for sign in re.finditer(r"""[-=]>|"[^"\n]*"|'[^'\n]*'|(?<=\w)<|(?<=\S)>|[()\[\]{},]""", text):
        if not depth and sign[0] in ",)":
            items.append(text[start : sign.start()].strip())
            start = sign.end()
            if sign[0] == ")":
                return list(filter(None, items)), text[start:].partition("\n")[0]
        depth = max(depth + (sign[0] in "([{<") - (sign[0] in ")]}>"), 0)
    return None
