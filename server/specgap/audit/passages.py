"""The sentence of a text that is most about a gap, where its warning belongs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from specgap.audit.text import Mention, Text
from specgap.model import Symbol

PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`*])")
LINE_MARKUP = re.compile(r"[\s>]*(?:(?:#+|[-*+]|\d+[.)])\s+)*")
FILLER = frozenset({"a", "and", "get", "in", "is", "new", "of", "set", "test", "the", "to", "with"})


class Passages:
    def __init__(self, text: Text) -> None:
        self._source = text.source
        self._sentences = list(_sentences(text))
        self._holding: dict[str, set[int]] = defaultdict(set)
        for number, sentence in enumerate(self._sentences):
            for stem in _stems(text.source[sentence.start : sentence.end]):
                self._holding[stem].add(number)

    def about(self, symbol: Symbol, tests: Iterable[str]) -> Mention:
        """Rare words count for more, and the name's own words for most. With no match it is the opening."""
        clues = [
            (3.0, symbol.word),
            (2.0, symbol.value or ""),
            (1.0, symbol.owner or ""),
            (2.0, " ".join(test.rpartition("::")[2] for test in tests)),
            (0.5, symbol.home),
        ]
        scores: dict[int, float] = defaultdict(float)
        for weight, clue in clues:
            stems = sorted(_stems(clue))
            for stem in stems:
                holding = self._holding.get(stem, set())
                for number in holding:
                    scores[number] += weight * math.log(1 + len(self._sentences) / len(holding)) / len(stems)
        best = min(scores, key=lambda number: (-scores[number], number), default=0)
        return self._sentences[best] if self._sentences else Mention(0, 0)


def _sentences(text: Text) -> Iterator[Mention]:
    source = text.source
    for block in text.blocks:
        if block.token.type != "inline":
            continue
        markup = LINE_MARKUP.match(source, block.start, block.end)
        start = markup.end() if markup else block.start
        end = start + len(source[start : block.end].rstrip())
        for stop in SENTENCE_END.finditer(source, start, end):
            yield Mention(start, stop.start())
            start = stop.end()
        if start < end:
            yield Mention(start, end)


def _stems(text: str) -> set[str]:
    words = {part.lower() for part in PART.findall(text)} - FILLER
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word) for word in words}
