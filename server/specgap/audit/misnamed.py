"""Words of the text that seem meant for a name which the tests spell otherwise."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from specgap.audit.demands import Demand
from specgap.audit.words import parts, squashed, stems
from specgap.model import Symbol

RESPELT, MISTYPED = 3.0, 2.0
TYPO_RATIO = 0.85
SHORTEST_TYPO = 6
READERS, WRITERS = ("get", "is"), ("set", "with")

InCode = Callable[[frozenset[str]], frozenset[str]]
"""Which of the words the task's code has anywhere."""


def misnamed(unnamed: Sequence[Demand], words: Collection[str], in_code: InCode) -> dict[Symbol, str]:
    """For each need that has one, the single word among the text's names that is most like it.

    A word that the code around the need has, or the project at large, means that other thing.
    """
    pairs = [
        (likeness, demand, word)
        for demand in unnamed
        if demand.symbol.kind != "module"
        for word in words
        if (likeness := _likeness(demand.symbol.name, word)) and word not in demand.vocabulary()
        if all(word != other.name for other in demand.surroundings.neighbours)
    ]
    # Another callable's keyword, or the same name in another type, says nothing about this one.
    doubtful = [pair for pair in pairs if pair[0] < RESPELT and pair[1].symbol.kind != "parameter"]
    taken = in_code(frozenset(word for _, _, word in doubtful)) if doubtful else frozenset()
    pairs = [pair for pair in pairs if pair[2] not in taken or pair[0] == RESPELT]
    best: dict[object, float] = {}
    for likeness, demand, word in pairs:
        for side in (demand.symbol.name, word):
            best[side] = max(likeness, best.get(side, 0))
    chosen = {
        (demand.symbol, word)
        for likeness, demand, word in pairs
        if likeness == best[demand.symbol.name] == best[word]
    }
    rivals = Counter(side for pair in {(symbol.name, word) for symbol, word in chosen} for side in pair)
    return {symbol: word for symbol, word in chosen if rivals[symbol.name] == rivals[word] == 1}


@lru_cache(maxsize=4096)
def _likeness(name: str, word: str) -> float:
    """0 unless the word is the name respelt, mistyped, or with one of its parts exchanged."""
    ours, theirs = squashed(name), squashed(word)
    if ours == theirs:
        return RESPELT if ours else 0
    if _shape(name) != _shape(word) or _is_accessor(name, word):
        return 0
    matcher = SequenceMatcher(None, ours, theirs)
    if len(ours) >= SHORTEST_TYPO and matcher.quick_ratio() >= TYPO_RATIO and matcher.ratio() >= TYPO_RATIO:
        return MISTYPED
    shared, most = len(stems(name) & stems(word)), max(len(parts(name)), len(parts(word)))
    if not shared or min(len(parts(name)), len(parts(word))) < 2:
        return 0
    shared = max(shared, len(set(parts(name)) & set(parts(word))))
    return shared / most if shared >= most - 1 else 0


def _is_accessor(name: str, word: str) -> bool:
    """`getLimit` goes with the field `limit` and with `setLimit`, and takes the place of neither."""
    ours, theirs = parts(name), parts(word)
    return any(
        ours[:1] == [verb] and theirs in (ours[1:], *([other, *ours[1:]] for other in opposites))
        for verbs, opposites in ((READERS, WRITERS), (WRITERS, READERS))
        for verb in verbs
    )


def _shape(name: str) -> tuple[bool, bool]:
    """Types, constants and functions look different."""
    return name.lstrip("_")[:1].isupper(), name.isupper()
