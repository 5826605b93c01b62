"""The sentence of a text that is most about a gap, where its warning belongs."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from specgap.audit.text import Mention, Text
from specgap.audit.words import stems
from specgap.languages.kept import RECENT
from specgap.model import Symbol

SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`*])")
LINE_MARKUP = re.compile(r"[\s>]*(?:(?:#+|[-*+]|\d+[.)])\s+)*")


class Passages:
    def __init__(self, text: Text) -> None:
        self._source = text.source
        self._sentences = list(_sentences(text))
        self._holding: dict[str, set[int]] = defaultdict(set)
        for number, sentence in enumerate(self._sentences):
            for stem in _stems(text.source[sentence.start : sentence.end]):
                self._holding[stem].add(number)

    def sentence_at(self, mention: Mention) -> str:
        """The sentence around a mention, or its line if it is in a piece of code."""
        number = bisect_right(self._sentences, mention.start, key=lambda sentence: sentence.start)
        if number and mention.start < (sentence := self._sentences[number - 1]).end:
            return self._source[sentence.start : sentence.end]
        return self._source[self._source.rfind("\n", 0, mention.start) + 1 :].partition("\n")[0]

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
            words = sorted(stems(clue))
            for stem in words:
                holding = self._holding.get(stem, set())
                for number in holding:
                    scores[number] += weight * math.log(1 + len(self._sentences) / len(holding)) / len(words)
        best = min(scores, key=lambda number: (-scores[number], number), default=0)
        return self._sentences[best] if self._sentences else Mention(0, 0)


def _stems(sentence: str) -> frozenset[str]:
    return RECENT.get((stems, sentence), lambda: (stems(sentence), len(sentence)))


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
