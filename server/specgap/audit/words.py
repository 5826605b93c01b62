"""The words that an identifier is made of."""

import re
from functools import lru_cache

PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+|[^\W\d_a-zA-Z]+")
ENDING = re.compile(r"(?<=...)(ing|ed|es|e|s)$")
FILLER = frozenset({"a", "and", "get", "in", "is", "new", "of", "set", "test", "the", "to", "with"})


def parts(name: str) -> list[str]:
    """`maxURLSize` and `max_url_size` are both max, url, size."""
    return [part.lower() for part in PART.findall(name)]


def squashed(name: str) -> str:
    """The name whatever its letter case and separators."""
    return "".join(parts(name))


def stems(text: str) -> frozenset[str]:
    """The words that carry meaning, without their endings."""
    return frozenset[str]().union(*map(_stems_of_word, set(text.split())))


@lru_cache(maxsize=8192)
def _stems_of_word(word: str) -> frozenset[str]:
    return frozenset(ENDING.sub("", part) for part in set(parts(word)) - FILLER)
